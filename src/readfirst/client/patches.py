"""The text that a Write replaced, from what the transcript kept of it."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from readfirst.client.tools import Call
from readfirst.client.writes import original

INDENTS = ("\t", "  ")
_NEEDS_TABS = re.compile(r"(?:\.go|\.mk|makefile)$", re.IGNORECASE)


class Replaced(NamedTuple):
    text: str
    unsure_lines: int = 0  # that may have been indented with tabs or with spaces


def created(call: Call) -> bool:
    return call.result.get("type") == "create" or call.output.startswith("File created")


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
    rows = [row for row, line in enumerate(old) if line.startswith(INDENTS)]
    forms = {row: as_in_patch(old[row].removesuffix("\n")) for row in rows}
    held = set(forms.values())
    known = {line for line in known if as_in_patch(line) in held}
    spellings = Counter(map(as_in_patch, known))
    exact = {as_in_patch(line): line for line in known if spellings[as_in_patch(line)] == 1}
    kept = [old[row] for row in rows if row not in removed]
    typed = [line for line in new if line.startswith(INDENTS)]
    tabs = _NEEDS_TABS.search(call.text("file_path")) or _uses_tabs(
        forms.values(), known or kept, typed
    )
    for row in removed.intersection(rows):
        line = exact.get(forms[row], _with_tabs(forms[row]) if tabs else forms[row])
        old[row] = line + "\n" * old[row].endswith("\n")
    return Replaced("".join(old), len(rows))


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
            position += sign in (" ", "+")
    return old + new[position:], removed


def _uses_tabs(indented: Collection[str], own: Collection[str], typed: Collection[str]) -> bool:
    """Tabs come out two spaces wide, so a long text with hardly an odd level had four spaces."""
    odd = sum((len(line) - len(line.lstrip(" "))) % 4 >= 2 for line in indented)
    if len(own) < 5 and len(indented) >= 20 and odd * 20 < len(indented):
        return False
    return 2 * sum(line[0] == "\t" for line in own or typed) > len(own or typed)


def _keeping_ends(text: str) -> list[str]:
    """Only a line feed ends a line, so `str.splitlines` would be wrong."""
    *lines, last = text.split("\n")
    return [f"{line}\n" for line in lines] + [last] * bool(last)


def _with_tabs(line: str) -> str:
    depth = (len(line) - len(line.lstrip(" "))) // 2
    return "\t" * depth + line[2 * depth :]


def as_in_patch(line: str) -> str:
    rest = line.lstrip("\t")
    return "  " * (len(line) - len(rest)) + rest
