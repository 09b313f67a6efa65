"""Send the installed hook what Claude Code would send, and show its answers.

It works in a scratch folder and changes no settings.
"""

import argparse
from pathlib import Path

from readfirst.client.registration import handler_for
from readfirst.setup.trial import LINES, NAME, own_hook, trial
from readfirst.system.terminal import say

EXAMPLE = "readfirst demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    denied = []
    with trial(handler_for(own_hook()), Path.cwd()) as session:
        for lines in (None, (1, 40), (41, len(LINES))):
            if lines:
                session.read(*lines)
                say(f"Read  {NAME}, lines {lines[0]}-{lines[1]}")
            reason = session.write()
            say(f"Write {NAME}: {'denied' if reason else 'passed'}")
            for line in (reason or "").splitlines():
                say(f"    {line}")
            denied.append(bool(reason))
    return 0 if denied == [True, True, False] else 1
