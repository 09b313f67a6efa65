"""What `readfirst doctor` looks at."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from readfirst import config
from readfirst.client import registration
from readfirst.client import settings as client
from readfirst.client.folders import config_dir
from readfirst.client.registration import Settings
from readfirst.guard.ledger import sessions_folder
from readfirst.setup import settings_file, trial
from readfirst.system import state
from readfirst.system.errors import UserError

OK, NOTE, FAIL = "ok", "note", "FAIL"


class Finding(NamedTuple):
    level: str
    text: str
    fix: str = ""


def examine(project: Path) -> Iterator[Finding]:
    paths = {scope: client.settings_path(scope, project) for scope in client.SCOPES}
    if os.path.realpath(paths["project"]) == os.path.realpath(paths["user"]):
        del paths["project"]
    paths["managed"] = client.managed_settings_path()
    scopes: dict[str, Settings] = {}
    for scope, path in paths.items():
        try:
            scopes[scope] = (file := settings_file.read(path)).settings
            if reason := file.why_ignored():
                yield Finding(FAIL, reason, "correct that file")
        except (UserError, OSError) as error:
            yield Finding(FAIL, f"{scope} settings: {error}", "correct that file")
    yield from _registrations(scopes, project)
    for switch in ("disableAllHooks", "allowManagedHooksOnly"):
        scope = next((s for s in reversed(scopes) if switch in scopes[s]), "")
        spared = switch != "disableAllHooks" and registration.entries(scopes.get("managed", {}))
        if scope and scopes[scope][switch] is True and not spared:
            yield Finding(FAIL, f"{switch} turns the hook off", f"remove it from {paths[scope]}")
    blocks = (settings.get("env") for settings in scopes.values())
    modes = [env.get("READFIRST_MODE") for env in blocks if isinstance(env, dict)]
    yield from _config(project, next(filter(None, reversed(modes)), None))
    yield _state_folder()
    yield _client_version()


def _registrations(scopes: dict[str, Settings], project: Path) -> Iterator[Finding]:
    registered = [scope for scope, settings in scopes.items() if registration.entries(settings)]
    switches = [client.plugin_enabled(settings) for settings in scopes.values()]
    plugin = next((on for on in reversed(switches) if on is not None), False)
    for scope in registered:
        fix = _command("install", scope)
        if not registration.is_current(scopes[scope]):
            yield Finding(FAIL, f"{scope} settings: the registration is stale or doubled", fix)
        handler = registration.entries(scopes[scope])[0].handler
        command = handler["command"].removesuffix(registration.IGNORE_FAILURE)
        yield _probe(f"{scope} settings: `{command}`", handler, project, fix)
    if len(registered) > 1:
        text = f"the registration is doubled: it is in the {' and '.join(registered)} settings"
        extra = [scope for scope in registered if scope != "project"][-1]
        yield Finding(FAIL, text, _command("uninstall", extra))
    if plugin:
        yield _plugin(project)
    if plugin and registered:
        yield Finding(NOTE, "the plugin runs the hook too. You get one denial, but wait for both")
    if not (registered or plugin):
        yield Finding(FAIL, "the hook is not registered", _command("install", "project"))


def _probe(name: str, handler: registration.Handler, project: Path, fix: str) -> Finding:
    if fault := trial.fault(handler, project, thorough=True):
        return Finding(FAIL, f"{name} does not work: {fault}", fix)
    return Finding(OK, f"{name} denies a blind Write")


def _plugin(project: Path) -> Finding:
    fix = "run `claude plugin install readfirst@readfirst`, then start a session"
    folder = config_dir() / "plugins"
    try:
        plugins = json.loads((folder / "installed_plugins.json").read_bytes())["plugins"]
        name = next(name for name in plugins if name.startswith("readfirst@"))
        launcher = Path(plugins[name][0]["installPath"], "hooks", registration.HOOK)
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        return Finding(FAIL, "the plugin is enabled but not installed", fix)
    data = folder / "data" / re.sub(r"[^\w-]", "-", name)
    words = ["env", f"CLAUDE_PLUGIN_DATA={data}", "sh", launcher.as_posix()]
    fix = f"run `rm -r {shlex.quote(str(data))}`, then start a session"
    return _probe("the plugin", {"command": shlex.join(words)}, project, fix)


def _config(project: Path, mode: object) -> Iterator[Finding]:
    """`mode` is the READFIRST_MODE that the client's settings give to hooks."""
    options = config.load(str(project), mode)
    problems = options.problems
    for problem in problems:
        yield Finding(FAIL, f"config: {problem}", "correct or remove it")
    if options.mode == "off":
        fix = f"remove `mode` from {config.FILE_NAME}, and READFIRST_MODE from wherever it is set"
        yield Finding(FAIL, "config: mode is off, so nothing is guarded", fix)
    elif not problems:
        yield Finding(NOTE if options.mode == "warn" else OK, f"config: mode is {options.mode}")


def _state_folder() -> Finding:
    try:
        folder = sessions_folder()
        state.make_folder(folder)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(8192))
    except OSError as error:
        fix = "make it writable, free some space, or set XDG_STATE_HOME to another folder"
        return Finding(FAIL, f"the state folder cannot be written: {error}", fix)
    return Finding(OK, "the state folder can be written")


def _client_version() -> Finding:
    tested = ".".join(map(str, client.TESTED_CLIENT))
    if not (claude := shutil.which("claude")):
        return Finding(NOTE, "`claude` is not on PATH, so its version is not known")
    try:
        said = subprocess.run([claude, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    if not (match := re.search(r"(\d+)\.(\d+)\.(\d+)", said.decode(errors="replace"))):
        return Finding(NOTE, "`claude --version` gives no version")
    version = tuple(map(int, match.groups()))
    if version < client.OLDEST_CLIENT:
        text = f"Claude Code {match[0]} is too old to tell hooks what the model received"
        return Finding(FAIL, text, "run `claude update`")
    if version < client.TESTED_CLIENT:
        return Finding(NOTE, f"Claude Code {match[0]} is older than the tested {tested}")
    return Finding(OK, f"Claude Code {match[0]}")


def _command(name: str, scope: str) -> str:
    if scope == "managed":
        return f"ask whoever manages {client.managed_settings_path()}"
    on_path = shutil.which("readfirst")
    is_us = on_path and os.path.realpath(on_path) == os.path.realpath(sys.argv[0])
    program = "readfirst" if is_us else shlex.quote(os.path.abspath(sys.argv[0]))
    if not os.path.basename(sys.argv[0]).startswith("readfirst"):  # python -m, or the plugin's
        program = "readfirst" if on_path else shlex.join([sys.executable, "-m", "readfirst"])
    return f"run `{program} {name}{'' if scope == 'project' else f' --{scope}'}`"
