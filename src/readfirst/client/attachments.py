"""Views that fire no tool hook: the client leaves them in the transcript alone."""

import re
from typing import Any, NamedTuple

from readfirst.client.reads import numbered
from readfirst.core.events import Shown
from readfirst.core.files import join
from readfirst.core.text import split_lines

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]+))')
_TO_LAST_WORD = re.compile(r".*\w", re.ASCII)
_SKILL = "Base directory for this skill: "


class Attached(NamedTuple):
    """A view whose path is still as the client wrote it."""

    view: Shown
    cwd: str


class Mention(NamedTuple):
    """The user wrote `@name`. Older clients did not record what that showed."""

    name: str
    cwd: str


def attached(attachment: dict[str, Any], cwd: str) -> list[Attached]:
    kind = attachment["type"]
    views: list[Shown | None] = []
    if kind == "file":
        views = [_mentioned(attachment["filename"], attachment["content"].get("file") or {})]
    elif kind == "at_mention_reference":  # named, but too large to show
        views = [Shown(path, []) for path in attachment["mentions"]]
    elif kind == "edited_text_file":
        views = [numbered(attachment["filename"], attachment["snippet"])]
    elif kind == "instructions":
        views = [Shown(file["path"], split_lines(file["content"])) for file in attachment["files"]]
    elif kind == "nested_memory":
        views = [Shown(attachment["path"], split_lines(attachment["content"]["content"]))]
    elif kind == "selected_lines_in_ide":
        views = [Shown(attachment["filename"], split_lines(attachment["content"]))]
    return [Attached(view, cwd) for view in views if view]


def typed_by_user(text: str, cwd: str) -> list[Attached | Mention]:
    if text.startswith(_SKILL):
        folder, _, body = text.removeprefix(_SKILL).partition("\n")
        return [Attached(Shown(join(folder, "SKILL.md"), split_lines(body)), cwd)]
    found = _MENTION.findall(text) if "@" in text else []
    # In "@a.py를", the client ends the name at its last ASCII letter or digit.
    names = (
        name
        for quoted, bare in found
        for name in (quoted or bare.rstrip(".,;:!?)'\"`"), *_TO_LAST_WORD.findall(bare))
    )
    return [Mention(name, cwd) for name in dict.fromkeys(names) if name]


def _mentioned(path: str, file: dict[str, Any]) -> Shown:
    if "cells" in file:
        return Shown(path, split_lines("\n".join(cell["source"] for cell in file["cells"])))
    lines, first = split_lines(file.get("content", "")), max(file.get("startLine", 1), 1)
    whole = first == 1 and any(lines) and file.get("numLines", 0) >= file.get("totalLines", 1)
    return Shown(path, lines, (first, first + len(lines) - 1), whole)
