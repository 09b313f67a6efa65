"""Tries a hook command out, in a scratch project with scratch state."""

import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from readfirst.client.registration import HOOK
from readfirst.client.simulator import Simulator
from readfirst.system.errors import UserError

NAME = "tests/test_api.py"
LINES = [f"def test_case_{number}(): ..." for number in range(1, 213)]


def own_hook() -> str:
    """Find the hook command that was installed together with this code."""
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    found = shutil.which(HOOK, path=os.pathsep.join(folders))
    if not found:
        raise UserError(f"{HOOK} is not in {folders[-1]}. Install the readfirst package again.")
    on_path = shutil.which(HOOK)
    if on_path and os.path.samefile(on_path, found):
        return os.path.abspath(on_path)  # the link that pipx or uv made outlives an upgrade
    return os.path.abspath(found)


@contextmanager
def trial(argv: Sequence[str], env: Mapping[str, str] | None = None) -> Iterator[Simulator]:
    """Start a session in a project that holds one unread file, `NAME`."""
    with tempfile.TemporaryDirectory(prefix="readfirst-") as name:
        folder = Path(name).resolve()
        file = folder / "project" / NAME
        file.parent.mkdir(parents=True)
        file.write_text("\n".join(LINES) + "\n", encoding="utf-8")
        scratch = dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME", "LOCALAPPDATA"), str(folder))
        variables = {**os.environ, **scratch, "READFIRST_MODE": "", **(env or {})}
        yield Simulator(argv, folder / "project", variables)


def fault(argv: Sequence[str], env: Mapping[str, str] | None = None) -> str | None:
    """Say why the command is no working guard, if it is not."""
    try:
        with trial(argv, env) as session:
            if not session.write(session.project / NAME, ""):
                return "it lets a blind Write through"
            if not session.shell(f"echo > {NAME}"):
                return "it lets a blind overwrite from the shell through"
    except UserError as error:
        return str(error)
    return None
