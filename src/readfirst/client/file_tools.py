"""The tools that change a file: what a call asks for, and what it wrote."""

from __future__ import annotations

from readfirst.client import tools
from readfirst.core.changes import CELL, EDIT, REPLACE, Change
from readfirst.core.edits import Replacement
from readfirst.core.events import Edited, Wrote
from readfirst.core.text import LONG_LINE, blur

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.tools import Call
    from readfirst.core.events import FileEvent
    from readfirst.core.files import Files

# The client adds these to the front matter of a memory note whenever the agent changes it.
_MEMORY_STAMPS = ("metadata:", "node_type:", "originSessionId:", "modified:")


def change(call: Call, path: str) -> Change | None:
    """Describe what the call asks for. Inserting a cell changes no text."""
    if call.kind == tools.WRITE:
        return Change(REPLACE, path, new_text=call.text("content"))
    if call.kind == tools.EDIT:
        return Change(EDIT, path, edits=_edits(call))
    if call.text("edit_mode") == "insert":
        return None
    return Change(CELL, path, cell=call.text("cell_id"), new_text=typed_text(call))


def typed_text(call: Call) -> str:
    """Get all the new text in the call."""
    if call.kind == tools.EDIT:
        return "\n".join(edit.new for edit in _edits(call))
    if call.text("edit_mode") == "delete":
        return ""
    return call.text("content") or call.text("new_source")


def written(call: Call, files: Files) -> list[FileEvent]:
    """List what a finished call did."""
    path = call.path(files)
    if call.kind == tools.EDIT_CELL:
        return [Wrote(path, typed_text(call))]
    if call.kind == tools.WRITE:
        stamped = call.result.get("memdirStamped") and call.result.get("content")
        return [Wrote(path, tools.visible_text(path, stamped or typed_text(call)).raw, whole=True)]
    edits = _edits(call)
    if edits and not edits[0].old:  # an empty old_string creates the file
        text = edits[0].new
        return [Wrote(path, text, whole=True), Edited(path, edits[1:], text, whole=True)]
    before = original(call)
    if before is None:
        return _without_original(call, path, edits, files.read(path))
    added = _patched_lines(call, "+") if path.endswith(".md") else []
    stamps = [line for line in added if line.lstrip().startswith(_MEMORY_STAMPS)]
    return [Edited(path, edits, before, whole=True), Wrote(path, "\n".join(stamps))]


def created(call: Call) -> bool:
    """Whether the file was new."""
    if call.kind == tools.EDIT:
        return any(not edit.old for edit in _edits(call)[:1])
    return call.result.get("type") == "create" or call.output.startswith("File created")


def original(call: Call) -> str | None:
    """Get the text before the change. A transcript leaves it out for large files and subagents."""
    for key in ("originalFile", "originalFileContents", "original_file"):
        if isinstance(text := call.result.get(key), str):
            return text
    return None


def excerpt(call: Call) -> str | None:
    """Get the old lines of an Edit's patch, if they hold all that it replaced."""
    text = "\n".join(_patched_lines(call, " -")) + "\n"
    return text if all(blur(edit.old) in blur(text) for edit in _edits(call)) else None


def _without_original(
    call: Call, path: str, edits: list[Replacement], today: str | None
) -> list[FileEvent]:
    """Piece the new lines together from the call, its patch and the file as it is today."""
    befores = ["\n".join(edit.old for edit in edits)]
    if today:
        for edit in reversed(edits):
            today = today.replace(edit.new, edit.old) if edit.new else today
        befores.append(today)
    short = (line for line in _patched_lines(call, "+") if len(line) <= LONG_LINE)
    added = Wrote(path, "\n".join(short))
    return [*(Edited(path, edits, before, whole=False) for before in befores), added]


def _patched_lines(call: Call, signs: str) -> list[str]:
    hunks = call.result.get("structuredPatch") or ()
    return [line[1:] for hunk in hunks for line in hunk["lines"] if line[:1] in signs]


def _edits(call: Call) -> list[Replacement]:
    listed = call.arguments.get("edits") if call.tool == "MultiEdit" else [call.arguments]
    return [
        Replacement(
            str(edit.get("old_string") or ""),
            str(edit.get("new_string") or ""),
            edit.get("replace_all") in (True, "true"),
        )
        for edit in listed or ()
    ]
