"""The arguments by which `log`, `diff` and `undo` pick changes: paths, and a turn, call or time."""

import argparse
import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from readfirst.commands.period import add_since
from readfirst.history import log
from readfirst.history.log import Loss
from readfirst.history.view import LAST, View, find_call, find_turn, latest_calls
from readfirst.quick.core.files import short_name
from readfirst.quick.history.records import CallRecord, covering
from readfirst.system.errors import UserError


@dataclass
class Selection:
    """Some calls of one store, in order, or else a loss."""

    view: View
    name: str  # as in "turn 4f2a9c1"
    calls: list[CallRecord]
    loss: Loss | None = None

    @property
    def paths(self) -> list[str]:
        if self.loss:
            changes = [*(lost.change for lost in self.loss.files), *self.loss.siblings]
            return [change.path for change in changes]
        return [change.path for _, change in log.steps(self.calls)]


class Paths:
    """The files and folders that the user named. With none, every path is wanted."""

    def __init__(self, names: list[str]) -> None:
        if "" in names:  # as from an unset variable, and it would stand for the whole folder
            raise UserError("a path is empty")
        self.places = {place: name for name in names for place in _places(name)}

    def __contains__(self, path: object) -> bool:
        return not self.places or bool(covering(str(path), self.places))

    def untouched(self, changed: list[str]) -> list[str]:
        """List the names that none of the changed paths is or lies in."""
        touched = {self.places[place] for place in self.places if _holds_any(place, changed)}
        return [name for name in dict.fromkeys(self.places.values()) if name not in touched]

    def check(self, changed: list[str], by: str) -> None:
        """Refuse a name that was not touched."""
        if untouched := self.untouched(changed):
            raise UserError(f"{by} did not change {untouched[0]}")


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="only these files or folders")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    choice = parser.add_mutually_exclusive_group()
    about = "a turn's id, the start of one, or `last`"
    choice.add_argument("--turn", metavar="ID", nargs="?", const=LAST, help=about)
    choice.add_argument("--call", metavar="ID", help="a call's id, or the id in a notice")
    add_since(choice, "all that the agents changed since then")


def select(views: list[View], args: argparse.Namespace) -> list[Selection]:
    """Find what --turn, --call or --since names."""
    if args.turn is not None:
        turn = find_turn(views, args.turn)
        return [Selection(turn.view, f"turn {turn.id}", turn.calls)]
    if args.call is not None:
        if not (found := find_call(views, args.call)):
            raise UserError(f"no call has the id {args.call!r}. `readfirst log` lists the turns.")
        view, record = found
        if isinstance(record, Loss):
            return [Selection(view, f"loss {record.id}", [], record)]
        return [Selection(view, f"call {record.short}", [record])]
    start, by_store = nanoseconds(args.since), defaultdict(list)
    for view, call in takewhile(lambda found: found[1].ended >= start, latest_calls(views)):
        by_store[view.store.folder].append(call)
    name = f"the agents' work since {args.since.astimezone():%Y-%m-%d %H:%M}"
    chosen = [(view, by_store[view.store.folder]) for view in views]
    selections = [Selection(view, name, log.in_order(calls)) for view, calls in chosen if calls]
    return sorted(selections, key=lambda each: -each.calls[-1].ended)


def nanoseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1e9)


def local_time(moment: int) -> datetime:
    return datetime.fromtimestamp(moment / 1e9).astimezone()


def shown_path(path: str, view: View) -> str:
    """Name a file as the user can type it here."""
    here = os.path.realpath(os.curdir)
    if covering(path, {view.store.project}) and covering(here, {view.store.project}):
        return os.path.relpath(path, here)
    return short_name(path, here)


def _places(name: str) -> set[str]:
    """List the absolute paths that a name may stand for: a link itself, and what it points to."""
    folder, base = os.path.split(os.path.abspath(name))
    return {os.path.join(os.path.realpath(folder), base), os.path.realpath(name)}


def _holds_any(place: str, paths: list[str]) -> bool:
    return any(covering(path, {place}) for path in paths)
