"""The whole check: merge the batch, compare it with memory, and add the hints."""

from collections.abc import Sequence
from pathlib import Path

from readfirst.memory.candidates import batch
from readfirst.memory.candidates.arrays import Fields, Item, check_count
from readfirst.memory.candidates.model import Candidate, Hint
from readfirst.memory.notes import parse, places
from readfirst.memory.notes.files import Warn
from readfirst.memory.notes.model import Lesson


def check(
    items: list[Item], project: Path, folders: Sequence[Path] | None, warn: Warn
) -> list[Fields]:
    check_count(len(items), "input")
    groups = batch.merge(items, warn)
    members = [member for group in groups for member in group.members]
    lessons = [member.lesson() for member in members if isinstance(member, Candidate)]
    scored = iter(_score(lessons, project, folders, warn) if lessons else [])
    results = []
    for group in groups:
        hints = [
            next(scored) if isinstance(member, Candidate) else Hint("unknown", member)
            for member in group.members
        ]
        hint = _agreed(hints)
        results.append(group.fields | hint.as_fields())
    return results


def _score(
    lessons: list[Lesson], project: Path, folders: Sequence[Path] | None, warn: Warn
) -> list[Hint]:
    try:
        from readfirst.memory.candidates.bands import Scorer  # It may be what is broken.

        scorer = Scorer(parse.load(places.find(project, folders), warn))
        return [scorer.hint(lesson) for lesson in lessons]
    except places.UnscannableError as error:
        reason = str(error)
    except Exception as error:  # Whatever broke, the candidates must still reach the user.
        reason = f"the scorer cannot run: {type(error).__name__}: {error}"
    warn(reason)
    return [Hint("unknown", reason)] * len(lessons)


def _agreed(hints: list[Hint]) -> Hint:
    """Give one hint for a survivor and those it absorbed. Where they differ, a person looks."""
    own = hints[0]
    if own.band in ("Moderate", "unknown") or all(hint.band == own.band for hint in hints):
        return own
    for hint in hints:
        if hint.band in ("Moderate", "unknown"):
            return hint._replace(reason=f"a candidate in merged_from: {hint.reason}")
    known = next(hint for hint in hints if hint.band == "High")
    return Hint("Moderate", "only some of the merged candidates are in memory", known.target)
