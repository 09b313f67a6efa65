"""Whether two texts differ only in case, spacing and punctuation.

Letters, digits and symbols must agree. What stands between them may differ, unless it is part
of a number, a path, a flag or a name.
"""

from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import regex

from readfirst.memory.text.words import SYMBOL, caseless, normalize

_GAP = regex.compile(rf"([^\p{{L}}\p{{M}}\p{{N}}{SYMBOL}]+)", regex.V1)
_MEANINGFUL = regex.compile(
    r"""[/\\_]                                       # config/app, user_id
    |(?<=\d)(?!,\d{3}(?!\d))[-.,:](?=\d)             # 1.5 and 3-5, but not 1,000
    |(?<!\.\.)[.:](?=[a-z0-9]|\.?/|:[a-z])           # app.py, .env, ../up, a::b
    |(?<![a-z0-9-])--?(?=[a-z0-9])                   # -f, --force, -1
    |(?<=[a-z])\#|!(?=[=a-z(])|\?\.(?=[a-z])          # C#, !=, !important, a?.b
    |--(?=\ --?[a-z])|(?<=\ -[a-z]\ |\b(?:add|cd|install)\ )\.   # test -- --watch, git add .
    |(?<=[+*/&|]\ )\(|\)(?=\ [+*/&|])                # (a + b) * c
    |\[\]|\{\}|(?<=[a-z0-9])[\[{]                    # [], {}, items[0]
    |(?<=(?<![a-z0-9])[`'"])\p{P}{1,3}(?=[`'"])      # a mark in quotes
    """,
    regex.VERBOSE,
)
_DIGITS = regex.compile(r"\d+")
_THOUSANDS = regex.compile(r"(?<=(?<![\d.])[1-9]\d{0,2}(?:,\d{3})?),(?=\d{3}(?!\d))")
_ALONE = regex.compile(r"\s+\S{1,2}\s+")
_SHORT_FLAG = regex.compile(r"(?<![A-Za-z0-9-])-[A-Za-z]{1,3}(?![A-Za-z])")


class _Gap(NamedTuple):
    text: str = ""
    meaning: str = ""  # The marks in it that belong to a number, a path, a flag or a name.


@lru_cache(maxsize=64)
def letters(text: str) -> str:
    """Drop a text's gaps. The rest is equal for any two copies, so it serves to look them up."""
    return _GAP.sub("", caseless(text))


def is_copy(one: str, other: str) -> bool:
    if one == other:
        return True
    if letters(one) != letters(other) or _numbers(one) != _numbers(other):
        return False
    if _flags_differ(one, other):
        return False
    these, those = _gaps(one), _gaps(other)
    return all(_agree(these.get(at, _Gap()), those.get(at, _Gap())) for at in these | those)


def _numbers(text: str) -> list[str]:
    return _DIGITS.findall(_THOUSANDS.sub("", normalize(text)))


def _gaps(text: str) -> dict[int, _Gap]:
    """Find each gap, by the number of letters before it."""
    text = caseless(text)
    meant = {at for match in _MEANINGFUL.finditer(text) for at in range(*match.span())}
    gaps = {}
    skipped = 0
    for gap in _GAP.finditer(text):
        start, end = gap.span()
        meaning = "".join(text[at] for at in range(start, end) if at in meant)
        gaps[start - skipped] = _Gap(gap[0], meaning)
        skipped += end - start
    return gaps


def _agree(one: _Gap, other: _Gap) -> bool:
    if "".join(one.text.split()) == "".join(other.text.split()):
        return True
    if _ALONE.fullmatch(one.text) and _ALONE.fullmatch(other.text):
        return False  # "Separate them with ; here" is about the mark itself.
    return one.meaning == other.meaning


def _flags_differ(one: str, other: str) -> bool:
    """`-d` is not `-D`, unless a whole text has had its case changed."""
    capitals = [sum(map(str.isupper, _SHORT_FLAG.sub("", text))) for text in (one, other)]
    recased = one.isupper() or other.isupper() or one == other.lower() or other == one.lower()
    if recased and capitals[0] != capitals[1]:
        return False
    flags = zip_longest(_SHORT_FLAG.findall(one), _SHORT_FLAG.findall(other), fillvalue="")
    return any(a != b and a.lower() == b.lower() for a, b in flags)
