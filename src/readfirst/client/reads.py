"""The Read tool: what a call showed, and what it should have shown."""

from __future__ import annotations

from readfirst.client.tools import WRITERS, Call
from readfirst.core.events import Shown
from readfirst.core.text import Text, split_lines

# A Read returns 25,000 tokens at most unless it sets allow_large. No token is under a byte.
READ_CAP = 25_000
_OLD_LINE_CAP = 2000
_NOTICES = ("File unchanged since", "Wasted call", "Warning: the file exists")
_ASK_AGAIN = ("exceeds maximum allowed", "InputValidationError", "does not exist", "Cancelled")


def shows_numbered_lines(call: Call) -> bool:
    """Older clients also answered a change with a snippet of the file."""
    return call.tool == "Read" or (call.tool in WRITERS and "`cat -n`" in call.output[:1000])


def shown(call: Call, path: str) -> Shown | None:
    """What a Read showed."""
    if call.output.startswith('<cell id="'):
        from readfirst.client.notebook import cells_shown

        return Shown(path, split_lines("\n".join(cells_shown(call.output))))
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
    return Shown(path, split_lines("\n".join(texts)), span)


def extent(call: Call) -> tuple[int, int, int | None] | None:
    """A finished Read's first and last line, and the file's length where the record tells it."""
    output = _without_reminder(call.output)
    number = output[:16].lstrip(" ").replace("→", "\t").partition("\t")[0]
    if not number.isdecimal():
        return None
    first, file = int(number), call.result.get("file")
    if isinstance(file, dict) and type(file.get("numLines")) is type(file.get("totalLines")) is int:
        cut = bool(file.get("truncatedByTokenCap"))  # perhaps within its only line
        return first, first + file["numLines"] - 1, file["totalLines"] + cut
    lines, limit = output.count("\n") + 1, call.number("limit")
    ended = lines < limit if limit else lines < _OLD_LINE_CAP and len(output) < READ_CAP
    return first, first + lines - 1, first + lines - 1 if ended else None


def is_whole(extent: tuple[int, int, int | None]) -> bool:
    first, last, length = extent
    return first == 1 and last == length


def is_notice(call: Call) -> bool:
    """Whether a Read that succeeded answered with a remark, and with no part of the file."""
    rest = _without_reminder(call.output)
    return rest.startswith(_NOTICES) or bool(call.output and not rest)


def found_empty(call: Call) -> bool:
    return "contents are empty" in call.output[:200] and is_notice(call)


def _without_reminder(output: str) -> str:
    if not output.startswith("<system-reminder>"):
        return output
    return output.partition("</system-reminder>")[2].lstrip("\n")


def requested(call: Call, view: Shown | None, text: Text) -> list[str]:
    """The lines of `text` that a Read should have shown, and that asking again will not bring."""
    if view is None:
        past_the_end = "shorter than the provided offset" in call.output
        if past_the_end or call.output.startswith(_NOTICES) or "pages" in call.arguments:
            return []
        hope = any(reason in call.output for reason in _ASK_AGAIN)
        return [] if hope and not call.arguments.get("allow_large") else text.lines
    if text.cells is not None or view.span is None:
        return []
    first, last = view.span
    limit = call.number("limit")
    return text.lines[first - 1 : first - 1 + limit if limit else last - 1]
