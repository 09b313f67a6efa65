"""The plugin's own environment, which is prepared once, at the start of a session.

It holds the dependencies alone. The guard's fast path needs none of them, and neither does a
denial of a file tool's call, so those work even where the environment cannot be made.
"""

from __future__ import annotations

import os
import sys

from readfirst.system import state
from readfirst.system.disk import Disk
from readfirst.system.shims import fingerprint

_TIME_LIMIT = 150  # seconds, within the hook's timeout


def prepare(root: str) -> list[str]:
    """What to tell the user: nothing, unless it fails."""
    data = os.environ.get("CLAUDE_PLUGIN_DATA", "")
    venv, log = os.path.join(data, "venv"), os.path.join(data, "environment.jsonl")
    scripts = os.path.join(venv, "Scripts" if os.name == "nt" else "bin")
    python = os.path.join(scripts, "python.exe" if os.name == "nt" else "python")
    project = Disk().read(os.path.join(root, "pyproject.toml")) or ""
    wanted = fingerprint(project + root)
    if not data:
        problem = "the client gave it no CLAUDE_PLUGIN_DATA"
    elif _in_use(python) and any(r.get("ready") == wanted for r in state.records(log)):
        problem = ""
    elif not (problem := _build(project, root, venv, python)):
        state.append(log, {"ready": wanted}, restart=True)
    if not problem:
        _offer_command(os.path.join(data, "bin"))
        return []
    return [
        f"readfirst: the plugin could not prepare its environment ({problem}). Write and Edit are "
        "guarded, but shell commands that write will ask you, and memory is not checked. "
        "It tries again in the next session."
    ]


def _in_use(python: str) -> bool:
    """The launcher runs this code in the environment if there is one, so its packages show."""
    folders = (os.path.join(folder, "tree_sitter_bash") for folder in sys.path)
    return os.path.exists(python) and any(map(os.path.isdir, folders))


def _build(project: str, root: str, venv: str, python: str) -> str:
    """Why it failed, if it did."""
    import shutil
    import subprocess
    import time
    import tomllib

    from readfirst.system.terminal import printable

    packages = tomllib.loads(project)["project"]["dependencies"]
    base = getattr(sys, "_base_executable", sys.executable)  # not the one being repaired
    if uv := shutil.which("uv"):
        create = [uv, "venv", "--allow-existing", "--python", base, venv]
        install = [uv, "pip", "install", "--python", python, *packages]
    else:
        create = [base, "-I", "-m", "venv", venv]
        install = [python, "-I", "-m", "pip", "install", "--retries=1", "--no-input", *packages]
    deadline = time.monotonic() + _TIME_LIMIT
    try:
        os.makedirs(data := os.path.dirname(venv), exist_ok=True)
        for command in (create, install):
            # Not from the user's project, whose own settings for uv are none of our business.
            done = subprocess.run(
                command,
                cwd=data,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=deadline - time.monotonic(),
            )
            if done.returncode:
                said = (done.stderr or done.stdout).decode(errors="replace").strip()
                return printable(said.rpartition("\n")[2][:200] or "the installer failed")
        _write_command(os.path.join(data, "bin", "readfirst"), python, root)
    except subprocess.TimeoutExpired:
        return f"it took more than {_TIME_LIMIT} s"
    except OSError as error:
        return printable(error)
    return ""


def _write_command(path: str, python: str, root: str) -> None:
    import shlex

    source = os.path.join(root, "src")
    start = "from readfirst.commands.main import main; sys.exit(main())"
    code = f"import sys; sys.path.insert(0, {source!r}); {start}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.write(f'#!/bin/sh\nexec {shlex.join([python, "-I", "-c", code])} "$@"\n')
    os.chmod(path, 0o755)


def _offer_command(folder: str) -> None:
    """Puts `readfirst` last on the PATH of the agent's shell, for the wrap skill."""
    if env_file := os.environ.get("CLAUDE_ENV_FILE"):
        quoted = folder.replace("'", "'\\''")
        with open(env_file, "a", encoding="utf-8") as file:
            file.write(f"export PATH=\"$PATH\":'{quoted}'\n")
