"""A file's text before and after a change, from what the transcript kept of it."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from readfirst.quick.client.file_tools import original
from readfirst.quick.client.tools import EDIT, WRITE, Call
from readfirst.quick.core.text import decode_like_client

_INDENTS = ("\t", "  ")
_NEEDS_TABS = re.compile(r"(?:\.go|\.mk|makefile)$", re.IGNORECASE)


class Replaced(NamedTuple):
    text: str
    unsure_lines: int = 0  # that may have been indented with tabs or with spaces


def replaced(call: Call, known: Collection[str] = ()) -> Replaced | None:
    """A large file's text is only in the patch, which writes each leading tab as two spaces.

    `known` lines were in the file once. A formatter may have run since, so they prove nothing.
    """
    if (text := original(call)) is not None:
        return Replaced(text)
    if not (hunks := call.result.get("structuredPatch")):
        return None
    new = _keeping_ends(call.result.get("content", call.text("content")))
    old, removed = _undo(hunks, new)
    indented = {
        row: _as_in_patch(line.removesuffix("\n"))
        for row, line in enumerate(old)
        if line.startswith(_INDENTS)
    }
    held = set(indented.values())
    spellings = {form: lines for form, lines in by_form(known).items() if form in held}
    seen = [line for lines in spellings.values() for line in lines]
    kept = [old[row] for row in indented if row not in removed]
    needs_tabs = _NEEDS_TABS.search(call.text("file_path"))
    tabs = needs_tabs or _uses_tabs(indented.values(), seen or kept, new)
    for row in removed & indented.keys():
        line = indented[row]
        if len(spellings.get(line, ())) == 1:
            [line] = spellings[line]
        elif tabs:
            line = _with_tabs(line)
        old[row] = line + "\n" if old[row].endswith("\n") else line
    return Replaced("".join(old), len(indented))


def text_after(call: Call, before: str | None) -> str | None:
    """The file's text after a change, if the call and the text before it tell."""
    if call.kind == WRITE:
        return call.text("content")
    if call.kind != EDIT or before is None:
        return None
    text = before
    for edit in call.arguments.get("edits") or [call.arguments]:
        if edit["old_string"] not in text:
            return None
        text = text.replace(
            edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1
        )
    return text


def as_recorded(data: bytes, in_patch: bool = False) -> str:
    """A file's text as a transcript would have it."""
    text = decode_like_client(data).replace("\r\n", "\n")
    return "\n".join(map(_as_in_patch, text.split("\n"))) if in_patch else text


def by_form(lines: Collection[str]) -> dict[str, set[str]]:
    """The indented ones, by the form that they have in a patch."""
    found = defaultdict(set)
    for line in lines:
        if line.startswith(_INDENTS):
            found[_as_in_patch(line)].add(line)
    return found


def _undo(hunks: list[dict[str, Any]], new: list[str]) -> tuple[list[str], set[int]]:
    """The old lines with their ends, and the indexes of those that only the patch has."""
    old, removed = list[str](), set()
    position = 0
    for hunk in hunks:
        start = max(hunk["newStart"] - 1, position)
        old += new[position:start]
        position, sign = start, ""
        for line in hunk["lines"]:
            if line.startswith("\\") and sign == "-":  # "\ No newline at end of file"
                old[-1] = old[-1].removesuffix("\n")
            sign = line[:1]
            if sign == "-":
                removed.add(len(old))
                old.append(line[1:] + "\n")
            elif sign == " ":
                old.append(new[position])
            if sign in (" ", "+"):
                position += 1
    return old + new[position:], removed


def _uses_tabs(indented: Collection[str], own: list[str], new: list[str]) -> bool:
    """Tabs come out two spaces wide, so a long text with hardly an odd level had four spaces."""
    odd = sum((len(line) - len(line.lstrip(" "))) % 4 >= 2 for line in indented)
    if len(own) < 5 and len(indented) >= 20 and odd * 20 < len(indented):
        return False
    samples = own or [line for line in new if line.startswith(_INDENTS)]
    return 2 * sum(line[0] == "\t" for line in samples) > len(samples)


def _keeping_ends(text: str) -> list[str]:
    """Only a line feed ends a line, so `str.splitlines` would be wrong."""
    *lines, last = text.split("\n")
    ended = [f"{line}\n" for line in lines]
    return [*ended, last] if last else ended


def _with_tabs(line: str) -> str:
    depth = (len(line) - len(line.lstrip(" "))) // 2
    return "\t" * depth + line[2 * depth :]


def _as_in_patch(line: str) -> str:
    rest = line.lstrip("\t")
    return "  " * (len(line) - len(rest)) + rest
