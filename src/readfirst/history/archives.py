"""What an archive holds, so that files which were packed and then removed are not called lost."""

import bz2
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from io import BufferedIOBase, BytesIO
from typing import IO

from readfirst.quick.history.store import digest_of
from readfirst.quick.history.sweep import MAX_FILE_BYTES, MAX_PROJECT_BYTES

_TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_STREAMS: dict[str, Callable[[IO[bytes]], BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError)


def is_archive(path: str) -> bool:
    return path.lower().endswith((*_TARS, *_STREAMS, ".zip"))


def digests(path: str, data: bytes | None = None) -> set[str]:
    """Hash the files in an archive, which is given as `data` or else lies at its path."""
    found, room = set(), MAX_PROJECT_BYTES
    if not is_archive(path):
        return set()
    try:
        with open(path, "rb") if data is None else BytesIO(data) as file:
            for member in _members(path.lower(), file):
                found.add(digest_of(member))
                if (room := room - len(member)) < 0:
                    break
    except (*_DAMAGE, tarfile.TarError, zipfile.BadZipFile):
        return set()
    return found


def _members(name: str, file: IO[bytes]) -> Iterator[bytes]:
    if name.endswith(_TARS):
        with tarfile.open(fileobj=file) as tar:
            for entry in tar:
                if entry.isfile() and (member := tar.extractfile(entry)):
                    yield member.read(MAX_FILE_BYTES)
    elif name.endswith(".zip"):
        with zipfile.ZipFile(file) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    yield archive.open(info).read(MAX_FILE_BYTES)
    else:
        yield _STREAMS[os.path.splitext(name)[1]](file).read(MAX_FILE_BYTES)
