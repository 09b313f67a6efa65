"""What readfirst's own hooks recorded of a session, where they ran. They had the files at hand."""

from dataclasses import dataclass, field
from pathlib import Path

from readfirst.guard.checks.unseen_lines import NAME as UNSEEN_LINES
from readfirst.guard.ledger import Ledger
from readfirst.system.state import session_folder


@dataclass
class Guarded:
    checked: set[str] = field(default_factory=set)  # the ids of the calls that the guard saw
    unseen: set[tuple[str, str]] = field(default_factory=set)  # a call, and a file it had not seen


def guarded(session: str) -> Guarded:
    """Read the ledgers of all a session's agents. Without any, the result is empty."""
    found = Guarded()
    for folder in Path(session_folder(session)).glob("*/") if session else ():
        ledger = Ledger(str(folder), read_only=True)
        found.checked.update(
            str(note.get("call")) for note in ledger.notes("commands") if note.get("writes")
        )
        found.unseen.update(
            (str(note.get("call")), str(note.get("path")))
            for note in ledger.notes("denials")
            if note.get("check", UNSEEN_LINES) == UNSEEN_LINES
        )
    return found
