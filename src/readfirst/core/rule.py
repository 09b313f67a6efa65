"""An agent may change only text it has seen."""

from __future__ import annotations

from readfirst.core.changes import CELL, EDIT, OTHER_WRITE, REPLACE
from readfirst.core.edits import apply, matches
from readfirst.core.text import Text, has_substance, lines_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from readfirst.core.changes import Change
    from readfirst.core.edits import Edit
    from readfirst.core.seen import Seen

_A_GOOD_LOOK = 200  # lines to ask for where any view will do


def lines_to_read(change: Change, text: Text, seen: Seen, strict_edit: bool = False) -> list[int]:
    """The indexes of the lines that must be seen first. With none, the change passes."""
    if change.by_shell:
        if seen.wanted and (held := _unseen(text, lambda line: seen.mark(line) not in seen.wanted)):
            return held
        if seen.made or change.kind == OTHER_WRITE:
            return []
        if seen.own:
            return _unseen(text, seen.owns) if change.kind == REPLACE else []
    if change.kind == REPLACE or (change.kind == EDIT and strict_edit):
        return [] if seen.sees_all(text.lines) else _unseen(text, seen.sees)
    if change.kind == CELL:
        return [row for row in text.cell(change.cell) if not seen.saw(text.lines[row])]
    if seen.was_full:
        return []
    if change.kind == EDIT:
        return _before_edits(change.edits, text, seen)
    return _before_any_change(text, seen.saw_or_typed)


def _unseen(text: Text, knows: Callable[[str], bool]) -> list[int]:
    return [row for row, line in enumerate(text.lines) if line and not knows(line)]


def _before_any_change(text: Text, knows: Callable[[str], bool]) -> list[int]:
    telling = [row for row, line in enumerate(text.lines) if has_substance(line)]
    if any(knows(text.lines[row]) for row in telling):
        return []
    return telling[:_A_GOOD_LOOK] or _unseen(text, knows)


def _before_edits(edits: Sequence[Edit], text: Text, seen: Seen) -> list[int]:
    if len(edits) == 1:
        return _before_edit(edits[0], text, seen.saw_or_typed)
    typed: set[str] = set()

    def knows(line: str) -> bool:
        return line in typed or seen.saw_or_typed(line)

    edited = text.raw
    for edit in edits:
        if _before_edit(edit, Text(edited), knows):
            return _unseen(text, seen.saw)  # earlier edits have moved the line numbers
        edited, new_lines = apply(edited, edit, knows)
        typed.update(new_lines)
    return []


def _before_edit(edit: Edit, text: Text, knows: Callable[[str], bool]) -> list[int]:
    lines = lines_at(text.raw, sorted({row for match in matches(text.raw, edit) for row in match}))
    if not lines:  # the client matched in a way of its own, or is about to refuse the call
        return _before_any_change(text, knows)
    if edit.everywhere:
        return [row for row, line in lines.items() if not knows(line)]
    telling = [row for row, line in lines.items() if has_substance(line)]
    if any(knows(lines[row]) for row in telling):
        return []
    return telling or _unseen(text, knows)
