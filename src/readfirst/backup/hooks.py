"""What the hook does for backups. A fault here never stops a call: the user is told once."""

from __future__ import annotations

import os
import time

from readfirst.backup.store import Store
from readfirst.client import tools
from readfirst.config import load
from readfirst.system.disk import Disk
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Payload
    from readfirst.client.tools import Call
    from readfirst.config import Config

_SECONDS_AT_SESSION_END = 0.5


def before_call(payload: Payload, call: Call, config: Config) -> list[str]:
    """Keep what a call may destroy. Returns lines for the user about what was not kept."""
    if not config.backups or config.mode == "off":
        return []
    try:
        return _keep(payload, call, config)
    except Exception as error:
        return _fault(error, payload)


def after_message(payload: Payload) -> list[str]:
    """Record what the agent's calls changed. Returns a line for each loss."""
    try:
        return _tell_losses(payload)
    except Exception as error:
        return _fault(error, payload)


def session_end(payload: Payload) -> None:
    """Finish the calls that were interrupted, and tidy the store."""
    from readfirst.backup import calls, tidy
    from readfirst.backup.keeper import Keeper

    try:
        store, config = Store(payload.project), load(payload.project)
        calls.finish(Keeper(store, config, _SECONDS_AT_SESSION_END), _prefix(payload.session), {})
        tidy.tidy(store, config)
    except Exception:  # nobody is left to tell
        return


def _keep(payload: Payload, call: Call, config: Config) -> list[str]:
    named = _named_files(call)
    if not named and call.kind != tools.SHELL:
        return []
    from readfirst.backup import calls
    from readfirst.backup.keeper import Keeper
    from readfirst.backup.records import CallRecord, Snapshot

    store = Store(payload.project)
    keeper = Keeper(store, config)
    started = time.time_ns()
    call.id = call.id or f"call-{started}"
    record = CallRecord(call.id, call.tool, started, payload.session, payload.agent)
    snapshot = Snapshot(call.id, named)
    if call.kind == tools.SHELL:
        from readfirst.backup.plan import plan

        snapshot = plan(call, record, store.project, keeper.deadline)
    name = _prefix(payload.session, payload.agent) + fingerprint(record.id)
    calls.start(keeper, name, record, snapshot)
    if not keeper.not_kept:
        return []
    from readfirst.backup import notices

    return notices.not_kept(keeper.not_kept, store.project, payload.session)


def _named_files(call: Call) -> list[str]:
    """The files that a file tool, or a tool of an MCP server, may change."""
    disk = Disk()
    if call.kind in tools.FILE_CHANGES:
        return [call.path(disk)]
    if call.kind != tools.MCP:
        return []
    paths = [disk.real(path) for path in call.named_paths() if not os.path.isdir(path)]
    return paths if any(map(os.path.isfile, paths)) else []


def _tell_losses(payload: Payload) -> list[str]:
    store, prefix = Store(payload.project), _prefix(payload.session, payload.agent)
    if not any(name.startswith(prefix) for name in store.names("running")):
        return []
    from readfirst.backup import calls
    from readfirst.backup.keeper import Keeper

    config = load(payload.project)
    commands = {call.id: call.command for call in payload.batch() if call.id}
    losing = [call for call in calls.finish(Keeper(store, config), prefix, commands) if call.losses]
    if store.needs_tidying(config.backup_max_mb):
        from readfirst.backup.tidy import tidy

        tidy(store, config)
    if not losing:
        return []
    from readfirst.backup import notices
    from readfirst.system import activity

    for call in losing:
        activity.record(store.project, "loss", call=call.id, paths=[c.path for c in call.losses])
    return [notices.loss(call, store.project, latest=call is losing[-1]) for call in losing]


def _prefix(*owners: str) -> str:
    """How the names of a session's running calls start, or those of one of its agents."""
    return "".join(f"{fingerprint(owner)}-" for owner in owners)


def _fault(error: Exception, payload: Payload) -> list[str]:
    from readfirst.backup import notices

    return notices.fault(error, payload.session)
