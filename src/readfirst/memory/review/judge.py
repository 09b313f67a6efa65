"""What two similar notes are to each other: a contradiction, a duplicate, an overlap or nothing."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from readfirst.client.memory_files import subagent_of
from readfirst.memory.notes.files import FileKind
from readfirst.memory.notes.model import Form, Note
from readfirst.memory.notes.rules import is_forbidden, is_qualified
from readfirst.memory.search import RELATED, Match, Search, SentencePair
from readfirst.memory.text import conflicts
from readfirst.memory.text.copies import is_copy
from readfirst.memory.text.diff import content_keys, content_words, edits, small_difference
from readfirst.memory.text.words import Sentence, caseless, sentences
from readfirst.system.terminal import count

_ALIKE = 0.4  # Sentences this close are compared word by word.
_SHORTEST_RULE = 2  # One word is a label.
_SHORTEST_REPEAT = 3
_SHORTEST_STATEMENT = 6
_REPEATED_SHARE = 0.75  # Of a rule's words, which another rule of its file must hold.
_NUMBERED = re.compile(r"(\w+)[ #-]+(\d+)")  # "Step 2"
_HEADING = re.compile(r"^#{1,6}[ \t]+(.*)", re.MULTILINE)


class PairKind(StrEnum):
    CONTRADICTION = auto()
    DUPLICATE = auto()
    OVERLAP = auto()


class Judgement(NamedTuple):
    kind: PairKind
    reason: str
    passages: SentencePair


def says_something(note: Note) -> bool:
    """Whether a note is more than a label, or a lead-in such as "Run these steps:"."""
    if note.file.kind is FileKind.NOTE:
        return True
    if note.lesson.text.rstrip("*_ ").endswith((":", "：")):
        return False
    return len(content_keys(note.lesson.text)) >= _SHORTEST_RULE


def judge(search: Search, note: Note, match: Match, least: float) -> Judgement | None:
    """Compare a note with its match. An overlap needs a similarity of `least`."""
    other = match.note
    if _never_meet(note, other) or not says_something(other):
        return None
    pairs = search.align(note.lesson.sentences(note.line), other.lesson.sentences(other.line))
    if not pairs:
        return None
    doubtful = None
    for pair in pairs:
        if pair.similarity >= _ALIKE and (found := _contradiction(note, match, pair)):
            if not _under_other_subjects(note, other, pair):
                return Judgement(PairKind.CONTRADICTION, f"the left {found}", pair)
            doubtful = Judgement(PairKind.OVERLAP, f"the left {found}, under another heading", pair)
    if doubtful and note.file != other.file:
        return doubtful
    if _same_text(note, other):
        if is_qualified(note, other.lesson) == is_qualified(other, note.lesson):
            return Judgement(PairKind.DUPLICATE, "the same text", pairs[0])
        return Judgement(PairKind.OVERLAP, "the same text under other headings", pairs[0])
    if match.similarity < least or _points_to(note, other) or _points_to(other, note):
        return None
    if note.file == other.file and not _is_repeat(note, other):
        return None
    return Judgement(PairKind.OVERLAP, _overlap_reason(pairs), pairs[0])


def _never_meet(note: Note, other: Note) -> bool:
    """Skills are loaded one at a time, and so are subagents' memories. Each may go its own way."""
    if note.file.kind is FileKind.SKILL and other.file.kind is FileKind.SKILL:
        return True
    ours, theirs = subagent_of(note.file.path), subagent_of(other.file.path)
    return bool(ours and theirs and ours != theirs)


def _points_to(rule: Note, other: Note) -> bool:
    """Whether a rule names the other's rule file or skill, which it then sums up on purpose.

    A rule that names a note is another matter: it often has all that the note has.
    """
    if FileKind.NOTE in (rule.file.kind, other.file.kind) or rule.file == other.file:
        return False
    path = other.file.path
    name = path.parent.name if other.file.kind is FileKind.SKILL else path.stem
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?:\.md\b|]])", rule.lesson.text))


def _contradiction(note: Note, match: Match, pair: SentencePair) -> str | None:
    ours, theirs = pair.ours.text, pair.theirs.text
    # A few words, such as "Severity: low", mean nothing without the note around them.
    if len(content_keys(ours)) < _SHORTEST_STATEMENT and match.similarity < RELATED:
        return None
    if _counts_other_things(note, match.note, ours, theirs):
        return None
    if is_forbidden(note):
        ours = f"not {ours}"
    if is_forbidden(match.note):
        theirs = f"not {theirs}"
    return conflicts.contradiction(ours, theirs, parallel=note.file == match.note.file)


def _counts_other_things(note: Note, other: Note, ours: str, theirs: str) -> bool:
    """Whether two numbers may differ because each sentence takes its subject from its own note.

    "The pool holds 20 connections" says whose value it gives, and "153 tests green" does not.
    """
    our_lead = conflicts.words_before_number(ours, theirs)
    their_lead = conflicts.words_before_number(theirs, ours)
    if our_lead is None or their_lead is None:
        return False
    if _on_other_steps(note, other, set(conflicts.numbers(ours))):
        return True
    if conflicts.may_number_its_subject(ours, theirs):
        return True
    our_subject = {word.key for word in our_lead if not word.filler}
    if our_subject.isdisjoint(word.key for word in their_lead):
        return True
    # One word, as in "Timeout: 30 s" or "Result: 9 passed", is a subject only with no note around.
    is_alone = any(len(sentences(each.lesson.without_title())) == 1 for each in (note, other))
    return min(len(our_lead), len(their_lead)) == 1 and not is_alone


def _under_other_subjects(note: Note, other: Note, pair: SentencePair) -> bool:
    """Whether each heading adds a subject of its own to the sentence, as "API" and "Web" do.

    "Upload limit" above a sentence on uploads adds none.
    """
    if is_forbidden(note) or is_forbidden(other):
        return False
    ours, theirs = _heading_words(note, pair.ours), _heading_words(other, pair.theirs)
    if ours <= theirs or theirs <= ours:
        return False
    return (ours ^ theirs).isdisjoint(content_keys(f"{pair.ours.text} {pair.theirs.text}"))


def _heading_words(note: Note, sentence: Sentence) -> set[str]:
    """Collect the words of a note's heading, and of the nearest one above a sentence in it."""
    lines_above = note.lesson.text.split("\n")[: max(sentence.line - note.line, 0)]
    nearest = _HEADING.findall("\n".join(lines_above))[-1:]
    return content_keys(" ".join([note.heading, *nearest]))


def _on_other_steps(note: Note, other: Note, stated: set[str]) -> bool:
    """Whether the headings number one thing differently, as "Step 1" and "Step 2" do."""
    ours, theirs = (dict(_NUMBERED.findall(caseless(each.heading))) for each in (note, other))
    return any(
        number != theirs.get(word, number) and number not in stated for word, number in ours.items()
    )


def _is_repeat(note: Note, other: Note) -> bool:
    """Whether one rule says another of its file again, shorter or in other words.

    The items of a file are often written to one pattern, but then each has a word of its own in
    the same place, or a name or a number that the other lacks.
    """
    if note.form is not Form.PROSE or other.form is not Form.PROSE:
        return False
    short, long = sorted((note.lesson.text, other.lesson.text), key=lambda t: len(content_keys(t)))
    these, those = set(conflicts.subject(short)), set(conflicts.subject(long))
    held = len(these & those)
    if held < _SHORTEST_REPEAT or held < _REPEATED_SHARE * len(these):
        return False
    new_numbers = set(conflicts.numbers(short)) - set(conflicts.numbers(long))
    if new_numbers or conflicts.new_names(short, long):
        return False
    changes = edits(content_words(short), content_words(long))
    is_pattern = all(len(edit.ours) == len(edit.theirs) for edit in changes)
    return these <= those or not is_pattern


def _same_text(note: Note, other: Note) -> bool:
    ours, theirs = note.lesson, other.lesson
    if ours.fields.keys() != theirs.fields.keys():
        return False
    same_fields = all(is_copy(text, theirs.fields[name]) for name, text in ours.fields.items())
    return same_fields and is_copy(ours.without_title(), theirs.without_title())


def _overlap_reason(pairs: list[SentencePair]) -> str:
    alike = sum(pair.similarity >= _ALIKE for pair in pairs)
    if alike == 1 and (found := small_difference(pairs[0].ours.text, pairs[0].theirs.text)):
        return f"the left {found}"
    return count(alike, "similar sentence") if alike else "the same subject"
