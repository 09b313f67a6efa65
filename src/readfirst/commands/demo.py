"""Send the installed hook what Claude Code would send, and show its answers.

It works in a scratch folder and changes no settings.
"""

import argparse

from readfirst.setup.trial import LINES, NAME, own_hook, trial
from readfirst.system.terminal import say

EXAMPLE = "readfirst demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    denied = []
    with trial([own_hook()]) as session:
        for lines in (None, (1, 40), (41, len(LINES))):
            if lines:
                session.read(session.project / NAME, *lines)
                say(f"Read  {NAME}, lines {lines[0]}-{lines[1]}")
            reason = session.write(session.project / NAME, "")
            say(f"Write {NAME}: {'denied' if reason else 'passed'}")
            for line in (reason or "").splitlines():
                say(f"    {line}")
            denied.append(bool(reason))
    return 0 if denied == [True, True, False] else 1
