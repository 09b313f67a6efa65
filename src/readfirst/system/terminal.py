"""Writing to the user's terminal, where other people's text must stay text."""

import json
import re
import sys
from datetime import datetime

# Control characters, line separators, direction overrides and lone surrogates.
_PAST_ASCII = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNPRINTABLE = re.compile(f"[\x00-\x1f{_PAST_ASCII}]")
NAMED = 4  # the most things that a listing names
_WIDTH = 70
_STYLES = {"bold": 1, "dim": 2}


def printable(text: object) -> str:
    """One line of text, with anything a terminal would act on written as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 4]} ..."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(things: list[str]) -> str:
    """Name the first few of some files."""
    if len(things) > NAMED:
        things = [*things[: NAMED - 1], count(len(things) - NAMED + 1, "more file")]
    joint = ", and " if any(" in " in thing for thing in things[-2:-1]) else " and "
    return joint.join(filter(None, [", ".join(things[:-1]), *things[-1:]]))


def megabytes(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MB"


def when(timestamp: str) -> str:
    """An ISO time, in the user's own zone."""
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return timestamp


def say(line: object = "", style: str = "") -> None:
    if style and sys.stdout.isatty():
        print(f"\x1b[{_STYLES[style]}m{printable(line)}\x1b[0m")
    else:
        print(printable(line))


def warn(message: object) -> None:
    print(f"readfirst: {printable(message)}", file=sys.stderr)


def json_bytes(value: object) -> bytes:
    """UTF-8 whatever the locale. `json` escapes the ASCII control characters, and we the rest."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    text = re.sub(f"[{_PAST_ASCII}]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode() + b"\n"


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_bytes(value))
