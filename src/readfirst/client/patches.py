"""The text that a Write replaced, from what the transcript kept of it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from readfirst.client.tools import Call
from readfirst.client.writes import original

_INDENTS = ("\t", "  ")


class Replaced(NamedTuple):
    text: str
    unsure_lines: int = 0  # whose indentation is a guess between tabs and spaces


def created(call: Call) -> bool:
    return call.result.get("type") == "create" or call.output.startswith("File created")


def replaced(call: Call, known_lines: Iterable[str] = ()) -> Replaced | None:
    """A large file's text is only in the patch, which writes each leading tab as two spaces.

    `known_lines` are lines of the old text. Any other is indented as they are or, with none, as the
    lines that the Write kept.

    """
    if (text := original(call)) is not None:
        return Replaced(text)
    if not (hunks := call.result.get("structuredPatch")):
        return None
    new = _keeping_ends(call.result.get("content", call.text("content")))
    known = set(known_lines)
    spellings = Counter(map(_as_in_patch, known))
    exact = {_as_in_patch(line): line for line in known if spellings[_as_in_patch(line)] == 1}
    added = {line[1:] for hunk in hunks for line in hunk["lines"] if line.startswith("+")}
    kept = [line for line in new if _as_in_patch(line.removesuffix("\n")) not in added]
    tabs = {line[0] for line in known or kept if line.startswith(_INDENTS)} == {"\t"}
    old: list[str] = []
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
                old.append(exact.get(line[1:], _with_tabs(line[1:]) if tabs else line[1:]) + "\n")
            elif sign == " ":
                old.append(new[position])
            position += sign in (" ", "+")
    old += new[position:]
    indented = (line.removesuffix("\n") for line in old if line.startswith(_INDENTS))
    return Replaced("".join(old), sum(exact.get(_as_in_patch(line)) != line for line in indented))


def _keeping_ends(text: str) -> list[str]:
    """Only a line feed ends a line, so `str.splitlines` would be wrong."""
    *lines, last = text.split("\n")
    return [f"{line}\n" for line in lines] + [last] * bool(last)


def _with_tabs(line: str) -> str:
    depth = (len(line) - len(line.lstrip(" "))) // 2
    return "\t" * depth + line[2 * depth :]


def _as_in_patch(line: str) -> str:
    rest = line.lstrip("\t")
    return "  " * (len(line) - len(rest)) + rest
