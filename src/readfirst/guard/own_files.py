"""What a command earns the agent. That is noted before it runs, and credited if it did run."""

from __future__ import annotations

import os

from readfirst.client import tools
from readfirst.core.changes import IN_PLACE
from readfirst.core.events import Copied
from readfirst.core.text import blur
from readfirst.system.disk import Disk, stamp
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from readfirst.client.tools import Call
    from readfirst.guard.ledger import Ledger
    from readfirst.shell.effects import Effects
    from readfirst.system.state import Record

# What holds for a file once the command has changed it.
MADE = "made"  # it is a program's output
NAMED = "named"  # the same, unless it is left blank for someone else to fill, as by `touch`
OWN = "own"  # all its lines come from the agent's commands, or were seen
TOUCHED = "touched"  # it was changed in place, after a view
WAS_FULL = "was_full"  # it is a copy of a file that has been full


class Watch:
    """A file that a running command may change."""

    def __init__(self, old_stamp: object, gains: list[str], version: str = "") -> None:
        self.old_stamp = old_stamp
        self.gains = gains
        self.version = version  # of its text before a change in place


def note_folder(call: Call, ledger: Ledger) -> None:
    """Note where a command begins, which the payload after it does not tell."""
    ledger.note("running", {"call": call.id, "cwd": call.cwd})


def watch(call: Call, effects: Effects | None, ledger: Ledger) -> None:
    """Note the files that a command may make or change.

    Any word may be the name of a new file, or a secret, so only fingerprints of those are kept.
    """
    note: Record = {"call": call.id, "cwd": call.cwd}
    if not call.line.brings_foreign_text:
        missing = [path for path in _named(call) if not os.path.lexists(path)]
        note["new"] = " ".join(map(fingerprint, missing))
    if effects:
        watches = _watches(effects, ledger)
        note["watch"] = {path: [each.old_stamp, *each.gains] for path, each in watches.items()}
        note["versions"] = {path: each.version for path, each in watches.items() if each.version}
    ledger.note("running", note)


def credit_finished(notes: list[Record], calls: dict[str, Call], ledger: Ledger) -> list[str]:
    """Credit the commands of a finished message. Return the files that they wrote."""
    written = []
    for note in notes:
        named = _named(calls[note["call"]]) if note.get("new") else []
        written += _credit_note(note, named, ledger)
    return written


def credit_running(paths: list[str], ledger: Ledger) -> None:
    """Credit the earlier commands of this same message, as far as they bear on these files."""
    for note in ledger.notes("running"):
        _credit_note(note, paths, ledger)


def _named(call: Call) -> list[str]:
    from readfirst.shell.names import named

    disk = Disk()
    paths, _ = named(call.line, call.cwd, disk)
    return [os.path.join(disk.real(os.path.dirname(p)), os.path.basename(p)) for p in paths]


def _watches(effects: Effects, ledger: Ledger) -> dict[str, Watch]:
    from readfirst.core.timeline import copied_paths, learn

    watches = {
        path: Watch(stamp(path), [MADE if computed else OWN])
        for path, computed in effects.produced.items()
    }
    in_place = {change.path for change in effects.changes if change.kind == IN_PLACE}
    for path in (in_place | effects.appended) - watches.keys():
        watches[path] = _watch_in_place(path, ledger, is_rewritten=path in in_place)
    for event in effects.events:
        if isinstance(event, Copied) and event.whole:
            for source, path in copied_paths(event, ledger):
                gains = _gains_of_copy(source, watches.get(source), ledger)
                watches.setdefault(path, Watch(stamp(path), [])).gains += gains
        learn(event.unconfirmed(), ledger)
    for change in effects.changes:  # lines that a copy keeps unseen do not become the agent's
        seen = ledger[change.path]
        if (
            change.parts
            and not (seen.made or seen.own)
            and seen.unseen_rows(_lines(change.path) or [])
        ):
            watches.pop(change.path, None)
    return watches


def _watch_in_place(path: str, ledger: Ledger, is_rewritten: bool) -> Watch:
    seen, lines = ledger[path], _lines(path) or []
    gains = []
    if seen.own and lines and all(map(seen.owns, lines)):
        gains = [OWN]
    elif is_rewritten and (seen.was_full or seen.ever):
        gains = [TOUCHED]
    seen.compare(lines)
    return Watch(stamp(path), gains, seen.version(lines) if is_rewritten and any(lines) else "")


def _gains_of_copy(source: str, watched: Watch | None, ledger: Ledger) -> list[str]:
    seen, pending = ledger[source], watched.gains if watched else []
    holds = {MADE: seen.made, WAS_FULL: seen.was_full}
    return [gain for gain, already in holds.items() if already or gain in pending]


def _credit_note(note: Record, candidates: Iterable[str], ledger: Ledger) -> list[str]:
    new = str(note.get("new", "")).split()
    watches = {path: Watch(None, [NAMED]) for path in candidates if fingerprint(path) in new}
    try:
        for path, (old_stamp, *gains) in note.get("watch", {}).items():
            watches[path] = Watch(old_stamp, gains, str(note.get("versions", {}).get(path, "")))
    except (AttributeError, TypeError, ValueError):  # a damaged note earns nothing
        return []
    changed = [
        path
        for path, each in watches.items()
        if stamp(path) not in (None, each.old_stamp) and not os.path.islink(path)
    ]
    for path in changed:
        _credit(Disk().real(path), watches[path], ledger)
    return changed


def _credit(path: str, watch: Watch, ledger: Ledger) -> None:
    seen, lines, gains = ledger[path], _lines(path), watch.gains
    seen.was_full |= WAS_FULL in gains
    seen.changed_in_place |= TOUCHED in gains
    if lines is None:  # too large to compare
        seen.made |= bool({MADE, NAMED, OWN}.intersection(gains))
        return
    if watch.version:
        from readfirst.core.rewrites import carry_over

        carry_over(seen, watch.version, [], lines)
    seen.compare(lines)
    if MADE in gains or (NAMED in gains and seen.unseen_rows(lines)):
        seen.made = True
    elif OWN in gains:
        seen.own |= seen.marks(blur(lines[row]) for row in seen.unseen_rows(lines))


def _lines(path: str) -> list[str] | None:
    text = tools.text_of(path, Disk())
    return text.lines if text else None
