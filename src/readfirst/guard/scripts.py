"""Judging code that the agent typed by its result: did it replace a file that was never read?

Only Python can be judged before it runs. The project's own programs are not judged at all.
"""

import os

from readfirst.guard.catch_up import CatchUp
from readfirst.history import lines, notices, telling
from readfirst.history.contents import text_on_disk
from readfirst.history.exceptions import is_output
from readfirst.history.log import LostFile
from readfirst.history.losses import MAX_ROWS, Judge
from readfirst.history.provenance import Author
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.text import split_lines
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history.records import TYPED, CallRecord, FileChange
from readfirst.quick.history.store import Store, project_of
from readfirst.quick.shell.names import named


def unseen_rewrites(context: Context, call: Call, record: CallRecord, ledger: Ledger) -> list[str]:
    """Return a line for the model if a command's script has replaced most of an unseen file."""
    config, store = context.config, Store(project_of(context.payload.project))
    judge = Judge(store, record.session, context.disk, context.deadline)
    judge.contents.expect(record.changes)
    changes = [
        change
        for change in record.changes
        if change.before and change.after and not config.matches(config.exempt, change.path)
    ]
    code = _typed_code(context, call, record, judge)
    loss = judge.new_loss([record], "unseen")
    for change in changes:
        if os.path.basename(change.path) in code and not context.deadline.passed:
            loss.files += _unseen(context, change, record, judge, ledger)
    if not loss.files:
        return []
    telling.save(judge.store, loss)
    return [notices.unseen(loss, judge.store.project)]


def _typed_code(context: Context, call: Call, record: CallRecord, judge: Judge) -> str:
    """Join a command's inline code with the scripts that it runs and this session has written."""
    code = [call.command] if call.line.has_inline_code else []
    changed = {change.path for change in record.changes if change.before}
    for path in map(context.disk.real, named(call.line, call.cwd, context.disk)[0]):
        steps = judge.provenance.earlier(path, record.ended + 1) if path not in changed else []
        is_typed = any(change.author == TYPED for _, change in steps)
        if is_typed and judge.provenance.made_by_session(path, record.ended + 1):
            code += [text_on_disk(path), call.command]
    return "\n".join(code)


def _unseen(
    context: Context, change: FileChange, record: CallRecord, judge: Judge, ledger: Ledger
) -> list[LostFile]:
    suspect = judge.suspect(change, record)
    if not suspect.old or suspect.new is None:
        return []
    had = lines.keys(suspect.old)
    gone = set(had - lines.keys(suspect.new))
    gone -= lines.reworked(suspect.hunks, gone)

    def unseen_rows() -> list[int]:
        seen, numbered = ledger[change.path], enumerate(split_lines(suspect.old or ""))
        keys = list(map(lines.key, (suspect.old or "").split("\n")))
        return [row for row, line in numbered if keys[row] in gone and not seen.was_seen(line)]

    if 2 * len(unseen_rows()) <= had.total() or is_output(suspect):
        return []
    if judge.provenance.is_program_made(change, record.ended) and not change.base:
        return []
    gone -= {key for key in gone if suspect.authors.get(key) == Author.SESSION}
    # Some views fire no hook.
    CatchUp(ledger, context.payload.transcript, context.disk, context.deadline, record.id).run()
    rows = unseen_rows()
    if 2 * len(rows) <= had.total():
        return []
    return [LostFile([record.id], change, rows=rows[:MAX_ROWS], unseen=len(rows))]
