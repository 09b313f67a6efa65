"""An agent may change only text it has seen."""

from __future__ import annotations

from readfirst.core.changes import CELL, EDIT, IN_PLACE, REPLACE
from readfirst.core.text import Text, has_substance, lines_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from readfirst.core.changes import Change
    from readfirst.core.edits import Replacement
    from readfirst.core.seen import Seen

    Knows = Callable[[str], bool]

_A_GOOD_LOOK = 200  # lines to ask for where any view will do


def lines_to_read(change: Change, text: Text, seen: Seen, strict_edit: bool = False) -> list[int]:
    """List the rows that must be seen before the change. With none, it passes."""
    if change.by_shell:
        return _before_command(change, text, seen)
    if change.kind == REPLACE or (change.kind == EDIT and strict_edit):
        return seen.unseen_rows(text.lines)
    if change.kind == CELL:
        return [row for row in text.rows_of_cell(change.cell) if not seen.saw(text.lines[row])]
    if seen.was_full:
        return []
    return _before_edits(change.edits, text, seen)


def held_rows(change: Change, text: Text, seen: Seen) -> list[int]:
    """List the rows that an earlier denial asked for, if this command would get around it."""
    if not (change.by_shell and seen.wanted) or change.kind == IN_PLACE:
        return []
    unseen = seen.unseen_rows(text.lines)
    return [row for row in unseen if seen.mark(text.lines[row]) in seen.wanted]


def kept_rows(text: Text, part: Text) -> set[int]:
    """Find the rows at a file's start and end that stay as they are if it is given this part."""
    kept = set()
    for row, (old, new) in enumerate(zip(text.lines, part.lines, strict=False)):
        if old != new:
            break
        kept.add(row)
    for row, new in zip(reversed(range(len(text.lines))), reversed(part.lines), strict=False):
        if text.lines[row] != new:
            break
        kept.add(row)
    return kept


def _before_command(change: Change, text: Text, seen: Seen) -> list[int]:
    if seen.made or change.kind not in (REPLACE, IN_PLACE):
        return []
    if change.kind == REPLACE:
        unseen = seen.unseen_rows(text.lines)
        return [row for row in unseen if not seen.owns(text.lines[row])] if seen.own else unseen
    if seen.was_full or seen.own or seen.changed_in_place:
        return []
    return _before_any_change(text, seen.saw_or_typed)


def _unknown_rows(text: Text, knows: Knows) -> list[int]:
    return [row for row, line in enumerate(text.lines) if line and not knows(line)]


def _before_any_change(text: Text, knows: Knows) -> list[int]:
    """Ask for some view of the file."""
    telling = [row for row, line in enumerate(text.lines) if has_substance(line)]
    if any(knows(text.lines[row]) for row in telling):
        return []
    return telling[:_A_GOOD_LOOK] or _unknown_rows(text, knows)


def _before_edits(edits: Sequence[Replacement], text: Text, seen: Seen) -> list[int]:
    """Judge each edit on the text that the earlier ones leave."""
    from readfirst.core.edits import apply

    if len(edits) == 1:
        return _before_edit(edits[0], text, seen.saw_or_typed)
    typed: set[str] = set()

    def knows(line: str) -> bool:
        return line in typed or seen.saw_or_typed(line)

    edited = text
    for edit in edits:
        if _before_edit(edit, edited, knows):
            return _unknown_rows(text, seen.saw)  # earlier edits have moved the line numbers
        applied = apply(edited.raw, edit, knows)
        typed.update(applied.lines)
        edited = Text(applied.text)
    return []


def _before_edit(edit: Replacement, text: Text, knows: Knows) -> list[int]:
    from readfirst.core.edits import touched_rows

    lines = lines_at(text.raw, touched_rows(text.raw, edit))
    if not lines:  # the client matched in a way of its own, or is about to refuse the call
        return _before_any_change(text, knows)
    if edit.everywhere:
        return [row for row, line in lines.items() if not knows(line)]
    telling = [row for row, line in lines.items() if has_substance(line)]
    if any(knows(lines[row]) for row in telling):
        return []
    return telling or _unknown_rows(text, knows)
