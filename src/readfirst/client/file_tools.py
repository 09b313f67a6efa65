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


def intended(call: Call, path: str, files: Files) -> list[Wrote | Edited]:
    """List what a call that is about to run would do."""
    before = files.read(path) if call.kind == tools.EDIT else None
    return _events(call, path, before or "")


def written(call: Call, files: Files) -> list[FileEvent]:
    """List what a past call did."""
    path, before = call.path(files), original(call)
    if call.result.get("memdirStamped") and call.kind == tools.WRITE:
        return [Wrote(path, call.result.get("content") or typed_text(call), whole=True)]
    if call.kind == tools.EDIT and before is None and not created(call):
        return _without_original(call, path, _edits(call), files.read(path))
    events: list[FileEvent] = [*_events(call, path, before or "")]
    if call.kind == tools.EDIT and path.endswith(".md"):
        events.append(Wrote(path, "\n".join(filter(_is_stamp, _patched_lines(call, "+")))))
    return events


def stamped_lines(lines: list[str], typed_whole: bool) -> list[str]:
    """Pick the lines of a memory note that are the client's form of what the agent just wrote."""
    if lines[0] != "---" or "---" not in lines[1:]:
        return []
    front_matter = lines[1 : lines.index("---", 1)]
    stamps = list(filter(_is_stamp, front_matter))
    return front_matter if stamps and typed_whole else stamps


def _is_stamp(line: str) -> bool:
    return line.lstrip().startswith(_MEMORY_STAMPS)


def _events(call: Call, path: str, before: str) -> list[Wrote | Edited]:
    if call.kind == tools.EDIT_CELL:
        return [Wrote(path, typed_text(call))]
    if call.kind == tools.WRITE:
        return [Wrote(path, tools.visible_text(path, typed_text(call)).raw, whole=True)]
    edits = _edits(call)
    if created(call):  # by an empty old_string
        text = edits[0].new
        return [Wrote(path, text, whole=True), Edited(path, edits[1:], text, whole=True)]
    return [Edited(path, edits, before, whole=True)]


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
        befores.append(_taken_back(today, edits))
    short = (line for line in _patched_lines(call, "+") if len(line) <= LONG_LINE)
    added = Wrote(path, "\n".join(short))
    return [*(Edited(path, edits, before, whole=False) for before in befores), added]


def text_before_edits(calls: list[Call], files: Files) -> dict[str, str] | None:
    """Map a finished message's files to what they held, if it changed them only by Edit."""
    changing = [call for call in calls if not call.is_read_only]
    if any(call.kind != tools.EDIT for call in changing):
        return None
    texts: dict[str, str] = {}
    for call in reversed(changing):
        path = call.path(files)
        texts[path] = _taken_back(texts.get(path) or files.read(path) or "", _edits(call))
    return texts


def _taken_back(text: str, edits: list[Replacement]) -> str:
    for edit in reversed(edits):
        if edit.new:
            text = text.replace(edit.new, edit.old)
    return text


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
