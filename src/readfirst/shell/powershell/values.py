"""PowerShell's values, each held as the stream that it would write: one line for each item."""

import re
from collections.abc import Callable

from readfirst.shell.powershell.syntax import STRING, SUBEXPRESSION, Literal
from readfirst.shell.sketch import limit_word
from readfirst.shell.stream import Stream
from readfirst.shell.words import MAX_WORD, UNRESOLVED

_EXPANSION = (
    rf"`(?P<escaped>.)|(?P<code>{SUBEXPRESSION})"
    r"|\$\{(?P<braced>[^{}]*+)}|\$(?P<name>(?:\w+:)?\w+)"
)
_IN_HERE_STRING = re.compile(_EXPANSION, re.DOTALL)
_IN_STRING = re.compile(f'{_EXPANSION}|(?P<doubled>"")', re.DOTALL)
_IN_BARE_WORD = re.compile(f"{_EXPANSION}|(?P<string>{STRING})", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "\n"} | dict.fromkeys("0abefuv", UNRESOLVED)


def of_text(text: str) -> Stream:
    limit_word(len(text))
    return Stream(f"{text}\n")


def as_text(value: Stream) -> str:
    return UNRESOLVED if value.computed or value.copied else value.typed.removesuffix("\n")


def as_items(value: Stream) -> list[str]:
    return as_text(value).split("\n") if value != Stream() else []


def joined(values: list[Stream]) -> Stream:
    """Make one array of the values."""
    result = Stream()
    for value in values:
        result.add(value)
        limit_word(len(result.typed) + len(result.copied) + len(result.listings))
    return result


def derived(values: list[Stream]) -> Stream:
    """The result of an operator or a method. From typed text alone, it counts as typed."""
    sources = joined(values)
    if sources.computed or sources.copied:
        return Stream(inputs=sources.inputs, computed=True)
    return Stream(f"{UNRESOLVED}\n", inputs=sources.inputs)


def expand(
    literal: Literal, variable: Callable[[str], Stream], run: Callable[[str], Stream]
) -> Stream:
    """Evaluate a string or a bare word. `run` evaluates the code of a `$(...)` in it."""
    if literal.quote == "'":
        return of_text(literal.text if literal.is_here_string else literal.text.replace("''", "'"))
    if not literal.quote and re.fullmatch(r"\$[\w:]+", literal.text):
        return variable(literal.text[1:])
    inputs: set[str] = set()
    size = 0

    def fill(match: re.Match[str]) -> str:
        nonlocal size
        match match.lastgroup:
            case "escaped":
                return _ESCAPES.get(match["escaped"], match["escaped"])
            case "doubled":
                return '"'
            case "string":
                value = expand(Literal(match[0][1:-1], match[0][0]), variable, run)
            case "code":
                value = run(match[0][2:-1])
            case _:
                value = variable(match["name"] or match["braced"])
        inputs.update(value.inputs)
        size += len(value.typed)
        return as_text(value) if size <= MAX_WORD else UNRESOLVED

    if literal.is_here_string:
        pattern = _IN_HERE_STRING
    else:
        pattern = _IN_STRING if literal.quote else _IN_BARE_WORD
    result = of_text(pattern.sub(fill, literal.text))
    result.inputs = inputs
    return result
