"""Which changes an undo takes back, of a loss or of some calls."""

import os
from collections.abc import Container
from dataclasses import dataclass, field

from readfirst.history import brought, log
from readfirst.history.log import Loss
from readfirst.history.shelved import STAGED_ID
from readfirst.history.undo import Reversal
from readfirst.history.view import View
from readfirst.quick.history.records import CallRecord, FileChange


@dataclass
class Choice:
    reversals: list[Reversal] = field(default_factory=list)
    changes: list[FileChange] = field(default_factory=list)  # the same, call by call
    orphaned: set[str] = field(default_factory=set)  # the paths in which what git brought stays


def of_loss(view: View, loss: Loss, paths: Container[str]) -> Choice:
    """Choose a loss's changes. Where a file's own text was lost too, its staged one stays out."""
    staged = [lost for lost in loss.files if lost.calls[0].startswith(STAGED_ID)]
    own_paths = {lost.change.path for lost in loss.files if lost not in staged}
    files = [lost for lost in loss.files if lost not in staged]
    files += [lost for lost in staged if lost.change.path not in own_paths]
    choice = Choice()
    if not files:
        return choice
    for each in loss.siblings:
        if each.path in paths and (each.after or not os.path.lexists(each.path)):
            choice.reversals.append(Reversal(each, []))
    calls = _calls_since(view, {lost.calls[0] for lost in files})
    judged = [call for call in calls if call.id in loss.calls]
    orphaned = brought.orphaned(judged, view.contents)
    for lost in (lost for lost in files if lost.change.path in paths):
        change = lost.change
        if lost.identity in orphaned:
            change = brought.displaced(change) or change
        choice.reversals.append(Reversal(change, lost.calls))
        choice.changes.append(change)
    choice.reversals = _with_other_ends(view, choice.reversals, calls)
    return choice


def of_calls(
    view: View, calls: list[CallRecord], paths: Container[str], keeps_created: bool
) -> Choice:
    """Choose the changes of some calls that have not been undone yet."""
    choice, steps = Choice(), []
    orphaned = brought.orphaned(calls, view.contents)
    for call, change in log.steps(calls):
        identity = call.id, change.path
        if change.path not in paths or identity in view.undone:
            continue
        if identity in orphaned:
            choice.orphaned.add(change.path)
            steps += [(call, rest)] if (rest := brought.displaced(change)) else []
        elif change.before or not keeps_created:
            steps.append((call, change))
    choice.changes = [change for _, change in steps]
    reversals = [Reversal(run.change, run.ids) for run in log.runs(view.store, steps)]
    choice.reversals = _with_other_ends(view, reversals, _calls_since(view, {calls[0].id}))
    return choice


def _calls_since(view: View, ids: set[str]) -> list[CallRecord]:
    """List in order the calls with some ids, and all that came after."""
    found, missing = [], set(ids)
    for call in view.calls():
        found.append(call)
        missing.discard(call.id)
        if not missing:
            break
    return log.in_order(found)


def _with_other_ends(
    view: View, reversals: list[Reversal], calls: list[CallRecord]
) -> list[Reversal]:
    """Add the files that were moved over the chosen ones, whose text has no other place."""
    overwritten = {
        (call_id, each.change.path): each
        for each in reversals
        if each.change.before
        for call_id in each.calls
    }
    paths, ends = {each.change.path for each in reversals}, []
    next_steps: dict[str, log.Step] = {}  # each path's first, from the call at hand on
    for call in reversed(calls):
        next_steps |= {change.path: (call, change) for change in call.changes}
        for change in call.changes:
            reversal = overwritten.get((call.id, change.path))
            if not (reversal and change.source in next_steps):
                continue
            remover, gone = next_steps[change.source]
            if not _is_move(gone, change) or (remover.id, gone.path) in view.undone:
                continue
            reversal.moved_from.append(gone.path)
            if gone.path not in paths:
                paths.add(gone.path)
                ends.append(Reversal(gone, [remover.id]))
    return [*reversals, *ends]


def _is_move(original: FileChange, copy: FileChange) -> bool:
    """Whether the original was removed, or renamed to the copy with another put in its place."""
    if not (original.before and copy.after):
        return False
    is_renamed = bool(copy.after.inode) and original.before.stamp == copy.after.stamp
    return original.after is None or is_renamed
