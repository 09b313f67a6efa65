"""The text that a Write replaced, from what the transcript kept of it."""

from collections.abc import Iterable
from typing import NamedTuple

from readfirst.client.tools import Call
from readfirst.client.writes import original


class Replaced(NamedTuple):
    text: str
    unsure_lines: int = 0  # whose leading spaces may have been tabs


def created(call: Call) -> bool:
    return call.result.get("type") == "create" or call.output.startswith("File created")


def replaced(call: Call, known_lines: Iterable[str] = ()) -> Replaced | None:
    """A large file's text is only in the patch, which writes each leading tab as two spaces.

    A line gets its tabs back if it is among `known_lines`, or in the new text.
    """
    if (text := original(call)) is not None:
        return Replaced(text)
    if not (hunks := call.result.get("structuredPatch")):
        return None
    new = _keeping_ends(call.result.get("content", call.text("content")))
    exact = {_as_in_patch(line): line for line in (*known_lines, *(n.rstrip("\n") for n in new))}
    old: list[str] = []
    position = unsure = 0
    for hunk in hunks:
        start = max(hunk["newStart"] - 1, position)
        old += new[position:start]
        position, sign = start, ""
        for line in hunk["lines"]:
            if line.startswith("\\") and sign == "-":  # "\ No newline at end of file"
                old[-1] = old[-1].removesuffix("\n")
            sign = line[:1]
            if sign == "-":
                old.append(exact.get(line[1:], line[1:]) + "\n")
                unsure += line.startswith("-  ") and line[1:] not in exact
            elif sign == " ":
                old.append(new[position])
            position += sign in (" ", "+")
    return Replaced("".join(old + new[position:]), unsure)


def _keeping_ends(text: str) -> list[str]:
    """Only a line feed ends a line, so `str.splitlines` would be wrong."""
    *lines, last = text.split("\n")
    return [f"{line}\n" for line in lines] + [last] * bool(last)


def _as_in_patch(line: str) -> str:
    rest = line.lstrip("\t")
    return "  " * (len(line) - len(rest)) + rest
