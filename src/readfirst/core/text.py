"""Text as people save it, and as lines to compare."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

# Differences that the client blurs when it shows, matches or diffs a file.
_BLURRED = (("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"'), ("\ufeff", ""))
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def decode_like_client(data: bytes) -> str:
    """UTF-8, or UTF-16 with a BOM. The BOM goes, CRLF becomes LF and bad bytes become U+FFFD."""
    codec = "utf-16" if data[:2] in UTF16_MARKS else "utf-8"
    return data.decode(codec, "replace").removeprefix("\ufeff").replace("\r\n", "\n")


def normalize_text(text: str) -> str:
    """Straight quotes, LF and two spaces for a tab. No line is added or lost."""
    if not text.isascii():
        for written, plain in _BLURRED:
            text = text.replace(written, plain)
    if "\r" in text:  # a search for one character is many times quicker than for two
        text = text.replace("\r\n", "\n")
    return text.replace("\t", "  ")


def split_lines(text: str) -> list[str]:
    """The lines in the form in which they are compared. A blank one is empty."""
    return list(map(str.rstrip, normalize_text(text).removesuffix("\n").split("\n")))


def lines_at(text: str, rows: Collection[int]) -> dict[int, str]:
    """Some of the lines that `split_lines` gives, by index. In a long text this is much quicker."""
    lines = text.split("\n", max(rows, default=-1) + 1)
    return {row: normalize_text(lines[row]).rstrip() for row in rows}


def has_substance(line: str) -> bool:
    """A lone bracket looks the same in every file, so seeing one proves nothing."""
    return any(map(str.isalnum, line))


def skeleton(line: str) -> str:
    """What a formatter leaves alone. The newline keeps it apart from every real line."""
    return "\n" + "".join(filter(str.isalnum, line))


class Text:
    """What a file holds. For a notebook that is the source of its cells, one after another."""

    __slots__ = ("_lines", "cells", "raw")

    def __init__(self, raw: str, cells: list[tuple[set[str], range]] | None = None) -> None:
        self.raw = raw
        self.cells = cells  # each cell's names, and the indexes of its lines
        self._lines: list[str] | None = None

    def cell(self, name: str) -> range:
        return next((rows for names, rows in self.cells or () if name in names), range(0))

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = split_lines(self.raw)
        return self._lines
