"""A note in memory, and the part of it that a candidate has too."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from readfirst.memory.notes.files import MemoryFile, Track
from readfirst.memory.text.words import Sentence, sentences

TEXT_FIELDS = ("problem", "cause", "solution", "prevention")
TITLE = re.compile(r"\A#{1,6}[ \t]+(.*)\n?")


class Form(Enum):
    """What kind of Markdown block a rule is."""

    PROSE = auto()
    TABLE_ROW = auto()
    CODE = auto()


@dataclass(frozen=True, slots=True)
class Lesson:
    """A candidate's content or a note's body, with those of the five dimensions that it has."""

    text: str
    track: Track | None = None  # None matches any track.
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
        """List those of the text, which starts on `line`, then those of the front matter."""
        header = "\n\n".join([self.summary, *self.fields.values()])
        return [*sentences(self.text, line), *(Sentence(text, 1) for text, _ in sentences(header))]


@dataclass(frozen=True, slots=True)
class Note:
    """A whole note file, or one rule of a file that is read item by item."""

    lesson: Lesson
    file: MemoryFile
    line: int  # Where the lesson's text starts.
    heading: str = ""  # The headings and lead-ins above the text.
    date: str = ""  # From the front matter.
    form: Form = Form.PROSE
    is_scoped: bool = False  # Its rule file is loaded only for the paths that it names.


def file_set(paths: Iterable[str]) -> frozenset[str]:
    """Spell each path one way."""
    spelled = (unicodedata.normalize("NFC", path).strip().replace("\\", "/") for path in paths)
    return frozenset(posixpath.normpath(path) for path in spelled if path)
