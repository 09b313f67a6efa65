"""Whether two texts differ only in case, spacing and punctuation.

Letters, digits and symbols must agree. What stands between them may differ, unless it is part
of a number, a path, a flag or a name.
"""

from functools import lru_cache
from itertools import zip_longest

import regex

from readfirst.memory.words import SYMBOL, fold, tidy

_GAP = regex.compile(rf"([^\p{{L}}\p{{M}}\p{{N}}{SYMBOL}]+)", regex.V1)
_MEANT = regex.compile(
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


class _WithoutGaps(dict[int, int | None]):
    """A table for `str.translate`, which is many times faster than substituting each gap."""

    def __missing__(self, code: int) -> int | None:
        self[code] = None if _GAP.match(chr(code)) else code
        return self[code]


_WITHOUT_GAPS = _WithoutGaps()


@lru_cache(maxsize=64)
def letters(text: str) -> str:
    """Equal for any two copies, so it serves to look them up."""
    return fold(tidy(text)).translate(_WITHOUT_GAPS)


def is_copy(one: str, other: str) -> bool:
    if one == other:
        return True
    if letters(one) != letters(other) or _numbers(one) != _numbers(other):
        return False
    if _flags_differ(one, other):
        return False
    these, those = _gaps(one), _gaps(other)
    none = ("", "")
    return all(_agree(these.get(at, none), those.get(at, none)) for at in these.keys() | those)


def _numbers(text: str) -> list[str]:
    return _DIGITS.findall(_THOUSANDS.sub("", tidy(text)))


def _gaps(text: str) -> dict[int, tuple[str, str]]:
    """By the number of letters before it: each gap, and the part of it that has a meaning."""
    text = fold(tidy(text))
    meant = {at for match in _MEANT.finditer(text) for at in range(*match.span())}
    gaps = {}
    skipped = 0
    for gap in _GAP.finditer(text):
        start, end = gap.span()
        meaning = "".join(text[at] for at in range(start, end) if at in meant)
        gaps[start - skipped] = (gap[0], meaning)
        skipped += end - start
    return gaps


def _agree(one: tuple[str, str], other: tuple[str, str]) -> bool:
    (this, this_meaning), (that, that_meaning) = one, other
    if "".join(this.split()) == "".join(that.split()):
        return True
    if _ALONE.fullmatch(this) and _ALONE.fullmatch(that):
        return False  # "Separate them with ; here" is about the mark itself.
    return this_meaning == that_meaning


def _flags_differ(one: str, other: str) -> bool:
    """`-d` is not `-D`, unless a whole text has had its case changed."""
    this, that = (sum(map(str.isupper, _SHORT_FLAG.sub("", text))) for text in (one, other))
    recased = one.isupper() or other.isupper() or one == other.lower() or other == one.lower()
    if recased and this != that:
        return False
    flags = zip_longest(_SHORT_FLAG.findall(one), _SHORT_FLAG.findall(other), fillvalue="")
    return any(a != b and a.lower() == b.lower() for a, b in flags)
