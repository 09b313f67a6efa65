"""The YAML at the top of a memory file."""

import re
from typing import Any, NamedTuple

import yaml

# The base loader builds only strings, lists and mappings: `no` and `1.10` stay as typed, and an
# alias is one shared object, never expanded.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MOST_OPENERS = 1_000  # The C loader overflows the stack on deep nesting.
_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEY_AND_VALUE = re.compile(r"^[ \t]*([\w-]+):[ \t]*([^\s|>].*)$", re.MULTILINE)


class Document(NamedTuple):
    header: str | None
    body: str
    line: int  # Where the body starts.


def split(text: str) -> Document:
    match = _FENCED.match(text)
    if not match:
        return Document(None, text, 1)
    return Document(match[1], text[match.end() :], match[0].count("\n") + 1)


def load(header: str) -> dict[str, Any]:
    """Parse a header, or raise a `ValueError` with the cause."""
    if sum(map(header.count, "[{-?:")) > _MOST_OPENERS:
        raise ValueError("it is too complex")
    try:
        # No-break spaces come from web pages, and YAML does not take them for spaces.
        fields = yaml.load(header.replace("\xa0", " "), _LOADER) or {}
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 2}: " if error.problem_mark else ""
        raise ValueError(f"{line}{error.problem}") from None
    except yaml.YAMLError:
        raise ValueError("it holds a character that YAML forbids") from None
    if not isinstance(fields, dict):
        raise ValueError("expected keys and values")
    return {key.casefold(): value for key, value in fields.items()}


def load_lines(header: str) -> dict[str, Any]:
    """Take each `key: value` line as plain text. A colon in a value is the usual fault."""
    return {key.casefold(): value for key, value in _KEY_AND_VALUE.findall(header)}
