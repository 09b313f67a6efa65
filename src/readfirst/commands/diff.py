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
from readfirst.quick.history import repository
from readfirst.quick.history.records import FileChange
from readfirst.quick.history.store import Unavailable
from readfirst.quick.system import environment, git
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
    files = [
        (one.view, changes)
        for one in reversed(chosen)
        for path, changes in sorted(_changes(one, until).items())
        if path in paths and f"{os.sep}.git{os.sep}" not in path + os.sep
    ]
    withheld = _withheld([each for _, each in files], paths) if environment.is_in_client() else {}
    statuses = [_print_file(view, changes, bool(args.paths), withheld) for view, changes in files]
    return max(statuses, default=0)


def _withheld(files: list[list[FileChange]], paths: Paths) -> dict[str, str]:
    """Find the files that the model is not to see, copies too, and say why for each."""
    origins = {
        changes[0].path: {changes[0].path, *(each.source for each in changes if each.source)}
        for changes in files
    }
    ignored = {changes[0].path for changes in files if any(each.ignored for each in changes)}
    ignored |= _ignored(set().union(*origins.values()))  # git is not asked before a Write
    reasons = {}
    for path, names in origins.items():
        typed = paths.places.get(path, "")  # may be a link's name
        if any(map(usually_holds_secrets, [*names, typed])):
            reasons[path] = "it usually holds secrets. See it outside Claude Code."
        elif names & ignored and not typed:
            reasons[path] = "git ignores it. If it holds no secret, name it to see it."
    return reasons


def _ignored(paths: set[str]) -> set[str]:
    """Pick the files that git ignores. That is where secrets lie, under any name."""
    by_root = defaultdict(list)
    for path in paths:
        if root := git.find_root(os.path.dirname(path)):
            by_root[root].append(path)
    return {path for root, own in by_root.items() for path in repository.ignored(root, own)}


def _print_file(
    view: View, changes: list[FileChange], is_named: bool, withheld: dict[str, str]
) -> int:
    path, top = changes[0].path, view.scope or view.store.project
    if not (inside(path, top) or is_named):
        warn(f"{path} is left out, as it lies outside the project. Name it to see it.")
        return 0
    name = short_name(path, top).replace(os.sep, "/").lstrip("/")
    if path in withheld:
        warn(f"{name} is left out, as {withheld[path]}")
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
