"""Pairs of notes that contradict, copy or restate each other, in the order worth reading."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from readfirst.memory.notes.files import FileKind
from readfirst.memory.notes.model import Form, Note
from readfirst.memory.review.judge import Judgement, PairKind, judge, says_something
from readfirst.memory.search import RELATED, Match, Search
from readfirst.memory.text.copies import letters
from readfirst.memory.text.diff import edits, words
from readfirst.memory.text.words import Sentence, caseless
from readfirst.quick.system.shims import fingerprint
from readfirst.system.terminal import count

NAMES = {
    PairKind.CONTRADICTION: "likely contradiction",
    PairKind.DUPLICATE: "duplicate",
    PairKind.OVERLAP: "overlap",
}


class Cutoff(NamedTuple):
    """The similarity that an overlap needs."""

    usual: float
    both_long: float


WORTH_LISTING = Cutoff(RELATED, 0.265)  # Long notes score only as wholes, and so lower.
WORTH_A_NOTICE = Cutoff(0.38, 0.38)  # Nobody asked for it, so related is not enough.


@dataclass(frozen=True)
class Side:
    path: str
    line: int
    date: str
    text: str  # The passage that matters.
    differs: list[tuple[int, int]]  # The spans of `text` that the other passage lacks.


@dataclass(frozen=True)
class Pair:
    id: str  # It changes when one of its notes does.
    kind: PairKind
    reason: str
    strength: float  # From 0 to 1.
    left: Side
    right: Side
    others: list[Side]  # A duplicate's further copies.


class _Rank(NamedTuple):
    """The least comes first. Skills and reference text often repeat things on purpose."""

    has_skill: bool
    is_no_contradiction: bool
    is_reference: bool  # Two rules: one is code or a table row, or both load only for some paths.
    weakness: float


@dataclass(frozen=True)
class _Lead:
    """A note, its match and the judgement on them. One or more leads make a pair."""

    note: Note
    match: Match
    judgement: Judgement

    @property
    def notes(self) -> tuple[Note, Note]:
        return self.note, self.match.note

    @property
    def strength(self) -> float:
        # A few words in common say less than many.
        return round(self.match.similarity * self.match.shared / (self.match.shared + 30), 3)

    def rank(self) -> _Rank:
        is_listing = any(note.form is not Form.PROSE for note in self.notes)
        has_note = any(note.file.kind is FileKind.NOTE for note in self.notes)
        is_scoped = all(note.is_scoped for note in self.notes)
        return _Rank(
            has_skill=any(note.file.kind is FileKind.SKILL for note in self.notes),
            is_no_contradiction=self.judgement.kind is not PairKind.CONTRADICTION,
            is_reference=(is_listing or is_scoped) and not has_note,
            weakness=-self.strength,
        )

    def texts(self) -> object:
        """Return a key that is the same for any copies of the two notes."""
        # `letters` would take 1.5 for 15, which is all that a contradiction may be about.
        spelling = caseless if self.judgement.kind is PairKind.CONTRADICTION else letters
        texts = frozenset(spelling(note.lesson.without_title()) for note in self.notes)
        return self.judgement.kind, texts

    def files(self) -> object | None:
        """Return a key for a note's overlaps with the rules of one file, which are one pair."""
        whole_notes = [note for note in self.notes if note.file.kind is FileKind.NOTE]
        if self.judgement.kind is PairKind.OVERLAP and len(whole_notes) == 1:
            return frozenset(note.file for note in self.notes)
        return None


def find(notes: list[Note], among: Iterable[Note], cutoff: Cutoff) -> list[Pair]:
    """Find the pairs that have one of `among` on the left, best first."""
    search = Search(notes)
    leads: dict[frozenset[int], _Lead] = {}
    for note in filter(says_something, among):
        for match in search.closest(note.lesson):
            least = cutoff.both_long if match.both_long else cutoff.usual
            both = frozenset((id(note), id(match.note)))
            earlier = leads.get(both)
            if earlier and earlier.judgement.kind is not PairKind.OVERLAP:
                continue
            if judgement := judge(search, note, match, least):
                lead = _Lead(note, match, judgement)
                if earlier is None or lead.rank() < earlier.rank():
                    leads[both] = lead
    groups = defaultdict(list)
    for lead in sorted(leads.values(), key=_Lead.rank):
        groups[lead.texts()].append(lead)
    best: dict[object, list[_Lead]] = {}
    for texts, group in groups.items():
        best.setdefault(group[0].files() or texts, group)
    return [_pair(group) for group in best.values()]


def summary(pairs: list[Pair]) -> list[str]:
    """Count the pairs, as in ["1 likely contradiction", "2 duplicates"]."""
    counts = Counter(pair.kind for pair in pairs)
    return [count(counts[kind], name) for kind, name in NAMES.items() if counts[kind]]


def _pair(leads: list[_Lead]) -> Pair:
    """Tell of the best lead, and of every copy if it is a duplicate."""
    best = leads[0]
    kind, reason, passages = best.judgement
    changed = edits(words(passages.ours.text), words(passages.theirs.text))
    our_spans = [(new[0].start, new[-1].end) for new, _ in changed if new]
    their_spans = [(old[0].start, old[-1].end) for _, old in changed if old]
    left = _side(best.note, passages.ours, our_spans)
    right = _side(best.match.note, passages.theirs, their_spans)

    notes = {(note.file, note.line): note for note in best.notes}
    if kind is PairKind.DUPLICATE:
        notes |= {(note.file, note.line): note for lead in leads for note in lead.notes}
    copies = [note for note in notes.values() if note not in best.notes]
    others = [_side(note, Sentence(passages.theirs.text, note.line), []) for note in copies]
    if others:
        reason = f"{reason}, in {len(notes)} places"
    texts = sorted(f"{note.file.name}\n{note.lesson.full_text()}" for note in notes.values())
    return Pair(fingerprint("\0".join(texts))[:8], kind, reason, best.strength, left, right, others)


def _side(note: Note, passage: Sentence, differs: list[tuple[int, int]]) -> Side:
    day = note.date or date.fromtimestamp(os.path.getmtime(note.file.path)).isoformat()
    return Side(note.file.name, passage.line, day, passage.text, differs)
