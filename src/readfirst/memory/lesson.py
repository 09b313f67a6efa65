"""What candidates and notes have in common, and the hint that comparing them gives."""

import posixpath
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

TRACKS = ("tacit", "correction", "preference")
TEXT_FIELDS = ("problem", "cause", "solution", "prevention")

Band = Literal["High", "Moderate", "Low", "unknown"]
VERDICTS: dict[Band, str] = {"High": "skip", "Moderate": "merge", "Low": "add", "unknown": "manual"}


@dataclass(frozen=True, slots=True)
class Lesson:
    """A candidate's content or a note's body, with those of the five dimensions that it has."""

    text: str
    track: str | None = None  # None matches any track.
    fields: Mapping[str, str] = field(default_factory=dict)
    files: frozenset[str] = frozenset()
    summary: str = ""

    def dimension(self, name: str) -> str:
        return self.fields.get(name, self.text)

    def parts(self) -> list[str]:
        return [part for part in (self.text, self.summary, *self.fields.values()) if part]


@dataclass(frozen=True, slots=True)
class Note:
    """A memory file, or one item of a rule file."""

    lesson: Lesson
    path: str  # Relative to the project when it lies inside.
    line: int | None = None  # Only an item of a rule file has one.
    under: str = ""  # The heading or lead-in above the text.


class Hint(NamedTuple):
    band: Band
    reason: str
    target: str | None = None


def track_named(name: str) -> str | None:
    """`Tacit` and `corrections` name tracks too."""
    track = unicodedata.normalize("NFKC", name).strip().casefold().removesuffix("s")
    return track if track in TRACKS else None


def file_set(paths: Iterable[str]) -> frozenset[str]:
    """One spelling for each path."""
    spelled = (unicodedata.normalize("NFC", path).strip().replace("\\", "/") for path in paths)
    return frozenset(posixpath.normpath(path) for path in spelled if path)
