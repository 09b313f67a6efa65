"""Finding the few notes worth a close look, without comparing every pair."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable

from readfirst.memory.copies import letters
from readfirst.memory.lesson import Lesson
from readfirst.memory.notes import untitled
from readfirst.memory.terms import Terms, terms

_SHORTLIST = 4
_MOST_COPIES = 32
# A search follows the rarest terms first and stops after this many entries, so its cost does
# not grow with memory.
_BUDGET = 1_000
# A term in this many notes or fewer keeps its whole weight.
_RARE = 3


class Index:
    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._spellings: dict[int, list[int]] = defaultdict(list)
        self._sizes: list[int] = []
        for at, lesson in enumerate(lessons):
            found = terms("\n".join(lesson.parts()))
            for term in found:
                self._holders[term].append(at)
            self._sizes.append(len(found))
            for text in {lesson.text, untitled(lesson.text)}:
                self._spellings[hash(letters(text))].append(at)
        scale = math.log(max(len(self._sizes), 30))
        self._discounts = {
            term: 1 - math.log(len(holders) / _RARE) / scale
            for term, holders in self._holders.items()
            if len(holders) > _RARE
        }

    def weigh(self, text: str) -> Terms:
        """The terms of a text, with those that many notes share counting for less."""
        discount = self._discounts.get
        return {term: weight * discount(term, 1.0) for term, weight in terms(text).items()}

    def shortlist(self, lesson: Lesson, *, share: float, but: int | None) -> list[int]:
        """The notes that may be copies, and those with at least `share` of the best overlap."""
        found = set(self._spellings.get(hash(letters(lesson.text)), [])[:_MOST_COPIES])
        for text in {lesson.text, *lesson.fields.values(), "\n".join(lesson.parts())}:
            shared = self._shared(self.weigh(text))
            shared.pop(-1 if but is None else but, None)
            # A long note shares something with everything, but may hold the very sentence. So
            # rank twice, with a mild and a stiff penalty for length.
            for penalty in (0.15, 0.5):
                ranks = {at: weight / self._sizes[at] ** penalty for at, weight in shared.items()}
                best = heapq.nlargest(_SHORTLIST, ranks, key=ranks.__getitem__)
                found.update(at for at in best if ranks[at] >= share * ranks[best[0]])
        return sorted(at for at in found if at != but)

    def _shared(self, weights: Terms) -> dict[int, float]:
        known = [term for term in weights if term in self._holders]
        shared: dict[int, float] = defaultdict(float)
        budget = _BUDGET
        for term in sorted(known, key=lambda term: len(self._holders[term])):
            holders, weight = self._holders[term], weights[term]
            if len(holders) > budget and len(shared) > _SHORTLIST:
                break
            budget -= len(holders)
            for at in holders:
                shared[at] += weight
        return shared
