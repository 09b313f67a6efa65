"""Pairs of notes that contradict, copy or restate each other."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from readfirst.memory.notes.model import Note
from readfirst.memory.notes.rules import is_forbidden, is_qualified
from readfirst.memory.search import RELATED, Match, Search, SentencePair
from readfirst.memory.text.conflicts import contradiction
from readfirst.memory.text.copies import is_copy
from readfirst.memory.text.diff import content_keys, edits, small_difference, words
from readfirst.memory.text.words import Sentence
from readfirst.system.shims import fingerprint
from readfirst.system.terminal import count

_ALIKE = 0.4  # Sentences this close are compared word by word.
_SHORTEST_RULE = 2  # One word is a label, such as "Example:".
_SHORTEST_STATEMENT = 6

Kind = Literal["contradiction", "duplicate", "overlap"]
NAMES: dict[Kind, str] = {
    "contradiction": "likely contradiction",
    "duplicate": "duplicate",
    "overlap": "overlap",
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
class Finding:
    id: str  # It changes when either note does.
    kind: Kind
    reason: str
    strength: float  # From 0 to 1. It orders the findings of one kind.
    left: Side
    right: Side


def find(notes: list[Note], among: Iterable[Note], cutoff: Cutoff) -> list[Finding]:
    """The pairs that have one of `among` on the left, strongest first."""
    search = Search(notes)
    found: dict[object, Finding] = {}
    for note in filter(_says_something, among):
        for match in search.closest(note.lesson):
            least = cutoff.both_long if match.both_long else cutoff.usual
            if _is_comparable(note, match) and (finding := _compare(search, note, match, least)):
                key = _pair_key(finding, note, match.note)
                earlier = found.setdefault(key, finding)
                if earlier.kind == "overlap" and _rank(finding) < _rank(earlier):
                    found[key] = finding
    return sorted(found.values(), key=_rank)


def summary(findings: list[Finding]) -> str:
    """Count the findings, as in "1 likely contradiction, 2 duplicates"."""
    counts = Counter(finding.kind for finding in findings)
    return ", ".join(count(counts[kind], name) for kind, name in NAMES.items() if counts[kind])


def _rank(finding: Finding) -> tuple[int, float]:
    return list(NAMES).index(finding.kind), -finding.strength


def _pair_key(finding: Finding, note: Note, other: Note) -> object:
    """A note that overlaps several rules of one file is one finding."""
    note_and_rule = (note.file.kind == "note") != (other.file.kind == "note")
    if finding.kind == "overlap" and note_and_rule:
        return frozenset((note.file, other.file))
    return finding.id


def _says_something(note: Note) -> bool:
    return note.file.kind == "note" or len(content_keys(note.lesson.text)) >= _SHORTEST_RULE


def _is_comparable(note: Note, match: Match) -> bool:
    """Skills are loaded one at a time, so each may repeat another or do things its own way."""
    two_skills = note.file.kind == match.note.file.kind == "skill"
    return not two_skills and _says_something(match.note)


def _compare(search: Search, note: Note, match: Match, least: float) -> Finding | None:
    other = match.note
    pairs = search.align(note.lesson.sentences(note.line), other.lesson.sentences(other.line))
    if not pairs:
        return None
    for pair in pairs:
        if pair.similarity >= _ALIKE and (found := _contradiction(note, match, pair)):
            return _finding("contradiction", f"the left {found}", note, match, pair)
    if _same_text(note, other):
        if is_qualified(note, other.lesson) == is_qualified(other, note.lesson):
            return _finding("duplicate", "the same text", note, match, pairs[0])
        return _finding("overlap", "the same text under other headings", note, match, pairs[0])
    # The items of one file are written to be alike.
    if match.similarity < least or note.file == other.file:
        return None
    return _finding("overlap", _overlap_reason(pairs), note, match, pairs[0])


def _overlap_reason(pairs: list[SentencePair]) -> str:
    alike = sum(pair.similarity >= _ALIKE for pair in pairs)
    if alike == 1 and (found := small_difference(pairs[0].ours.text, pairs[0].theirs.text)):
        return f"the left {found}"
    return count(alike, "similar sentence") if alike else "the same subject"


def _contradiction(note: Note, match: Match, pair: SentencePair) -> str | None:
    # A few words, such as "Severity: low", mean nothing without the note around them.
    stands_alone = len(content_keys(pair.ours.text)) >= _SHORTEST_STATEMENT
    if not stands_alone and match.similarity < RELATED:
        return None
    ours = f"not {pair.ours.text}" if is_forbidden(note) else pair.ours.text
    theirs = f"not {pair.theirs.text}" if is_forbidden(match.note) else pair.theirs.text
    return contradiction(ours, theirs, parallel=note.file == match.note.file)


def _same_text(note: Note, other: Note) -> bool:
    ours, theirs = note.lesson, other.lesson
    if ours.fields.keys() != theirs.fields.keys():
        return False
    same_fields = all(is_copy(text, theirs.fields[name]) for name, text in ours.fields.items())
    return same_fields and is_copy(ours.without_title(), theirs.without_title())


def _finding(kind: Kind, reason: str, note: Note, match: Match, pair: SentencePair) -> Finding:
    changed = edits(words(pair.ours.text), words(pair.theirs.text))
    our_spans = [(new[0].start, new[-1].end) for new, _ in changed if new]
    their_spans = [(old[0].start, old[-1].end) for _, old in changed if old]
    left, right = _side(note, pair.ours, our_spans), _side(match.note, pair.theirs, their_spans)
    texts = sorted(f"{each.file.name}\n{each.lesson.full_text()}" for each in (note, match.note))
    name = fingerprint("\0".join(texts))[:8]
    # A few words in common say less than many.
    strength = match.similarity * match.shared / (match.shared + 30)
    return Finding(name, kind, reason, round(strength, 3), left, right)


def _side(note: Note, passage: Sentence, differs: list[tuple[int, int]]) -> Side:
    day = note.date or date.fromtimestamp(os.path.getmtime(note.file.path)).isoformat()
    return Side(note.file.name, passage.line, day, passage.text, differs)
