"""The whole check: merge the batch, compare it with memory, and add the hints."""

from collections.abc import Sequence
from pathlib import Path

from readfirst.memory import batch, store
from readfirst.memory.arrays import VERSION, Fields, Item, check_count
from readfirst.memory.candidates import Candidate
from readfirst.memory.files import Warn
from readfirst.memory.lesson import VERDICTS, Hint, Lesson
from readfirst.system.terminal import printable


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
        results.append(
            {
                **group.fields,
                "overlap_band": hint.band,
                "overlap_target": hint.target,
                "overlap_reason": printable(hint.reason),
                "verdict_hint": VERDICTS[hint.band],
                "dedup_version": VERSION,
            }
        )
    return results


def _score(
    lessons: list[Lesson], project: Path, folders: Sequence[Path] | None, warn: Warn
) -> list[Hint]:
    try:
        from readfirst.memory import scorer

        return scorer.score(lessons, store.load(project, folders, warn))
    except store.UnscannableError as error:
        reason = str(error)
    except Exception as error:  # Whatever broke, the candidates must still reach the user.
        reason = f"the scorer cannot run: {type(error).__name__}: {error}"
    warn(reason)
    return [Hint("unknown", reason)] * len(lessons)


def _agreed(hints: list[Hint]) -> Hint:
    """One hint for a survivor and those it absorbed. Where they differ, a person looks."""
    own = hints[0]
    if own.band in ("Moderate", "unknown") or all(hint.band == own.band for hint in hints):
        return own
    for hint in hints:
        if hint.band in ("Moderate", "unknown"):
            return hint._replace(reason=f"a candidate in merged_from: {hint.reason}")
    known = next(hint for hint in hints if hint.band == "High")
    return Hint(
        "Moderate", "some of the merged candidates are in memory, but not all", known.target
    )
