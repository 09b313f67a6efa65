"""A file's text as the client decodes it, and as lines to compare."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

# The client drops a BOM, and lets straight quotes match curly ones.
_PLAIN_FORMS = (("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"'), ("\ufeff", ""))
LONG_LINE = 500  # characters, past which Grep omits a line
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def decode_like_client(data: bytes) -> str:
    """Decode UTF-8, or UTF-16 with a BOM. The BOM goes, and CRLF becomes LF.

    A byte that is not UTF-8 becomes a surrogate, so that two such bytes can be told apart.
    """
    if data[:2] in UTF16_MARKS:
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8", "surrogateescape")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def as_shown(text: str) -> str:
    """Put U+FFFD for the bytes that were not UTF-8, as the client does."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    except UnicodeEncodeError:  # half of a character that JavaScript cut in two
        return text


def blur(text: str) -> str:
    """Drop all that a transcript may lose: its patches have two spaces for a tab."""
    return (text if text.isascii() else as_shown(text)).replace("\t", "  ")


def normalize_text(text: str) -> str:
    """Make quotes straight and line ends LF. No line is added or lost."""
    if not text.isascii():
        for written, plain in _PLAIN_FORMS:
            text = text.replace(written, plain)
    if "\r" in text:  # a search for one character is many times quicker than for two
        text = text.replace("\r\n", "\n")
    return text


def split_lines(text: str) -> list[str]:
    """Split a text into lines in the form in which they are compared. A blank one is empty."""
    return list(map(str.rstrip, normalize_text(text).removesuffix("\n").split("\n")))


def lines_at(text: str, rows: Collection[int]) -> dict[int, str]:
    """Get some of a text's lines by index, which in a long text is quicker than splitting it."""
    lines = text.split("\n", max(rows, default=-1) + 1)
    return {row: normalize_text(lines[row]).rstrip() for row in rows if row < len(lines)}


def has_substance(line: str) -> bool:
    """Whether a line has a letter or digit. Seeing a lone bracket proves nothing."""
    return any(map(str.isalnum, line))


def skeleton(line: str) -> str:
    """Reduce a line to what a formatter leaves alone. A newline sets it apart from real lines."""
    return "\n" + "".join(filter(str.isalnum, line))


class Cell:
    """A notebook's cell: the ids that a call may give it, and the indexes of its lines."""

    def __init__(self, names: set[str], rows: range) -> None:
        self.names, self.rows = names, rows


class Text:
    """What a file holds. For a notebook that is the source of its cells, one after another."""

    def __init__(self, raw: str, cells: list[Cell] | None = None) -> None:
        self.raw = raw
        self.cells = cells
        self._lines: list[str] | None = None

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = split_lines(self.raw)
        return self._lines

    def rows_of_cell(self, name: str) -> range:
        return next((cell.rows for cell in self.cells or () if name in cell.names), range(0))

    def with_real_bytes(self, shown: Sequence[str]) -> list[str]:
        """Replace each shown line that has U+FFFD by the file's lines that look the same."""
        if "\ufffd" not in "".join(shown):
            return list(shown)
        twins: dict[str, dict[str, None]] = {}
        for line in self.lines:
            twins.setdefault(as_shown(line), {})[line] = None
        return [real for line in shown for real in twins.get(line, [line])]
