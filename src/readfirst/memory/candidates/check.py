"""The whole check: merge the batch, compare it with memory, and add the hints."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from readfirst.client.folders import project_root
from readfirst.memory.candidates import batch, twins
from readfirst.memory.candidates.arrays import Fields, Item, check_count, objects
from readfirst.memory.candidates.model import Band, Candidate, Hint
from readfirst.memory.notes import parse, places
from readfirst.memory.notes.files import Warn
from readfirst.memory.notes.model import Lesson
from readfirst.quick.system import faults

_NEED_A_PERSON = (Band.MODERATE, Band.UNKNOWN)


def check(
    items: list[Item], project: Path, folders: Sequence[Path] | None, warn: Warn
) -> list[Fields]:
    """Return the merged candidates, in input order, each with its hint."""
    check_count(len(items), "input")
    groups = batch.merge(items, warn)
    members = [member for group in groups for member in group.members]
    lessons = [member.lesson() for member in members if isinstance(member, Candidate)]
    scored = iter(_score(lessons, project, folders, warn) if lessons else [])
    results = []
    for group, twin in zip(groups, twins.remarks(groups), strict=True):
        hints = [
            next(scored) if isinstance(member, Candidate) else Hint(Band.UNKNOWN, member)
            for member in group.members
        ]
        hint = _agreed(hints)
        if twin:
            hint = replace(hint, reason=f"{hint.reason}; {twin}")
        results.append(group.fields | hint.as_fields())
    return results


def check_values(
    candidates: Iterable[Fields],
    memory: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None,
    project: str | os.PathLike[str] | None,
) -> list[Fields]:
    """Run the check for `readfirst.memory.dedup`, whose arguments these are."""
    if isinstance(memory, str | os.PathLike):
        memory = [memory]
    folders = None if memory is None else [Path(folder) for folder in memory]
    root = project_root() if project is None else Path(project).absolute()
    # These three can be iterated, but are refused as they are, by their own name.
    array = candidates if isinstance(candidates, dict | str | bytes) else list(candidates)
    messages: list[str] = []
    results = check(objects(array, "candidates"), root, folders, messages.append)
    for message in messages:
        warnings.warn(message, stacklevel=3)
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
        faults.log(error)
        reason = f"the scorer cannot run: {type(error).__name__}: {error}"
    warn(reason)
    return [Hint(Band.UNKNOWN, reason)] * len(lessons)


def _agreed(hints: list[Hint]) -> Hint:
    """Give one hint for a survivor and those it absorbed. Where they differ, a person looks."""
    own = hints[0]
    if own.band in _NEED_A_PERSON or all(hint.band == own.band for hint in hints):
        return own
    for hint in hints:
        if hint.band in _NEED_A_PERSON:
            return replace(hint, reason=f"a candidate in merged_from: {hint.reason}")
    known = next(hint for hint in hints if hint.band is Band.HIGH)
    return Hint(Band.MODERATE, "only some of the merged candidates are in memory", known.target)
