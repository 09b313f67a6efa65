"""Where a string replacement lands in a text, and which of the resulting lines are known."""

from __future__ import annotations

from readfirst.quick.core.text import blur, lines_at, normalize_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class Replacement:
    """One string put in the place of another, once or `everywhere`."""

    def __init__(self, old: str, new: str, everywhere: bool = False) -> None:
        self.old, self.new, self.everywhere = old, new, everywhere


class Applied:
    """A text after a replacement. `rows` are its new lines that hold only typed or known text."""

    def __init__(self, text: str, rows: set[int]) -> None:
        self.text, self.rows = text, rows

    @property
    def lines(self) -> list[str]:
        return list(lines_at(self.text, self.rows).values())


def touched_rows(text: str, edit: Replacement) -> list[int]:
    """Find the lines that the matches take text from. Space around a match does not count."""
    parts, old = _split_at_matches(text, edit)
    solid = old.strip() or old
    blank_rows_before = old[: old.find(solid)].count("\n")
    height = solid.count("\n") + 1
    rows: set[int] = set()
    row = 0
    for part in parts[:-1]:
        row += part.count("\n")
        rows.update(range(row + blank_rows_before, row + blank_rows_before + height))
        row += old.count("\n")
    return sorted(rows)


def apply(text: str, edit: Replacement, knows: Callable[[str], bool]) -> Applied:
    """Make the replacement. A line that keeps part of an old one is known only if that was."""
    parts, old = _split_at_matches(text, edit)
    old_height, new_height = old.count("\n"), edit.new.count("\n")
    new_rows: set[int] = set()
    mixed: set[tuple[int, int]] = set()  # a new row, and the old row that it keeps a part of
    old_row = new_row = 0
    for left, right in zip(parts, parts[1:], strict=False):  # noqa: RUF007
        old_row += left.count("\n")
        new_row += left.count("\n")
        if left.rpartition("\n")[2].strip():
            mixed.add((new_row, old_row))
        new_rows.update(range(new_row, new_row + new_height + 1))
        old_row += old_height
        new_row += new_height
        if right.partition("\n")[0].strip():
            mixed.add((new_row, old_row))
    old_lines = lines_at(text, [source for _, source in mixed])
    unknown = {row for row, source in mixed if not knows(old_lines[source])}
    return Applied(edit.new.join(parts), new_rows - unknown)


def edited(text: str, edits: Iterable[Replacement]) -> str:
    """Get the text that the replacements leave."""
    for edit in edits:
        text = edit.new.join(_split_at_matches(text, edit)[0])
    return text


def _split_at_matches(text: str, edit: Replacement) -> tuple[list[str], str]:
    """Return the text between the matches, and what matched. An exact match wins."""
    old = edit.old
    for loosen in (normalize_text, blur):
        if old not in text:
            text, old = loosen(text), loosen(old)
    if not old:
        return [text], old
    return text.split(old, -1 if edit.everywhere else 1), old
