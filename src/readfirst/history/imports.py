"""The names that a one-line import binds, in Python, JavaScript, Java and Rust."""

import re

_ITEM = r"[\w.]+(?: as \w+)?"
_ITEMS = rf"{_ITEM}(?:, ?{_ITEM})*"
_IMPORTS = [
    re.compile(rf"(?:from [\w.]+ )?import (?:static )?(?P<items>{_ITEMS});?(?: +#.*)?"),
    re.compile(rf"import (?:type )?(?:\* as )?{{? ?(?P<items>{_ITEMS}) ?}}? from ['\"].*['\"];?"),
    re.compile(rf"use (?:\w+::)+{{?(?P<items>{_ITEMS})}}?;"),
]


def imported_names(line: str) -> set[str]:
    """List the names in lower case, or none if the line is no import.

    Languages differ on which part of `a.b` is bound, so both are listed.
    """
    for pattern in _IMPORTS:
        if match := pattern.fullmatch(line):
            bound = (item.split()[-1] for item in match["items"].lower().split(","))
            return {part for name in bound for part in name.split(".")}
    return set()
