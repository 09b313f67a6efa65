"""A session's start and end. With nothing to do, both say nothing."""

from __future__ import annotations

import os
import time

from readfirst.quick.client.payload import tell_user
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history import events as history
from readfirst.quick.memory import hooks as memory
from readfirst.quick.system import state
from readfirst.quick.system.disk import list_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Answer
    from readfirst.quick.context import Context

KEEP_DAYS = 30
_CHECKED_AT_ONCE = 64


def start(context: Context, plugin_root: str) -> Answer:
    """Run each step of a session's start, and tell the user the lines that they return."""
    payload = context.payload
    ledger = Ledger.open(payload)
    if payload.compacted:
        ledger.compact(payload)
        return tell_user([ledger.complaint] if ledger.fault else [])
    lines = _prepare_plugin(plugin_root)
    lines += [ledger.complaint] if ledger.fault else memory.session_start(payload)
    lines += [f"readfirst: {problem}" for problem in context.config.problems]
    if _keeps_history(context) and not ledger.fault:
        lines += history.session_start(context)
    return tell_user(lines)


def end(context: Context) -> Answer:
    """Run each step of a session's end. The client may cancel this after 1.5 s."""
    payload = context.payload
    memory.session_end(payload)
    history.session_end(context)
    _remove_old_sessions(keep=state.session_folder(payload.session))
    return {}


def _keeps_history(context: Context) -> bool:
    return context.config.backups and context.config.mode != "off"


def _prepare_plugin(plugin_root: str) -> list[str]:
    if not plugin_root:
        return []
    from readfirst.setup import plugin

    return plugin.prepare(plugin_root)


def _remove_old_sessions(keep: str) -> None:
    """Remove the ledgers of idle sessions. Every hook call touches a live session's folder."""
    parent = os.path.dirname(keep)
    names = list_folder(parent)
    first = int.from_bytes(os.urandom(4)) % max(len(names), 1)
    for name in (names[first:] + names[:first])[:_CHECKED_AT_ONCE]:
        folder = os.path.join(parent, name)
        try:
            idle = time.time() - os.lstat(folder).st_mtime
        except OSError:
            continue
        if idle > KEEP_DAYS * 86400 and folder != keep:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)
