"""The band that a candidate gets against memory."""

from collections import defaultdict
from typing import NamedTuple

from readfirst.memory.candidates import fields
from readfirst.memory.candidates.model import Band, Hint
from readfirst.memory.notes.files import FileKind
from readfirst.memory.notes.model import TEXT_FIELDS, Lesson, Note
from readfirst.memory.notes.rules import is_qualified
from readfirst.memory.search import RELATED, Match, Search
from readfirst.memory.text import conflicts
from readfirst.memory.text.copies import is_copy, letters
from readfirst.memory.text.diff import quote, small_difference
from readfirst.memory.text.words import jaccard, tokens

_MATCHING = 0.5  # The Jaccard score at which a dimension matches.
_MOST_COPIES = 32


class _Fit(NamedTuple):
    """How well a note fits a candidate. The greatest is the target."""

    dimensions: int  # Counted only where both have fields.
    similarity: float
    is_on_track: bool


class Scorer:
    def __init__(self, notes: list[Note]) -> None:
        self._search = Search(notes)
        # A copy with other spacing has other terms, so copies are looked up by their letters.
        self._by_letters: dict[int, list[Note]] = defaultdict(list)
        for note in notes:
            for text in {note.lesson.text, note.lesson.without_title()}:
                self._by_letters[hash(letters(text))].append(note)

    def hint(self, lesson: Lesson) -> Hint:
        matches = self._matches(lesson)
        if not matches:
            reason = "no note is about this" if self._by_letters else "memory is empty"
            return Hint(Band.LOW, reason)
        for note in matches:
            may_be_high = _is_copy(lesson, note) or _high_by_table(lesson, note)
            if may_be_high and self._doubt(lesson, note) is None:
                return Hint(Band.HIGH, _high_reason(lesson, note), note.file.name)
        best = matches[0]
        line = "" if best.file.kind is FileKind.NOTE else f"line {best.line}: "
        return Hint(Band.MODERATE, f"{line}{self._doubt(lesson, best)}", best.file.name)

    def _matches(self, lesson: Lesson) -> list[Note]:
        """List the notes that are at least Moderate, best first."""
        same_letters = self._by_letters.get(hash(letters(lesson.text)), [])[:_MOST_COPIES]
        ranked = []
        for match in [*(Match(note, 1) for note in same_letters), *self._search.closest(lesson)]:
            dimensions = _dimensions(lesson, match.note)
            # Where both have fields, one field in common is for the table to count, as Low.
            by_fields = bool(lesson.fields and match.note.lesson.fields)
            related = match.similarity >= (2 * RELATED if by_fields else RELATED)
            if related or dimensions >= 2:
                on_track = match.note.lesson.track in (None, lesson.track)
                fit = _Fit(dimensions if by_fields else 0, match.similarity, on_track)
                ranked.append((fit, match.note))
        return [note for _, note in sorted(ranked, key=lambda each: each[0], reverse=True)]

    def _doubt(self, lesson: Lesson, note: Note) -> str | None:
        """Say why a match is not High."""
        theirs = note.lesson
        if _is_copy(lesson, note):
            other_files = lesson.files and theirs.files and lesson.files.isdisjoint(theirs.files)
            if other_files and not _high_by_table(lesson, note):
                return "names other files"
        elif not _high_by_table(lesson, note):
            return self._difference(lesson, note)
        elif change := fields.change(lesson, theirs, self._changed(Lesson(lesson.text), note)):
            return change
        if is_qualified(note, lesson):
            return f"the note says this under {quote(note.heading[-80:], 80)}"
        if theirs.track not in (None, lesson.track):
            return f"matches a note on another track, {theirs.track}"
        return None

    def _changed(self, lesson: Lesson, note: Note) -> list[tuple[str, str]]:
        """Pair the lesson's sentences with those that the note has in other words."""
        pairs = self._search.align(lesson.sentences(), note.lesson.sentences())
        texts = ((new.text, old.text) for new, old, similarity in pairs if similarity >= RELATED)
        return [(new, old) for new, old in texts if not is_copy(new, old)]

    def _difference(self, lesson: Lesson, note: Note) -> str:
        changed = self._changed(lesson, note)
        for new, old in changed:
            if found := conflicts.contradiction(new, old):
                return f"may contradict the note: it {found}"
        if lesson.fields and (dimensions := _dimensions(lesson, note)) in (2, 3):
            return f"{dimensions} of 5 dimensions match the note"
        if changed:
            found = small_difference(*changed[0]) or "is worded differently"
            return f"may restate or change the note: it {found}"
        if tokens(lesson.full_text()) <= tokens(note.lesson.full_text()):
            return "repeats part of the note"
        return "is on the note's subject, and says more"


def _high_reason(lesson: Lesson, note: Note) -> str:
    what = "the note" if note.file.kind is FileKind.NOTE else f"the rule on line {note.line}"
    if _is_copy(lesson, note):
        return f"same text as {what}"
    return f"{_dimensions(lesson, note)} of 5 dimensions match {what}"


def _dimensions(ours: Lesson, note: Note) -> int:
    """Count the matching dimensions, of five."""
    theirs = note.lesson
    scores = [jaccard(tokens(ours.dimension(n)), tokens(theirs.dimension(n))) for n in TEXT_FIELDS]
    return sum(score >= _MATCHING for score in (*scores, jaccard(ours.files, theirs.files)))


def _high_by_table(ours: Lesson, note: Note) -> bool:
    """Only a candidate with all four text fields can be High in other words than the note's."""
    return len(ours.fields) == len(TEXT_FIELDS) and _dimensions(ours, note) >= 4


def _is_copy(ours: Lesson, note: Note) -> bool:
    """Whether nothing is added, dropped or moved, which takes no word list to tell."""
    theirs = note.lesson
    if not is_copy(ours.text, theirs.text) and not is_copy(ours.text, theirs.without_title()):
        return False
    return all(is_copy(text, theirs.dimension(name)) for name, text in ours.fields.items())
