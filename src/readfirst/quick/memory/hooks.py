"""What the hook does about memory. It is quick; `notices` and `session_end` are its doors.

Each session has a queue, which names the memory files that it wrote. A queue is removed only once
it has been checked, so the next session finishes a check that the client cut off.
"""

from __future__ import annotations

import os

from readfirst.quick.client.memory import likely_memory
from readfirst.quick.history.records import BROUGHT
from readfirst.quick.memory.storage import notice_log, project_folder
from readfirst.quick.system import environment, faults, state
from readfirst.quick.system.disk import list_folder, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Payload
    from readfirst.quick.context import Context
    from readfirst.quick.history.records import CallRecord, FileChange

_MOST_NOTICES = 3


def after_changes(context: Context, written: list[str], records: list[CallRecord]) -> list[str]:
    """Return lines for the model about notes that its calls have written, or made stale."""
    payload, changes = context.payload, [change for each in records for change in each.changes]
    told = _after_write(payload, list(dict.fromkeys(written)), changes)
    # What a change of branch or a stash takes away is not gone.
    removals = [each for each in changes if not each.after and each.author != BROUGHT]
    removed = [each.path for each in removals if each.before and not each.before.is_folder]
    if removed:
        try:
            from readfirst.memory.stale import after_removal
        except ImportError:  # a plugin without its packages said so at the session's start
            return told
        moved = {change.source: change.path for change in changes if change.source}
        gone = {path: moved.get(path) for path in removed if not os.path.lexists(path)}
        told += after_removal(payload.project, payload.session, gone)
    return told


def _after_write(payload: Payload, paths: list[str], changes: list[FileChange]) -> list[str]:
    """Return lines for the model if a file that it wrote repeats or contradicts other memory."""
    try:
        written = _enqueue(payload, paths) if paths else []
        if not written:
            return []
        from readfirst.memory.notices import for_model

        return for_model(payload, written, changes, _queue(payload))
    except Exception as error:  # The model cannot mend this. The user hears at the session's end.
        faults.log(error)
        return []


def session_start(payload: Payload) -> list[str]:
    """Finish the checks of earlier sessions, and return what they found if a person is there."""
    folder = os.path.dirname(_queue(payload))
    for name in list_folder(folder):
        _check(payload.project, os.path.join(folder, name))
    if not environment.is_attended():
        return []
    records = state.take(notice_log(payload.project))
    texts = list(dict.fromkeys(str(record.get("text")) for record in records))
    if len(texts) > _MOST_NOTICES + 1:
        older = len(texts) - _MOST_NOTICES
        texts = [*texts[older:], f"{older} earlier sessions left findings too."]
    return [" ".join(texts)] if texts else []


def session_end(payload: Payload) -> None:
    """Check what the session wrote to memory and what `wrap` left, for the next one to tell."""
    # Earlier versions kept a list of written files for each agent, beside its ledger.
    ledgers = state.session_folder(payload.session)
    for agent in list_folder(ledgers):
        log = os.path.join(ledgers, agent, "written.jsonl")
        if records := state.records(log):
            _enqueue(payload, [str(record.get("path")) for record in records])
            state.take(log)
    wrap = os.path.join(payload.project, ".claude", "state", "sessions", payload.session)
    if os.path.isdir(wrap) or os.path.isfile(f"{wrap}.candidates.raw.json"):
        state.append(_queue(payload), {"wrap": payload.session})
    _check(payload.project, _queue(payload))


def _queue(payload: Payload) -> str:
    name = f"{state.file_name(payload.session)}.jsonl"
    return os.path.join(project_folder(payload.project), "unchecked", name)


def _enqueue(payload: Payload, paths: list[str]) -> list[str]:
    written = likely_memory(paths, payload.project)
    for path in written:
        state.append(_queue(payload), {"path": path})
    return written


def _check(project: str, queue: str) -> None:
    before = stamp(queue)
    if not before:
        return
    try:
        from readfirst.memory.session_end import check

        check(project, queue)
    except ImportError:  # The plugin's libraries are not ready, so leave it to a later session.
        return
    except Exception as error:
        faults.log(error)
        cause = ascii(str(error))[1:-1]
        text = f"readfirst: new memory was not checked ({cause}). See `readfirst memory`."
        state.append(notice_log(project), {"text": text})
    if stamp(queue) == before:  # Or else its session is live, and has written more.
        state.take(queue)
