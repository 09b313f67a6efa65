"""The two moments at which the rule runs: after a command, and when the turn ends."""

import os
from itertools import takewhile

from readfirst.history import log, notices
from readfirst.history.dropped_tests import dropped_tests
from readfirst.history.log import Loss, LostFile
from readfirst.history.losses import Judge
from readfirst.history.undone import is_back, undone_changes
from readfirst.quick.client.tools import FILE_CHANGES, Call
from readfirst.quick.context import Context
from readfirst.quick.history.records import CallRecord, covering, short_id
from readfirst.quick.history.store import MARKS, Store, repository_of
from readfirst.quick.system.state import Record

_MAX_PLACES = 100


def after_commands(
    context: Context, store: Store, logged: list[tuple[Call, list[CallRecord]]]
) -> list[str]:
    """Tell what each command of a message has removed or reverted."""
    judge = Judge(store, context.payload.session, context.disk, context.deadline)
    told = []
    for call, records in logged:
        if call.kind in FILE_CHANGES:
            continue
        loss = judge.loss(records)
        if loss.files or loss.commits:
            save(store, loss)
            told.append(notices.at_once(loss, call.command or call.tool, judge.contents))
    return told


def after_turn(context: Context, store: Store, notes: list[Record]) -> list[str]:
    """Tell all that is still lost of the calls that some notes of one session point to."""
    session, since = notes[0]["session"], notes[0]["at"]
    found = log.calls(store, log.quoted(session), since)
    calls = log.in_order(call for call in found if call.session == session)
    if not calls:
        return []
    judge = Judge(store, session, context.disk, context.deadline)
    loss = judge.loss(calls, is_final=True)
    start = min(call.started for call in calls)
    earlier = list(takewhile(lambda each: each.time >= start, log.losses(store, session)))
    extra = [lost for each in earlier for lost in each.files if lost.unseen]
    if context.config.dropped_tests:
        extra += dropped_tests(context, judge, calls)
    undone = undone_changes(store) if extra else set()
    for lost in extra:
        if lost.identity not in undone and not is_back(lost, judge.contents):
            _add(loss, lost)
    for each in earlier:  # what was told at once keeps its id, if it is all that is lost
        if _parts(each) == _parts(loss):
            loss.id = each.id
    if loss.files or loss.commits or earlier:
        save(store, loss)  # even if it is empty now, as it replaces the earlier ones
    if not (loss.files or loss.commits):
        return []
    losing = {call_id for lost in loss.files for call_id in lost.calls}
    losing_turns = [call.turn for call in calls if call.id in losing] or loss.turns
    if context.payload.turn:
        is_current = short_id(context.payload.turn) in losing_turns
    else:
        is_current = context.payload.is_turn_end
    return [notices.at_turn_end(loss, losing_turns[-1], is_current, judge.contents)]


def save(store: Store, loss: Loss) -> None:
    """Log a loss, and note where it was, so that `undo` finds it from there too."""
    store.append(loss.to_json(), MARKS)
    folders = {os.path.dirname(lost.change.path) for lost in loss.files}
    places = {repository_of(folder) or folder for folder in sorted(folders)[:_MAX_PLACES]}
    store.write_label({place for place in places if not covering(place, {store.project})})


def _parts(loss: Loss) -> set[object]:
    return {*(lost.identity for lost in loss.files), *loss.commits}


def _add(loss: Loss, lost: LostFile) -> None:
    """Add a file to a loss, in place of any part of the same change."""
    for part in list(loss.files):
        if part.change.path == lost.change.path and set(part.calls) <= set(lost.calls):
            loss.files.remove(part)
            lost.lines += part.lines
    loss.files.append(lost)
