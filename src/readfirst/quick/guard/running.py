"""Calls that have begun: what each may change is noted first, and credited if the file did change.

No hook tells whether a call succeeded. The file does.
"""

from __future__ import annotations

import os

from readfirst.quick.client import tools
from readfirst.quick.core.changes import IN_PLACE
from readfirst.quick.core.edits import edited
from readfirst.quick.core.events import Copied, Edited, Wrote
from readfirst.quick.core.learning import copied_paths, learn
from readfirst.quick.core.text import blur, split_lines
from readfirst.quick.system.disk import stamp
from readfirst.quick.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from readfirst.quick.client.tools import Call
    from readfirst.quick.core.files import Files
    from readfirst.quick.guard.ledger import Ledger
    from readfirst.quick.system.state import Record
    from readfirst.shell.effects import Effects

# What holds for a file once the call has changed it.
MADE = "made"  # it is a program's output
NAMED = "named"  # the same, unless it is left blank for someone else to fill, as by `touch`
OWN = "own"  # all its lines come from the agent's commands, or were seen
TOUCHED = "touched"  # it was changed in place, after a view
WAS_FULL = "was_full"  # the agent typed it all, or it is a copy of a file that has been full
STAMPED = "stamped"  # the client may have added to its front matter


class Watch:
    """A file that a running call may change."""

    def __init__(
        self, old_stamp: object, gains: list[str], version: str = "", rows: int = 0
    ) -> None:
        self.old_stamp = old_stamp
        self.gains = gains
        self.version = version  # of its text before a change in place
        self.rows = rows  # the lines that it has after that change, if none of them goes

    def as_record(self) -> Record:
        fields = {"stamp": self.old_stamp, "gains": self.gains}
        return {**fields, "version": self.version, "rows": self.rows}

    @classmethod
    def from_record(cls, record: Record) -> Watch:
        rows = int(record.get("rows", 0))
        return cls(record["stamp"], list(record["gains"]), str(record["version"]), rows)


def note_folder(call: Call, ledger: Ledger) -> None:
    """Note where a command begins, which the payload after it does not tell."""
    ledger.note("running", {"call": call.id, "cwd": call.cwd})


def watch_file_tool(call: Call, disk: Files, ledger: Ledger, may_be_refused: bool) -> None:
    """Count what the call types as seen, at once, for the sake of the same message's next call.

    That is safe before it runs, as a line counts only where the file holds it. But a change that
    the user is asked about must not pass on a second try, so that one is left to the catch-up.
    """
    from readfirst.quick.client import file_tools

    path = call.path(disk)
    gains = [STAMPED] if path.endswith(".md") else []
    for event in file_tools.intended(call, path, disk):
        if isinstance(event, Edited):
            if not may_be_refused:
                _learn_edit(event, ledger)
            continue
        if event.whole:
            gains.append(WAS_FULL)
        if not may_be_refused:
            learn(event.unconfirmed(), ledger)
    watch = Watch(stamp(path), gains)
    ledger.note("running", {"call": call.id, "watch": {path: watch.as_record()}})


def _learn_edit(event: Edited, ledger: Ledger) -> None:
    """Also keep what the Edit makes of the file, so that the agent can restore its backup."""
    learn(event, ledger)
    seen = ledger[event.path]
    before, after = split_lines(event.before), split_lines(edited(event.before, event.edits))
    seen.own.steps.add((seen.version(before), seen.version(after)))


def watch_command(call: Call, effects: Effects | None, disk: Files, ledger: Ledger) -> None:
    """Note the files that a command may make or change.

    Any word may be the name of a new file, or a secret, so only fingerprints of those are kept.
    """
    note: Record = {"call": call.id, "cwd": call.cwd}
    if not call.line.brings_foreign_text:
        missing = [path for path in _named_paths(call, disk) if not os.path.lexists(path)]
        note["new"] = " ".join(map(fingerprint, missing))
    if call.line.has_inline_code:
        note["inline"] = True
    if effects:
        watches = _watches(effects, disk, ledger)
        note["watch"] = {path: watch.as_record() for path, watch in watches.items()}
    ledger.note("running", note)


def credit_finished(note: Record, call: Call, disk: Files, ledger: Ledger) -> list[str]:
    """Credit a call of a finished message. Return the files that it wrote."""
    return _credit_note(note, _named_paths(call, disk) if note.get("new") else [], disk, ledger)


def credit_so_far(paths: list[str], disk: Files, ledger: Ledger) -> None:
    """Credit the earlier calls of this same message, as far as they bear on these files."""
    for note in ledger.notes("running"):
        _credit_note(note, paths, disk, ledger)


def _named_paths(call: Call, disk: Files) -> list[str]:
    """List the paths that a command's words could be. A link at the end is not followed."""
    from readfirst.quick.shell.names import named

    paths, _ = named(call.line, call.cwd, disk)
    return [os.path.join(disk.real(os.path.dirname(p)), os.path.basename(p)) for p in paths]


def _watches(effects: Effects, disk: Files, ledger: Ledger) -> dict[str, Watch]:
    watches = {
        path: Watch(stamp(path), [MADE if computed else OWN])
        for path, computed in effects.produced.items()
    }
    in_place = {change.path for change in effects.changes if change.kind == IN_PLACE}
    for path in (in_place | effects.appended) - watches.keys():
        watches[path] = _watch_in_place(path, disk, ledger, is_rewritten=path in in_place)
        if watches[path].rows:
            typed = (event.text for event in effects.events if isinstance(event, Wrote))
            watches[path].rows += sum(text.count("\n") for text in typed)
    for event in effects.events:
        if isinstance(event, Copied) and event.whole:
            if event.path in effects.produced and not os.path.lexists(event.path):
                ledger.note("copies", {"path": event.path, "source": event.source})
            for source, path in copied_paths(event, ledger):
                gains = _gains_of_copy(source, watches.get(source), ledger)
                watches.setdefault(path, Watch(stamp(path), [])).gains += gains
        learn(event.unconfirmed(), ledger)
    for change in effects.changes:
        if change.parts and _has_foreign_lines(change.path, disk, ledger):
            watches.pop(change.path, None)  # a copy that keeps them does not make them the agent's
    return watches


def _has_foreign_lines(path: str, disk: Files, ledger: Ledger) -> bool:
    """Whether a file has unseen lines, and is none of the agent's making."""
    seen, text = ledger[path], tools.text_of(path, disk)
    if text is None or seen.own.is_output or seen.own.lines:
        return False
    return bool(seen.unseen_rows(text.lines))


def _watch_in_place(path: str, disk: Files, ledger: Ledger, is_rewritten: bool) -> Watch:
    seen, text = ledger[path], tools.text_of(path, disk)
    lines = text.lines if text else []
    gains = []
    if seen.own.lines and lines and all(map(seen.command_may_overwrite, lines)):
        gains = [OWN]
    elif is_rewritten and (seen.editable.whole_file or seen.editable.lines):
        gains = [TOUCHED]
    seen.compare(lines)
    if is_rewritten and any(lines):
        return Watch(stamp(path), gains, seen.version(lines), len(lines))
    return Watch(stamp(path), gains)


def _gains_of_copy(source: str, watched: Watch | None, ledger: Ledger) -> list[str]:
    """Find what a copy takes from its source, which the same command may be about to write."""
    seen, pending = ledger[source], watched.gains if watched else []
    gains = []
    if seen.own.is_output or MADE in pending:
        gains.append(MADE)
    if seen.editable.whole_file or WAS_FULL in pending:
        gains.append(WAS_FULL)
    return gains


def _credit_note(note: Record, candidates: Iterable[str], disk: Files, ledger: Ledger) -> list[str]:
    new = str(note.get("new", "")).split()
    watches = {path: Watch(None, [NAMED]) for path in candidates if fingerprint(path) in new}
    try:
        watches |= {path: Watch.from_record(each) for path, each in note.get("watch", {}).items()}
    except (AttributeError, KeyError, TypeError, ValueError):  # a damaged note earns nothing
        return []
    changed = [
        path
        for path, watch in watches.items()
        if stamp(path) not in (None, watch.old_stamp) and not os.path.islink(path)
    ]
    for path in changed:
        if note.get("inline"):  # typed code's text is the agent's only until someone adds to it
            gains = watches[path].gains
            watches[path].gains = [OWN if gain in (MADE, NAMED) else gain for gain in gains]
        if watches[path].gains or watches[path].version:
            _credit(disk.real(path), watches[path], disk, ledger)
    return changed


def _credit(path: str, watch: Watch, disk: Files, ledger: Ledger) -> None:
    seen, text, gains = ledger[path], tools.text_of(path, disk), watch.gains
    if WAS_FULL in gains:
        seen.editable.whole_file = True
    if TOUCHED in gains:
        seen.own.changed_in_place = True
    if text is None:  # too large to compare
        if {MADE, NAMED, OWN}.intersection(gains):
            seen.own.is_output = True
        return
    lines = text.lines
    if STAMPED in gains:
        from readfirst.quick.client.file_tools import stamped_lines

        seen.add(seen.marks(stamped_lines(lines, typed_whole=WAS_FULL in gains)))
    if watch.version:
        from readfirst.quick.core.rewrites import carry_over

        carry_over(seen, watch.version, [], lines)
    seen.compare(lines)
    if MADE in gains or (NAMED in gains and seen.unseen_rows(lines)):
        seen.own.is_output = True
    elif OWN in gains:
        seen.own.lines |= seen.marks(blur(lines[row]) for row in seen.unseen_rows(lines))
