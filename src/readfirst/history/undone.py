"""Which changes have been taken back, by an undo or by any other means."""

import copy
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from readfirst.dropped_tests.cases import find_tests
from readfirst.history import lines, log
from readfirst.history.contents import Contents, as_text, on_disk
from readfirst.history.log import LostFile
from readfirst.quick.history.records import CALL, SHELVED, UNDO, CallRecord, FileChange, Version
from readfirst.quick.history.store import Store

_RECENT_CALLS = 1000


def standing_undos(undos: Iterable[CallRecord]) -> list[CallRecord]:
    """Cut some undos and redos, the latest first, down to what no redo has taken back.

    That goes by the file, since a redo may have left one alone.
    """
    found = []
    redone: dict[str, set[str]] = defaultdict(set)  # each undo's paths
    for call in undos:
        gone = redone[call.id]
        left = copy.copy(call)
        left.changes = [change for change in call.changes if change.path not in gone]
        left.undoes = {path: ids for path, ids in call.undoes.items() if path not in gone}
        if call.redoes and (left.changes or not gone):
            redone[call.redoes].update(left.undoes)
        elif left.changes:
            found.append(left)
    return found


def taken_back(undos: Iterable[CallRecord]) -> set[tuple[str, str]]:
    """List each call's id and path that some undos name."""
    return {(call, path) for undo in undos for path, ids in undo.undoes.items() for call in ids}


def undone_changes(store: Store) -> set[tuple[str, str]]:
    """List each call's id and path where an undo of that change stands."""
    return taken_back(standing_undos(log.undos(store)))


def is_back(lost: LostFile, contents: Contents) -> bool:
    """Whether the file holds again what was lost."""
    change = lost.change
    now = Version.at(change.path)
    if change.before is None or now is None:
        return False
    if lost.commits:  # a new repository in its place does not have them
        return False
    if change.before.is_folder:
        return now.is_folder and len(os.listdir(change.path)) >= change.before.size
    if not contents.has(change.before):
        return now.size >= change.before.size
    try:
        data = on_disk(change.path, now)
    except OSError:
        return False
    if lost.tests == len(lost.skipped) > 0 and not lost.lines:
        running = {case.name for case in find_tests(change.path, as_text(data) or "") if case.runs}
        if running.issuperset(lost.skipped):
            return True
    return takes_back(data, change, contents, lost.rows)


def split_off_undo(store: Store, record: CallRecord, is_redo: bool) -> list[CallRecord]:
    """Log the agent's own `readfirst undo` as an undo. In a sandbox it cannot log itself."""
    undo, contents = record.beside(UNDO, f"undo-{record.short}"), Contents(store)
    changes = {change.path: change for change in record.changes}
    if is_redo and (undos := standing_undos(log.undos(store))):
        undo.redoes = undos[0].id
        undo.undoes = {
            each.path: [undo.redoes] for each in undos[0].changes if each.path in changes
        }
    else:
        earlier = (call for call in log.calls(store) if call.kind in (CALL, SHELVED))
        for call, change in log.steps(islice(earlier, _RECENT_CALLS)):
            if change.path in changes and _reverses(changes[change.path], change, contents):
                undo.undoes.setdefault(change.path, []).append(call.id)
    undo.changes = [change for change in record.changes if change.path in undo.undoes]
    record.changes = [change for change in record.changes if change.path not in undo.undoes]
    return [each for each in (record, undo) if each.changes or each.moves]


def _reverses(later: FileChange, earlier: FileChange, contents: Contents) -> bool:
    if earlier.before is None or earlier.before.is_folder:
        return (later.after is None) == (
            earlier.before is None
        ) and earlier.before is not later.before
    was, now = contents.data(later.before), contents.data(later.after)
    if now is None or not takes_back(now, earlier, contents, []):
        return False
    return later.before is None or was is None or not takes_back(was, earlier, contents, [])


def lost_lines(change: FileChange, contents: Contents, rows: list[int]) -> Counter[str]:
    """Count how often the old text had each line that a change removed, or each in some rows."""
    old, new = contents.text(change.before), contents.text(change.after)
    if old is None or new is None:
        return Counter()
    had, old_lines = lines.keys(old), old.split("\n")
    removed = [lines.key(old_lines[row]) for row in rows] or had - lines.keys(new)
    return Counter({key: had[key] for key in removed})


def takes_back(data: bytes, change: FileChange, contents: Contents, rows: list[int]) -> bool:
    """Whether some bytes have the lines that a change removed, or else lack those that it added."""
    old, new, now = contents.text(change.before), contents.text(change.after), as_text(data)
    if old is None or new is None or now is None:
        return data == contents.data(change.before)
    has = lines.keys(now)
    if removed := lost_lines(change, contents, rows):
        return removed <= has
    had = lines.keys(old)
    added = lines.keys(new) - had
    return now == old or (bool(added) and all(has[key] <= had[key] for key in added))
