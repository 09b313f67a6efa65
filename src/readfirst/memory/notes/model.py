"""A note in memory, and the part of it that a candidate has too."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from readfirst.memory.text.words import Sentence, sentences

TRACKS = ("tacit", "correction", "preference")
TEXT_FIELDS = ("problem", "cause", "solution", "prevention")
TITLE = re.compile(r"\A#{1,6}[ \t]+(.*)\n?")

# A "note" file is one note. In the others, each list item or paragraph is one.
FileKind = Literal["note", "index", "rules", "skill"]


class MemoryFile(NamedTuple):
    path: Path
    name: str  # As the user is shown it: relative to the project when it lies inside.
    kind: FileKind
    track: str | None = None


@dataclass(frozen=True, slots=True)
class Lesson:
    """A candidate's content or a note's body, with those of the five dimensions that it has."""

    text: str
    track: str | None = None  # None matches any track.
    fields: Mapping[str, str] = field(default_factory=dict)
    files: frozenset[str] = frozenset()
    summary: str = ""
    name: str = ""

    def dimension(self, name: str) -> str:
        return self.fields.get(name, self.text)

    def full_text(self) -> str:
        return "\n\n".join([self.name, self.summary, *self.fields.values(), self.text])

    def without_title(self) -> str:
        return TITLE.sub("", self.text)

    def sentences(self, line: int = 1) -> list[Sentence]:
        """Those of the text, which starts on `line`, then those of the front matter."""
        header = "\n\n".join([self.summary, *self.fields.values()])
        return [*sentences(self.text, line), *(Sentence(text, 1) for text, _ in sentences(header))]


@dataclass(frozen=True, slots=True)
class Note:
    lesson: Lesson
    file: MemoryFile
    line: int  # Where the lesson's text starts.
    heading: str = ""  # The headings and lead-ins above the text.
    date: str = ""  # From the front matter.


def track_named(name: str) -> str | None:
    """The track that a name stands for. `Tacit` and `corrections` name tracks too."""
    track = unicodedata.normalize("NFKC", name).strip().casefold().removesuffix("s")
    return track if track in TRACKS else None


def file_set(paths: Iterable[str]) -> frozenset[str]:
    """Spell each path one way."""
    spelled = (unicodedata.normalize("NFC", path).strip().replace("\\", "/") for path in paths)
    return frozenset(posixpath.normpath(path) for path in spelled if path)
