"""The client's file tools: what a call asks for, and what it showed or wrote."""

from __future__ import annotations

from readfirst.core.changes import CELL, EDIT, REPLACE, Change
from readfirst.core.edits import Edit
from readfirst.core.events import Edited, Shown, Wrote
from readfirst.core.files import expand_home, join, tidy
from readfirst.core.text import Text, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from readfirst.core.files import Files

WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# A Read returns 25,000 tokens at most unless it sets allow_large. No token is under a byte.
READ_CAP = 25_000
_OLD_LINE_CAP = 2000
# The client adds these to the front matter of a memory note whenever the agent changes it.
_MEMORY_STAMPS = ("metadata:", "node_type:", "originSessionId:", "modified:")
_ASK_AGAIN = ("exceeds maximum allowed", "InputValidationError", "does not exist", "Cancelled")


class Call:
    """One use of a tool. `output` is what the model received, `result` the client's details."""

    output = ""
    failed = False

    def __init__(self, tool: str, arguments: dict[str, Any], call_id: str, cwd: str) -> None:
        self.tool, self.arguments, self.id, self.cwd = tool, arguments, call_id, cwd
        self.result: dict[str, Any] = {}

    def text(self, name: str) -> str:
        value = self.arguments.get(name)
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> int | None:
        value = str(self.arguments.get(name))
        return int(value) if value.isdecimal() else None

    def path(self, files: Files) -> str:
        """The real path of a file tool's file. Another hook may have redirected the call."""
        file = self.result.get("file", self.result)
        used = file.get("filePath") if isinstance(file, dict) else None
        named = used or self.text("file_path") or self.text("notebook_path")
        return resolve(str(named), self.cwd, files)


def resolve(path: str, cwd: str, files: Files) -> str:
    """The client drops `..` from a path before it follows any link."""
    return files.real(tidy(join(cwd, expand_home(path.strip(), files.home))))


def flatten(content: object) -> str:
    """The text of a message or a tool's output, which is a string or a list of blocks."""
    if isinstance(content, list):
        blocks = [block.get("text") for block in content if isinstance(block, dict)]
        return "\n".join(text for text in blocks if isinstance(text, str))
    return content if isinstance(content, str) else ""


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def as_text(path: str, content: str) -> Text:
    """A file's content as the model can see it."""
    if is_notebook(path):
        from readfirst.client import notebook

        return notebook.as_text(content)
    return Text(content)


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
        added = split(patched_lines(call, signs="+"))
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


def shows_numbered_lines(call: Call) -> bool:
    """Older clients also answered a change with a snippet of the file."""
    return call.tool == "Read" or (call.tool in WRITERS and "`cat -n`" in call.output[:1000])


def shown(call: Call, path: str) -> Shown | None:
    """What a Read showed."""
    if call.output.startswith('<cell id="'):
        from readfirst.client.notebook import cells_shown

        return Shown(path, split("\n".join(cells_shown(call.output))))
    return numbered(path, call.output)


def numbered(path: str, output: str) -> Shown | None:
    """The view in `12<TAB>text` lines, or an older client's `    12→text`."""
    numbers, texts = [], []
    for line in output.split("\n"):
        number, tab, text = line.partition("\t")
        if not (tab and number.isdecimal()):
            number, _, text = line.lstrip(" ").replace("→", "\t", 1).partition("\t")
            if not number.isdecimal():
                continue
        numbers.append(number)
        texts.append(text)
    if not texts or len(numbers[0] + numbers[-1]) > 20:
        return None
    first, last = int(numbers[0]), int(numbers[-1])
    span = (first, last) if last - first + 1 == len(texts) else None
    return Shown(path, split("\n".join(texts)), span)


def extent(call: Call) -> tuple[int, int, int | None] | None:
    """A finished Read's first and last line, and the file's length where the record tells it."""
    number = call.output[:16].lstrip(" ").replace("→", "\t").partition("\t")[0]
    if not number.isdecimal():
        return None
    first, file = int(number), call.result.get("file")
    if isinstance(file, dict) and "totalLines" in file:
        cut = bool(file.get("truncatedByTokenCap"))  # perhaps within its only line
        return first, first + file["numLines"] - 1, file["totalLines"] + cut
    lines, limit = call.output.count("\n") + 1, call.number("limit")
    ended = lines < limit if limit else lines < _OLD_LINE_CAP and len(call.output) < READ_CAP
    ended |= not limit and call.output.endswith("\t")  # the empty line after the final newline
    return first, first + lines - 1, first + lines - 1 if ended else None


def requested(call: Call, view: Shown | None, text: Text) -> list[str]:
    """The lines of `text` that a Read should have shown, and that asking again will not bring."""
    if view is None:
        if "shorter than the provided offset" in call.output:
            return []
        hope = any(reason in call.output for reason in _ASK_AGAIN)
        return [] if hope and not call.arguments.get("allow_large") else text.lines
    if text.cells is not None or view.span is None:
        return []
    first, last = view.span
    limit = call.number("limit")
    return text.lines[first - 1 : first - 1 + limit if limit else last - 1]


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
