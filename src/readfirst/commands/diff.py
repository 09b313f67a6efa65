"""Print what the agents changed, as a patch that `git apply` takes.

By default it is the latest turn that changed something. Paths start at the repository's top.
"""

import argparse
import os
import sys
import time
from collections import defaultdict

from readfirst.commands import selection
from readfirst.commands.selection import Paths, Selection
from readfirst.core.secrets import usually_holds_secrets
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
    changed = [path for one in chosen for path in one.paths]
    paths.check(changed, by=chosen[0].name if chosen else "no agent")
    until = time.time_ns() if args.since else 0  # a period runs until now
    statuses = [
        _print_file(one.view, changes, is_named=bool(args.paths))
        for one in reversed(chosen)
        for path, changes in sorted(_changes(one, until).items())
        if path in paths and f"{os.sep}.git{os.sep}" not in path + os.sep
    ]
    return max(statuses, default=0)


def _print_file(view: View, changes: list[FileChange], is_named: bool) -> int:
    path, top = changes[0].path, view.scope or view.store.project
    if not (inside(path, top) or is_named):
        warn(f"{path} is left out, as it lies outside the project. Name it to see it.")
        return 0
    name = short_name(path, top).replace(os.sep, "/").lstrip("/")
    origins = [path, *(change.source for change in changes)]
    if environment.is_in_client() and any(map(usually_holds_secrets, origins)):
        # The skill runs `diff` without asking, so the user's rules for Read would not stop it.
        warn(f"{name} is left out, as it usually holds secrets. See it outside Claude Code.")
        return 0
    try:
        found = patch(changes, name, view.contents)
    except Unavailable as error:
        warn(f"{name} is left out: a version of it {error}")
        return 1
    _print(found.data)
    if found.is_mixed and found.data:
        warn(f"the patch of {name} includes edits that were made between the agents' changes")
    return 0


def _latest_turn(views: list[View], paths: Paths) -> str:
    for _, call in latest_calls(views):
        if any(change.path in paths for change in call.changes):
            return call.turn
    name = next(iter(paths.places.values()))
    raise UserError(f"no turn has changed the path {name}. An id goes after --turn or --call.")


def _changes(chosen: Selection, until: int) -> dict[str, list[FileChange]]:
    """List each file's changes in order. It has several if someone else changed it in between."""
    view = chosen.view
    if chosen.loss:
        changes = [lost.change for lost in chosen.loss.files]
    else:
        changes = [run.change for run in log.runs(view.store, view.net_steps(chosen.calls, until))]
    view.contents.expect(changes)
    by_path = defaultdict(list)
    for change in changes:
        if change.before or change.after:
            by_path[change.path].append(change)
    return by_path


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
