"""What the hook does around a call that may change files, and at the end of a turn."""

from __future__ import annotations

import os

from readfirst.client import payload as events
from readfirst.client import tools
from readfirst.client.response import ASK, DENY, Response
from readfirst.guard.ledger import Ledger
from readfirst.system.disk import Disk
from readfirst.system.shims import complain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Answer
    from readfirst.client.tools import Call
    from readfirst.config import Config
    from readfirst.context import Context


def answer(context: Context) -> Answer:
    event = context.payload.event
    handler = _HANDLERS.get(event)
    if handler is None:
        return {}
    return {} if context.config.mode == "off" else handler(context).as_json(event)


def _before_call(context: Context) -> Response:
    """Check the call, and keep what it may destroy unless it is denied."""
    payload, config = context.payload, context.config
    call = payload.call()
    response = _check(context, call)
    if response.decision != DENY and not call.is_read_only:
        from readfirst.backup.hooks import before_call

        response.to_user += before_call(payload, call, config)
    return response


def _check(context: Context, call: Call) -> Response:
    if call.kind not in (*tools.FILE_CHANGES, tools.SHELL):
        return Response()
    try:
        from readfirst.guard.before import before_call

        ledger = Ledger.open(context.payload)
        response = before_call(context, call, ledger)
        ledger.save()
    except Exception as error:  # the client would let the call through, and tell nobody
        return _after_fault(error, call, context.config)
    return response


def _after_message(context: Context) -> Response:
    """Tell of losses, record views, and check the notes that commands wrote."""
    payload = context.payload
    from readfirst.backup import hooks as backups
    from readfirst.backup.store import Store
    from readfirst.guard.after import after_message

    response, calls = Response(), payload.batch()
    store = Store(payload.project)
    position = store.position()
    losses = backups.after_message(payload)
    response.to_user += losses
    response.to_model += losses
    has_logged = store.position() != position
    if has_logged:
        from readfirst.guard import turn

        turn.note_calls(payload.session, position, calls)
    ledger = Ledger.open(payload)
    written = after_message(context, calls, ledger)
    if has_logged:
        from readfirst.guard import own_rewrites

        written += own_rewrites.credit(store, position, calls, ledger)
        ledger.save()
    if written:
        from readfirst.memory.hooks import after_write

        response.to_model += after_write(payload, list(dict.fromkeys(written)))
    return response


def _turn_end(context: Context) -> Response:
    """Tell the user what the turn has lost. A word to the model would start another turn."""
    payload, config = context.payload, context.config
    from readfirst.backup import hooks as backups
    from readfirst.backup.store import Store
    from readfirst.guard import turn

    response, store = Response(), Store(payload.project)
    position = store.position()
    response.to_user += backups.after_message(payload)
    if store.position() != position:
        turn.note_calls(payload.session, position, [])
    ended = turn.end(payload.session)
    if ended.start and config.dropped_tests:
        from readfirst.guard.turn_end import dropped_tests

        response.to_user += dropped_tests(ended, Ledger.open(payload), config)
    return response


_HANDLERS = {
    events.BEFORE_TOOL: _before_call,
    events.BEFORE_SKILL_COMMAND: _before_call,
    events.AFTER_MESSAGE: _after_message,
    events.TURN_END: _turn_end,
}


def _after_fault(error: Exception, call: Call, config: Config) -> Response:
    """Ask about a call that the guard failed to check, unless it has nothing to guard there."""
    if call.kind == tools.SHELL:
        # A plugin that lacks its packages has said so at the session's start.
        passes = not config.shell or isinstance(error, ModuleNotFoundError)
    else:
        passes = not os.path.exists(call.path(Disk()))
    if passes:
        complain(repr(error))
        return Response()
    return unchecked(repr(error), config)


def unchecked(cause: str, config: Config) -> Response:
    """Answer a call that could not be checked."""
    response = Response()
    reason = f"readfirst could not check this call: {cause[:300]}. Run `readfirst doctor`."
    if config.mode == "warn":
        response.to_user.append(reason)
    elif config.mode != "off":
        response.decision, response.reason = ASK, reason
    return response
