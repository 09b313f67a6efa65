"""The numbers and names in a text, which no rewording changes."""

import regex

from readfirst.memory.diff import units
from readfirst.memory.words import CJK

_NUMBER = regex.compile(r"(?<![\w.-])-(?=\d)|[<>]=?|[!=]=|[≤≥≠]")
_NAME = regex.compile(
    r"""(?<=`)[^`\s]++(?=`)                                          # in backticks
    |(?<![\w./\\~-])(?:[.~/\\]++|--?)?[A-Za-z0-9]++(?:(?:[./\\_]++|-(?=\w))[A-Za-z0-9*]++)*+[+\#]*+
    """,
    regex.VERBOSE | regex.ASCII,
)
_LOOKS_LIKE_CODE = regex.compile(r"^-|[./\\_+#]|[A-Za-z]\d|[a-z][A-Z]")
_MID_SENTENCE = regex.compile(r"(?r)[\w,][ (`'\"]+\Z")


def numbers(text: str) -> list[str]:
    """With their signs and comparisons."""
    return [unit.key for unit in units(text) if unit.key[0].isdigit()] + _NUMBER.findall(text)


def _names(text: str) -> list[str]:
    """Paths, flags, identifiers, capitalised words, and Latin words among Asian ones."""
    foreign = bool(CJK.search(text))
    return [
        match[0]
        for match in _NAME.finditer(text)
        if any(map(str.isalpha, match[0]))
        and (
            foreign
            or _LOOKS_LIKE_CODE.search(match[0])
            or text[match.start() - 1 : match.start()] == "`"
            or (
                match[0][0].isupper()
                and _MID_SENTENCE.search(text[max(0, match.start() - 4) : match.start()])
            )
        )
    ]


def absent_names(text: str, other: str) -> list[str]:
    spelled = {name.casefold() for name in _NAME.findall(other)}
    flags = set(_NAME.findall(other))
    return [
        name
        for name in _names(text)
        if (name not in flags if name[0] == "-" else name.casefold() not in spelled)
    ]
