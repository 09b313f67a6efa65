"""Deciding whether the files that a command has rewritten need the guard's closer look."""

from __future__ import annotations

import os

from readfirst.quick.system import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.context import Context
    from readfirst.quick.guard.ledger import Ledger
    from readfirst.quick.history.records import CallRecord


def judge_scripts(context: Context, call: Call, record: CallRecord, ledger: Ledger) -> list[str]:
    """Return a line for the model if code that it typed has replaced most of an unseen file."""
    paths = [change.path for change in record.changes if change.before and change.after]
    if not paths or not context.config.shell:
        return []
    from readfirst.quick.shell.names import named

    code = [call.command] if call.line.has_inline_code else []
    for path in map(context.disk.real, named(call.line, call.cwd, context.disk)[0]):
        if path not in paths and os.path.isfile(path) and ledger[path].editable.lines:
            code += [context.disk.read(path) or "", call.command]  # it may have written this one
    if not any(os.path.basename(path) in text for path in paths for text in code):
        return []
    try:
        from readfirst.guard.scripts import unseen_rewrites

        return unseen_rewrites(context, call, record, ledger)
    except Exception as error:  # the message's views must still be recorded
        faults.log(error)
        return []


def carry_views(context: Context, call: Call, record: CallRecord, ledger: Ledger) -> None:
    """Keep seen files seen after the agent's own script or formatter has changed them."""
    # `own` lines came with a copy of an unseen file.
    followed = [
        change
        for change in record.changes
        if change.before and change.after
        if ledger[change.path].editable.lines and not ledger[change.path].own.lines
    ]
    if followed:
        from readfirst.guard.own_rewrites import credit

        credit(context, call, record, followed, ledger)
        ledger.save()
