"""Exact checks of `MEMORY.md`, through which alone the agent learns that a note exists."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from readfirst.client.memory_files import INDEX_BYTES, INDEX_LINES
from readfirst.memory.notes.files import LARGEST_FILE, FileKind, MemoryFile, read_file
from readfirst.memory.review.problems import Problem, ProblemKind, problem_id
from readfirst.quick.client.memory import prose_lines

_LINK = re.compile(r"\]\(<?(?![\w+.-]+:)([^()<>#\n]+\.md)\b", re.IGNORECASE)


def check(files: list[MemoryFile]) -> Iterator[Problem]:
    """Yield the problems of each index. A folder that has no index is not held to one."""
    indexes = {}
    for index in (file for file in files if file.kind is FileKind.INDEX):
        try:
            text = read_file(index.path, LARGEST_FILE)
        except ValueError:
            continue  # Loading it has given a warning.
        yield from _check_length(index, text)
        yield from _check_links(index, text)
        indexes[index.path.parent] = unquote(text)
    for note in (file for file in files if file.kind is FileKind.NOTE):
        above = [indexes[folder] for folder in note.path.parents if folder in indexes]
        if above and not any(_is_listed(note.path, text) for text in above):
            yield _problem(ProblemKind.UNINDEXED, note, None, "MEMORY.md does not list this note")


def _problem(kind: ProblemKind, file: MemoryFile, line: int | None, reason: str) -> Problem:
    return Problem(problem_id(kind, file, reason), kind, file.name, line, reason)


def _check_length(index: MemoryFile, text: str) -> Iterator[Problem]:
    lines = text.rstrip().count("\n") + 1
    data = text.rstrip().encode()
    loaded = min(INDEX_LINES, lines)
    if len(data) > INDEX_BYTES:
        loaded = min(loaded, data[:INDEX_BYTES].count(b"\n"))
    if loaded < lines:
        limit = f"{INDEX_LINES} lines or {INDEX_BYTES // 1000} KB"
        reason = f"the client loads only {limit}, so the agent never sees the rest"
        yield _problem(ProblemKind.TOO_LONG, index, loaded + 1, reason)


def _check_links(index: MemoryFile, text: str) -> Iterator[Problem]:
    for number, line in prose_lines(text):
        for target in _LINK.findall(line):
            if not os.path.exists(index.path.parent / os.path.expanduser(unquote(target))):
                yield _problem(ProblemKind.DEAD_LINK, index, number, f"{target} does not exist")


def _is_listed(note: Path, index: str) -> bool:
    """Whether an index names a note. A name that is a plain word needs `.md` or `[[ ]]`."""
    stem = re.escape(note.stem)
    name = rf"{stem}(?:\.md|]])" if note.stem.isalpha() else stem
    return bool(re.search(rf"(?<![\w-]){name}(?![\w-])", index, re.IGNORECASE))
