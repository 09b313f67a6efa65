"""All that `readfirst memory` finds."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from readfirst.memory import stale
from readfirst.memory.notes import mirrors, parse, places
from readfirst.memory.notes.files import FileKind, MemoryFile, Warn
from readfirst.memory.notes.mirrors import Mirror
from readfirst.memory.notes.model import Note
from readfirst.memory.review import index, pairs
from readfirst.memory.review.pairs import Pair
from readfirst.memory.review.problems import Problem, ProblemKind, problem_id
from readfirst.memory.stale import StalePath


@dataclass(frozen=True)
class Entry:
    """A file, as `--files` lists it."""

    path: str
    kind: FileKind
    bytes: int
    date: str
    findings: int


@dataclass(frozen=True)
class Report:
    files: list[MemoryFile]
    notes: list[Note]
    pairs: list[Pair]
    problems: list[Problem]

    def rules(self) -> list[Note]:
        return [note for note in self.notes if note.file.kind is not FileKind.NOTE]

    def ids(self) -> set[str]:
        return {pair.id for pair in self.pairs} | {problem.id for problem in self.problems}

    def without(self, ids: set[str]) -> "Report":
        kept_pairs = [pair for pair in self.pairs if pair.id not in ids]
        kept_problems = [problem for problem in self.problems if problem.id not in ids]
        return Report(self.files, self.notes, kept_pairs, kept_problems)

    def reading_list(self) -> list[Entry]:
        """List the files as the findings name them, then the oldest first, and skills last."""
        named = [problem.path for problem in self.problems]
        named += [
            side.path for pair in self.pairs for side in (pair.left, pair.right, *pair.others)
        ]
        findings = Counter(named)
        ranks = {path: rank for rank, path in enumerate(findings)}
        dates = {note.file: note.date for note in self.notes}
        entries = []
        for file in self.files:
            if os.path.isfile(file.path):
                status = file.path.stat()
                day = dates.get(file) or date.fromtimestamp(status.st_mtime).isoformat()
                entries.append(
                    Entry(file.name, file.kind, status.st_size, day, findings[file.name])
                )

        def order(entry: Entry) -> tuple[bool, int, str]:
            return entry.kind is FileKind.SKILL, ranks.get(entry.path, len(ranks)), entry.date

        return sorted(entries, key=order)


def review(project: Path, folders: Sequence[Path] | None, warn: Warn) -> Report:
    """Check the memory in `folders`, or else all of the project's."""
    every_file = places.find(project, folders)
    files = mirrors.fold(project, every_file)
    mirrored = mirrors.find(project, every_file)
    notes = parse.load(files, warn)
    with ThreadPoolExecutor(1) as pool:  # Git walks the history while the notes are compared.
        stale_paths = pool.submit(stale.find, project, files, mirrored, warn)
        found_pairs = pairs.find(notes, notes, pairs.WORTH_LISTING)
    problems = _index_problems(every_file, mirrored)
    problems += _stale_problems(stale_paths.result(), problems)
    problems += [_drifted(mirror) for mirror in mirrored if mirror.has_drifted()]
    problems.sort(key=lambda problem: list(ProblemKind).index(problem.kind))
    return Report(files, notes, found_pairs, problems)


def _index_problems(files: list[MemoryFile], mirrored: list[Mirror]) -> list[Problem]:
    """Check each folder against its own index, and tell once what a mirror repeats."""
    shared_name = {mirror.own.name: mirror.shared.name for mirror in mirrored}
    found: dict[object, Problem] = {}
    for problem in index.check(files):
        name = shared_name.get(problem.path, problem.path)
        found.setdefault((name, problem.line, problem.reason), problem)
    return list(found.values())


def _stale_problems(
    found: dict[MemoryFile, list[StalePath]], index_problems: list[Problem]
) -> list[Problem]:
    """Make one problem of each file, the worst first. A dead link has been told of already."""
    dead_links = {(p.path, p.line) for p in index_problems if p.kind is ProblemKind.DEAD_LINK}
    problems = []
    for file, every_path in found.items():
        if paths := [path for path in every_path if (file.name, path.line) not in dead_links]:
            kind = ProblemKind.STALE_PATH
            name = problem_id(kind, file, "\n".join(sorted(path.path for path in paths)))
            reason = f"names {stale.describe(paths)}"
            problems.append(Problem(name, kind, file.name, paths[0].line, reason, paths))
    return sorted(problems, key=lambda problem: -len(problem.stale_paths))


def _drifted(mirror: Mirror) -> Problem:
    name = problem_id(ProblemKind.DRIFTED, mirror.shared, mirror.shared.read() + mirror.own.read())
    age = "newer" if mirror.newer() == mirror.own else "older"
    reason = f"differs from its {age} copy, {mirror.own.name}"
    return Problem(name, ProblemKind.DRIFTED, mirror.shared.name, None, reason)
