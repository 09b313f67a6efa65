"""Finding the notes that are about the same as a text, by TF-IDF.

Two long texts are compared as wholes, since a long note holds almost any few words. A short text
also scores by how much of it the other holds, and by its closest sentence there.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from readfirst.memory.notes.model import Lesson, Note
from readfirst.memory.text.terms import term_counts, term_set
from readfirst.memory.text.words import Sentence

Vector = dict[str, float]  # Of length 1, so that a dot product is a cosine.

RELATED = 0.315  # The similarity from which two texts are worth a look.

_UNRELATED = 0.15
_SHORT = 100  # A text with at most this many terms, about three sentences, is short.
_SHORTLIST = 5
_MOST_VISITS = 1_000  # A search follows the rarest terms this far, however large memory is.


class Match(NamedTuple):
    note: Note
    similarity: float  # From 0 to 1.
    shared: int = 0  # How many terms both have.
    both_long: bool = False


class SentencePair(NamedTuple):
    ours: Sentence
    theirs: Sentence
    similarity: float


class Search:
    def __init__(self, notes: list[Note]) -> None:
        self._notes = notes
        self._index = _InvertedIndex(term_set(note.lesson.full_text()) for note in notes)
        self._vector = lru_cache(maxsize=2**13)(self._weigh)

    def closest(self, lesson: Lesson) -> list[Match]:
        """Find the few notes most like a lesson. A note is not matched with itself."""
        ours = self._vector(lesson.full_text())
        matches = []
        for position in self._index.shortlist(ours, _SHORTLIST):
            note = self._notes[position]
            theirs = self._vector(note.lesson.full_text())
            similarity = self._similarity(lesson, ours, note.lesson, theirs)
            if note.lesson is not lesson and similarity >= _UNRELATED:
                shared = len(ours.keys() & theirs.keys())
                both_long = min(len(ours), len(theirs)) > _SHORT
                matches.append(Match(note, similarity, shared, both_long))
        return matches

    def align(self, ours: list[Sentence], theirs: list[Sentence]) -> list[SentencePair]:
        """Pair each of our sentences with the closest of theirs, the most telling pair first."""
        vectors = [self._vector(sentence.text) for sentence in theirs]
        index = _InvertedIndex(vectors)
        found = {}
        for sentence in ours:
            vector = self._vector(sentence.text)
            if cosines := {at: _cosine(vector, vectors[at]) for at in index.shortlist(vector, 1)}:
                best = max(cosines, key=cosines.__getitem__)
                shared = len(vector.keys() & vectors[best].keys())
                found[SentencePair(sentence, theirs[best], cosines[best])] = cosines[best] * shared
        return sorted(found, key=found.__getitem__, reverse=True)

    def _similarity(self, lesson: Lesson, ours: Vector, other: Lesson, theirs: Vector) -> float:
        score = 0.75 * _cosine(ours, theirs)
        if len(ours) <= _SHORT:
            score += 0.25 * _share_held(ours, theirs)
        short, long, longer = ours, theirs, other
        if len(theirs) < len(ours):
            short, long, longer = theirs, ours, lesson
        # No sentence can be close to a text of which the whole holds little.
        if len(short) <= _SHORT and _share_held(short, long) >= 0.3:
            cosines = (_cosine(short, self._vector(each.text)) for each in longer.sentences())
            score = max(score, 0.55 * max(cosines, default=0))
        return score

    def _weigh(self, text: str) -> Vector:
        weights = {}
        for term, count in term_counts(text).items():
            # The constants keep rarity from mattering much in a memory of a few notes.
            rarity = (len(self._notes) + 30) / (len(self._index.holders(term)) + 3)
            weights[term] = (1 + math.log(count)) * math.log(1 + rarity)
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}


class _InvertedIndex:
    def __init__(self, texts: Iterable[Collection[str]]) -> None:
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._lengths = []
        for position, text_terms in enumerate(texts):
            self._lengths.append(math.sqrt(len(text_terms)))
            for term in text_terms:
                self._holders[term].append(position)

    def holders(self, term: str) -> list[int]:
        return self._holders.get(term, [])

    def shortlist(self, query: Vector, most: int) -> list[int]:
        """Find the texts that hold most of the query, in all and for their length."""
        held: dict[int, float] = defaultdict(float)
        visits = _MOST_VISITS
        for term in sorted(query, key=lambda term: len(self.holders(term))):
            weight, holders = query[term] ** 2, self.holders(term)[:visits]
            visits -= len(holders)
            for position in holders:
                held[position] += weight
        for_length = heapq.nlargest(most, held, key=lambda at: held[at] / self._lengths[at])
        in_all = heapq.nlargest(most, held, key=held.__getitem__)
        return list(dict.fromkeys(for_length + in_all))


def _cosine(one: Vector, other: Vector) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())


def _share_held(ours: Vector, theirs: Vector) -> float:
    return math.fsum(ours[term] ** 2 for term in ours.keys() & theirs.keys())
