"""From a payload to its answer. Every call is a new process, so each branch imports for itself."""

from __future__ import annotations

import os

from readfirst.quick.client import payload as events
from readfirst.quick.client.payload import BadPayload, Payload
from readfirst.quick.context import Context
from readfirst.quick.system import environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Answer

MAX_PAYLOAD = 32 * 1024 * 1024


def respond(data: bytes, plugin_root: str = "") -> Answer:
    if len(data) > MAX_PAYLOAD:
        return _too_large(data)
    payload = Payload(data)
    if payload.is_from_another_client:
        return {}
    context = Context(payload)
    if payload.event in (events.SESSION_START, events.SESSION_END):
        from readfirst.quick import session

        if payload.event == events.SESSION_START:
            return session.start(context, plugin_root)
        return session.end(context)
    if environment.mode() == "off":
        return {}
    # Most calls only read. They need no config, no check and no backup.
    calls = []
    if payload.event == events.BEFORE_TOOL:
        calls = [payload.call()]
        if calls[0].is_read_only and not calls[0].changes_folder:
            return {}
    if payload.event == events.AFTER_MESSAGE:
        calls = payload.batch()
        if all(call.is_read_only for call in calls):
            from readfirst.quick.guard.after import after_message
            from readfirst.quick.guard.ledger import Ledger

            after_message(context, calls, Ledger.open(payload))
            return {}
    if any(call.command and not call.is_read_only for call in calls):
        return _answer_command(context)
    from readfirst.quick import handlers

    return handlers.answer(context)


def _answer_command(context: Context) -> Answer:
    """Answer for a command that may write. Git looks at the project while the rest is imported."""
    from readfirst.quick.history import repository
    from readfirst.quick.history.store import repository_of

    root = repository_of(context.disk.real(context.payload.project))
    if root and context.config.backups:
        repository.ask_early(root, context.deadline.left / 2)
    try:
        from readfirst.quick import handlers

        return handlers.answer(context)
    finally:
        repository.forget_early()


def _too_large(data: bytes) -> Answer:
    from readfirst.quick import config, handlers

    cause = f"it is larger than {MAX_PAYLOAD >> 20} MB"
    if events.BEFORE_TOOL.encode() not in data[:8192] + data[-8192:]:
        raise BadPayload(cause)
    project = environment.project() or os.getcwd()
    return handlers.unchecked(cause, config.load(project)).as_json(events.BEFORE_TOOL)
