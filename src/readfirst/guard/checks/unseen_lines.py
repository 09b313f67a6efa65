"""The check that an agent changes only text it has seen."""

from __future__ import annotations

from readfirst.core.changes import OTHER_WRITE, REMOVE
from readfirst.core.rule import held_rows, kept_rows, lines_to_read
from readfirst.core.text import Text, split_lines
from readfirst.guard.checks.base import Objection
from readfirst.system.disk import BINARY, Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.guard.checks.base import Explanation, Target
    from readfirst.system.state import Record

NAME = "unseen_lines"


def check(target: Target) -> Objection | None:
    change, text = target.change, target.text
    if text is None and not target.unreadable:
        return None
    seen = target.ledger[change.path]
    if text is None:
        harmless = target.unreadable == BINARY or seen.made or change.kind in (REMOVE, OTHER_WRITE)
        return None if change.by_shell and harmless else Uncomparable(target)
    rows = lines_to_read(change, text, seen, strict_edit=target.config.edit == "full")
    for part in change.parts if rows else ():
        rows = sorted(set(rows) - kept_rows(text, Text(Disk().read(part) or "")))
    if rows:
        return None if _restores_own_backup(target, text) else UnseenLines(target, text, rows)
    rows = held_rows(change, text, seen)
    return UnseenLines(target, text, rows, held=True) if rows else None


def _restores_own_backup(target: Target, text: Text) -> bool:
    """Whether a copy brings back an earlier text, and undoes only the agent's own changes."""
    backup = Disk().read(target.change.source) if target.change.source else None
    if backup is None:
        return False
    return target.ledger[target.change.path].came_from(split_lines(backup), text.lines)


class UnseenLines(Objection):
    """These rows must be seen first. If `held`, that is only because a denial asked for them."""

    check = NAME
    needs_history = True

    def __init__(self, target: Target, text: Text, rows: list[int], held: bool = False) -> None:
        super().__init__(target)
        self.text, self.rows, self.held = text, rows, held
        self.seen = target.ledger[target.change.path]

    def explain(self, name: str) -> Explanation | None:
        from readfirst.guard.checks.unseen_wording import explain_rows

        explanation = explain_rows(self.target, self.text, self.rows, name)
        return None if self.held and explanation.hopeless else explanation

    def reconsider(self) -> Objection | None:
        return check(self.target)

    def uphold(self, explanation: Explanation) -> Record:
        """Keep the shell from getting around the denial, if a Read can lift it."""
        lines = self.text.lines
        if not explanation.hopeless:
            self.seen.wanted |= self.seen.marks(lines[row] for row in self.rows)
        return {"lines": len(lines), "version": self.seen.version(lines)}


class Uncomparable(Objection):
    """The file is binary, unreadable or too large, so nothing can show that it was seen."""

    check = NAME

    def explain(self, name: str) -> Explanation:
        from readfirst.guard.checks.unseen_wording import explain_uncomparable

        return explain_uncomparable(self.target, name)
