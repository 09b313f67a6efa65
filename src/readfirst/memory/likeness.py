"""The second signal: how much a passage of one lesson is about the same as one of another."""

import heapq
import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise, product, starmap
from typing import NamedTuple

from readfirst.memory.copies import is_copy
from readfirst.memory.lesson import Lesson
from readfirst.memory.terms import Terms
from readfirst.memory.words import sentences

# Two passages need this much weight in common, about two words, to count in full.
_EVIDENCE = 2.0
_CLOSEST = 3
_MOST_ALIGNED = 200


class Passage(NamedTuple):
    text: str
    terms: Terms
    weight: float


class Outline(NamedTuple):
    whole: Passage
    main: list[Passage]  # The body, the description and each text field.
    sentences: list[Passage]
    pairs: list[Passage]  # Neighbouring sentences, and each sentence with the opening one.


class Likeness(NamedTuple):
    score: float
    ours: str = ""
    theirs: str = ""


def outline(lesson: Lesson, weigh: Callable[[str], Terms]) -> Outline:
    parts = [
        [_passage(text, weigh(text)) for text in dict.fromkeys(sentences(part))]
        for part in dict.fromkeys(lesson.parts())
    ]
    singles = [sentence for part in parts for sentence in part]
    neighbours = [pair for part in parts for pair in pairwise(part)]
    introduced = [(singles[0], sentence) for sentence in singles[2:]]
    main = [_joined(part) for part in parts if part]
    return Outline(_joined(main), main, singles, list(map(_joined, neighbours + introduced)))


def likeness(ours: Outline, theirs: Outline, *, in_part: bool) -> Likeness:
    """A score from 0 to 1, and the two sentences that are most alike.

    Without `in_part`, only the two wholes and the two main texts are compared.
    """
    if not (shared := _shared(ours, theirs)):
        return Likeness(0.0)
    our_lines, their_lines = _closest(ours.sentences, shared), _closest(theirs.sentences, shared)
    a, b = max(product(our_lines, their_lines), key=lambda pair: _score(*pair))
    scores = [_score(ours.whole, theirs.whole), _score(ours.main[0], theirs.main[0], brief=True)]
    if in_part:
        # One sentence in common says less about two long texts than about a short one.
        scores.append(0.75 * _score(a, b))
        for mine, other, lines in ((ours, theirs, their_lines), (theirs, ours, our_lines)):
            passages = [*other.main, *lines, *_closest(other.pairs, shared)]
            scores += starmap(_score, product((mine.whole, mine.main[0]), passages))
    return Likeness(max(scores), a.text, b.text)


def differing(ours: Outline, theirs: Outline, least: float) -> list[tuple[str, str]]:
    """Our sentences that they lack, each with its counterpart of this likeness, closest first."""
    known = {sentence.text for sentence in theirs.sentences}
    others = _closest(theirs.sentences, _shared(ours, theirs), _MOST_ALIGNED)
    found = []
    for one in [each for each in ours.sentences if each.text not in known][:_MOST_ALIGNED]:
        other = max(others, key=partial(_score, one), default=one)
        if (score := _score(one, other)) >= least and not is_copy(one.text, other.text):
            found.append((score, one.text, other.text))
    return [(new, old) for _, new, old in sorted(found, reverse=True)]


def _shared(ours: Outline, theirs: Outline) -> Terms:
    return {term: weight for term, weight in ours.whole.terms.items() if term in theirs.whole.terms}


def _score(one: Passage, other: Passage, *, brief: bool = False) -> float:
    """With `brief`, a text of one word can match without a second word in common."""
    shared = math.fsum(map(one.terms.__getitem__, one.terms.keys() & other.terms.keys()))
    if not shared:
        return 0.0
    shorter, longer = sorted((one.weight, other.weight))
    overlap = shared / (0.7 * shorter + 0.3 * min(longer, 3 * shorter))
    return min(1.0, overlap) * min(
        1.0, shared / min(_EVIDENCE, longer, shorter + (0.5 if brief else _EVIDENCE))
    )


def _closest(passages: list[Passage], shared: Terms, most: int = _CLOSEST) -> list[Passage]:
    if len(passages) <= most:
        return passages

    def closeness(passage: Passage) -> float:
        weight = math.fsum(map(shared.__getitem__, passage.terms.keys() & shared.keys()))
        return weight / math.sqrt(passage.weight + 1)

    return heapq.nlargest(most, passages, key=closeness)


def _passage(text: str, terms: Terms) -> Passage:
    return Passage(text, terms, math.fsum(terms.values()))


def _joined(passages: Iterable[Passage]) -> Passage:
    terms: Terms = {}
    for passage in passages:
        terms |= passage.terms
    return _passage("", terms)
