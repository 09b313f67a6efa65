"""From a payload to its answer. Every call is a new process, so each branch imports for itself."""

from __future__ import annotations

import os
import sys

from readfirst.client import payload as events
from readfirst.client.payload import BadPayload, Payload
from readfirst.client.tools import WRITERS
from readfirst.guard.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Answer

MAX_PAYLOAD = 32 * 1024 * 1024


def respond(data: bytes, plugin_root: str = "") -> Answer:
    if len(data) > MAX_PAYLOAD:
        cause = f"it is larger than {MAX_PAYLOAD >> 20} MB"
        if events.BEFORE_TOOL.encode() not in data[:8192] + data[-8192:]:
            raise BadPayload(cause)
        return _unchecked(cause, os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    payload = Payload(data)
    if payload.event in (events.SESSION_START, events.SESSION_END):
        from readfirst import session

        starts = payload.event == events.SESSION_START
        return session.start(payload, plugin_root) if starts else session.end(payload)
    if os.environ.get("READFIRST_MODE") == "off":
        return {}
    if payload.event == events.BEFORE_TOOL:
        return _before_tool(payload)
    if payload.event in (events.AFTER_TOOL, events.AFTER_MESSAGE):
        _record(payload)
    return {}


def _before_tool(payload: Payload) -> Answer:
    call = payload.call()
    if call.tool not in (*WRITERS, "Bash"):
        return {}
    try:
        from readfirst.guard.check import before_tool

        ledger = Ledger.open(payload)
        answer = before_tool(payload, call, ledger)
        ledger.save()
    except Exception as error:  # the client would let the call through, and tell nobody
        named = os.path.expanduser(call.text("file_path") or call.text("notebook_path"))
        if call.tool != "Bash" and not os.path.exists(os.path.join(call.cwd, named)):
            raise
        return _unchecked(repr(error), payload.project, by_shell=call.tool == "Bash")
    return answer


def _record(payload: Payload) -> None:
    from readfirst.guard import record

    if payload.event == events.AFTER_MESSAGE:
        calls = payload.batch()
        if not any(call.tool in ("Read", "Grep", "Bash") for call in calls):
            return
        record.after_message(calls, ledger := Ledger.open(payload))
    elif (call := payload.call()).tool in WRITERS:
        record.after_tool(call, ledger := Ledger.open(payload))
    else:
        return
    ledger.save()
    if ledger.fault:
        complain(f"cannot keep its ledger: {ledger.fault}")


def _unchecked(cause: str, project: str, by_shell: bool = False) -> Answer:
    mode = os.environ.get("READFIRST_MODE")
    try:
        from readfirst.guard import config

        options = config.load(project)[0]
        mode = "off" if by_shell and not options.shell else options.mode
    except Exception:  # it may be the very fault that brought us here
        pass
    reason = f"readfirst could not check this call: {cause[:300]}. Run `readfirst doctor`."
    return {} if mode == "off" else events.decide("warn" if mode == "warn" else "ask", reason)


def complain(message: str) -> None:
    print(f"readfirst-hook: {ascii(message[:500])[1:-1]}", file=sys.stderr)
