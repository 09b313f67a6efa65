"""Reading files as people save them, up to a limit."""

import codecs
import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from readfirst.core.text import decode_like_client

Warn = Callable[[str], None]

MEGABYTE = 2**20
_LEGACY_ENCODINGS = ["cp1252", "cp949", "cp932", "gb18030", "big5", "cp1251"]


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


def as_text(data: bytes, name: str, warn: Warn) -> str:
    """Any Unicode encoding is recognised. Another one is a guess, so it gets a warning."""
    encoding = _unicode_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        guess = _legacy_encoding(data) if encoding == "utf-8" else None
        outcome = f"read as {guess}" if guess else "its bad bytes were replaced"
        warn(f"{name}: not valid {encoding.upper()}; {outcome}")
        text = data.decode(guess, "replace") if guess else decode_like_client(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _unicode_encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # JSON and front matter open with ASCII, which shows the byte order when there is no BOM.
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def _legacy_encoding(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    kept = data.decode("utf-8", "ignore")
    damaged = len(data) - len(kept.encode())
    if len(kept) - len(kept.encode("ascii", "ignore")) > damaged:
        return None  # Mostly sound UTF-8, such as a file that was cut short.
    # A short note looks noisy in any encoding, so take the best one however noisy.
    best = from_bytes(data, cp_isolation=_LEGACY_ENCODINGS, threshold=1.0).best()
    return best.encoding if best else None
