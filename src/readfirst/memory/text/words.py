"""Words and sentences, in any script."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# In these scripts spaces do not show where a word ends, so neighbouring letters are paired.
_PAIRED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}" + _UNSPACED
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_PAIRED}]]"
SYMBOL = r"[[\p{S}%&@*\p{Cs}]--[`´\ufffd]]"

WORD = regex.compile(
    rf"""(?P<word>{_LETTER}(?:{_LETTER}|\p{{N}}|['’](?={_LETTER}))*+(?:\+\+|\#)?)
    |(?P<number>\p{{N}}++(?:[.,:]\p{{N}}++)*+)
    |(?P<han>\p{{Han}}+)|(?P<hiragana>\p{{Hiragana}}+)|(?P<katakana>[\p{{Katakana}}ー]+)
    |(?P<hangul>\p{{Hangul}}+)|(?P<unspaced>[{_UNSPACED}]+)
    |(?P<symbol>!=|[{SYMBOL}--[*]]+)""",
    regex.V1 | regex.VERBOSE,
)
CJK = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}]")
CLAUSE_END = re.compile(r"[,;.!?](?:\s|$)|[。、，；]|\b(?:but|and)\b")
WIKI_LINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")
_ANY_WORD = regex.compile(r"[\p{L}\p{N}\p{So}]")
_PAIRED_RUN = regex.compile(rf"([{_PAIRED}]+)")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_DASH = regex.compile(r"[\p{Pd}−]")
# `re` is the faster of the two where no script is named.
_LINE_MARKER = re.compile(r"^[ \t]*+(?:(?:#{1,6}|[-*+•]|>(?![ \t]*\d))[ \t]++)++", re.MULTILINE)
_EMPHASIS = re.compile(
    r"(?<![A-Za-z0-9/*.])(\*{1,3})(?![\s*/.])([^*\n]++)(?<![\s/])\1(?![A-Za-z0-9*/])"
)
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!^\d\.)(?<!^\d\d\.)['"”)*]{0,2}(?=\s)
    |[。！？।]
    |\n(?=[ \t]*+(?:[-*+\#>|•\n]|\d+[.)]\ ))  # before a blank line, a list item or a heading
    |^\#.*                                    # after a heading
    """,
    re.VERBOSE | re.MULTILINE,
)
_LIST_NUMBER = re.compile(r"\A\d\d?[.)] ")
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_UP_TO_1000_LETTERS = re.compile(r"\S.{0,999}(?=\s|\Z)|\S{1,1000}")


class Sentence(NamedTuple):
    text: str
    line: int


def has_words(text: str) -> bool:
    return bool(_ANY_WORD.search(text))


def normalize(text: str) -> str:
    """Spell each character one way, and drop Markdown bullets and emphasis."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(r"^\g<0>", text)  # Or 10² would become 102.
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        text = _DASH.sub("-", text).replace("’", "'")
    return _EMPHASIS.sub(r"\2", _LINE_MARKER.sub("", text))


def caseless(text: str) -> str:
    """Normalize a text and drop its case, Turkish dotted and dotless i included."""
    return normalize(text).casefold().replace("i̇", "i").replace("ı", "i")


def letter_pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)] or [run]


@lru_cache(maxsize=1024)
def tokens(text: str) -> frozenset[str]:
    """Split a text for a Jaccard score: into words, numbers and symbols, or pairs of letters."""
    pieces = _PAIRED_RUN.split(caseless(text))
    words = [match[0] for piece in pieces[::2] for match in WORD.finditer(piece)]
    pairs = [pair for run in pieces[1::2] for pair in letter_pairs(run)]
    return frozenset(words + pairs)


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    """Return the share of all members that both sets have. Two empty sets are alike."""
    return len(one & other) / len(one | other) if one or other else 1.0


@lru_cache(maxsize=1024)
def sentences(text: str, line: int = 1) -> list[Sentence]:
    """Split a text that starts on `line`. An endless sentence is cut, to bound a comparison."""
    text = unicodedata.normalize("NFC", text)
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    found = []
    for start, end in pairwise([0, *ends, len(text)]):
        raw = text[start:end]
        first_line = line + raw.removesuffix(raw.lstrip()).count("\n")
        line += raw.count("\n")
        one_line = _LIST_NUMBER.sub("", " ".join(_LINE_MARKER.sub("", raw).split()))
        pieces = filter(has_words, _UP_TO_1000_LETTERS.findall(one_line))
        found += [Sentence(piece, first_line) for piece in pieces]
    return found
