"""Changes a JSON document and leaves the rest of its text alone, so that diffs stay small."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_TOKEN_START = re.compile(r"[^\s,:]")


class _Item(NamedTuple):
    """A member of an object or an element of an array, with its text."""

    key: str | None  # None in an array
    value: Any
    gap: str  # from the end of the item before, or from the opening bracket
    label: str  # the key and its colon
    text: str


class _Style(NamedTuple):
    indent: str
    newline: str

    def line_break(self, depth: int) -> str:
        return self.newline + self.indent * depth

    def dump(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.line_break(depth))


def rewrite(text: str, wanted: Any) -> str:
    """Change `text` as little as will make it hold `wanted`."""
    indent = re.search(r"\n([ \t]+)\S", text)
    style = _Style(indent[1] if indent else "  ", "\r\n" if "\r\n" in text else "\n")
    before, document, after = text.partition(text.strip())
    result = before + _patch(document, wanted, style, 0) + after
    if json.loads(result) != wanted:  # repeated keys, say, can defeat the patching
        return style.dump(wanted, 0) + style.newline
    return result


def _patch(text: str, wanted: Any, style: _Style, depth: int) -> str:
    held = json.loads(text)
    if held == wanted:
        return text
    same_container = isinstance(held, dict | list) and type(held) is type(wanted)
    if not (same_container and held and wanted):
        return style.dump(wanted, depth)

    items, closing = _split(text)
    opening = text[0] + items[0].gap
    usual_gap = "," + style.line_break(depth + 1)
    items[0] = items[0]._replace(gap=usual_gap)
    members = wanted.items() if isinstance(wanted, dict) else [(None, each) for each in wanted]
    parts: list[str] = []
    for key, value in members:
        item = _take(items, key, value)
        if parts:
            parts.append(item.gap if item else usual_gap)
        if item:
            parts.append(item.label + _patch(item.text, value, style, depth + 1))
        else:
            label = "" if key is None else f"{json.dumps(key)}: "
            parts.append(label + style.dump(value, depth + 1))
    return opening + "".join(parts) + closing


def _take(items: list[_Item], key: str | None, value: Any) -> _Item | None:
    """Remove and return the item with this key or, in an array, with this value."""
    for item in items:
        if item.key == key and (key is not None or item.value == value):
            items.remove(item)
            return item
    return None


def _split(text: str) -> tuple[list[_Item], str]:
    """Split an object or an array into its items and the text after them."""
    items, end = [], 1
    while (start := _next_token(text, end)) < len(text) - 1:
        key, value_start = None, start
        if text.startswith("{"):
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _next_token(text, key_end)
        value, value_end = _DECODER.raw_decode(text, value_start)
        gap, label = text[end:start], text[start:value_start]
        items.append(_Item(key, value, gap, label, text[value_start:value_end]))
        end = value_end
    return items, text[end:]


def _next_token(text: str, position: int) -> int:
    match = _TOKEN_START.search(text, position)
    return match.start() if match else len(text)
