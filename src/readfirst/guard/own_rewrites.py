"""Keeps a file seen when the agent's own script or formatter changes it.

No parser can tell which files those change, but the backups can.
"""

from __future__ import annotations

from readfirst.backup import history
from readfirst.backup.store import Unavailable
from readfirst.client.tools import visible_text
from readfirst.core.text import decode_like_client
from readfirst.shell.prefilter import brings_foreign_text
from readfirst.system.budget import Budget
from readfirst.system.disk import MAX_BYTES, Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import FileChange
    from readfirst.backup.store import Store
    from readfirst.client.tools import Call
    from readfirst.guard.ledger import Ledger


def credit(store: Store, position: str, calls: list[Call], ledger: Ledger) -> list[str]:
    """Carry views over the changes that these commands made, and return the files' paths.

    Text that came through git is not the agent's own.
    """
    budget, changed = Budget(), []
    commands = {call.id: call for call in calls if call.command}
    for record in history.calls(store, since=position):
        call = commands.get(record.id)
        if call and not record.head_moved and not brings_foreign_text(call.command, call.dialect):
            changed += [change for change in record.changes if change.after]
    for change in changed:
        if not budget.spent:
            _credit_change(store, change, ledger)
    return [change.path for change in changed]


def _credit_change(store: Store, change: FileChange, ledger: Ledger) -> None:
    seen, versions = ledger[change.path], (change.before, change.after)
    if not seen.ever or seen.own or Disk().size(change.path) > MAX_BYTES:
        return  # `own` lines came with a copy of an unseen file
    try:
        contents = [history.content(store, change.path, v) for v in versions if v and v.is_file]
    except Unavailable:
        return
    if len(contents) == 2:
        from readfirst.core.rewrites import carry_over

        old, new = (visible_text(change.path, decode_like_client(data)).lines for data in contents)
        carry_over(seen, seen.version(old), old, new)
