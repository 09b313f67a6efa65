"""Says a notice once where the hook is registered twice, as by a user and by their team."""

import os
import time

from readfirst.quick.client.payload import Answer, BadPayload, Payload
from readfirst.quick.system import state
from readfirst.quick.system.shims import dumps, fingerprint

_AT_ONCE = 5  # seconds. A later payload that is the very same, as on a resume, is a new event.


def is_repeat(answer: Answer, data: bytes) -> bool:
    """Whether another hook has just given this answer to this payload. A decision never is."""
    if "permissionDecision" in answer.get("hookSpecificOutput", {}):
        return False
    key, now = fingerprint(dumps(answer) + repr(data)), time.time()
    try:
        log = os.path.join(state.session_folder(Payload(data).session), "said.jsonl")
        state.append(log, {"key": key, "time": now, "process": os.getpid()})
    except (OSError, BadPayload):
        return False
    for record in state.records(log):
        if record.get("key") == key and abs(now - record["time"]) < _AT_ONCE:
            return record.get("process") != os.getpid()
    return False
