"""Changes a JSON document and leaves the rest of its text alone, so that diffs stay small."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")


class _Item(NamedTuple):
    key: str | None
    value: Any
    start: int  # of the key, if there is one
    value_start: int
    end: int


def rewrite(text: str, wanted: Any) -> str:
    """`text`, changed as little as will make it hold `wanted`."""
    indent = re.search(r"\n([ \t]+)\S", text)
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    style = _Style(indent[1] if indent else "  ", "\r\n" if "\r\n" in text else "\n")
    result = text[:start] + _patch(text[start:end], wanted, style, 0) + text[end:]
    # Repeated keys, say, can defeat the patching.
    return result if json.loads(result) == wanted else style.dump(wanted, 0) + style.newline


class _Style(NamedTuple):
    indent: str
    newline: str

    def line(self, depth: int) -> str:
        return self.newline + self.indent * depth

    def dump(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.line(depth))


def _patch(text: str, wanted: Any, style: _Style, depth: int) -> str:
    held = json.loads(text)
    if held == wanted:
        return text
    if type(held) is not type(wanted) or not isinstance(held, dict | list) or not (held and wanted):
        return style.dump(wanted, depth)
    items = _items(text)
    unused = list(items)
    parts: list[str] = []
    for key, value in wanted.items() if isinstance(wanted, dict) else [(None, v) for v in wanted]:
        same = (i for i in unused if i.key == key and (key is not None or i.value == value))
        if item := next(same, None):
            unused.remove(item)
            position = items.index(item)
            gap = text[items[position - 1].end : item.start] if position else None
            inner = _patch(text[item.value_start : item.end], value, style, depth + 1)
            part = text[item.start : item.value_start] + inner
        else:
            label = "" if key is None else f"{json.dumps(key)}: "
            gap, part = None, label + style.dump(value, depth + 1)
        parts.append((gap or "," + style.line(depth + 1)) + part if parts else part)
    return text[: items[0].start] + "".join(parts) + text[items[-1].end :]


def _items(text: str) -> list[_Item]:
    def skip(position: int) -> int:
        gap = _GAP.match(text, position)
        return gap.end() if gap else position

    items, end = [], 1
    while (start := skip(end)) < len(text) - 1:
        key, end = _DECODER.raw_decode(text, start) if text[0] == "{" else (None, start)
        value, end = _DECODER.raw_decode(text, value_start := skip(end))
        items.append(_Item(key, value, start, value_start, end))
    return items
