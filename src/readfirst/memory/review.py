"""Existing memory, checked against itself."""

from collections import Counter
from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel

from readfirst.memory import changes
from readfirst.memory.diff import differing_spans
from readfirst.memory.lesson import Note
from readfirst.memory.lexicon import FILLER, NEGATION
from readfirst.memory.notes import untitled
from readfirst.memory.scorer import Match, Scorer, is_forbidden, is_qualified
from readfirst.memory.words import fold, sentences, tidy, tokens
from readfirst.system.terminal import count

# Nobody asked about these pairs, so they must be closer than a candidate and its note. Items of
# one rule file must be closer still: their author wrote them to be alike.
_ACROSS_FILES = 0.55
_WITHIN_A_FILE = 0.8

Kind = Literal["contradiction", "duplicate", "overlap"]
NAMES: dict[Kind, str] = {
    "contradiction": "likely contradiction",
    "duplicate": "duplicate",
    "overlap": "overlap",
}


class Side(BaseModel):
    path: str
    line: int | None
    text: str
    differs: list[tuple[int, int]]


class Finding(BaseModel):
    kind: Kind
    reason: str
    left: Side
    right: Side


class Report(BaseModel):
    version: Literal[1] = 1
    notes: int
    findings: list[Finding]


def summary(findings: list[Finding]) -> str:
    """Such as "1 likely contradiction, 2 duplicates"."""
    counts = Counter(finding.kind for finding in findings)
    return ", ".join(count(counts[kind], name) for kind, name in NAMES.items() if counts[kind])


def review(notes: list[Note], only: Collection[str] | None = None) -> Report:
    """Every pair worth a look, or those with a side whose path is in `only`."""
    scorer = Scorer(notes)
    found: dict[frozenset[int], Finding] = {}
    for at, note in enumerate(notes):
        if only is not None and note.path not in only:
            continue
        for match in scorer.matches(note.lesson, 0.3, but=at):
            pair = frozenset((at, match.at))
            if pair not in found and (finding := _finding(scorer, note, match)):
                found[pair] = finding
    findings = sorted(found.values(), key=lambda finding: list(NAMES).index(finding.kind))
    return Report(notes=len(notes), findings=findings)


def _finding(scorer: Scorer, note: Note, match: Match) -> Finding | None:
    def finding(kind: Kind, reason: str, ours: str, theirs: str) -> Finding:
        these, those = differing_spans(ours, theirs) if kind != "duplicate" else ([], [])
        left = Side(path=note.path, line=note.line, text=ours, differs=these)
        right = Side(path=match.note.path, line=match.note.line, text=theirs, differs=those)
        return Finding(kind=kind, reason=reason, left=left, right=right)

    by_fields = note.lesson.fields and match.note.lesson.fields and match.dimensions >= 3
    least = _WITHIN_A_FILE if note.path == match.note.path else _ACROSS_FILES
    if match.likeness.score < least and not match.copy and not by_fields:
        return None
    pairs = scorer.differing(note.lesson, match, least)
    for ours, theirs in pairs:
        both = ((ours, note), (theirs, match.note))
        if conflict := changes.likely_conflict(*(f"not {t}" if _banned(n) else t for t, n in both)):
            return finding("contradiction", f"the left {conflict}", ours, theirs)
    if match.copy and note.lesson.fields.keys() == match.note.lesson.fields.keys():
        if is_qualified(note.lesson, match.note) != is_qualified(match.note.lesson, note):
            ours, theirs = (f"{n.under} {n.lesson.text}".strip() for n in (note, match.note))
            kind: Kind = "overlap" if _banned(note) == _banned(match.note) else "contradiction"
            return finding(kind, "the same text under other headings", ours, theirs)
        return finding("duplicate", "the same text", *map(_opening, (note, match.note)))
    ours, theirs = pairs[0] if pairs else match.likeness[1:]
    difference = changes.difference(ours, theirs)
    return finding(
        "overlap", f"the left {difference}" if difference else "a shared sentence", ours, theirs
    )


def _banned(note: Note) -> bool:
    """A rule under a heading that forbids and says no more: "Never", but not "Do not forget"."""
    heading = fold(tidy(note.under.rpartition(" / ")[2])).replace("don'ts", "never")
    rest, negations = NEGATION.subn(" ", heading)
    bare = tokens(rest) <= FILLER | {"below", "following", "things"}
    return bool(note.line and negations and bare) and is_forbidden(note)


def _opening(note: Note) -> str:
    return next(sentences(untitled(note.lesson.text)), note.lesson.text)
