"""Merge duplicate memory candidates, compare the rest with memory, and add a hint to each.

Reads JSON arrays of candidates and writes one array to stdout. No file is changed.
"""

import argparse
import sys
from pathlib import Path

from readfirst.client.folders import project_root
from readfirst.memory.candidates import arrays
from readfirst.memory.candidates.check import check
from readfirst.system.terminal import print_json, warn

EXAMPLE = "readfirst dedup examples/wrap/*.json --memory examples/memory"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="an array of candidates (default, or -: stdin)"
    )
    parser.add_argument(
        "--memory",
        action="append",
        type=Path,
        metavar="DIR",
        help="compare with this folder only; may be repeated (default: the project's memory)",
    )


def run(args: argparse.Namespace) -> int:
    try:
        items = [item for name in args.files or ["-"] for item in _read(name)]
        results = check(items, project_root(), args.memory, warn)
    except arrays.InvalidInputError as error:
        # Scripts written for the crucible plugin look for exactly this line.
        print("[compound] duplicate-checker: invalid input", file=sys.stderr)
        warn(error)
        return 1
    print_json(results)
    return 0


def _read(name: str) -> list[arrays.Item]:
    if name != "-":
        return arrays.read(Path(name), pipes=True)
    if sys.stdin is None or sys.stdin.isatty():
        raise arrays.InvalidInputError("stdin: nothing is piped in; name a FILE or pipe an array")
    return arrays.read(None)
