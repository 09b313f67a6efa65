"""The words in memory that may name a file or a folder.

Almost anything with a dot or a slash passes here, such as "and/or". It matters only if a file of
that name has really gone.
"""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from readfirst.memory.notes.files import FileKind, MemoryFile

_URL = re.compile(r"(?<![\w+.-])[\w+.-]++://[^\s`)>]*|(?<![\w.-])[\w.-]++@[\w.-]++:[^\s`)>]*")
_QUOTED = re.compile(
    r"""`(?P<code>[^`]{1,300})`|"(?P<quote>[^"`]{1,300})"|\]\(<?(?P<link>[^()<>]{1,300})>?\)"""
)
_EMPHASIS = re.compile(
    r"(?<![A-Za-z0-9/*.])(\*{1,3})([^\s*/.][^*]*+|\.\w[^*]*+)(?<![\s/])\1(?![/.]\w)"
)
_ROUTE_PART = r"\[{1,2}[\w.=-]++\]{1,2}|\([\w.-]++\)"  # app/(shop)/[id].tsx
# The marks of globs and placeholders stay in a word, which then names no file.
_WORD = re.compile(
    rf"(?:[\w.~@/\\*{{}}<>$%+-]|(?<=[/\\])(?:{_ROUTE_PART})|(?:{_ROUTE_PART})(?=[/\\]|\.\w))+"
)
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# These scripts put no space between a path and the words around it.
_SCRIPT_CHANGE = re.compile(rf"(?<=[A-Za-z0-9])(?=[{_CJK}])|(?<=[{_CJK}])(?=[A-Za-z])")
_POSITION = re.compile(r"(?:::|:\d|#).*")  # a.py:12, a.py::test, a.md#top
_LONGEST_LINE = 20_000


@dataclass(frozen=True)
class Mention:
    file: MemoryFile
    line: int
    path: str  # As it is written, but with forward slashes.


def find(project: Path, file: MemoryFile, text: str) -> list[Mention]:
    """List the mentions in a file's text, in order."""
    # Personal rules are about every project, so their `setup.py` is no file of this one.
    if file.kind is FileKind.RULES and os.path.isabs(file.name):
        return []
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        for path in dict.fromkeys(_paths(line[:_LONGEST_LINE], project)):
            found.append(Mention(file, number, path))
    return found


def _paths(line: str, project: Path) -> Iterator[str]:
    line = _URL.sub(" ", unicodedata.normalize("NFC", line))
    unquoted = [_QUOTED.sub(" ", line)]
    for match in _QUOTED.finditer(line):
        text = match["code"] or match["quote"] or unquote(match["link"])
        path = _spelled(text)
        if match["code"] or looks_like_path(path):
            yield path
        # With a space it is a command or a sentence, unless a file has that very name.
        if " " in text and not os.path.lexists(f"{project}/{path}"):
            unquoted.append(text)
    rest = _SCRIPT_CHANGE.sub(" ", _EMPHASIS.sub(r" \2 ", " ".join(unquoted)))
    for word in _WORD.findall(rest):
        if looks_like_path(word.rstrip(".")):
            yield _spelled(word.rstrip("."))


def looks_like_path(word: str) -> bool:
    return "." in word or "/" in word or "\\" in word


def _spelled(text: str) -> str:
    """Drop what stands around a path: a position in the file, and the `@` of an import."""
    path = _POSITION.sub("", text.strip()).replace("\\", "/").replace("\0", "")
    path = path.removeprefix("@/").removeprefix("@")
    return os.path.expanduser(path).replace("\\", "/") if path.startswith("~/") else path
