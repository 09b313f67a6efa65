"""The YAML at the top of a memory file."""

import json
import re
from typing import Any, NamedTuple

import yaml

# The base loader builds only strings, lists and mappings: `no` and `1.10` stay as typed, and an
# alias is one shared object, never expanded.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_DEEPEST = 100
_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_PLAIN_LINE = re.compile(r"^([ \t]*[\w-]+):[ \t]*([^\s|>].*)$", re.MULTILINE)


class Parsed(NamedTuple):
    fields: dict[str, Any]
    body: str
    fault: str | None = None


def split(text: str) -> tuple[str | None, str]:
    """The front matter, if there is any, and the rest."""
    match = _FENCED.match(text)
    return (match[1], text[match.end() :]) if match else (None, text)


def parse(text: str) -> Parsed:
    header, body = split(text)
    if header is None:
        return Parsed({}, body, "no front matter; compared as plain text")
    header = header.replace("\xa0", " ")  # From a web page. YAML does not take it for a space.
    fields = _load(header)
    if isinstance(fields, dict):
        return Parsed(fields, body)
    mended = _load(_PLAIN_LINE.sub(_quoted_if_need_be, header))
    fault = f"front matter is not valid YAML ({fields}); compared as plain text"
    return Parsed(mended if isinstance(mended, dict) else {"description": header}, body, fault)


def _load(header: str) -> dict[str, Any] | str:
    """The mapping, or why there is none."""
    try:
        if _too_deep(header):
            return f"nested deeper than {_DEEPEST}"
        fields = yaml.load(header, _LOADER) or {}
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 2}: " if error.problem_mark else ""
        return f"{line}{error.problem}"
    except (yaml.YAMLError, ValueError):
        return "it holds a character that YAML forbids"
    if not isinstance(fields, dict):
        return "expected keys and values"
    return {key.casefold(): value for key, value in fields.items()}


def _too_deep(header: str) -> bool:
    """The C loader overflows the stack on deep nesting, so count the levels before loading."""
    if sum(map(header.count, "[{-?:")) <= _DEEPEST:
        return False
    depth = 0
    for event in yaml.parse(header, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            return True
    return False


def _quoted_if_need_be(line: re.Match[str]) -> str:
    if isinstance(_load(line[0]), dict):
        return line[0]
    return f"{line[1]}: {json.dumps(line[2].strip(), ensure_ascii=False)}"
