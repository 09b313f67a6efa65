"""The words of the unseen-lines check: the file, what is unseen, and the one step that fixes it."""

import os
import shlex
import time
from collections.abc import Sequence

from readfirst.core.coverage import Range, count_lines, seen_ranges
from readfirst.core.secrets import usually_holds_secrets
from readfirst.guard.checks.base import Explanation, Target
from readfirst.quick.client import reads
from readfirst.quick.core.changes import CELL, EDIT, IN_PLACE, OTHER_WRITE, REPLACE
from readfirst.quick.core.text import Cell, Text
from readfirst.quick.shell.programs import POWERSHELL
from readfirst.system.terminal import count, printable

MAX_READ = 600_000  # bytes. More than this will not fit in a model's context.
_MARGIN = 20  # lines to read around an edit in a long file
_SOON = 120  # seconds
_HARM = {
    EDIT: "change text that you have not seen",
    CELL: "change a cell that you have not seen",
    IN_PLACE: "change it in place",
}
_DETOUR = "change or remove it, after another change to it was denied in this turn"


def explain_rows(target: Target, text: Text, rows: list[int], name: str) -> Explanation:
    seen = target.seen
    ranges = seen_ranges(text, seen)
    if target.change.kind == REPLACE:
        harm = "replace them all" if ranges else "replace it all"
    else:
        harm = _HARM.get(target.change.kind, _DETOUR)
    problem = f"{_state(target, name, text, ranges)}, and {target.subject} would {harm}."
    loss = _loss(target, text, ranges, name)
    lines = _range_to_read(target, text, rows, ranges)
    if obstacle := _obstacle(target, text, rows, lines):
        return Explanation(problem, obstacle, loss, hopeless=True)
    advice = _way_without_read(target, text, lines, name)
    return Explanation(problem, advice or _read_advice(target, text, rows, ranges, lines), loss)


def explain_uncomparable(target: Target, name: str) -> Explanation:
    problem = f"{name} {target.unreadable}, and {target.subject} would change it unseen."
    return Explanation(problem, "No Read can help.", problem, hopeless=True)


def _state(target: Target, name: str, text: Text, ranges: list[Range]) -> str:
    seen, total = target.seen, len(text.lines)
    length = f"{total} line" if total == 1 else f"{total} lines"
    if ranges:
        return f"you have seen {count_lines(ranges)} of the {total} lines of {name}"
    context = target.ledger.context
    event = "rewind" if "rewound" in context else "compaction" if "offset" in context else ""
    if event and seen.editable.lines and not seen.views.lines:
        return f"you have not read {name} ({length}) since the last {event}"
    if seen.editable.whole_file:
        return f"{name} ({length}) has changed since you saw it"
    return f"you have not read {name} ({length})"


def _loss(target: Target, text: Text, ranges: list[Range], name: str) -> str:
    length = count(len(text.lines), "line")
    known = f"has seen only {count_lines(ranges):,} of them" if ranges else "has not read it"
    if target.change.kind == REPLACE:
        return f"{target.subject} would replace all of {name} ({length}), and Claude {known}."
    if target.change.kind in _HARM:
        return f"{target.subject} would change text in {name} that Claude has not seen."
    return f"{target.subject} would change or remove {name} ({length}), and Claude {known}."


def _obstacle(target: Target, text: Text, rows: list[int], lines: Range) -> str:
    """Say why no step of the model's can lift the objection, if none can."""
    path, seen = target.change.path, target.seen
    if any(seen.mark(text.lines[row]) in seen.withheld for row in rows):
        return "A Read of it did not return those lines."
    if _insists_on_secrets(target):
        return "It usually holds secrets, so Claude was told to leave it unread."
    if _is_too_much(path, text, lines) and not _search_will_do(target, rows):
        return "That is too much text to read."
    with open(path, "rb") as file:
        if file.read(2) == b"\xfe\xff":
            return "Read cannot show big-endian UTF-16."
    return "It changes faster than it can be read." if _keeps_changing(target, text, rows) else ""


def _insists_on_secrets(target: Target) -> bool:
    """Whether the agent changes such a file again, after a denial that has not been lifted."""
    path = target.change.path
    if target.change.kind == OTHER_WRITE or not usually_holds_secrets(path):
        return False
    denials = [note for note in target.ledger.notes("denials") if note.get("path") == path]
    earlier = [note for note in denials if note.get("call") != target.call.id]
    version = target.seen.version(target.text.lines) if target.text else ""
    return any(note.get("version") == version for note in earlier)


def _is_too_much(path: str, text: Text, lines: Range) -> bool:
    if reads.refuses(path) and len(text.raw) > reads.OUTPUT_CAP:
        return True
    return _size(text, *lines) > MAX_READ


def _search_will_do(target: Target, rows: list[int]) -> bool:
    change = target.change
    if change.kind == IN_PLACE:
        return True
    is_one_match = len(change.edits) == 1 and not change.edits[0].everywhere
    return is_one_match and len(rows) == 1 and target.context.config.edit != "full"


def _keeps_changing(target: Target, text: Text, rows: list[int]) -> bool:
    """Whether the file has grown since the agent followed a denial, or has changed after two."""
    path = target.change.path
    denials = [note for note in target.ledger.notes("denials") if note.get("path") == path]
    recent = [note for note in denials[-2:] if note.get("time", 0) > time.time() - _SOON]
    versions = {note.get("version") for note in recent if note.get("tool") == target.call.tool}
    if target.change.by_shell and len(versions & target.seen.views.full_versions) == 2:
        return True
    length = denials[-1].get("lines") if denials else None
    if not isinstance(length, int) or rows[0] < length:
        return False
    return denials[-1].get("version") == target.seen.version(text.lines[:length])


def _way_without_read(target: Target, text: Text, lines: Range, name: str) -> str:
    """Advise a better step than a Read, where there is one."""
    change = target.change
    if usually_holds_secrets(change.path):
        return (
            "It usually holds secrets, so do not open it. Append what is missing (`>>`), or ask "
            "the user. If you send the change again, the user decides."
        )
    if change.kind == IN_PLACE:
        is_powershell = target.call.dialect == POWERSHELL
        search = "Select-String" if is_powershell else "grep -n"
        if _is_too_much(change.path, text, lines) and not is_powershell:
            search = "grep -o"
        command = f"{search} PATTERN {shlex.quote(name)}"
        return f"Look at the lines that will change first. A search is enough (`{command}`)."
    if _is_too_much(change.path, text, lines):
        return "The line is too long to read. Search it for the exact text first (`grep -oF`)."
    return ""


def _read_advice(
    target: Target, text: Text, rows: list[int], ranges: list[Range], lines: Range
) -> str:
    path, (first, last) = target.change.path, lines
    part = "that part" if ranges else "it"
    if reads.refuses(path):
        command = f"cat {shlex.quote(path)}"
        return f"Read refuses such a file, so print it first: `{printable(command)}`."
    if text.cells is not None:  # Read counts a notebook in cells, and shows their outputs too
        first, last = _cell_range(text.cells, rows)
        return f"Read {part} first ({reads.advised_call(first, last, os.path.getsize(path))})."
    call = reads.advised_call(first, last, _size(text, first, last))
    if target.change.kind == REPLACE and ranges:
        return f"Read the rest first ({call}), or use Edit on the lines you have seen."
    return f"Read {part} first ({call})."


def _cell_range(cells: Sequence[Cell], rows: list[int]) -> Range:
    wanted = set(rows)
    numbers = [n for n, cell in enumerate(cells, 1) if not wanted.isdisjoint(cell.rows)]
    return numbers[0], numbers[-1]


def _range_to_read(target: Target, text: Text, rows: list[int], ranges: list[Range]) -> Range:
    """Choose the whole gap that the rows lie in, or in a long file just their surroundings."""
    low, high = rows[0] + 1, rows[-1] + 1
    first = max((end + 1 for _, end in ranges if end < low), default=1)
    last = min((start - 1 for start, _ in ranges if start > high), default=len(text.lines))
    if target.change.kind == REPLACE or _size(text, first, last) <= reads.READ_CAP:
        return first, last
    first, last = max(first, low - _MARGIN), min(last, high + _MARGIN)
    return (first, last) if _size(text, first, last) <= reads.READ_CAP else (low, high)


def _size(text: Text, first: int, last: int) -> int:
    """Count the bytes of a range, with the line numbers that Read adds."""
    shown = "".join(text.raw.split("\n", last)[first - 1 : last]).encode(errors="replace")
    return len(shown) + 8 * (last - first + 1)
