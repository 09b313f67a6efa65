"""A transcript as a file: its lines as records, and a quick search of its bytes."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from typing import Any, BinaryIO, cast

from readfirst.quick.core.text import UTF16_MARKS, decode_like_client

_loads: Callable[[bytes], Any]
try:
    from orjson import loads as _loads
except ImportError:  # on Python 3.15, or in a plugin without its environment
    _loads = json.loads

MAX_LINE = 16 * 1024 * 1024
_BUFFER = 64 * 1024
_BLOCK = 1024 * 1024
Record = dict[str, Any]


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a transcript as UTF-8 with LF line ends, even if a person has saved it otherwise."""
    with open(path, "rb", buffering=_BUFFER) as file:
        head = cast("BufferedReader", file).peek()
        if head[:2] in UTF16_MARKS or b"}\r{" in head:
            text = decode_like_client(file.read()).replace("\r", "\n")
            yield BytesIO(text.encode(errors="surrogateescape"))
        else:
            yield file


def read(file: BinaryIO, offset: int = 0) -> Iterator[tuple[int, Record | None]]:
    """Yield each record with its offset, and None for a line that is torn, long or not JSON."""
    file.seek(offset)
    while line := file.readline(MAX_LINE):
        start, offset = offset, offset + len(line)
        if len(line) == MAX_LINE and not line.endswith(b"\n"):
            while not line.endswith(b"\n") and (line := file.readline(_BLOCK)):
                offset += len(line)
            yield start, None
            continue
        try:
            record = _loads(line)
        except (ValueError, RecursionError):
            if line.isspace():
                continue
            record = _loads_leniently(line)
        yield start, record if type(record) is dict else None


def _loads_leniently(line: bytes) -> object:
    """Parse what orjson refuses: a BOM, or a lone surrogate that JavaScript left in cut text."""
    try:
        return json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def find(file: BinaryIO, needle: bytes, start: int) -> Iterator[int]:
    """Yield where each occurrence ends. This is many times faster than reading records."""
    while True:
        file.seek(start)
        block, at = file.read(_BLOCK + len(needle) - 1), -1
        while (at := block.find(needle, at + 1)) >= 0:
            yield start + at + len(needle)
        if len(block) < _BLOCK:
            return
        start += _BLOCK
