"""Which words differ between two texts."""

from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import LCSseq

from readfirst.memory.text.lexicon import FILLER, NUMBER_WORDS
from readfirst.memory.text.terms import stem
from readfirst.memory.text.words import WORD, caseless

_LETTER = regex.compile(r"\X")
_MOST_ALIGNED = 5_000  # Aligning takes quadratic memory. What lies past this is one edit.


class Word(NamedTuple):
    """A word, a Korean ending, or one letter of a script that has no spaces."""

    key: str  # The same for all forms of the word.
    start: int
    end: int
    filler: bool = False


class Edit(NamedTuple):
    """What one text has in the place where the other has something else. Either may be empty."""

    ours: list[Word]
    theirs: list[Word]


@lru_cache(maxsize=256)
def words(text: str) -> list[Word]:
    found = []
    for match in WORD.finditer(text):
        script, (start, end) = match.lastgroup, match.span()
        word = caseless(match[0]) or match[0]
        if script in ("han", "unspaced"):
            for letter in _LETTER.finditer(text, start, end):
                key = NUMBER_WORDS.get(letter[0], letter[0])
                found.append(Word(key, *letter.span(), key in FILLER))
        elif word in NUMBER_WORDS:
            found.append(Word(NUMBER_WORDS[word], start, end))
        elif script == "hangul" and (base := stem(word)) != word:
            found.append(Word(base, start, start + len(base), word in FILLER or base in FILLER))
            found.append(Word(word[len(base) :], start + len(base), end, filler=True))
        else:
            key = stem(word) if script == "word" else word.replace(",", "")
            found.append(Word(key, start, end, script == "hiragana" or word in FILLER))
    return found


def content_words(text: str) -> list[Word]:
    return [word for word in words(text) if not word.filler]


def content_keys(text: str) -> set[str]:
    return {word.key for word in content_words(text)}


def edits(ours: list[Word], theirs: list[Word]) -> list[Edit]:
    """Align two runs of words, and list the places where they differ."""
    these, those = [word.key for word in ours], [word.key for word in theirs]
    found = []
    here = there = 0
    for block in LCSseq.opcodes(these[:_MOST_ALIGNED], those[:_MOST_ALIGNED]).as_matching_blocks():
        if block.size:
            found.append(Edit(ours[here : block.a], theirs[there : block.b]))
            here, there = block.a + block.size, block.b + block.size
    if these[here:] != those[there:]:
        found.append(Edit(ours[here:], theirs[there:]))
    return [edit for edit in found if edit.ours or edit.theirs]


def small_difference(ours: str, theirs: str) -> str | None:
    """Describe the larger difference between two texts that differ in one place or two."""
    found = edits(words(ours), words(theirs))
    if len(found) not in (1, 2):
        return None
    return describe(max(found, key=lambda edit: len(edit.ours + edit.theirs)), ours, theirs)


def describe(edit: Edit, ours: str, theirs: str) -> str:
    if not edit.theirs:
        return f"adds {quote_words(ours, edit.ours)}"
    if not edit.ours:
        return f"leaves out {quote_words(theirs, edit.theirs)}"
    return f"has {quote_words(ours, edit.ours)} in place of {quote_words(theirs, edit.theirs)}"


def quote(text: str, longest: int = 40) -> str:
    text = " ".join(text.split())
    return f"'{text}'" if len(text) <= longest else f"'{text[: longest - 1].rstrip()}…'"


def quote_words(text: str, run: list[Word]) -> str:
    return quote(text[run[0].start : run[-1].end])
