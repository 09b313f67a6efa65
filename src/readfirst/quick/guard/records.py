"""How a `Seen` is stored: as records that each hold only what they add.

docs/formats.md describes the fields.
"""

from __future__ import annotations

from readfirst.quick.core.placement import consecutive
from readfirst.quick.core.seen import Seen
from readfirst.quick.core.text import blur, skeleton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from readfirst.quick.system.state import Record

    Contents = dict[str, Any]  # a set or a flag for each field


def _sets_of_marks(seen: Seen) -> dict[str, set[str]]:
    """The fields that are stored as one string, with spaces between the marks."""
    return {
        "current": seen.views.lines,
        "anywhere": seen.views.loose_lines,
        "versions": seen.views.full_versions,
        "ever": seen.editable.lines,
        "own": seen.own.lines,
        "withheld": seen.withheld,
    }


def _sets_of_pairs(seen: Seen) -> dict[str, set[Any]]:
    return {
        "spans": seen.views.spans,
        "passages": seen.views.passages,
        "own_changes": seen.own.steps,
    }


def _flags(seen: Seen) -> dict[str, bool]:
    return {
        "was_full": seen.editable.whole_file,
        "made": seen.own.is_output,
        "changed_in_place": seen.own.changed_in_place,
    }


def snapshot(seen: Seen) -> Contents:
    """Copy what a `Seen` holds, to compare it with later."""
    sets: dict[str, set[Any]] = _sets_of_marks(seen) | _sets_of_pairs(seen)
    return {**{name: set(items) for name, items in sets.items()}, **_flags(seen)}


def difference(seen: Seen, before: Contents) -> Record:
    """Make the record of what has been added since a snapshot. It is empty if nothing has."""
    marks = {name: items - before[name] for name, items in _sets_of_marks(seen).items()}
    marks["ever"] -= marks["current"]  # which implies it
    record: Record = {name: " ".join(added) for name, added in marks.items() if added}
    for name, pairs in _sets_of_pairs(seen).items():
        if added_pairs := pairs - before[name]:
            record[name] = list(added_pairs)
    for name, is_set in _flags(seen).items():
        if is_set and not before[name]:
            record[name] = True
    if "current" in record:
        record.setdefault("passages", [])
    return record


def restore(seen: Seen, record: Record) -> None:
    """Add a record to a `Seen`."""
    lines = set(record.get("current", "").split())
    seen.add(lines)
    for name, marks in _sets_of_marks(seen).items():
        if name != "current":
            marks.update(record.get(name, "").split())
    seen.editable.whole_file |= "was_full" in record
    seen.own.is_output |= "made" in record
    seen.own.changed_in_place |= "changed_in_place" in record
    seen.own.steps.update((str(old), str(new)) for old, new in record.get("own_changes", ()))
    seen.views.spans.update((int(first), int(last)) for first, last in record.get("spans", ()))
    if "passages" in record:
        seen.views.passages.update((int(row), str(marks)) for row, marks in record["passages"])
    else:  # from release 0.1.0
        seen.views.loose_lines |= lines


def summary(seen: Seen, lines: list[str]) -> Record:
    """Make one record of all that bears on a file that now holds these lines."""
    kept = Seen(seen.mark)
    empty = snapshot(kept)
    restore(kept, difference(seen, empty))
    present = seen.marks([*lines, *map(blur, lines), *map(skeleton, lines)])
    for marks in (kept.editable.lines, kept.views.lines, kept.views.loose_lines, kept.withheld):
        marks &= present
    kept.views.full_versions &= {seen.version(lines)}
    kept.own.steps.clear()
    kept.views.passages.clear()
    unseen = set(seen.unseen_rows(lines))
    seen_lines = {row: line for row, line in enumerate(lines) if row not in unseen}
    for first_row, run in consecutive(seen_lines):
        kept.add_passage(run, first_row)
    return difference(kept, empty)
