"""Reading a file or a stream as text, up to a limit."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from readfirst.system.decoding import decode

Warn = Callable[[str], None]

MEGABYTE = 2**20


def read_file(path: Path, limit: int, *, pipes: bool = False) -> str:
    """Read a file. A `ValueError` gives only the cause, since the caller knows the name."""
    try:
        # Opening a named pipe waits for a writer, so look first.
        if not pipes and path.exists() and not path.is_file():
            raise ValueError("not a regular file")
        with open(path, "rb") as file:
            return read_stream(file, limit)
    except OSError as error:
        raise ValueError(error.strerror) from None


def read_stream(stream: BinaryIO, limit: int) -> str:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"larger than the limit of {limit // MEGABYTE} MB")
    return decode(data)


def ignore(warning: str) -> None:
    """Drop a warning in a hook, whose stderr nobody reads. The commands give it again."""
