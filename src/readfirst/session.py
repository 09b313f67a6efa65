"""A session's start and end. With nothing to do, both stay on the fast path and say nothing."""

from __future__ import annotations

import os
import time

from readfirst import config
from readfirst.client.payload import tell_user
from readfirst.guard.ledger import Ledger, sessions_folder
from readfirst.system import state
from readfirst.system.disk import Disk
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Answer, Payload

KEEP_DAYS = 30
_TIDY_AT_ONCE = 64


def start(payload: Payload, plugin_root: str) -> Answer:
    ledger = Ledger.open(payload)
    if payload.compacted:
        ledger.compact(payload)
        if not ledger.fault:
            return {}
    notes = []
    if plugin_root and not payload.compacted:
        from readfirst.setup import plugin

        notes += plugin.prepare(plugin_root)
    if ledger.fault:
        notes.append(ledger.complaint)
    else:
        notes += _take_notices(payload.project)
    notes += [f"readfirst: {problem}" for problem in config.load(payload.project).problems]
    return tell_user(notes)


def end(payload: Payload) -> Answer:
    folder = os.path.join(sessions_folder(), state.file_name(payload.session))
    logs = [os.path.join(folder, agent, "written.jsonl") for agent in Disk().names(folder)]
    written = {str(record.get("path")) for log in logs for record in state.take(log)}
    memory = sorted(path for path in written if _may_be_memory(path, payload.project))
    wrap = os.path.join(payload.project, ".claude", "state", "sessions", payload.session)
    if memory or os.path.isdir(wrap) or os.path.isfile(f"{wrap}.candidates.raw.json"):
        from pathlib import Path

        from readfirst.memory.session import wrap_up

        if notice := wrap_up(Path(payload.project), payload.session, map(Path, memory)):
            state.append(_notices(payload.project), {"text": notice})
    _tidy_up(keep=folder)
    return {}


def _may_be_memory(path: str, project: str) -> bool:
    """By its name, by an import, or by its front matter: a memory folder can be anywhere."""
    if any(word in path.lower() for word in ("memor", "claude", "agents.md")):
        return True
    text = Disk().read(path) or ""
    rules = (os.path.join(project, folder, "CLAUDE.md") for folder in ("", ".claude"))
    words = (word for rule in rules for word in (Disk().read(rule) or "").split())
    imported = any(word[0] == "@" and os.path.basename(path) in word for word in words)
    return imported or (text.startswith("---") and "type:" in text[:2000])


def _notices(project: str) -> str:
    name = fingerprint(os.path.realpath(project))
    return os.path.join(state.state_folder(), "notices", f"{name}.jsonl")


def _take_notices(project: str) -> list[str]:
    texts = dict.fromkeys(str(record.get("text")) for record in state.take(_notices(project)))
    more = [f"{len(texts) - 3} earlier sessions left findings too."] * (len(texts) > 4)
    return [" ".join(list(texts)[-3 if more else 0 :] + more)] if texts else []


def _tidy_up(keep: str) -> None:
    """Every hook call touches its session's folder, so one this old is not live."""
    parent = os.path.dirname(keep)
    names = Disk().names(parent)
    first = int.from_bytes(os.urandom(4)) % max(len(names), 1)
    for name in (names[first:] + names[:first])[:_TIDY_AT_ONCE]:
        folder = os.path.join(parent, name)
        try:
            idle = time.time() - os.lstat(folder).st_mtime
        except OSError:
            continue
        if idle > KEEP_DAYS * 86400 and folder != keep:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)
