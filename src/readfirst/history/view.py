"""The history as a person finds it from a folder: its calls, turns and open losses."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import merge
from itertools import takewhile
from pathlib import Path
from typing import Any

from readfirst.history import commits, log
from readfirst.history.comebacks import Comebacks
from readfirst.history.contents import Contents
from readfirst.history.log import Loss
from readfirst.history.losses import Judge
from readfirst.history.migration import migrate
from readfirst.history.undone import is_back, standing_undos, taken_back
from readfirst.quick import config
from readfirst.quick.history import running
from readfirst.quick.history.authorship import explain
from readfirst.quick.history.changes import superseded, without_others
from readfirst.quick.history.keeper import Keeper
from readfirst.quick.history.records import BETWEEN, CALL, CallRecord, covering
from readfirst.quick.history.snapshot import Snapshot
from readfirst.quick.history.store import (
    Store,
    is_too_wide,
    project_of,
    repository_of,
    stores_folder,
    verified,
)
from readfirst.quick.system import environment
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk
from readfirst.quick.system.shims import loads
from readfirst.system.errors import UserError

_PATIENCE = 600  # seconds. A person is waiting, and no call is.
_SHORT_ID = 7
LAST = "last"


@dataclass
class View:
    """One store. With a `scope`, only what touched that folder counts as being here."""

    store: Store
    scope: str = ""

    @cached_property
    def keeper(self) -> Keeper:
        return Keeper(self.store, config.load(self.store.project))

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.store)

    @cached_property
    def undos(self) -> list[CallRecord]:
        return list(log.undos(self.store))

    @cached_property
    def undone(self) -> set[tuple[str, str]]:
        return taken_back(standing_undos(self.undos))

    def net_steps(self, calls: list[CallRecord], until: int = 0) -> list[log.Step]:
        """List some calls' changes, less those that were undone by a time, or by the last call."""
        start, end = calls[0].started, until or calls[-1].ended
        undone = taken_back(standing_undos(u for u in self.undos if start <= u.started <= end))
        return [
            (call, each) for call, each in log.steps(calls) if (call.id, each.path) not in undone
        ]

    @cached_property
    def pending(self) -> list[CallRecord]:
        """What calls that are not in the log have done, as after a kill, the latest first."""
        found = []
        for begun in running.look(self.store):
            if not (begun.call.ended or begun.before.named or begun.reverts):
                continue  # it can own nothing, and is mostly the command that is asking
            if not begun.call.ended:
                running.settle(self.keeper, Deadline(_PATIENCE), begun)
                running.disown(self.store, begun)
            if begun.call.changes:
                explain(self.store, begun, None, Deadline(_PATIENCE))
                found.append(begun.call)
        return found[::-1]

    def calls(self, containing: str = "", since: str = "") -> Iterator[CallRecord]:
        """Read the calls, the latest first. Some that lack the text may be among them."""
        logged = log.calls(self.store, log.quoted(containing) if containing else b"", since)
        waiting = {call.id for call in self.pending}
        logged = (call for call in logged if call.id not in waiting)
        return merge(self.pending, logged, key=lambda call: -call.started)

    def unlogged(self) -> list[CallRecord]:
        """Give the kept versions that have changed or gone since the last command."""
        if not (saved := self.store.load("latest")):
            return []
        latest = Snapshot.from_json(saved)
        record = CallRecord(BETWEEN, f"after-{latest.call}", latest.taken)
        changed = superseded(self.store, latest, {})
        others = running.meanwhile(self.store, latest, running.look(self.store))
        changed = without_others(self.store, changed, others)
        record.changes = [each for each in changed if each.before and each.before.is_stored]
        return [record]

    def only_watched(self) -> list[str]:
        """List what the latest snapshot could not keep, the largest first."""
        if not (saved := self.store.load("latest")):
            return []
        latest = Snapshot.from_json(saved)
        sizes = {
            path: version.size
            for path, version in latest.files.items()
            if not version.digest and (path in latest.unlisted or not version.is_folder)
        }
        return sorted(sizes, key=lambda path: -sizes[path])

    def losses(self) -> Iterator[Loss]:
        """Read the losses that no later one replaces, the latest first, as they were told."""
        replaced: set[str] = set()
        tips: set[str] = set()  # commits that were restored and lost again are the later loss's
        for loss in merge(self.pending_losses, log.losses(self.store), key=lambda x: -x.time):
            if replaced.isdisjoint(loss.calls) and self.is_here(_paths(loss)):
                yield replace(loss, commits=[each for each in loss.commits if each.tip not in tips])
                tips.update(each.tip for each in loss.commits)
            if loss.is_final:
                replaced.update(loss.calls)

    def missing_now(self, loss: Loss) -> Loss:
        """Leave out of a loss what has been undone, or is there today."""
        files = [lost for lost in loss.files if lost.identity not in self.undone]
        self.contents.expect(lost.change for lost in files)
        files = [lost for lost in files if not is_back(lost, self.contents)]
        left = [each for each in loss.commits if not commits.is_reachable(each)]
        return replace(loss, files=files, commits=left)

    def still_lost(self, loss: Loss) -> Loss:
        """Also leave out what has been back since, unless an undo or a redo came after that."""
        loss = self.missing_now(loss)
        since = [max(loss.time, self._last_undos.get(lost.change.path, 0)) for lost in loss.files]
        back = self._comebacks.came_back(list(zip(loss.files, since, strict=True)))
        closed = {lost.identity for lost in back}
        files = [lost for lost in loss.files if lost.identity not in closed]
        left = [each for each in loss.commits if not self._had_ref(each.tip, loss.time)]
        return replace(loss, files=files, commits=left)

    def _had_ref(self, commit: str, since: int) -> bool:
        """Whether a later call has moved a ref off a commit. That call answers for it, then."""
        later = takewhile(lambda call: call.started > since, self.calls(commit))
        return any(move.old == commit and move.is_judged for call in later for move in call.moves)

    @cached_property
    def _last_undos(self) -> dict[str, int]:
        """When an undo or a redo last changed each path."""
        return {change.path: undo.ended for undo, change in log.steps(reversed(self.undos))}

    @cached_property
    def _comebacks(self) -> Comebacks:
        return Comebacks(self.calls(), self.contents)

    def open_losses(self, among: Iterable[Loss] | None = None) -> Iterator[Loss]:
        """Give what is still lost of all the losses, or of some, as each takes work to check."""
        told = self.losses() if among is None else among
        return (loss for loss in map(self.still_lost, told) if loss.files or loss.commits)

    def can_restore(self, loss: Loss) -> bool:
        return any(self.contents.has(lost.change.before) for lost in loss.files)

    def is_here(self, paths: Iterable[str]) -> bool:
        return not self.scope or any(covering(path, {self.scope}) for path in paths)

    @cached_property
    def pending_losses(self) -> list[Loss]:
        found = []
        for call in self.pending:
            loss = Judge(self.store, call.session, Disk(), Deadline(_PATIENCE)).loss([call])
            found += [loss] if loss.files else []
        return found


@dataclass
class Turn:
    """One prompt, and the calls that followed it and changed something, in order."""

    view: View
    id: str
    calls: list[CallRecord] = field(default_factory=list)


def start_folder() -> str:
    return os.path.realpath(environment.project() or os.curdir)


def all_views() -> list[View]:
    return [View(Store(label["path"])) for label in _labels()]


def views_here() -> list[View]:
    """Find the history of the project that the user is in, also in a worktree or after a rename."""
    here = start_folder()
    repository, project = repository_of(here), project_of(here)
    checkout = repository or here
    views, below = [], []
    for label in _labels():
        store = Store(label["path"])
        if renamed := _renamed(store, label, here):
            store = Store(renamed, recorded_as=store.project)
        if covering(here, {store.project}) or store.project == project:
            is_all = not is_too_wide(store.project) and repository in (None, store.project)
            views.append(View(store, "" if is_all or here == store.project else checkout))
        elif any(covering(here, {p}) or covering(p, {checkout}) for p in label["elsewhere"]):
            views.append(View(store, checkout))
        elif covering(store.project, {checkout}) and not is_too_wide(checkout):
            below.append(View(store))
    return views or below


def latest_calls(views: list[View]) -> Iterator[tuple[View, CallRecord]]:
    """Read the agents' calls that changed something here, the latest first."""

    def of(view: View) -> Iterator[tuple[View, CallRecord]]:
        for call in view.calls():
            paths = [*(each.path for each in call.changes), *(each.repo for each in call.moves)]
            if call.kind == CALL and view.is_here(paths):
                yield view, call

    return merge(*map(of, views), key=lambda found: -found[1].started)


def find_turn(views: list[View], name: str) -> Turn:
    """Find a turn by the start of its short id or of the client's, or the last one."""
    if name == LAST:
        changing = ((view, call) for view, call in latest_calls(views) if call.changes)
        if not (latest := next(changing, None)):
            raise UserError(f"no turn has changed a file in {start_folder()}")
        views, name = [latest[0]], latest[1].turn
    for searched in (views, None):
        starts: dict[str, tuple[View, str]] = {}
        for view in searched or all_views() if name else ():
            pending = [
                c for c in view.pending if c.turn.startswith(name) or c.prompt.startswith(name)
            ]
            found = {call.turn: view.store.position() for call in pending}
            found |= log.turn_starts(view.store, name)
            starts |= {turn: (view, position) for turn, position in found.items()}
        if starts:
            turn = _only(list(starts), name, "turn")
            view, position = starts[turn]
            calls = [c for c in view.calls(turn, position) if c.turn == turn and c.kind == CALL]
            if calls:
                return Turn(view, turn, log.in_order(calls))
        if len(name) < _SHORT_ID:  # a few letters could by chance name another project's turn
            break
    raise UserError(f"no turn has the id {name!r}. `readfirst log` lists the turns.")


def find_call(views: list[View], name: str) -> tuple[View, CallRecord | Loss] | None:
    """Find a call or a loss by its id, or the start of one."""
    for searched in (views, None):
        found: dict[str, tuple[View, CallRecord | Loss]] = {}
        for view in searched or all_views() if name else ():
            losses = [*view.pending_losses, *log.losses(view.store, name)]
            for loss in reversed(losses):
                if loss.id.startswith(name):
                    found[loss.id] = view, loss
            unlogged = view.unlogged() if name.startswith("after-") else []
            for call in (*unlogged, *view.calls(name)):
                if call.id.startswith(name) or call.short.startswith(name):
                    earlier = found.get(call.id)
                    if earlier and isinstance(earlier[1], CallRecord):
                        call.changes += earlier[1].changes
                    found[call.id] = view, call
        if found:
            return found[name if name in found else _only(list(found), name, "call")]
        if len(name) < _SHORT_ID:
            break
    return None


def _only(ids: list[str], name: str, noun: str) -> str:
    if len(ids) > 1:
        raise UserError(f"{len(ids)} {noun}s have an id that starts with {name!r}: give more of it")
    return ids[0]


def _paths(loss: Loss) -> list[str]:
    return [*(lost.change.path for lost in loss.files), *(each.repo for each in loss.commits)]


def _labels() -> Iterator[dict[str, Any]]:
    with suppress(OSError):  # in the client's sandbox, the hook has done it
        migrate()
    for path in sorted(Path(stores_folder()).glob("*/project")):
        if text := verified(path.read_bytes()):
            yield loads(text)


def _renamed(store: Store, label: dict[str, Any], here: str) -> str | None:
    """Find a project under a new name, among a folder and those above it."""
    if covering(here, {store.project}):
        return None
    folders = (here, *map(str, Path(here).parents))
    return next((folder for folder in folders if store.is_renamed_to(label, folder)), None)
