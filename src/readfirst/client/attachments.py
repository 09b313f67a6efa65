"""What the model is sent with no tool call. No hook fires for it, so only a transcript has it."""

import re
from typing import Any, NamedTuple

from readfirst.quick.client.reads import numbered
from readfirst.quick.client.tools import resolve, strings_in
from readfirst.quick.core.events import Quoted, Shown
from readfirst.quick.core.files import Files, join
from readfirst.quick.core.text import split_lines

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]+))')
_TO_LAST_WORD = re.compile(r".*\w", re.ASCII)
_NESTED_RULES = re.compile(r"Contents of ([^\n]+\.md):\n\n(.*)", re.DOTALL)
_SKILL = "Base directory for this skill: "


class Attached(NamedTuple):
    """A view whose path is still as the client wrote it."""

    view: Shown
    cwd: str
    at_start: bool = False  # it is a rule file, of which older clients left no record

    def resolved(self, files: Files) -> Shown:
        self.view.path = resolve(self.view.path, self.cwd, files)
        return self.view


class Mention(NamedTuple):
    """The user wrote `@name`. Older clients did not record what that showed."""

    name: str
    cwd: str


def attached(attachment: dict[str, Any], cwd: str) -> list[Attached | Quoted]:
    """Turn an attachment record into steps."""
    at_start = attachment["type"] == "instructions"
    views = filter(None, _views(attachment))
    steps: list[Attached | Quoted] = [Attached(view, cwd, at_start) for view in views]
    for key in ("systemPrompt", "prompt"):  # a subagent's own memory; a message sent in mid-turn
        if key in attachment:
            steps.append(Quoted("\n".join(strings_in(attachment[key]))))
    return steps


def _views(attachment: dict[str, Any]) -> list[Shown | None]:
    match attachment["type"]:
        case "file":
            return [_mentioned(attachment["filename"], attachment["content"].get("file") or {})]
        case "at_mention_reference":  # named, but too large to show
            return [Shown(path, []) for path in attachment["mentions"]]
        case "edited_text_file":
            return [numbered(attachment["filename"], attachment["snippet"])]
        case "instructions":
            return [Shown(f["path"], split_lines(f["content"])) for f in attachment["files"]]
        case "nested_memory":
            return [Shown(attachment["path"], split_lines(attachment["content"]["content"]))]
        case "selected_lines_in_ide":
            return [Shown(attachment["filename"], split_lines(attachment["content"]))]
        case "hook_additional_context":  # how a nested AGENTS.md comes with a Read
            found = filter(None, map(_NESTED_RULES.match, attachment["content"]))
            return [Shown(rules[1], split_lines(rules[2])) for rules in found]
    return []


def typed_by_user(text: str, cwd: str) -> list[Attached | Mention | Quoted]:
    """Turn a prompt into steps. A skill's text comes as one, with its inline commands' output."""
    if text.startswith(_SKILL):
        folder, _, body = text.removeprefix(_SKILL).partition("\n")
        view = Shown(join(folder, "SKILL.md"), split_lines(body))
        return [Attached(view, cwd), Quoted(body, relayed=True)]
    names = []
    for in_quotes, bare in _MENTION.findall(text) if "@" in text else ():
        names.append(in_quotes or bare.rstrip(".,;:!?)'\"`"))
        names += _TO_LAST_WORD.findall(bare)  # in "@a.py를", the name ends with its ASCII
    return [Quoted(text), *(Mention(name, cwd) for name in dict.fromkeys(names) if name)]


def _mentioned(path: str, file: dict[str, Any]) -> Shown:
    if "cells" in file:
        return Shown(path, split_lines("\n".join(cell["source"] for cell in file["cells"])))
    lines = split_lines(file.get("content", ""))
    first = max(file.get("startLine", 1), 1)
    whole = first == 1 and file.get("numLines", 0) >= file.get("totalLines", 1)
    return Shown(path, lines, (first, first + len(lines) - 1), whole)
