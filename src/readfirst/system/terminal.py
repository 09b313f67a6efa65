"""Writing to the user's terminal, where other people's text must stay text."""

import re
import sys
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Control characters, line separators, direction overrides and lone surrogates.
_PAST_ASCII = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNPRINTABLE = re.compile(f"[\x00-\x1f{_PAST_ASCII}]")


def printable(text: object) -> str:
    """One line of text, with anything a terminal would act on written as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def when(timestamp: str) -> str:
    """An ISO time, in the user's own zone."""
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return timestamp


def say(line: object = "", style: str = "") -> None:
    if style and sys.stdout.isatty():
        console().print(printable(line), style=style, soft_wrap=True)
    else:
        print(printable(line))


def warn(message: object) -> None:
    print(f"readfirst: {printable(message)}", file=sys.stderr)


def json_bytes(value: object) -> bytes:
    """UTF-8 whatever the locale. `json` escapes the ASCII control characters, and we the rest."""
    import json

    text = json.dumps(value, ensure_ascii=False, indent=2)
    text = re.sub(f"[{_PAST_ASCII}]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode() + b"\n"


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_bytes(value))


def console(*, stderr: bool = False) -> "Console":
    """Styled on a terminal and plain in a pipe. Strings are never read as markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
