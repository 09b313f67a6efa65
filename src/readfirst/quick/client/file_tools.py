"""The tools that change a file: what a call asks for, and what it would write."""

from __future__ import annotations

from readfirst.quick.client import tools
from readfirst.quick.core.changes import CELL, EDIT, REPLACE, Change
from readfirst.quick.core.edits import Replacement
from readfirst.quick.core.events import Edited, Wrote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.core.files import Files

# The client adds these to the front matter of a memory note whenever the agent changes it.
_MEMORY_STAMPS = ("metadata:", "node_type:", "originSessionId:", "modified:")


def change(call: Call, path: str) -> Change | None:
    """Describe what the call asks for. Inserting a cell changes no text."""
    if call.kind == tools.WRITE:
        return Change(REPLACE, path, new_text=call.text("content"))
    if call.kind == tools.EDIT:
        return Change(EDIT, path, edits=replacements(call))
    if call.text("edit_mode") == "insert":
        return None
    return Change(CELL, path, cell=call.text("cell_id"), new_text=typed_text(call))


def typed_text(call: Call) -> str:
    """Get all the new text in the call."""
    if call.kind == tools.EDIT:
        return "\n".join(edit.new for edit in replacements(call))
    if call.text("edit_mode") == "delete":
        return ""
    return call.text("content") or call.text("new_source")


def intended(call: Call, path: str, files: Files) -> list[Wrote | Edited]:
    """List what a call that is about to run would do."""
    before = files.read(path) if call.kind == tools.EDIT else None
    return events_of(call, path, before or "")


def stamped_lines(lines: list[str], typed_whole: bool) -> list[str]:
    """Pick the lines of a memory note that are the client's form of what the agent just wrote."""
    if lines[0] != "---" or "---" not in lines[1:]:
        return []
    front_matter = lines[1 : lines.index("---", 1)]
    stamps = list(filter(is_stamp, front_matter))
    return front_matter if stamps and typed_whole else stamps


def is_stamp(line: str) -> bool:
    return line.lstrip().startswith(_MEMORY_STAMPS)


def events_of(call: Call, path: str, before: str) -> list[Wrote | Edited]:
    """List what a call does to a file. Only an Edit needs the text `before`."""
    if call.kind == tools.EDIT_CELL:
        return [Wrote(path, typed_text(call))]
    if call.kind == tools.WRITE:
        return [Wrote(path, tools.visible_text(path, typed_text(call)).raw, whole=True)]
    edits = replacements(call)
    if created(call):  # by an empty old_string
        text = edits[0].new
        return [Wrote(path, text, whole=True), Edited(path, edits[1:], text, whole=True)]
    return [Edited(path, edits, before, whole=True)]


def created(call: Call) -> bool:
    """Whether the file was new."""
    if call.kind == tools.EDIT:
        return any(not edit.old for edit in replacements(call)[:1])
    return call.result.get("type") == "create" or call.output.startswith("File created")


def original(call: Call) -> str | None:
    """Get the text before the change. A transcript leaves it out for large files and subagents."""
    for key in ("originalFile", "originalFileContents", "original_file"):
        if isinstance(text := call.result.get(key), str):
            return text
    return None


def replacements(call: Call) -> list[Replacement]:
    listed = call.arguments.get("edits") if call.tool == "MultiEdit" else [call.arguments]
    return [
        Replacement(
            str(edit.get("old_string") or ""),
            str(edit.get("new_string") or ""),
            edit.get("replace_all") in (True, "true"),
        )
        for edit in listed or ()
    ]
