"""Send the installed hook what Claude Code would send, and show a denial, and a turn's undo.

It works in a scratch folder and changes no settings.
"""

import argparse
import subprocess
import sys

from readfirst.client.simulator import Simulator
from readfirst.setup.trial import LINES, NAME, own_hook, trial
from readfirst.system.terminal import say

EXAMPLE = "readfirst demo"
_NOTES = "notes.md"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    with trial([own_hook()]) as session:
        guards = _show_guard(session)
        restores = _show_undo(session)
    return 0 if guards and restores else 1


def _show_guard(session: Simulator) -> bool:
    """Write a file before, between and after the Reads that show it."""
    denied = []
    for lines in (None, (1, 40), (41, len(LINES))):
        if lines:
            session.read(session.project / NAME, *lines)
            say(f"Read  {NAME}, lines {lines[0]}-{lines[1]}")
        reason = session.write(session.project / NAME, "\n".join([*LINES, "def test_new(): ...\n"]))
        _show(f"Write {NAME}: {'denied' if reason else 'passed'}", reason)
        denied.append(bool(reason))
    return denied == [True, True, False]


def _show_undo(session: Simulator) -> bool:
    """Play a turn that loses a file, list it, and take it back."""
    notes, helpers = session.project / _NOTES, session.project / "helpers.py"
    text = b"A week of notes, never committed.\n"
    notes.write_bytes(text)
    say("You   Tidy up the project")
    session.prompt("Tidy up the project")
    session.run_write(helpers, "def helper(): ...\n")
    say(f"Write {helpers.name}: passed")
    session.run_shell(f"rm {_NOTES}", notes.unlink)
    _show(f"Shell rm {_NOTES}: passed", session.end_turn())
    for arguments in (["log"], ["undo", "--turn", "last"]):
        command = [sys.executable, "-m", "readfirst", *arguments]
        done = subprocess.run(command, cwd=session.project, env=session.env, capture_output=True)
        output = (done.stdout + done.stderr).decode(errors="replace")
        _show(f"You   readfirst {' '.join(arguments)}", output)
    return notes.is_file() and notes.read_bytes() == text and not helpers.exists()


def _show(step: str, answer: str | None) -> None:
    say(step)
    for line in (answer or "").splitlines():
        say(f"    {line}")
