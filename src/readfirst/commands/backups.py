"""Show where the backups are and how large, or delete them."""

import argparse

from readfirst.history import usage
from readfirst.quick.history import store
from readfirst.system.terminal import megabytes, say

EXAMPLE = "readfirst backups --clear"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="delete the backups of all projects")


def run(args: argparse.Namespace) -> int:
    if args.clear:
        size = usage.size()
        usage.clear()
        say(f"Deleted {megabytes(size)} of backups from {store.location()}")
    else:
        say(usage.summary())
    return 0
