"""Judging what the agent typed by its result: did it take out lines that were never read?

Only Python can be judged before it runs, and a change in place then needs just some view. The
project's own programs are not judged at all.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from readfirst.core.secrets import usually_holds_secrets
from readfirst.guard.catch_up import CatchUp
from readfirst.guard.copies import credit_copy
from readfirst.guard.typed_code import typed_code
from readfirst.history import lines, notices, telling
from readfirst.history.exceptions import is_output
from readfirst.history.log import LostFile
from readfirst.history.losses import MAX_ROWS, Judge
from readfirst.history.provenance import Author
from readfirst.history.suspect import Suspect
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.text import split_lines
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history.records import CallRecord
from readfirst.quick.history.store import Store, project_of

_BLOCK = 3  # lines in a row. Fewer are what a pattern or a key was aimed at.


def unseen_rewrites(
    context: Context, call: Call, record: CallRecord, ledger: Ledger, in_place: set[str]
) -> list[str]:
    """Return a line for the model if a command's typed code has taken out unseen lines."""
    config, store = context.config, Store(project_of(context.payload.project))
    judge = Judge(store, record.session, context.disk, context.deadline)
    judge.contents.expect(record.changes)
    code = typed_code(context, call, record, judge)
    loss = judge.new_loss([record], "unseen")
    for change in record.changes:
        if context.deadline.passed:
            break
        if not (change.before and change.after) or config.matches(config.exempt, change.path):
            continue
        suspect = judge.suspect(change, record)
        is_in_place = change.path in in_place
        if not suspect.old or suspect.new is None:
            continue
        is_by_code = not change.restored and code.wrote(change.path, suspect.new)
        if is_by_code or (is_in_place and not code.has_company):
            rewrite = _Rewrite(context, record, ledger, suspect, is_in_place)
            if rows := rewrite.unseen_rows():
                loss.files.append(
                    LostFile([record.id], change, rows=rows[:MAX_ROWS], unseen=len(rows))
                )
    if not loss.files:
        return []
    telling.save(judge.store, loss)
    has_secrets = any(usually_holds_secrets(lost.change.path) for lost in loss.files)
    return [notices.unseen(loss, judge.store.project, has_secrets)]


@dataclass
class _Rewrite:
    """One file that typed code has changed."""

    context: Context
    record: CallRecord
    ledger: Ledger
    suspect: Suspect
    is_in_place: bool

    def unseen_rows(self) -> list[int]:
        """List the rows that went unseen, if they are worth a notice. Cheap excuses come first."""
        context, suspect, change = self.context, self.suspect, self.suspect.change
        gone = lines.keys(suspect.old or "").keys() - lines.keys(suspect.new or "").keys()
        if (self.is_in_place and change.quoted) or not self._telling_rows(gone, lambda _: False):
            return []
        payload = context.payload
        catch_up = CatchUp(
            self.ledger, payload.transcript, context.disk, context.deadline, self.record.id
        )
        if not self.is_in_place:
            catch_up.follow_rewinds(payload.turn)
        credit_copy(change.path, self.ledger, context.disk)
        gone -= lines.reworked(suspect.hunks, gone)
        if not self._telling_rows(gone, self._knows) or is_output(suspect):
            return []
        if suspect.provenance.is_program_made(change, self.record.ended) and not change.base:
            return []
        gone -= {key for key in gone if suspect.authors.get(key) == Author.SESSION}
        gone -= self._added_elsewhere()
        catch_up.run()  # some views fire no hook
        return self._telling_rows(gone, self._knows)

    def _knows(self, line: str) -> bool:
        """As for an Edit, a change in place may rest on a view that has left the context."""
        seen = self.ledger[self.suspect.change.path]
        is_free = seen.editable.whole_file or seen.own.is_output
        if self.is_in_place and (is_free or seen.may_edit(line)):
            return True
        return seen.command_may_overwrite(line)

    def _telling_rows(self, gone: set[str], knows: Callable[[str], bool]) -> list[int]:
        """List the unknown rows that went, if they are most of the file or a block cut from it."""
        old = split_lines(self.suspect.old or "")
        keys = {row: key for row, key in enumerate(map(lines.key, old)) if key}
        went = {row: key in gone and not knows(old[row]) for row, key in keys.items()}
        rows = [row for row in went if went[row]]
        runs = (len(list(run)) for has_gone, run in groupby(went.values()) if has_gone)
        if self.is_in_place and max(runs, default=0) >= _BLOCK:
            return rows
        return rows if 2 * len(rows) > len(keys) else []

    def _added_elsewhere(self) -> set[str]:
        """Collect the lines that other files have gained in this turn, as by a move or a split."""
        record, contents, found = self.record, self.suspect.contents, set[str]()
        for path, steps in self.suspect.provenance.by_path.items():
            turn = [
                change
                for call, change in steps
                if (call.session, call.turn) == (record.session, record.turn)
            ]
            if turn and path != self.suspect.change.path and not self.context.deadline.passed:
                old, new = contents.text(turn[0].before), contents.text(turn[-1].after)
                found.update(lines.keys(new or "") - lines.keys(old or ""))
        return found
