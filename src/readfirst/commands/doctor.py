"""Check the settings, the config, the state folder and the client, and try a blind Write.

Claude Code lets a write through when a hook is missing or crashes, and tells nobody. Each
failure comes with its fix, and makes the exit status 1.
"""

import argparse

from readfirst.client.folders import project_root
from readfirst.setup.checks import FAIL, examine
from readfirst.system.terminal import say

EXAMPLE = "readfirst doctor"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    failed = False
    for finding in examine(project_root()):
        say(f"{finding.level:<5} {finding.text}")
        if finding.fix:
            say(f"      fix: {finding.fix}")
        failed |= finding.level == FAIL
    return int(failed)
