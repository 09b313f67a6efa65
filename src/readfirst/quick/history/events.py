"""The history's part in each hook event. A fault here never stops a call: the user is told once."""

from __future__ import annotations

import os
import time

from readfirst.quick.client import tools
from readfirst.quick.client.response import ASK, DENY
from readfirst.quick.history import running
from readfirst.quick.history.recorder import Recorder
from readfirst.quick.history.records import SHELVED
from readfirst.quick.system import environment, git, state
from readfirst.quick.system.deadline import Deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.response import Response
    from readfirst.quick.client.tools import Call
    from readfirst.quick.context import Context
    from readfirst.quick.history.records import CallRecord, RefMove

    Logged = list[tuple[Call, list[CallRecord]]]

_ABANDONED = 24 * 60 * 60 * 1_000_000_000  # nanoseconds, after which a call is taken to be over
_SECONDS_AT_SESSION_END = 0.7  # the client cancels a plugin's hook there after 1.5


def before_call(context: Context, call: Call, response: Response) -> None:
    """Keep what a call may destroy, unless it has been denied."""
    try:
        recorder = Recorder(context)
        if recorder.has_earlier_turn():
            recorder.finish(running.of_agent(context.payload.session, ""))
            response.to_user += _tell(recorder, context.payload.session)
        recorder.ensure_store()
        if response.decision != DENY and (reason := recorder.before_call(call)):
            response.decision = ASK if context.config.mode == ASK else DENY
            response.reason = reason
        _tidy_if_grown(recorder)
    except Exception as error:
        response.to_user += _fault(error, context)


def after_message(context: Context, calls: list[Call], response: Response) -> Logged:
    """Log what a message's calls changed, and tell what its commands have removed or reverted."""
    try:
        recorder = Recorder(context)
        logged = recorder.finish(
            running.of_agent(context.payload.session, context.payload.agent), calls
        )
        told = []
        if any(_may_have_lost(call, records) for call, records in logged):
            from readfirst.history.telling import after_commands

            told = after_commands(context, recorder.store, logged)
        if any(map(_has_run_command, calls)) and recorder.ensure_store():
            from readfirst.history.notices import store_removed

            told = [store_removed()]
        response.to_user += told
        response.to_model += told
        _tidy_if_grown(recorder)
    except Exception as error:
        response.to_user += _fault(error, context)
        return []
    return logged


def turn_end(context: Context) -> list[str]:
    """Tell the user all that is still lost."""
    try:
        recorder = Recorder(context)
        recorder.end_turn()
        return _tell_of_sessions(recorder)
    except Exception as error:
        return _fault(error, context)


def session_start(context: Context) -> list[str]:
    """Log the calls of sessions that were killed, and tell what those have lost."""
    try:
        recorder = Recorder(context)
        for each in running.look(recorder.store):
            is_old = time.time_ns() - each.call.started > _ABANDONED
            is_resumed = each.call.session == context.payload.session
            if is_old or is_resumed or not running.is_alive(each.client):
                recorder.finish(running.of_session(each.call.session))
        # A headless run shows nothing at its start, so there it waits for the turn's end.
        return _tell_of_sessions(recorder) if environment.is_attended() else []
    except Exception as error:
        return _fault(error, context)


def session_end(context: Context) -> None:
    """Log the calls that were interrupted, for the next session to tell of, and tidy the store."""
    try:
        recorder, session = Recorder(context), context.payload.session
        recorder.finish(running.of_session(session))
        recorder.store.remove(recorder.background)
        for last in state.records(recorder.notes_file(session))[-1:]:
            state.append(recorder.notes_file(session), {**last, "ended": True})
        if os.path.isdir(os.path.dirname(recorder.store.folder)):
            from readfirst.quick.history.tidy import tidy

            tidy(recorder.store, context.config, Deadline(_SECONDS_AT_SESSION_END))
    except Exception as error:
        _fault(error, context)


def _may_have_lost(call: Call, records: list[CallRecord]) -> bool:
    if call.kind in tools.FILE_CHANGES:
        return False  # its text may be pasted elsewhere in the next message
    for record in records:
        if record.removed_repos or record.kind == SHELVED or any(map(_may_strand, record.moves)):
            return True
        if any(change.is_sudden for change in record.changes):
            return True
    return False


def _may_strand(move: RefMove) -> bool:
    """Whether a ref has left commits behind, unlike one that a new commit has moved on."""
    return move.is_judged and not git.is_ancestor(move.repo, move.old, move.new)


def _has_run_command(call: Call) -> bool:
    """Whether the hook has seen a command begin, and so has made the store."""
    return call.kind == tools.SHELL and not call.is_read_only and not call.was_refused


def _tell_of_sessions(recorder: Recorder) -> list[str]:
    """Sum up this session, and those that are over and had no turn's end to do it at."""
    told = []
    for name in recorder.store.names("untold"):
        for last in state.records(recorder.store.path(f"untold/{name}"))[-1:]:
            is_over = last.get("ended") or not running.is_alive(last["client"])
            if is_over or last["session"] == recorder.payload.session:
                told += _tell(recorder, last["session"])
    return told


def _tell(recorder: Recorder, session: str) -> list[str]:
    """Sum up a session's calls since it was last done. Of two hooks at once, one gets to."""
    if not (notes := state.take(recorder.notes_file(session))):
        return []
    from readfirst.history.telling import after_turn

    return after_turn(recorder.context, recorder.store, notes)


def _tidy_if_grown(recorder: Recorder) -> None:
    slack = (recorder.context.config.backup_max_mb << 20) - recorder.keeper.room
    if recorder.record_growth() > slack:
        from readfirst.quick.history.tidy import tidy

        tidy(recorder.store, recorder.context.config, Deadline())


def _fault(error: Exception, context: Context) -> list[str]:
    from readfirst.history.notices import fault

    return fault(error, context.payload.session)
