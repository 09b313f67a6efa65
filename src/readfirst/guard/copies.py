"""Files that the agent's own command has copied. What the original still holds cannot be lost.

A folder may be huge, so a file in its copy is looked up only when a change to it is in question.
"""

from readfirst.quick.client.tools import text_of
from readfirst.quick.core.files import Files, inside
from readfirst.quick.core.text import blur
from readfirst.quick.guard.ledger import Ledger


def original_lines(path: str, ledger: Ledger, disk: Files) -> list[str]:
    """Read the file that the agent made this one from. If it made no such copy, there are none."""
    for note in reversed(ledger.notes("copies")):
        copy = str(note.get("path"))
        if path == copy or inside(path, copy):
            original = disk.real(str(note.get("source")) + path.removeprefix(copy))
            text = text_of(original, disk) if original != path else None
            return text.lines if text else []
    return []


def credit_copy(path: str, ledger: Ledger, disk: Files) -> None:
    """Let the agent's commands overwrite the lines that came with its copy."""
    seen = ledger[path]
    unseen = (line for line in original_lines(path, ledger, disk) if not seen.in_view(line))
    seen.own.lines |= seen.marks(map(blur, unseen))
