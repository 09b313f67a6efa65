"""Keeps a file seen when the agent's own script or formatter changes it.

No parser can tell which files those change, but the backups can.
"""

from __future__ import annotations

from readfirst.backup import history
from readfirst.backup.store import Unavailable
from readfirst.client.tools import visible_text
from readfirst.core.text import decode_like_client, has_substance, split_lines
from readfirst.shell.names import named
from readfirst.system.budget import Budget
from readfirst.system.disk import MAX_BYTES, Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, FileChange, Version
    from readfirst.backup.store import Store
    from readfirst.client.tools import Call
    from readfirst.guard.ledger import Ledger

_MAX_SOURCE = 1024 * 1024  # bytes of a file that a command may have copied lines from


def credit(store: Store, position: str, calls: list[Call], ledger: Ledger) -> list[str]:
    """Carry views over the changes that these commands made, and return the files' paths.

    Text that came through git, or from a file that the agent has not seen, is not its own.
    """
    budget, changed = Budget(), []
    commands = {call.id: call for call in calls if call.command}
    commits = any("git commit" in set(c.line.programs) for c in commands.values())
    for record in history.calls(store, since=position):
        call = commands.get(record.id)
        if call is None or call.line.brings_foreign_text:
            continue
        if record.head_moved and not commits:
            continue
        paths = [change.path for change in record.changes if change.after]
        changed += paths
        followed = {path for path in paths if not budget.spent and _is_followed(path, ledger)}
        unseen = _unseen_input(store, record, call, ledger) if followed else set()
        for change in record.changes:
            if change.path in followed and not budget.spent:
                _credit_change(store, change, unseen, ledger)
    return changed


def _is_followed(path: str, ledger: Ledger) -> bool:
    """Whether a file has views to carry over. `own` lines came with a copy of an unseen file."""
    return (
        bool(ledger[path].editable.lines)
        and not ledger[path].own.lines
        and Disk().size(path) <= MAX_BYTES
    )


def _unseen_input(store: Store, record: CallRecord, call: Call, ledger: Ledger) -> set[str]:
    """Collect the unseen lines of the files that a command named, and left alone or removed."""
    disk, unseen = Disk(), set[str]()
    changes = {change.path: change for change in record.changes}
    for path in map(disk.real, named(call.line, call.cwd, disk)[0]):
        if path in changes:
            lines = [] if changes[path].after else _lines(store, path, changes[path].before)
        else:
            lines = split_lines(disk.read(path) or "") if disk.size(path) <= _MAX_SOURCE else []
        unseen.update(
            line for line in lines if has_substance(line) and not ledger[path].was_seen(line)
        )
    return unseen


def _credit_change(store: Store, change: FileChange, unseen: set[str], ledger: Ledger) -> None:
    from readfirst.core.rewrites import carry_over

    seen = ledger[change.path]
    old, new = (_lines(store, change.path, version) for version in (change.before, change.after))
    if old and new:
        carry_over(seen, seen.version(old), old, new, unseen.intersection(new).difference(old))


def _lines(store: Store, path: str, version: Version | None) -> list[str]:
    if not (version and version.is_file) or version.size > MAX_BYTES:
        return []
    try:
        return visible_text(path, decode_like_client(history.content(store, path, version))).lines
    except Unavailable:
        return []
