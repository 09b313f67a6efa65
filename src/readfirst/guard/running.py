"""What a command earns the agent. That is noted before it runs, and credited if it did run."""

from __future__ import annotations

import os

from readfirst.client import tools
from readfirst.core.changes import IN_PLACE
from readfirst.core.events import Copied
from readfirst.core.seen import copies, learn
from readfirst.system.disk import Disk, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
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


def start(call: Call, new: list[str], effects: Effects | None, ledger: Ledger) -> None:
    """`new` are missing files that the command names, and so may make."""
    watch: dict[str, list[object]] = {path: [None, NAMED] for path in new}
    if effects:
        watch |= {path: [stamp(path), *gained] for path, gained in _gains(effects, ledger).items()}
        ledger.note("commands", {"call": call.id})
    ledger.note("running", {"call": call.id, "cwd": call.cwd, "watch": watch})


def _gains(effects: Effects, ledger: Ledger) -> dict[str, list[str]]:
    gains = {path: [MADE if computed else OWN] for path, computed in effects.produced.items()}
    in_place = {change.path for change in effects.changes if change.kind == IN_PLACE}
    for path in (in_place | effects.appended) - gains.keys():
        seen, lines = ledger[path], _lines(path) or []
        viewed = path in in_place and (seen.was_full or seen.ever)
        gains[path] = [OWN] if lines and all(map(seen.owns, lines)) else [TOUCHED] * bool(viewed)
    for event in effects.events:
        if isinstance(event, Copied) and event.whole:
            for source, path in copies(event, ledger.paths):
                seen, before = ledger[source], gains.get(source, [])
                flags = [flag for flag in (MADE, WAS_FULL) if getattr(seen, flag) or flag in before]
                gains.setdefault(path, []).extend(flags)
        learn(event.unconfirmed(), ledger)
    return gains


def settle(started: list[Record], ledger: Ledger) -> None:
    for note in started:
        watch = note.get("watch")
        for name, entry in watch.items() if isinstance(watch, dict) else ():
            if not (isinstance(entry, list) and entry):
                continue
            before, *gains = entry
            if stamp(name) not in (None, before) and not os.path.islink(name):
                _credit(Disk().real(name), gains, ledger)


def _credit(path: str, gains: list[str], ledger: Ledger) -> None:
    seen, lines = ledger[path], _lines(path)
    seen.was_full |= WAS_FULL in gains
    seen.compare(lines or [])
    unseen = lines is None or not seen.sees_all(lines)  # None is too large to compare
    if MADE in gains or (unseen and NAMED in gains) or (lines is None and OWN in gains):
        seen.made = True
    elif lines and OWN in gains:
        seen.own |= seen.marks(lines) - seen.current
    elif TOUCHED in gains:
        seen.own.add(seen.mark(""))
    ledger.note_written(path)


def _lines(path: str) -> list[str] | None:
    text = tools.text_of(path, Disk())
    return text.lines if text else None
