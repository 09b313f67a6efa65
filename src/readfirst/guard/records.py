"""How a `Seen` is stored: as records that each hold only what they add."""

from __future__ import annotations

from readfirst.core.seen import Seen
from readfirst.core.text import blur, skeleton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.system.state import Record

_MARKS = ("ever", "current", "anywhere", "versions", "own", "wanted", "withheld")
_PAIRS = ("spans", "passages", "own_changes")
_FLAGS = ("was_full", "made", "changed_in_place")


def snapshot(seen: Seen) -> Seen:
    """Copy a `Seen`, to compare it with later."""
    copy = Seen(seen.mark)
    for name in (*_MARKS, *_PAIRS):
        setattr(copy, name, set(getattr(seen, name)))
    for name in _FLAGS:
        setattr(copy, name, getattr(seen, name))
    return copy


def difference(seen: Seen, before: Seen) -> Record:
    """Make the record of what has been added. It is empty if nothing has."""
    added = {name: getattr(seen, name) - getattr(before, name) for name in (*_MARKS, *_PAIRS)}
    added["ever"] -= added["current"]
    record: Record = {name: " ".join(added[name]) for name in _MARKS if added[name]}
    record |= {name: list(added[name]) for name in _PAIRS if added[name]}
    record |= {name: True for name in _FLAGS if getattr(seen, name) and not getattr(before, name)}
    if "current" in record:
        record.setdefault("passages", [])
    return record


def restore(seen: Seen, record: Record, compacted: bool) -> None:
    """Add a record to a `Seen`. `compacted` says that a compaction has come since."""
    lines = set(record.get("current", "").split())
    seen.add(lines, compacted)
    seen.wanted -= lines  # a denial that was answered stays answered
    for name in record.keys() & ("ever", "own", "wanted", "withheld"):
        getattr(seen, name).update(record[name].split())
    for name in record.keys() & _FLAGS:
        setattr(seen, name, True)
    seen.own_changes.update((str(old), str(new)) for old, new in record.get("own_changes", ()))
    if compacted:
        return
    seen.versions.update(record.get("versions", "").split())
    seen.anywhere.update(record.get("anywhere", "").split())
    seen.spans.update((int(first), int(last)) for first, last in record.get("spans", ()))
    if "passages" in record:
        seen.passages.update((int(row), str(marks)) for row, marks in record["passages"])
    else:  # from release 0.1.0
        seen.anywhere |= lines


def summary(seen: Seen, lines: list[str]) -> Record:
    """Make one record of all that bears on a file that now holds these lines."""
    from readfirst.core.timeline import consecutive

    present = seen.marks([*lines, *map(blur, lines), *map(skeleton, lines)])
    kept = snapshot(seen)
    for name in ("ever", "current", "anywhere", "wanted", "withheld"):
        getattr(kept, name).intersection_update(present)
    kept.versions &= {seen.version(lines)}
    kept.own_changes.clear()
    kept.passages.clear()
    unseen = set(seen.unseen_rows(lines))
    seen_lines = {row: line for row, line in enumerate(lines) if row not in unseen}
    for first_row, run in consecutive(seen_lines):
        kept.add_passage(run, first_row)
    return difference(kept, Seen(seen.mark))
