"""Where a string replacement lands in a text, and which of the resulting lines are known."""

from __future__ import annotations

from readfirst.core.text import lines_at, normalize_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Edit:
    __slots__ = ("everywhere", "new", "old")

    def __init__(self, old: str, new: str, everywhere: bool = False) -> None:
        self.old, self.new, self.everywhere = old, new, everywhere


def matches(text: str, edit: Edit) -> list[range]:
    """For each match, the indexes of the lines that it takes text from."""
    parts, old = _around(text, edit)
    lead = old[: len(old) - len(old.lstrip())].count("\n") if old.strip() else 0
    height = (old.strip() or old).count("\n") + 1
    found, row = [], 0
    for part in parts[:-1]:
        row += part.count("\n")
        found.append(range(row + lead, row + lead + height))
        row += old.count("\n")
    return found


def apply(text: str, edit: Edit, knows: Callable[[str], bool]) -> tuple[str, list[str]]:
    """The edited text, and those of its new lines that hold only typed or known text."""
    parts, old = _around(text, edit)
    after = edit.new.join(parts)
    old_height, new_height = old.count("\n"), edit.new.count("\n")
    touched: set[int] = set()
    kept_from: set[tuple[int, int]] = set()
    old_row = new_row = 0
    for left, right in zip(parts, parts[1:], strict=False):  # noqa: RUF007
        old_row += left.count("\n")
        new_row += left.count("\n")
        if left.rpartition("\n")[2].strip():
            kept_from.add((new_row, old_row))
        touched.update(range(new_row, new_row + new_height + 1))
        old_row += old_height
        new_row += new_height
        if right.partition("\n")[0].strip():
            kept_from.add((new_row, old_row))
    sources = lines_at(text, [source for _, source in kept_from])
    touched -= {row for row, source in kept_from if not knows(sources[source])}
    return after, list(lines_at(after, touched).values())


def _around(text: str, edit: Edit) -> tuple[list[str], str]:
    """The text between the matches. An exact match wins over a folded one."""
    old = edit.old
    if old not in text:
        text, old = normalize_text(text), normalize_text(old)
    return (text.split(old, -1 if edit.everywhere else 1) if old else [text]), old
