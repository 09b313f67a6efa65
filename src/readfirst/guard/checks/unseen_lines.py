"""The check that an agent changes only text it has seen.

A denial also puts a hold on the file, so that no command gets around it, as `rm` would. The hold
covers only a command that names the file. It ends once the agent has looked, once the file has
changed, as it does when the denied change passes, or with the turn.
"""

from readfirst.core.quotes import credit_quotes, lines_in_question, was_searched
from readfirst.core.secrets import usually_holds_secrets
from readfirst.guard.catch_up import CatchUp
from readfirst.guard.checks.base import Explanation, Objection, Target
from readfirst.guard.checks.unseen_wording import explain_rows, explain_uncomparable
from readfirst.guard.copies import original_lines
from readfirst.quick.core.changes import CELL, EDIT, IN_PLACE, OTHER_WRITE, REPLACE, Change
from readfirst.quick.core.rule import kept_rows, lines_to_read
from readfirst.quick.core.text import Text, split_lines
from readfirst.quick.system.disk import BINARY
from readfirst.quick.system.state import Record

NAME = "unseen_lines"


def check(target: Target) -> Objection | None:
    change, text = target.change, target.text
    if text is None:
        return Uncomparable(target) if _matters_though_unreadable(target) else None
    if rows := _rows_to_see(target, text):
        return None if _restores_own_backup(target, text) else UnseenLines(target, text, rows)
    if change.by_shell and change.kind != IN_PLACE and (rows := _held_rows(target, text)):
        return UnseenLines(target, text, rows, is_held=True)
    return None


def _matters_though_unreadable(target: Target) -> bool:
    if not target.unreadable:
        return False
    if not target.change.by_shell:
        return True
    is_exempt = target.unreadable == BINARY or target.seen.own.is_output
    return not is_exempt and target.change.kind != OTHER_WRITE


def _rows_to_see(target: Target, text: Text) -> list[int]:
    """Apply the rule. Lines that a copy brings back to their places need not be seen."""
    context = target.context
    rows = lines_to_read(target.change, text, target.seen, context.config.edit == "full")
    is_write = target.change.kind == REPLACE and not target.change.by_shell
    if (
        rows
        and is_write
        and text.lines == original_lines(target.change.path, target.ledger, context.disk)
    ):
        return []
    for part in target.change.parts if rows else ():
        kept = kept_rows(text, Text(context.disk.read(part) or ""))
        rows = [row for row in rows if row not in kept]
    return rows


def _held_rows(target: Target, text: Text) -> list[int]:
    """List the rows that a denial asked for, and that the agent has still not looked at."""
    path, seen, effects = target.change.path, target.seen, target.call.effects
    denial = target.ledger.holds(target.context.payload.turn).get(path)
    if not denial or denial.get("version") != seen.version(text.lines):
        return []
    if usually_holds_secrets(path) and effects and path in effects.appended:
        return []  # the denial advised it
    hold = denial["hold"]
    if hold["any_view"]:
        return lines_to_read(Change(IN_PLACE, path, by_shell=True), text, seen)
    rows = range(hold["first"], hold["last"] + 1)
    return [row for row in rows if not seen.was_seen(text.lines[row])]


def _restores_own_backup(target: Target, text: Text) -> bool:
    """Whether a copy brings back an earlier text, and undoes only the agent's own changes."""
    source = target.change.source
    backup = target.context.disk.read(source) if source else None
    return backup is not None and target.seen.came_from(split_lines(backup), text.lines)


class UnseenLines(Objection):
    """These rows must be seen first. If `is_held`, only because a denial asked for them."""

    check = NAME

    def __init__(self, target: Target, text: Text, rows: list[int], is_held: bool = False) -> None:
        super().__init__(target)
        self.text = text
        self.rows = rows
        self.is_held = is_held

    def explain(self, name: str) -> Explanation | None:
        explanation = explain_rows(self.target, self.text, self.rows, name)
        return None if self.is_held and explanation.hopeless else explanation

    def reconsider(self, catch_up: CatchUp) -> Objection | None:
        change, seen = self.target.change, self.target.seen
        catch_up.cover(change.path)
        seen.compare(self.text.lines)
        if change.kind in (EDIT, CELL, IN_PLACE) and not seen.editable.whole_file:
            credit_quotes(catch_up.quotes, change, self.text, seen)
            is_strict = change.kind == EDIT and self.target.context.config.edit == "full"
            lines = lines_in_question(change, self.text)
            if not is_strict and was_searched(catch_up.quotes, change, lines):
                return None
        return check(self.target)

    def details(self, explanation: Explanation) -> Record:
        lines = self.text.lines
        details: Record = {"lines": len(lines), "version": self.target.seen.version(lines)}
        if not (explanation.hopeless or self.is_held):
            any_view = self.target.change.kind == IN_PLACE
            details["hold"] = {"first": self.rows[0], "last": self.rows[-1], "any_view": any_view}
        return details


class Uncomparable(Objection):
    """The file is binary, unreadable or too large, so nothing can show that it was seen."""

    check = NAME

    def explain(self, name: str) -> Explanation:
        return explain_uncomparable(self.target, name)
