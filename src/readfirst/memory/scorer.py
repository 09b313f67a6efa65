"""The band that a candidate gets against memory."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from readfirst.memory import changes, fields
from readfirst.memory.copies import is_copy, letters
from readfirst.memory.diff import quote
from readfirst.memory.index import Index
from readfirst.memory.lesson import TEXT_FIELDS, Hint, Lesson, Note
from readfirst.memory.lexicon import CONDITION, NEGATION, PROHIBITION, WARNING
from readfirst.memory.likeness import Likeness, Outline, differing, likeness, outline
from readfirst.memory.notes import untitled
from readfirst.memory.words import CJK, fold, jaccard, tidy, tokens

MATCHING = 0.5  # The Jaccard score at which a dimension matches.
RELATED = 1 / 3  # The likeness that lifts Low to Moderate.


class Match(NamedTuple):
    at: int
    note: Note
    copy: bool
    dimensions: int
    likeness: Likeness


class Scorer:
    def __init__(self, notes: list[Note]) -> None:
        self._notes = notes
        self._index = Index(note.lesson for note in notes)
        self._outline = lru_cache(maxsize=2048)(self._outline_of)

    def matches(self, lesson: Lesson, share: float, but: int | None = None) -> Iterator[Match]:
        """Notes that are at least Moderate. A lower `share` looks further below the best one."""
        ours = outline(lesson, self._index.weigh)
        for at in self._index.shortlist(lesson, share=share, but=but):
            note = self._notes[at]
            # One field in common is for the table to count, and it counts that as Low.
            in_part = not (lesson.fields and note.lesson.fields)
            alike = likeness(ours, self._outline(at), in_part=in_part)
            match = Match(at, note, _is_copy(lesson, note), _dimensions(lesson, note.lesson), alike)
            if match.copy or match.dimensions >= 2 or alike.score >= RELATED:
                yield match

    def hint(self, lesson: Lesson) -> Hint:
        def rank(match: Match) -> tuple[object, ...]:
            dimensions = match.dimensions if lesson.fields and match.dimensions >= 2 else 0
            on_track = match.note.lesson.track in (None, lesson.track)
            return match.copy, dimensions, match.likeness.score, match.dimensions, on_track

        ranked = sorted(self.matches(lesson, 0.6), key=rank, reverse=True)
        if not ranked:
            return Hint("Low", "no note is about this" if self._notes else "memory is empty")
        strong = (match for match in ranked if match.copy or _by_table(lesson, match))
        high = (match for match in strong if not self.doubt(lesson, match))
        if match := next(high, None):
            reason = "same text as" if match.copy else f"{match.dimensions} of 5 dimensions match"
            return Hint("High", f"{reason} {_named(match.note)}", match.note.path)
        best = ranked[0]
        line = f"line {best.note.line}: " if best.note.line else ""
        return Hint("Moderate", f"{line}{self.doubt(lesson, best)}", best.note.path)

    def doubt(self, lesson: Lesson, match: Match) -> str | None:
        """Why this match is not High."""
        theirs = match.note.lesson
        if match.copy:
            others = lesson.files and theirs.files and not lesson.files & theirs.files
            doubt = "names other files" if others and not _by_table(lesson, match) else None
        elif _by_table(lesson, match):
            doubt = fields.change(lesson, theirs, self.differing(Lesson(lesson.text), match))
        else:
            doubt = _difference(lesson, match, self.differing(lesson, match))
        if doubt:
            return doubt
        if is_qualified(lesson, match.note):
            return f"the note says this under {quote(match.note.under[-80:], 80)}"
        if lesson.track and theirs.track not in (None, lesson.track):
            return f"matches a note on another track, {theirs.track}"
        return None

    def differing(
        self, lesson: Lesson, match: Match, least: float = RELATED
    ) -> list[tuple[str, str]]:
        return differing(outline(lesson, self._index.weigh), self._outline(match.at), least)

    def _outline_of(self, at: int) -> Outline:
        return outline(self._notes[at].lesson, self._index.weigh)


def score(lessons: list[Lesson], notes: list[Note]) -> list[Hint]:
    return list(map(Scorer(notes).hint, lessons))


def _dimensions(ours: Lesson, theirs: Lesson) -> int:
    texts = ((ours.dimension(name), theirs.dimension(name)) for name in TEXT_FIELDS)
    scores = [jaccard(tokens(one), tokens(other)) for one, other in texts]
    return sum(each >= MATCHING for each in (*scores, jaccard(ours.files, theirs.files)))


def _by_table(ours: Lesson, match: Match) -> bool:
    """Only a candidate with all four text fields can be High in other words than the note's."""
    return len(ours.fields) == len(TEXT_FIELDS) and match.dimensions >= 4


def _is_copy(ours: Lesson, note: Note) -> bool:
    """Nothing is added, dropped or moved, which takes no word list to tell."""
    theirs = note.lesson
    bodies = {theirs.text, untitled(theirs.text)}
    return any(is_copy(ours.text, body) for body in bodies) and all(
        is_copy(text, theirs.dimension(name)) for name, text in ours.fields.items()
    )


def is_qualified(ours: Lesson, note: Note) -> bool:
    """Whether a heading such as "Never" or "If offline" may change what the note means."""
    text = fold(tidy("\n".join(ours.parts())))
    conditional = CONDITION.search(fold(tidy(note.under))) and not CONDITION.search(text)
    has_heading = letters(note.under) in letters(ours.text)
    return bool(conditional) or (is_forbidden(note) and not has_heading)


def is_forbidden(note: Note) -> bool:
    """It stands under a heading such as "Never", unless it says the same itself."""
    above, text = fold(tidy(note.under)), fold(tidy(untitled(note.lesson.text))).strip()
    negated = NEGATION.search(text) if CJK.search(text) else PROHIBITION.match(text)
    return bool(WARNING.search(above) and not negated)


def _difference(ours: Lesson, match: Match, pairs: list[tuple[str, str]]) -> str:
    for new, old in pairs:
        if found := changes.likely_conflict(new, old):
            return f"may contradict the note: it {found}"
    if ours.fields and match.dimensions in (2, 3):
        return f"{match.dimensions} of 5 dimensions match the note"
    new, old = pairs[0] if pairs else match.likeness[1:]
    if not is_copy(new, old):
        found = changes.difference(new, old) or "spells a word differently"
        return f"may restate or change the note: it {found}"
    said, known = (tokens("\n".join(each.parts())) for each in (ours, match.note.lesson))
    return "repeats the note in part and says more" if said - known else "repeats part of the note"


def _named(note: Note) -> str:
    return f"the rule on line {note.line}" if note.line else "the note"
