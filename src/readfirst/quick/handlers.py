"""What the hook does around a call that may change files, and at the end of a turn."""

from __future__ import annotations

import os

from readfirst.quick.client import payload as events
from readfirst.quick.client import tools
from readfirst.quick.client.response import ASK, Response
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history import events as history
from readfirst.quick.history.records import BROUGHT, CALL
from readfirst.quick.system import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Answer
    from readfirst.quick.client.tools import Call
    from readfirst.quick.config import Config
    from readfirst.quick.context import Context


def answer(context: Context) -> Answer:
    event = context.payload.event
    handler = _HANDLERS.get(event)
    if handler is None:
        return {}
    return {} if context.config.mode == "off" else handler(context).as_json(event)


def _before_call(context: Context) -> Response:
    """Check the call, and keep what it may destroy."""
    call = context.payload.call()
    response = _check(context, call)
    if context.config.backups and not call.is_read_only:
        history.before_call(context, call, response)
    return response


def _check(context: Context, call: Call) -> Response:
    if call.kind not in (*tools.FILE_CHANGES, tools.SHELL):
        return Response()
    try:
        from readfirst.quick.guard.before import before_call

        ledger = Ledger.open(context.payload)
        response = before_call(context, call, ledger)
        ledger.save()
    except Exception as error:  # the client would let the call through, and tell nobody
        return _after_fault(error, call, context)
    return response


def _after_message(context: Context) -> Response:
    """Log what the calls changed, tell of losses, record views, and check notes that changed."""
    from readfirst.quick.guard import after, after_rewrites
    from readfirst.quick.memory import hooks as memory

    response, calls = Response(), context.payload.batch()
    logged = history.after_message(context, calls, response) if context.config.backups else []
    changed = [(call, each) for call, records in logged for each in records if each.kind == CALL]
    commands = [(call, record) for call, record in changed if call.kind == tools.SHELL]
    ledger = Ledger.open(context.payload)
    for call, record in commands:  # first, as the message's own views came too late for these
        response.to_model += after_rewrites.judge_scripts(context, call, record, ledger)
    written = after.after_message(context, calls, ledger)
    for call, record in commands:
        after_rewrites.carry_views(context, call, record, ledger)
        written += [each.path for each in record.changes if each.after and each.author != BROUGHT]
    response.to_model += memory.after_changes(context, written, [record for _, record in changed])
    return response


def _turn_end(context: Context) -> Response:
    """Tell the user what the turn has lost. A word to the model would start another turn."""
    response = Response()
    if context.config.backups:
        response.to_user += history.turn_end(context)
    return response


_HANDLERS = {
    events.BEFORE_TOOL: _before_call,
    events.BEFORE_SKILL_COMMAND: _before_call,
    events.AFTER_MESSAGE: _after_message,
    events.TURN_END: _turn_end,
}


def _after_fault(error: Exception, call: Call, context: Context) -> Response:
    """Ask about a call that the guard failed to check, unless it has nothing to guard there."""
    faults.log(error)
    config = context.config
    if call.kind == tools.SHELL:
        # A plugin that lacks its packages has said so at the session's start.
        passes = not config.shell or isinstance(error, ModuleNotFoundError)
    else:
        passes = not os.path.exists(call.path(context.disk))
    return Response() if passes else unchecked(repr(error), config)


def unchecked(cause: str, config: Config) -> Response:
    """Answer a call that could not be checked."""
    response = Response()
    reason = f"readfirst could not check this call: {cause[:300]}. Run `readfirst doctor`."
    if config.mode == "warn":
        response.to_user.append(reason)
    elif config.mode != "off":
        response.decision, response.reason = ASK, reason
    return response
