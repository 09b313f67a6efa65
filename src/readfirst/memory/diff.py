"""Which words differ between two texts."""

from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import LCSseq

from readfirst.memory.lexicon import FILLER, NUMBER_WORDS
from readfirst.memory.terms import stem
from readfirst.memory.words import WORD, fold, tidy

_CLUSTER = regex.compile(r"\X")
_MOST_UNITS = 5_000


class Unit(NamedTuple):
    """A word, a Korean ending, or one letter of a script that has no spaces."""

    key: str
    start: int
    end: int
    filler: bool


class Edit(NamedTuple):
    """What one text has in the place where the other has something else. Either may be empty."""

    ours: list[Unit]
    theirs: list[Unit]


@lru_cache(maxsize=64)
def units(text: str) -> list[Unit]:
    found = []
    for match in WORD.finditer(text):
        kind, (start, end) = match.lastgroup, match.span()
        word = fold(tidy(match[0])) or match[0]
        if kind in ("han", "unspaced"):
            for letter in _CLUSTER.finditer(text, start, end):
                key = NUMBER_WORDS.get(letter[0], letter[0])
                found.append(Unit(key, *letter.span(), key in FILLER))
        elif word in NUMBER_WORDS:
            found.append(Unit(NUMBER_WORDS[word], start, end, False))
        elif kind == "hangul" and (base := stem(word)) != word:
            found.append(Unit(base, start, start + len(base), word in FILLER or base in FILLER))
            found.append(Unit(word[len(base) :], start + len(base), end, True))
        else:
            key = stem(word) if kind == "word" else word.replace(",", "")
            found.append(Unit(key, start, end, kind == "hiragana" or word in FILLER))
    return found


def edits(ours: list[Unit], theirs: list[Unit]) -> list[Edit]:
    # Aligning takes quadratic memory, so what lies past the limit is one edit, or none.
    numbers: dict[object, int] = {}
    these, those = (
        [numbers.setdefault(unit.key, len(numbers)) for unit in side] for side in (ours, theirs)
    )
    found = []
    at = to = 0
    for block in LCSseq.opcodes(these[:_MOST_UNITS], those[:_MOST_UNITS]).as_matching_blocks():
        if block.size:
            found.append(Edit(ours[at : block.a], theirs[to : block.b]))
            at, to = block.a + block.size, block.b + block.size
    if these[at:] != those[to:]:
        found.append(Edit(ours[at:], theirs[to:]))
    return [edit for edit in found if edit.ours or edit.theirs]


def differing_spans(ours: str, theirs: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    found = edits(units(ours), units(theirs))
    return (
        [(edit.ours[0].start, edit.ours[-1].end) for edit in found if edit.ours],
        [(edit.theirs[0].start, edit.theirs[-1].end) for edit in found if edit.theirs],
    )


def quote(text: str, longest: int = 40) -> str:
    text = " ".join(text.split())
    return f"'{text}'" if len(text) <= longest else f"'{text[: longest - 1].rstrip()}…'"


def quote_units(text: str, run: list[Unit]) -> str:
    return quote(text[run[0].start : run[-1].end])
