"""The tools that change a file: what a call asks for, and what it wrote."""

from __future__ import annotations

from readfirst.client.tools import Call, as_text
from readfirst.core.changes import CELL, EDIT, REPLACE, Change
from readfirst.core.edits import Edit
from readfirst.core.events import Edited, Wrote
from readfirst.core.text import split_lines

# The client adds these to the front matter of a memory note whenever the agent changes it.
_MEMORY_STAMPS = ("metadata:", "node_type:", "originSessionId:", "modified:")


def change(call: Call, path: str) -> Change | None:
    """What one of the `WRITERS` asks for. Inserting a cell changes no text."""
    if call.tool == "NotebookEdit":
        inserts = call.text("edit_mode") == "insert"
        return None if inserts else Change(CELL, path, cell=call.text("cell_id"))
    if call.tool == "Write":
        return Change(REPLACE, path)
    return Change(EDIT, path, edits=_edits(call))


def written(call: Call, path: str, before: str | None = None) -> Wrote | Edited:
    """What one of the `WRITERS` did. `before` stands in for an old text that is not on record."""
    if call.tool == "NotebookEdit":
        return Wrote(path, "" if call.text("edit_mode") == "delete" else call.text("new_source"))
    if call.tool == "Write":
        stamped = call.result.get("memdirStamped") and call.result.get("content")
        return Wrote(path, as_text(path, stamped or call.text("content")).raw, whole=True)
    edits = _edits(call)
    if edits and not edits[0].old:  # an empty old_string creates the file
        return Edited(path, [Edit(" ", edits[0].new), *edits[1:]], " ", whole=True)
    if (text := original(call)) is not None:
        event = Edited(path, edits, text, whole=True)
    else:
        excerpt = patched_lines(call) or before or "\n".join(edit.old for edit in edits)
        event = Edited(path, edits, excerpt, whole=False)
    if path.endswith(".md"):
        added = split_lines(patched_lines(call, signs="+"))
        event.stamps = [line for line in added if line.lstrip().startswith(_MEMORY_STAMPS)]
    return event


def original(call: Call) -> str | None:
    """The text before the change. A transcript leaves it out for large files and subagents."""
    for key in ("originalFile", "originalFileContents", "original_file"):
        if isinstance(text := call.result.get(key), str):
            return text
    return None


def patched_lines(call: Call, signs: str = " -") -> str:
    """By default, the old lines that the call's patch touches, with their context."""
    hunks = call.result.get("structuredPatch") or ()
    return "\n".join(line[1:] for hunk in hunks for line in hunk["lines"] if line[:1] in signs)


def _edits(call: Call) -> list[Edit]:
    listed = call.arguments.get("edits") if call.tool == "MultiEdit" else [call.arguments]
    return [
        Edit(
            str(edit.get("old_string") or ""),
            str(edit.get("new_string") or ""),
            edit.get("replace_all") in (True, "true"),
        )
        for edit in listed or ()
    ]
