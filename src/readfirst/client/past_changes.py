"""What a file tool's call did, as far as its result, its patch and today's file tell."""

from readfirst.quick.client import tools
from readfirst.quick.client.file_tools import (
    created,
    events_of,
    is_stamp,
    original,
    replacements,
    typed_text,
)
from readfirst.quick.client.tools import Call
from readfirst.quick.core.edits import Replacement
from readfirst.quick.core.events import Edited, FileEvent, Wrote
from readfirst.quick.core.files import Files
from readfirst.quick.core.text import LONG_LINE, blur


def written(call: Call, files: Files) -> list[FileEvent]:
    """List what a past call did."""
    path, before = call.path(files), original(call)
    if call.result.get("memdirStamped") and call.kind == tools.WRITE:
        return [Wrote(path, call.result.get("content") or typed_text(call), whole=True)]
    if call.kind == tools.EDIT and before is None and not created(call):
        return _without_original(call, path, replacements(call), files.read(path))
    events: list[FileEvent] = [*events_of(call, path, before or "")]
    if call.kind == tools.EDIT and path.endswith(".md"):
        events.append(Wrote(path, "\n".join(filter(is_stamp, _patched_lines(call, "+")))))
    return events


def excerpt(call: Call) -> str | None:
    """Get the old lines of an Edit's patch, if they hold all that it replaced."""
    text = "\n".join(_patched_lines(call, " -")) + "\n"
    return text if all(blur(edit.old) in blur(text) for edit in replacements(call)) else None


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
        texts[path] = _taken_back(texts.get(path) or files.read(path) or "", replacements(call))
    return texts


def _taken_back(text: str, edits: list[Replacement]) -> str:
    for edit in reversed(edits):
        if edit.new:
            text = text.replace(edit.new, edit.old)
    return text


def _patched_lines(call: Call, signs: str) -> list[str]:
    hunks = call.result.get("structuredPatch") or ()
    return [line[1:] for hunk in hunks for line in hunk["lines"] if line[:1] in signs]
