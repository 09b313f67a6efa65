"""Print what the agents changed, as a patch that `git apply` takes.

By default it is the latest turn that changed something. Paths start at the repository's top.
"""

import argparse
import os
import sys
from collections.abc import Iterator

from readfirst.commands import selection
from readfirst.commands.selection import Paths, Selection
from readfirst.history import log
from readfirst.history.patch import patch
from readfirst.history.view import LAST, View, latest_calls, views_here
from readfirst.quick.core.files import inside, short_name
from readfirst.quick.history.records import FileChange
from readfirst.quick.history.store import Unavailable
from readfirst.quick.system import environment
from readfirst.system.errors import UserError
from readfirst.system.terminal import printable, warn

EXAMPLE = "readfirst diff --turn last"
_COLOURS = {"diff ": "1", "--- ": "1", "+++ ": "1", "@@": "36", "+": "32", "-": "31"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    views, paths = views_here(), Paths(args.paths)
    if args.turn is None and args.call is None and args.since is None:
        args.turn = _latest_turn(views, paths) if args.paths else LAST
    chosen = selection.select(views, args)
    changes = [(one.view, change) for one in reversed(chosen) for change in _changes(one)]
    paths.check([change.path for _, change in changes], chosen[0].name if chosen else "no agent")
    for view, change in changes:
        view.contents.expect([change])
    status = 0
    for view, change in changes:
        if change.path not in paths or f"{os.sep}.git{os.sep}" in change.path + os.sep:
            continue
        if change.before is None and change.after is None:
            continue
        top = view.scope or view.store.project
        if not (inside(change.path, top) or args.paths):
            warn(f"{change.path} is left out, as it lies outside the project. Name it to see it.")
            continue
        name = short_name(change.path, top).replace(os.sep, "/").lstrip("/")
        try:
            _print(patch(change, name, view.contents))
        except Unavailable as error:
            warn(f"{name} is left out: a version of it {error}")
            status = 1
    return status


def _latest_turn(views: list[View], paths: Paths) -> str:
    for _, call in latest_calls(views):
        if any(change.path in paths for change in call.changes):
            return call.turn
    name = next(iter(paths.places.values()))
    raise UserError(f"no turn has changed the path {name}. An id goes after --turn or --call.")


def _changes(chosen: Selection) -> Iterator[FileChange]:
    if chosen.loss:
        return (lost.change for lost in chosen.loss.files)
    runs = log.runs(chosen.view.store, log.steps(chosen.calls))
    return iter(sorted((run.change for run in runs), key=lambda change: change.path))


def _print(data: bytes) -> None:
    """Write the exact bytes to a pipe, and coloured text to a terminal."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(data)
        return
    text, is_binary, _ = data.decode(errors="replace").partition("\nGIT binary patch\n")
    text += "\nBinary file\n" if is_binary else ""
    for line in text.split("\n")[:-1]:
        shown = "\t".join(map(printable, line.removesuffix("\r").split("\t")))
        colour = next((code for start, code in _COLOURS.items() if line.startswith(start)), "")
        print(
            f"\x1b[{colour}m{shown}\x1b[0m"
            if colour and not environment.variable("NO_COLOR")
            else shown
        )
