"""The plugin's own environment, which is prepared once, at the start of a session.

It holds the dependencies alone. The quick side needs none of them, and neither do `undo` and a
denial of a file tool's call, so those work even where the environment cannot be made.
"""

import os
import shlex
import shutil
import subprocess
import sys
import time
import tomllib

from readfirst.quick.system import environment, state
from readfirst.quick.system.disk import text_or_none
from readfirst.quick.system.shims import fingerprint
from readfirst.system.errors import UserError
from readfirst.system.terminal import printable

_TIME_LIMIT = 150  # seconds, within the hook's timeout
_PYTHON = os.path.join("Scripts", "python.exe") if os.name == "nt" else "bin/python"


def prepare(root: str) -> list[str]:
    """Make the environment of the plugin in `root` if need be. Return what to tell the user."""
    data = environment.plugin_data()
    try:
        if not data:
            raise UserError("the client gave it no CLAUDE_PLUGIN_DATA")
        _offer_command(os.path.join(data, "bin"))
        _make_ready(root, data)
    except (UserError, OSError) as error:
        return [
            f"readfirst: the plugin could not prepare its environment ({printable(error)}). "
            "Write and Edit are guarded, but shell commands and memory are not checked. "
            "Start a new session once pip or uv can reach a package index."
        ]
    return []


def _make_ready(root: str, data: str) -> None:
    venv, log = os.path.join(data, "venv"), os.path.join(data, "environment.jsonl")
    python = os.path.join(venv, _PYTHON)
    pyproject = text_or_none(os.path.join(root, "pyproject.toml")) or ""
    wanted = fingerprint(pyproject + root)
    was_built = any(record.get("ready") == wanted for record in state.records(log))
    if was_built and os.path.exists(python) and _has_packages():
        return
    command = os.path.join(data, "bin", "readfirst")
    _write_command(command, sys.executable, root)  # `undo` needs no package, should the rest fail
    _run_installer(_installer_commands(pyproject, venv), data)
    _write_command(command, python, root)
    state.append(log, {"ready": wanted}, restart=True)


def _has_packages() -> bool:
    """Whether the packages are still there. The launcher runs this code in the environment."""
    return any(os.path.isdir(os.path.join(folder, "tree_sitter_bash")) for folder in sys.path)


def _installer_commands(pyproject: str, venv: str) -> list[list[str]]:
    """List the commands that make the environment, with uv or else with pip."""
    packages = tomllib.loads(pyproject)["project"]["dependencies"]
    base = getattr(sys, "_base_executable", sys.executable)  # not the one being repaired
    python = os.path.join(venv, _PYTHON)
    if uv := shutil.which("uv"):
        return [
            [uv, "venv", "--allow-existing", "--python", base, venv],
            [uv, "pip", "install", "--python", python, *packages],
        ]
    return [
        [base, "-I", "-m", "venv", venv],
        [python, "-I", "-m", "pip", "install", "--retries=1", "--no-input", *packages],
    ]


def _run_installer(commands: list[list[str]], folder: str) -> None:
    """Run the commands in `folder`, away from the user's project and its settings for uv."""
    deadline = time.monotonic() + _TIME_LIMIT
    for command in commands:
        left = deadline - time.monotonic()
        try:
            done = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=left
            )
        except subprocess.TimeoutExpired:
            raise UserError(f"it took more than {_TIME_LIMIT} s") from None
        if done.returncode:
            output = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise UserError(output.rpartition("\n")[2].strip()[:200] or "the installer failed")


def _write_command(path: str, python: str, root: str) -> None:
    """Write a `readfirst` script that runs the plugin's source."""
    source = os.path.join(root, "src")
    start = "from readfirst.commands.main import main; sys.exit(main())"
    code = f"import sys; sys.argv[0] = {path!r}; sys.path.insert(0, {source!r}); {start}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.write(f'#!/bin/sh\nexec {shlex.join([python, "-I", "-c", code])} "$@"\n')
    os.chmod(path, 0o755)


def _offer_command(folder: str) -> None:
    """Put `readfirst` last on the PATH of the agent's shell, for the skills and for `undo`."""
    if env_file := environment.shell_setup_file():
        quoted = folder.replace("'", "'\\''")
        with open(env_file, "a", encoding="utf-8") as file:
            file.write(f"export PATH=\"$PATH\":'{quoted}'\n")
