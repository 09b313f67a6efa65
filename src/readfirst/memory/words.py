"""Words and sentences, in any script."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import regex

HAN = r"\p{Han}"
HIRAGANA = r"\p{Hiragana}"
KATAKANA = r"\p{Katakana}ー"
HANGUL = r"\p{Hangul}"
UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# In these scripts spaces do not show where a word ends, so neighbouring letters are paired.
_PAIRED = HAN + HIRAGANA + KATAKANA + HANGUL + UNSPACED
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_PAIRED}]]"
SYMBOL = r"[[\p{S}%&@*\p{Cs}]--[`´\ufffd]]"

WORD = regex.compile(
    rf"""(?P<word>{_LETTER}(?:{_LETTER}|\p{{N}}|['’](?={_LETTER}))*+(?:\+\+|\#)?)
    |(?P<number>\p{{N}}++(?:[.,:]\p{{N}}++)*+)
    |(?P<han>[{HAN}]+)|(?P<hiragana>[{HIRAGANA}]+)|(?P<katakana>[{KATAKANA}]+)
    |(?P<hangul>[{HANGUL}]+)|(?P<unspaced>[{UNSPACED}]+)
    |(?P<symbol>!=|[{SYMBOL}--[*]]+)""",
    regex.V1 | regex.VERBOSE,
)
CJK = regex.compile(f"[{HAN}{HANGUL}{HIRAGANA}]")
_ANY_WORD = regex.compile(r"[\p{L}\p{N}\p{So}]")
_PAIRED_RUN = regex.compile(rf"([{_PAIRED}]+)")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_DASH = regex.compile(r"[\p{Pd}−]")
# `re` is the faster of the two where no script is named.
_LINE_MARKER = re.compile(r"\n[ \t]*+(?:(?:#{1,6}|[-*+•]|>(?![ \t]*\d))[ \t]++)++")
_EMPHASIS = re.compile(
    r"(?<![A-Za-z0-9/*.])(\*{1,3})(?![\s*/.])([^*\n]++)(?<![\s/])\1(?![A-Za-z0-9*/])"
)
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\n\d\.)(?<!\n\d\d\.)['"”)*]{0,2}(?=\s)
    |[。！？।]
    |\n(?=[ \t]*+(?:[-*+\#>|•\n]|\d+[.)]\ ))  # before a blank line, a list item or a heading
    |(?<=\n)\#.*                              # after a heading
    """,
    re.VERBOSE,
)
CLAUSE = re.compile(r"[,;.!?](?:\s|$)|[。、，；]|\b(?:but|and)\b")
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_PIECE = re.compile(r"\S.{0,999}(?=\s|\Z)|\S{1,1000}")


def has_words(text: str) -> bool:
    return bool(_ANY_WORD.search(text))


def tidy(text: str) -> str:
    """One spelling for each character, and no Markdown bullets or emphasis."""
    if not text.isascii():
        text = _RAISED.sub(r"^\g<0>", text)  # Or 10² would become 102.
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        text = _DASH.sub("-", text).replace("’", "'")
    text = _unmarked(text)
    return _EMPHASIS.sub(r"\2", text) if "*" in text else text


def fold(text: str) -> str:
    # Turkish has a dotless i, and its dotted capital folds to two characters.
    return text.casefold().replace("i̇", "i").replace("ı", "i")


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)] or [run]


@lru_cache(maxsize=1024)
def tokens(text: str) -> frozenset[str]:
    """What a Jaccard score counts: words, numbers and symbols, or pairs of letters."""
    found = []
    for at, piece in enumerate(_PAIRED_RUN.split(fold(tidy(text)))):
        found += pairs(piece) if at % 2 else [match[0] for match in WORD.finditer(piece)]
    return frozenset(found)


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    """Two empty sets are alike."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1.0


def sentences(text: str) -> Iterator[str]:
    """Each on one line. One that never ends is cut, since comparing two is quadratic."""
    text = "\n" + unicodedata.normalize("NFC", text)
    for start, end in pairwise([0, *(end.end() for end in _SENTENCE_END.finditer(text)), None]):
        yield from filter(has_words, _PIECE.findall(" ".join(_unmarked(text[start:end]).split())))


def _unmarked(text: str) -> str:
    return _LINE_MARKER.sub("\n", "\n" + text)[1:]
