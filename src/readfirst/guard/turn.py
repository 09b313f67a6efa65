"""Where in the backups' log the present turn began. A turn that changes nothing leaves no note."""

from __future__ import annotations

import os

from readfirst.guard.ledger import MAIN
from readfirst.system import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.tools import Call
    from readfirst.system.state import Record

# Git keeps what these take away, or they bring in somebody else's work.
_VERBS = "stash merge rebase pull cherry-pick revert am clone worktree submodule"
_SYNCING = {f"git {verb}" for verb in _VERBS.split()}
_SWITCHING = {"git checkout", "git switch", "git reset", "gh pr checkout"}


class Turn:
    """What the session's agents have noted since the last turn ended."""

    def __init__(self, notes: list[Record]) -> None:
        self.start = str(notes[0].get("at", "")) if notes else ""  # empty if nothing has changed
        self.syncing = {call for note in notes for call in note.get("syncing", ())}
        self.committing = {call for note in notes for call in note.get("committing", ())}


def note_calls(session: str, position: str, calls: list[Call]) -> None:
    """Note that calls were logged from a position on, and which of them had git at work."""
    note: Record = {"at": position, "syncing": [], "committing": []}
    for call in calls:
        if "git" in call.command or "gh " in call.command:
            programs = set(call.line.programs)
            if programs & _SYNCING or "sparse-checkout" in call.command:
                note["syncing"].append(call.id)
            elif "commit" in call.command.split() and not programs & _SWITCHING:
                note["committing"].append(call.id)
    try:  # noqa: SIM105
        state.append(_log(session), note)
    except OSError:  # the ledger tells of a state folder that cannot be written
        pass


def so_far(session: str) -> Turn:
    return Turn(state.records(_log(session)))


def end(session: str) -> Turn:
    """End the turn. Where the hook is registered twice, only one of the two gets its notes."""
    return Turn(state.take(_log(session)))


def _log(session: str) -> str:
    return os.path.join(state.session_folder(session), MAIN, "turn.jsonl")
