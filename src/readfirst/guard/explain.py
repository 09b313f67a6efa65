"""The words of a denial: the file, what is unseen, and the one Read that fixes it.

A denial never quotes the file, which may be a secret.
"""

import os
from typing import NamedTuple

from readfirst.client.reads import READ_CAP
from readfirst.core.changes import CELL, EDIT, IN_PLACE, OTHER_WRITE, REPLACE
from readfirst.core.coverage import seen_ranges, size
from readfirst.core.files import short_name
from readfirst.core.seen import Seen
from readfirst.core.text import Text
from readfirst.guard.check import Objection
from readfirst.system.terminal import printable

MAX_FILES = 25
MAX_READ = 600_000  # bytes. More than this will not fit in a model's context.
_MARGIN = 20  # lines to read around an edit in a long file
_ASK = "No Read can help, so the user must decide."


class Reason(NamedTuple):
    text: str
    hopeless: bool = False


def reason(objection: Objection, seen: Seen, tool: str, base: str, warns: bool) -> Reason:
    """Paths inside `base` are given relative to it. With `warns`, the call will go ahead."""
    change, text, rows = objection.change, objection.text, objection.rows
    name = printable(short_name(change.path, base))
    subject = f"this {'command' if change.by_shell else tool}"
    if text is None:
        what = f"readfirst: {name} {objection.why}, and {subject} would change it unseen."
        return Reason(what if warns else f"{what}\n{_ASK}", hopeless=True)
    ranges = seen_ranges(text, seen)
    what = (
        f"readfirst: {_state(name, text, seen, ranges)}, and {_harm(objection, subject, ranges)}."
    )
    if warns:
        return Reason(f"{what}\nIt goes ahead, because readfirst is set to warn only.")
    first, last = _range_to_read(objection, text, ranges)
    length = _length(text, first, last)
    if any(seen.mark(text.lines[row]) in seen.withheld for row in rows):
        return Reason(f"{what}\nA Read of it did not return those lines. {_ASK}", hopeless=True)
    if length > MAX_READ:
        return Reason(f"{what}\nThat is too much text to read. {_ASK}", hopeless=True)
    if text.cells is not None:  # Read counts a notebook in cells, and shows their outputs too
        cells = [n for n, (_, lines) in enumerate(text.cells, 1) if not {*lines}.isdisjoint(rows)]
        first, last, length = cells[0], cells[-1], os.path.getsize(change.path)
    read = f"Read with offset={first}, limit={last - first + 1}"
    read += ", allow_large=true" if length > READ_CAP else ""
    if change.kind == REPLACE and ranges and text.cells is None:
        advice = f"Read the rest first ({read}), or use Edit on the lines you have seen."
        return Reason(f"{what}\n{advice}")
    return Reason(f"{what}\nRead {'that part' if ranges else 'it'} first ({read}).")


def unwritable(fault: str) -> str:
    return (
        f"readfirst: cannot keep its ledger ({printable(fault)}), so it relies on the "
        "transcript. Run `readfirst doctor`."
    )


def _state(name: str, text: Text, seen: Seen, ranges: list[tuple[int, int]]) -> str:
    total = len(text.lines)
    length = f"{total} line{'s' * (total != 1)}"
    if ranges:
        return f"you have seen {size(ranges)} of the {total} lines of {name}"
    if seen.ever and not seen.current:
        return f"you have not read {name} ({length}) since the last compaction"
    if seen.was_full:
        return f"{name} ({length}) has changed since you saw it"
    return f"you have not read {name} ({length})"


def _harm(objection: Objection, subject: str, ranges: list[tuple[int, int]]) -> str:
    return {
        REPLACE: f"{subject} would replace {'them' if ranges else 'it'} all",
        EDIT: f"{subject} would change text that you have not seen",
        CELL: f"{subject} would change a cell that you have not seen",
        IN_PLACE: f"{subject} would change it in place",
        OTHER_WRITE: f"{subject} would change or remove it although a change was denied",
    }[objection.change.kind]


def _range_to_read(
    objection: Objection, text: Text, ranges: list[tuple[int, int]]
) -> tuple[int, int]:
    """The whole gap that the needed lines lie in, or in a long file just their surroundings."""
    low, high = objection.rows[0] + 1, objection.rows[-1] + 1
    first = max((end + 1 for _, end in ranges if end < low), default=1)
    last = min((start - 1 for start, _ in ranges if start > high), default=len(text.lines))
    for margin in (len(text.lines), _MARGIN):
        around = max(first, low - margin), min(last, high + margin)
        if objection.change.kind == REPLACE or _length(text, *around) <= READ_CAP:
            return around
    return low, high


def _length(text: Text, first: int, last: int) -> int:
    """In bytes, with the line numbers that Read adds."""
    shown = "".join(text.raw.split("\n", last)[first - 1 : last]).encode(errors="replace")
    return len(shown) + 8 * (last - first + 1)
