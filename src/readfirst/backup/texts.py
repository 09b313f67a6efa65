"""How much of one text is left in another. Case, spacing and punctuation do not count."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

SAMPLE = 1 << 20  # texts are compared by their first megabyte
_FEW_WORDS = 30  # a file with fewer, such as a version number, has little to lose by a rewrite
_LINES_SEARCHED = 200
_SHORT_LINE = 12  # a shorter one could be part of any other
_CONFLICT_MARKS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_WITHIN_LINES = _PUNCTUATION.replace(b"\n", b"")
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def lines(data: bytes) -> set[bytes]:
    """The distinct lines, without their indentation and without the marks of a conflict."""
    stripped = {line.strip() for line in data[:SAMPLE].split(b"\n")}
    return {line for line in stripped if line and not line.startswith(_CONFLICT_MARKS)}


def words(data: bytes) -> set[bytes]:
    return set(data[:SAMPLE].lower().translate(_TO_SPACES).split())


def share_missing(wanted: Collection[bytes], places: list[bytes]) -> float:
    """The share of these lines, by length, that none of the places has, however it wraps them."""
    text = b"\n".join(place[:SAMPLE] for place in places).lower().translate(None, _WITHIN_LINES)
    whole_lines, unwrapped = set(text.split(b"\n")), text.replace(b"\n", b"")
    sample = sorted(wanted)[:: len(wanted) // _LINES_SEARCHED + 1]
    total = missing = 0
    for line in sample:
        letters = line.lower().translate(None, _PUNCTUATION)
        total += len(letters)
        if letters not in whole_lines and (len(letters) < _SHORT_LINE or letters not in unwrapped):
            missing += len(letters)
    return missing / total if total else 1.0


def is_gutted(old: bytes, new: bytes) -> bool:
    """Whether more than half of a file went, or nearly all of it was replaced."""
    quarter = len(old) // 4
    keeps_an_end = new.startswith(old[:quarter]) or new.endswith(old[len(old) - quarter :])
    if keeps_an_end and 2 * len(new) >= len(old) and b"\0" not in old:
        return False
    if 2 * len(new.translate(None, _PUNCTUATION)) < len(old.translate(None, _PUNCTUATION)):
        return True
    old_words = words(old)
    return len(old_words) >= _FEW_WORDS and 4 * len(old_words & words(new)) < len(old_words)
