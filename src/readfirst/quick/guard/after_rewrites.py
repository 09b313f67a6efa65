"""Deciding whether the files that a command has rewritten need the guard's closer look."""

from __future__ import annotations

import os

from readfirst.quick.client.tools import text_of
from readfirst.quick.system import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.context import Context
    from readfirst.quick.guard.ledger import Ledger
    from readfirst.quick.history.records import CallRecord


def judge_scripts(context: Context, call: Call, record: CallRecord, ledger: Ledger) -> list[str]:
    """Return a line for the model if what it typed has taken unseen lines out of a file."""
    paths = [change.path for change in record.changes if change.before and change.after]
    if not paths or not context.config.shell:
        return []
    try:
        rows = _rows_before(call, ledger)
        cut = any(_is_cut(path, rows[path], context, ledger) for path in paths if path in rows)
        if not (cut or _code_may_name(paths, context, call, ledger)):
            return []
        from readfirst.guard.scripts import unseen_rewrites

        return unseen_rewrites(context, call, record, ledger, in_place=set(rows))
    except Exception as error:  # the message's views must still be recorded
        faults.log(error)
        return []


def _rows_before(call: Call, ledger: Ledger) -> dict[str, int]:
    """Map each file that a command changes in place to the `rows` of its watch."""
    notes = ledger.notes("running") if call.line.could_write or call.line.has_typed_python else []
    own = [note for note in notes if note.get("call") == call.id]
    watches = own[-1].get("watch", {}) if own else {}
    return {path: watch["rows"] for path, watch in watches.items() if watch.get("rows")}


def _is_cut(path: str, rows: int, context: Context, ledger: Ledger) -> bool:
    """Whether a change in place has shortened a file of which only a part was seen."""
    text = None if ledger[path].editable.whole_file else text_of(path, context.disk)
    return text is not None and len(text.lines) < rows


def _code_may_name(paths: list[str], context: Context, call: Call, ledger: Ledger) -> bool:
    from readfirst.quick.shell.names import script_paths

    code = [call.command] if call.line.has_inline_code else []
    for command, called in call.line.called:
        for script in script_paths(command, called, call.line, call.cwd, context.disk):
            if ledger[script].editable.lines:  # so the agent may have written it
                text = context.disk.read(script)
                if text is None:  # the command has removed it
                    return True
                code += [text, call.command]
    return any(os.path.basename(path) in text for path in paths for text in code)


def carry_views(context: Context, call: Call, record: CallRecord, ledger: Ledger) -> None:
    """Keep seen files seen after the agent's own script or formatter has changed them."""
    followed = [
        change
        for change in record.changes
        if change.before and change.after
        if ledger[change.path].editable.lines or ledger[change.path].own.lines
    ]
    if followed:
        from readfirst.guard.own_rewrites import credit

        credit(context, call, record, followed, ledger)
        ledger.save()
