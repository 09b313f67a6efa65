"""The Read tool: what a call showed, and what it should have shown."""

from __future__ import annotations

from readfirst.quick.client import tools
from readfirst.quick.core.events import Shown
from readfirst.quick.core.text import split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.core.text import Text

# A Read returns 25,000 tokens at most unless it sets allow_large. No token is under a byte.
READ_CAP = 25_000
OUTPUT_CAP = 30_000  # characters of a command's output that the model is shown
_OLD_LINE_CAP = 2000
_NOTICES = ("File unchanged since", "Wasted call", "Warning: the file exists")
_WORTH_A_RETRY = ("exceeds maximum allowed", "InputValidationError", "does not exist", "Cancelled")
# Read takes these for binary whatever they hold, and they often hold text.
_REFUSED_ENDINGS = (".dat", ".data", ".bin", ".db", ".idx", ".obj", ".lib", ".eps", ".ai")


def shown(call: Call, path: str, past: bool) -> Shown | None:
    """Get a Read's view. Older clients also answered a change with a snippet of the file."""
    if call.kind != tools.READ:
        return numbered(path, call.output) if "`cat -n`" in call.output[:1000] else None
    if call.output.startswith('<cell id="'):
        from readfirst.quick.client.notebook import cells_shown

        return Shown(path, split_lines("\n".join(cells_shown(call.output))))
    view = numbered(path, call.output)
    if not past or call.failed:
        return view
    if view:
        view.file_length = _file_length(call, view)
        return view
    return None if is_notice(call) else Shown(path, split_lines(call.output))  # no line numbers


def numbered(path: str, output: str) -> Shown | None:
    """Get the view in `12<TAB>text` lines, or an older client's `    12→text`."""
    lines = output.split("\n")
    separator = next(filter(None, map(_separator, lines)), "\t")
    parts = [line.partition(separator) for line in lines]
    parts = [part for part in parts if part[0].lstrip(" ").isdecimal()]
    if not parts or len(parts[0][0] + parts[-1][0]) > 20:
        return None
    first, last = int(parts[0][0]), int(parts[-1][0])
    span = (first, last) if last - first + 1 == len(parts) else None
    return Shown(path, split_lines("\n".join([text for _, _, text in parts])), span)


def _separator(line: str) -> str:
    """Get what follows the line's number, if it has one."""
    numbered = line.lstrip(" ")
    rest = numbered.lstrip("0123456789")
    return rest[0] if rest != numbered and rest.startswith(("\t", "→")) else ""


def _file_length(call: Call, view: Shown) -> int | None:
    """Get the file's length from the record, or from a Read that ended before any limit."""
    file = call.result.get("file")
    if isinstance(file, dict) and type(total := file.get("totalLines")) is int:
        return total + 1 if file.get("truncatedByTokenCap") else total  # cut within its last line
    if not view.span:
        return None
    first, last = view.span
    limit = call.number("limit")
    if limit is None and len(call.output) >= READ_CAP:
        return None
    return last if last - first + 1 < (limit or _OLD_LINE_CAP) else None


def is_notice(call: Call) -> bool:
    """Whether a Read that succeeded answered with a remark, and with no part of the file."""
    rest = call.output
    if rest.startswith("<system-reminder>"):
        rest = rest.partition("</system-reminder>")[2].lstrip("\n")
    return rest.startswith(_NOTICES) or bool(call.output and not rest)


def requested(call: Call, view: Shown | None, text: Text) -> list[str]:
    """List the lines that a Read should have shown, and that asking again will not bring."""
    if view is None:
        past_the_end = "shorter than the provided offset" in call.output
        if past_the_end or call.output.startswith(_NOTICES) or "pages" in call.arguments:
            return []
        hope = any(reason in call.output for reason in _WORTH_A_RETRY)
        if "cannot read binary files" in call.output:
            hope = refuses(call.named_file)  # then a denial advises the shell
        return [] if hope and not call.arguments.get("allow_large") else text.lines
    if text.cells is not None or view.span is None:
        return []
    first, last = view.span
    limit = call.number("limit")
    return text.lines[first - 1 : first - 1 + limit if limit else last - 1]


def refuses(path: str) -> bool:
    """Whether Read refuses the file for its name."""
    return path.lower().endswith(_REFUSED_ENDINGS)


def advised_call(first: int, last: int, size: int) -> str:
    """Spell the Read of a range of lines that is `size` bytes long, for the model."""
    call = f"Read with offset={first}, limit={last - first + 1}"
    return f"{call}, allow_large=true" if size > READ_CAP else call
