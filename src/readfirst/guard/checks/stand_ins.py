"""Finds the placeholders that stand where code was."""

from collections import Counter
from dataclasses import dataclass

from readfirst.core.placeholders import is_code, is_placeholder
from readfirst.core.text import has_substance
from readfirst.dropped_tests.cases import MAX_CHARACTERS, blank_literals
from readfirst.dropped_tests.languages import language_of

_MANY_LINES = 5
_MOST_TRIED = 50


@dataclass(frozen=True)
class Placeholder:
    comment: str
    lines_lost: int


def find_placeholders(path: str, old: str, new: str) -> list[Placeholder]:
    """List the new placeholders that stand where the old text had code."""
    old_lines, new_lines = ([line.strip() for line in text.split("\n")] for text in (old, new))
    known, kept = set(old_lines), set(new_lines)
    rows = [n for n, line in enumerate(new_lines) if line not in known and is_placeholder(line)]
    if rows:
        rows = _outside_strings(path, new, rows[:_MOST_TRIED])
    found = []
    anchors = _anchors(old_lines, new_lines) if rows else []
    for row in rows:
        new_start, old_start = max(anchor for anchor in anchors if anchor[0] < row)
        new_end, old_end = min(anchor for anchor in anchors if anchor[0] > row)
        gap = old_lines[old_start + 1 : old_end if old_end > old_start else None]
        lost = sum(is_code(line) and line not in kept for line in gap)
        typed = sum(
            is_code(line) and line not in known for line in new_lines[new_start + 1 : new_end]
        )
        if lost > typed or lost >= _MANY_LINES:
            found.append(Placeholder(new_lines[row], lost))
    return found


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pair the new and the old row of each line that is once in both texts, and of their ends."""
    in_old, in_new = Counter(old), Counter(new)
    old_rows = {line: row for row, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    pairs = [(row, old_rows[line]) for row, line in enumerate(new) if line in old_rows]
    return [
        (-1, -1),
        *(pair for pair in pairs if has_substance(new[pair[0]])),
        (len(new), len(old)),
    ]


def _outside_strings(path: str, text: str, rows: list[int]) -> list[int]:
    if (language := language_of(path)) is None or len(text) > MAX_CHARACTERS:
        return rows
    source = blank_literals(language, text)
    code, bare = source.code, source.bare
    starts = [0]
    for line in text.split("\n"):
        starts.append(starts[-1] + len(line) + 1)
    # The two differ only inside strings, and there at every line's end.
    return [row for row in rows if not row or code[starts[row] - 1] == bare[starts[row] - 1]]
