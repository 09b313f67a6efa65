"""Check that a session started in this folder would be guarded, and try a blind Write.

Claude Code has several ways to run no hook and tell nobody. Each failure comes with its fix,
and makes the exit status 1.
"""

import argparse
from collections.abc import Iterator

from readfirst.client.folders import project_root, start_folder
from readfirst.setup import hook_checks, machine_checks
from readfirst.setup.findings import FAIL, Finding
from readfirst.system.terminal import say

EXAMPLE = "readfirst doctor"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    failed = False
    for finding in _findings():
        say(f"{finding.level:<5} {finding.text}")
        if finding.fix:
            say(f"      fix: {finding.fix}")
        failed |= finding.level == FAIL
    return int(failed)


def _findings() -> Iterator[Finding]:
    start = start_folder()
    sources, failures = hook_checks.read_sources(start)
    yield from failures
    yield from hook_checks.check_registrations(sources, start, project_root())
    yield from hook_checks.check_switches(sources)
    yield from machine_checks.check_config(start, sources)
    yield machine_checks.check_state_folder()
    yield from machine_checks.check_backups()
    yield machine_checks.check_client()
