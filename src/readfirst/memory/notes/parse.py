"""Turning memory files into notes."""

from collections.abc import Iterable
from typing import Any

from readfirst.memory.notes import front_matter, rules
from readfirst.memory.notes.files import (
    LARGEST_FILE,
    FileKind,
    MemoryFile,
    Warn,
    read_file,
    track_named,
)
from readfirst.memory.notes.model import TEXT_FIELDS, TITLE, Lesson, Note, file_set
from readfirst.memory.text.words import has_words

_NULLS = {"", "~", "null", "Null", "NULL"}


def load(files: Iterable[MemoryFile], warn: Warn) -> list[Note]:
    """Read the notes in these files. A file that cannot be read is left out, with a warning."""
    notes = []
    for file in files:
        try:
            text = read_file(file.path, LARGEST_FILE)
            if text.count("\0") > 1 + len(text) // 100:
                raise ValueError("not a text file")
        except ValueError as error:
            warn(f"{file.name}: {error}; left out")
            continue
        notes += notes_in(text, file, warn)
    return notes


def notes_in(text: str, file: MemoryFile, warn: Warn) -> list[Note]:
    document = front_matter.split(text)
    if file.kind is not FileKind.NOTE:
        return rules.parse(document, file)
    note = _note(document, file, warn)
    return [note] if note else []


def _note(document: front_matter.Document, file: MemoryFile, warn: Warn) -> Note | None:
    if document.header is None and file.track:
        warn(f"{file.name}: no front matter; compared as plain text")
    try:
        header = front_matter.load(document.header or "")
    except ValueError as error:
        warn(f"{file.name}: front matter is not valid YAML ({error}); compared as plain text")
        header = front_matter.load_lines(document.header or "")

    fields = {name: text for name in TEXT_FIELDS if has_words(text := _text(header, name))}
    summary = _text(header, "description")
    body = document.body.strip() or summary
    if not fields and not has_words(body):
        return None
    track = file.track or track_named(_text(header, "type"))
    files = file_set(_text(header, "related_files").replace(",", "\n").split("\n"))
    lesson = Lesson(body, track, fields, files, summary, _text(header, "name"))
    blank_lines = document.body.removesuffix(document.body.lstrip()).count("\n")
    title = TITLE.match(body)
    heading = title[1] if title else ""
    return Note(lesson, file, document.line + blank_lines, heading, _text(header, "modified")[:10])


def _text(header: dict[str, Any], key: str) -> str:
    """Return a key's value, from the top level or a section, with a list's items one a line."""
    sections = (header, header.get("metadata"), header.get("context"))
    value = next((each[key] for each in sections if isinstance(each, dict) and each.get(key)), "")
    values = value if isinstance(value, list) else [value]
    # Each string is taken once, or aliases could make a small file into a huge text.
    strings = dict.fromkeys(each for each in values if isinstance(each, str))
    return "\n".join(each.strip() for each in strings if each not in _NULLS)
