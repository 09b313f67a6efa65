"""One memory file as a note."""

import re
from typing import Any

from readfirst.client.memory import NOTE_TYPES
from readfirst.memory import front_matter
from readfirst.memory.files import Warn
from readfirst.memory.lesson import TEXT_FIELDS, Lesson, Note, file_set, track_named
from readfirst.memory.words import has_words

_NULLS = {"", "~", "null", "Null", "NULL"}
_TITLE = re.compile(r"#{1,6}[ \t]+(.*)")


def parse(text: str, path: str, folder_track: str | None, warn: Warn) -> list[Note]:
    """One note, or none for a file with nothing to compare."""
    header, body, fault = front_matter.parse(text)
    kind = _text(_nested(header, "type", "metadata")).casefold()
    track = folder_track or track_named(kind)
    if not fault and not track and kind not in NOTE_TYPES:
        fault = "front matter has no known type; compared as plain text"
    if fault:
        warn(f"{path}: {fault}")

    fields = {name: value for name in TEXT_FIELDS if has_words(value := _text(header.get(name)))}
    summary = _text(header.get("description"))
    body = body.strip() or summary
    if not fields and not has_words(body):
        return []
    listed = _nested(header, "related_files", "context")
    files = _text(listed).replace(",", "\n") if isinstance(listed, str) else _text(listed)
    lesson = Lesson(body, track, fields, file_set(files.split("\n")), summary)
    title = _TITLE.match(body)
    return [Note(lesson, path, under=title[1] if title else "")]


def untitled(body: str) -> str:
    return body.partition("\n")[2] if _TITLE.match(body) else body


def _nested(header: dict[str, Any], key: str, parent: str) -> object:
    section = header.get(parent)
    return header.get(key) or (section.get(key) if isinstance(section, dict) else None)


def _text(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    # Each string is taken once, or aliases could make a small file into a huge text.
    strings = dict.fromkeys(each for each in values if isinstance(each, str))
    return "\n".join(each.strip() for each in strings if each not in _NULLS)
