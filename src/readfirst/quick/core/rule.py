"""An agent may change only text it has seen."""

from __future__ import annotations

from readfirst.quick.core.changes import CELL, EDIT, IN_PLACE, REPLACE, Change
from readfirst.quick.core.edits import Replacement, apply, touched_rows
from readfirst.quick.core.seen import Seen
from readfirst.quick.core.text import Text, has_substance, lines_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Knows = Callable[[str], bool]

_A_GOOD_LOOK = 200  # lines to ask for where any view will do


def lines_to_read(change: Change, text: Text, seen: Seen, strict_edit: bool = False) -> list[int]:
    """List the rows that must be seen before the change. With none, it passes."""
    if change.by_shell:
        return _before_command(change, text, seen)
    if change.kind == REPLACE or (change.kind == EDIT and strict_edit):
        return seen.unseen_rows(text.lines)
    if change.kind == CELL:
        rows = text.rows_of_cell(change.cell)
        return [row for row in rows if not seen.was_seen(text.lines[row])]
    if seen.editable.whole_file:
        return []
    return _before_edits(change.edits, text, seen)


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
    own = seen.own
    if own.is_output or change.kind not in (REPLACE, IN_PLACE):
        return []
    if change.kind == REPLACE:
        unseen = seen.unseen_rows(text.lines)
        if not own.lines:
            return unseen
        return [row for row in unseen if not seen.command_may_overwrite(text.lines[row])]
    if seen.editable.whole_file or own.lines or own.changed_in_place:
        return []
    return _before_any_change(text, seen.may_edit)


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
    if len(edits) == 1:
        return _before_edit(edits[0], text, seen.may_edit)
    typed: set[str] = set()

    def knows(line: str) -> bool:
        return line in typed or seen.may_edit(line)

    edited = text
    for edit in edits:
        if _before_edit(edit, edited, knows):
            return _unknown_rows(text, seen.was_seen)  # earlier edits have moved the line numbers
        applied = apply(edited.raw, edit, knows)
        typed.update(applied.lines)
        edited = Text(applied.text)
    return []


def _before_edit(edit: Replacement, text: Text, knows: Knows) -> list[int]:
    lines = lines_at(text.raw, touched_rows(text.raw, edit))
    if not lines:  # the client matched in a way of its own, or is about to refuse the call
        return _before_any_change(text, knows)
    if edit.everywhere:
        return [row for row, line in lines.items() if not knows(line)]
    telling = [row for row, line in lines.items() if has_substance(line)]
    if any(knows(lines[row]) for row in telling):
        return []
    return telling or _unknown_rows(text, knows)
