"""Whether the config, the state folder and the client let the hook do its work."""

import errno
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from readfirst.client.settings import FAIL_CLOSED_CLIENT, OLDEST_CLIENT, TESTED_CLIENT, Source
from readfirst.history import usage
from readfirst.history.view import views_here
from readfirst.quick import config
from readfirst.quick.core.files import short_name
from readfirst.quick.history.keeper import LARGE_FILE, RESERVED_DISK, free_space
from readfirst.quick.history.store import location
from readfirst.quick.system import environment, faults, state
from readfirst.setup.findings import FAIL, NOTE, OK, Finding, parse_version
from readfirst.system.terminal import listing


def check_config(start: Path, sources: list[Source]) -> Iterator[Finding]:
    """Load the config as a hook would, with the READFIRST_MODE that the settings give it."""
    modes = filter(None, (source.variable("READFIRST_MODE") for source in reversed(sources)))
    options = config.load(str(start), next(modes, None))
    for problem in options.problems:
        yield Finding(FAIL, f"config: {problem}", "correct or remove it")
    if options.mode == "off":
        fix = f"remove `mode` from {config.FILE_NAME}, and READFIRST_MODE from wherever it is set"
        yield Finding(FAIL, "config: mode is off, so nothing is guarded", fix)
    elif not options.problems:
        yield Finding(NOTE if options.mode == "warn" else OK, f"config: mode is {options.mode}")
    if not options.backups:
        yield Finding(NOTE, "config: backups are off, so `undo` has nothing new to bring back")


def check_state_folder() -> Finding:
    try:
        folder = state.sessions_folder()
        state.make_folder(folder)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(8192))
    except OSError as error:
        if error.errno == errno.EROFS and environment.is_sandboxed():
            return Finding(
                OK, "the state folder is read-only in this sandbox, and hooks run outside"
            )
        fix = "make it writable, free some space, or set XDG_STATE_HOME to another folder"
        return Finding(FAIL, f"the state folder cannot be written: {error}", fix)
    return Finding(OK, "the state folder can be written")


def check_backups() -> Iterator[Finding]:
    """Report the store, and what the latest command here could not have brought back."""
    yield Finding(OK, usage.summary())
    if os.path.isdir(location()) and free_space(location()) < RESERVED_DISK:
        text = f"the disk has under 1 GB free, so files over {LARGE_FILE >> 20} MB are not kept"
        yield Finding(NOTE, text)
    for view in views_here():
        if watched := view.only_watched():
            names = listing([short_name(path, view.store.project) for path in watched])
            yield Finding(NOTE, f"only watched, so a loss is told but cannot be undone: {names}")
    if os.path.exists(faults.location()):
        yield Finding(NOTE, f"faults that did not stop a call are logged in {faults.location()}")


def check_client() -> Finding:
    claude = shutil.which("claude")
    if not claude:
        return Finding(NOTE, "`claude` is not on PATH, so its version is not known")
    version = _client_version(claude)
    if not version:
        return Finding(NOTE, "`claude --version` gives no version")
    name, update = f"Claude Code {_dotted(version)}", "run `claude update`"
    if version < OLDEST_CLIENT:
        return Finding(FAIL, f"{name} is too old to tell hooks what the model received", update)
    if version < FAIL_CLOSED_CLIENT:
        return Finding(NOTE, f"{name} lets a Write through when a hook is broken", update)
    if version < TESTED_CLIENT:
        return Finding(NOTE, f"{name} is older than the tested {_dotted(TESTED_CLIENT)}")
    return Finding(OK, name)


def _client_version(claude: str) -> tuple[int, ...]:
    try:
        done = subprocess.run([claude, "--version"], capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ()
    return parse_version(done.stdout.decode(errors="replace"))


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
