"""A candidate as analysers write it, and the hint that it gets."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field, PlainValidator, ValidationError

from readfirst.memory.candidates.arrays import VERSION, Fields
from readfirst.memory.notes.files import Track, track_named
from readfirst.memory.notes.model import TEXT_FIELDS, Lesson, file_set
from readfirst.memory.text.words import has_words
from readfirst.system.terminal import printable

LONGEST_TEXT = 50_000

_TURNS = re.compile(r"(?:turns?\s*)?(\d{1,18})(?:\s*(?:[-‐-―−~〜]+|\.\.+|to)\s*(\d{1,18}))?")


class Band(StrEnum):
    HIGH = "High"
    MODERATE = "Moderate"
    LOW = "Low"
    UNKNOWN = "unknown"


VERDICTS = {Band.HIGH: "skip", Band.MODERATE: "merge", Band.LOW: "add", Band.UNKNOWN: "manual"}


@dataclass(frozen=True)
class Hint:
    band: Band
    reason: str
    target: str | None = None

    def as_fields(self) -> Fields:
        return {
            "overlap_band": self.band.value,
            "overlap_target": self.target,
            "overlap_reason": printable(self.reason),
            "verdict_hint": VERDICTS[self.band],
            "dedup_version": VERSION,
        }


def _identifier(value: object) -> str:
    if isinstance(value, str | int) and not isinstance(value, bool) and str(value).strip():
        return str(value)
    raise ValueError("must be a name or a whole number")


def _track(value: object) -> Track:
    if isinstance(value, str) and (track := track_named(value)):
        return track
    raise ValueError(f"must be one of {', '.join(Track)}")


def _strings(value: object) -> list[str]:
    if value is None:
        return []
    values: list[Any] = value if isinstance(value, list) else [value]
    if all(isinstance(each, str) for each in values):
        return values
    raise ValueError("must be text")


def _text(value: object) -> str:
    text = "\n".join(_strings(value)).strip()
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"is longer than the limit of {LONGEST_TEXT:,} characters")
    return text


def _content(value: object) -> str:
    if has_words(text := _text(value)):
        return text
    raise ValueError("has no words")


def _turns(value: object) -> range | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "-".join(map(str, value)) if isinstance(value, list) else str(value)
    if value is None or not text.strip():
        return None
    if match := _TURNS.fullmatch(unicodedata.normalize("NFKC", text).strip().casefold()):
        ends = int(match[1]), int(match[2] or match[1])
        return range(min(ends), max(ends) + 1)
    raise ValueError('must look like "12" or "12-18"')


def _absorbed(value: object) -> list[Fields]:
    if value is None:
        return []
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return value
    raise ValueError("must be an array of candidates")


Text = Annotated[str, PlainValidator(_text)]


class Candidate(BaseModel):
    """The fields in their normal form. Output is built from the input, which is never respelled."""

    candidate_id: Annotated[str, PlainValidator(_identifier)]
    track_hint: Annotated[Track, PlainValidator(_track)]
    content: Annotated[str, PlainValidator(_content)]
    turn_range: Annotated[range | None, PlainValidator(_turns)] = None
    rationale: Any = None
    problem: Text = ""
    cause: Text = ""
    solution: Text = ""
    prevention: Text = ""
    related_files: Annotated[list[str], PlainValidator(_strings)] = Field(
        default=[], validation_alias=AliasPath("context", "related_files")
    )
    merged_from: Annotated[list[Fields], PlainValidator(_absorbed)] = []

    def lesson(self) -> Lesson:
        fields = {name: text for name in TEXT_FIELDS if has_words(text := getattr(self, name))}
        return Lesson(self.content, self.track_hint, fields, file_set(self.related_files))


def validate(fields: Fields) -> Candidate | str:
    """Return the candidate, or what is wrong with it."""
    try:
        return Candidate.model_validate(fields)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            cause = "is missing" if fault["type"] == "missing" else fault["msg"]
            faults.append(f"{'.'.join(map(str, fault['loc']))} {cause}")
        return "; ".join(faults).replace("Value error, ", "")
