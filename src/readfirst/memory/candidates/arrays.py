"""JSON arrays of candidates.

This uses `json` and not orjson because every field must come out unchanged: orjson turns an
integer past 64 bits into a float, and refuses a lone surrogate.
"""

import json
import math
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from readfirst.memory.notes.files import MEGABYTE, read_file, read_stream

VERSION = 1
LARGEST_INPUT = 8 * MEGABYTE
MOST_CANDIDATES = 10_000
DEEPEST = 100

Fields = dict[str, Any]


class InvalidInputError(ValueError):
    """Its message gives the file, the position and the cause."""


class Item(NamedTuple):
    fields: Fields
    where: str


def read(path: Path | None, *, pipes: bool = False) -> list[Item]:
    """Read the array in a file, or on stdin."""
    name = str(path or "stdin")
    try:
        if path:
            text = read_file(path, LARGEST_INPUT, pipes=pipes)
        else:
            text = read_stream(sys.stdin.buffer, LARGEST_INPUT)
        value = json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise InvalidInputError(f"{name}: {position}: {_syntax_fault(error)}") from None
    except RecursionError:
        raise InvalidInputError(f"{name}: nested deeper than the limit of {DEEPEST}") from None
    except ValueError as error:
        raise InvalidInputError(f"{name}: {error}") from None
    return objects(value, name)


def objects(value: object, name: str) -> list[Item]:
    if not isinstance(value, list):
        raise InvalidInputError(f"{name}: top level: expected an array, found {_kind(value)}")
    check_count(len(value), name)
    items = [Item(fields, f"{name}: item {number}") for number, fields in enumerate(value, 1)]
    for fields, where in items:
        if cause := _fault(fields):
            raise InvalidInputError(f"{where}: {cause}")
    return items


def check_count(count: int, name: str) -> None:
    if count > MOST_CANDIDATES:
        raise InvalidInputError(f"{name}: more candidates than the limit of {MOST_CANDIDATES:,}")


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 20]
    if not before and not after:
        return "empty, expected an array"
    if before.endswith(",") and after.startswith(("]", "}")):
        return "JSON allows no comma after the last value"
    if after.startswith(("```", "//", "/*")):
        return "JSON allows no comments or Markdown fences"
    return f"{error.msg.removesuffix(' at')}, found {repr(after) if after else 'the end'}"


def _fault(fields: object) -> str | None:
    if not isinstance(fields, dict):
        return f"expected an object, found {_kind(fields)}"
    if fields.get("dedup_version", VERSION) != VERSION:
        return f"dedup_version is not {VERSION}; a newer readfirst may read it"
    for key, value in fields.items():
        level = [value]
        for _ in range(DEEPEST):
            if any(isinstance(each, float) and not math.isfinite(each) for each in level):
                return f"{key} holds NaN or an infinite number, which JSON does not allow"
            if not (level := [child for each in level for child in _children(each)]):
                break
        else:
            return f"{key} is nested deeper than the limit of {DEEPEST}"
    return None


def _children(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _object(pairs: list[tuple[str, Any]]) -> Fields:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f'an object has "{key[:80]}" twice, so one value would be lost')
    return fields


def _kind(value: object) -> str:
    kinds = {dict: "an object", list: "an array", str: "a string", bool: "a boolean"}
    kinds |= {int: "a number", float: "a number", type(None): "null"}
    return kinds.get(type(value), type(value).__name__)
