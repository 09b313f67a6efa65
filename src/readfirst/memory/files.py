"""Reading files as people save them, up to a limit."""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

Warn = Callable[[str], None]

MEGABYTE = 2**20


class UnreadableError(Exception):
    """Its message is the cause alone. The caller knows what the file is called."""


def read_file(path: Path, limit: int, *, pipes: bool = False) -> bytes:
    try:
        # Opening a named pipe waits for a writer, so look first.
        if not pipes and not stat.S_ISREG(os.stat(path).st_mode):
            raise UnreadableError("not a regular file")
        with open(path, "rb") as file:
            return read_stream(file, limit)
    except OSError as error:
        raise UnreadableError(error.strerror or error) from None


def read_stream(stream: BinaryIO, limit: int) -> bytes:
    data = bytearray()
    while len(data) <= limit and (chunk := stream.read(2**16)):
        data += chunk
    if len(data) > limit:
        raise UnreadableError(f"larger than the limit of {limit // MEGABYTE} MB")
    return bytes(data)
