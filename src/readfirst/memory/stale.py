"""Notes and rules that name a file which has since been deleted or moved."""

import math
import os
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from readfirst.memory.notes import front_matter, mirrors, places
from readfirst.memory.notes.files import MemoryFile, Warn
from readfirst.memory.notes.mirrors import Mirror
from readfirst.memory.paths import mentions
from readfirst.memory.paths.commits import Commit, Commits, NoCommitsError, Removal, ignored
from readfirst.memory.paths.matching import Matcher
from readfirst.memory.paths.mentions import Mention
from readfirst.quick.system import faults, git, state
from readfirst.quick.system.shims import fingerprint
from readfirst.system import activity
from readfirst.system.terminal import count, printable

MOST_NAMED = 3
_MOST_LINES = 5


@dataclass(frozen=True)
class StalePath:
    line: int
    path: str  # As the note has it.
    moved_to: str | None  # Relative to the project, if it lies inside.

    def describe(self) -> str:
        return f"{self.path} (now {self.moved_to})" if self.moved_to else f"{self.path} (deleted)"


def find(
    project: Path, files: list[MemoryFile], mirrored: list[Mirror], warn: Warn
) -> dict[MemoryFile, list[StalePath]]:
    """Find the paths that a commit has deleted or moved since their line was written."""
    project = project.resolve()
    try:
        commits = Commits(project)
        removals = commits.removals()
        gone = _gone(project, files, removals)
        if not gone:
            return {}
        written = commits.lines_written(_past_and_present_paths(files, removals))
    except NoCommitsError:
        return {}
    except git.GitError as error:
        warn(f"paths in memory were not checked: {error}")
        return {}
    originals = {each.shared: each.own for each in mirrored if not each.has_drifted()}
    named_in = {mention.file for mention in gone}
    dates = {file: _Dates(file, written, originals.get(file)) for file in named_in}
    stale = {
        mention: removal
        for mention, removal in gone.items()
        if dates[mention.file].is_before(mention.line, removal.commit)
    }
    return _by_file(project, stale)


def after_removal(project: str, session: str, gone: dict[str, str | None]) -> list[str]:
    """Return lines for the model about the notes that name what a call has removed or moved.

    `gone` maps each old path to its new one, or to None. All are absolute. A session hears of each
    path in each note once. This raises nothing, since the call's other notices must get through.
    """
    try:
        return _notices(Path(project), session, gone)
    except Exception as error:
        faults.log(error)
        return []


def describe(paths: list[StalePath]) -> str:
    """List stale paths, as in "a.py (deleted), b.py (now lib/b.py) and 2 more paths"."""
    named = ", ".join(path.describe() for path in paths[:MOST_NAMED])
    rest = len(paths) - MOST_NAMED
    return f"{named} and {count(rest, 'more path')}" if rest > 0 else named


def _notices(project: Path, session: str, gone: dict[str, str | None]) -> list[str]:
    root = project.resolve()
    removals = [Removal(_real(old), new and _real(new)) for old, new in gone.items()]
    files = mirrors.fold(project, places.find(project))
    log = os.path.join(state.session_folder(session), "stale.jsonl")
    told = {record.get("id") for record in state.records(log)}

    def key(mention: Mention, removal: Removal) -> str:
        return fingerprint(f"{mention.file.name}\n{removal.path}")

    found = _gone(root, files, removals)
    untold = {mention: each for mention, each in found.items() if key(mention, each) not in told}
    for new_key in {key(mention, removal) for mention, removal in untold.items()}:
        state.append(log, {"id": new_key})
    lines = []
    for file, paths in _by_file(root, untold).items():
        activity.record(str(project), "memory", finding="stale_path", paths=[file.name])
        numbers = ",".join(dict.fromkeys(str(path.line) for path in paths[:MOST_NAMED]))
        lines.append(f"readfirst: {file.name}:{numbers} still names {describe(paths)}.")
    if len(lines) > _MOST_LINES:
        more = count(len(lines) - _MOST_LINES, "more file")
        lines[_MOST_LINES:] = [f"readfirst: so do {more} of memory."]
    if lines:
        lines[-1] += " If the change is to stay, bring that memory up to date."
    return [printable(line) for line in lines]


def _gone(
    project: Path, files: list[MemoryFile], removals: list[Removal]
) -> dict[Mention, Removal]:
    if not removals:
        return {}
    matcher = Matcher(project, removals)
    gone = {}
    for file in files:
        text = file.read()
        found = mentions.find(project, file, text) if matcher.may_be_in(text) else []
        for mention in found:
            removal = matcher.removal(mention)
            if removal and not _knows_of_move(mention, removal, found):
                gone[mention] = removal
    return _without_ignored(project, gone)


def _without_ignored(project: Path, gone: dict[Mention, Removal]) -> dict[Mention, Removal]:
    """Leave out what git ignores, such as `.env`: it comes and goes in each checkout."""
    meanings = {
        mention: {removal.path, posixpath.normpath(f"{project.as_posix()}/{mention.path}")}
        for mention, removal in gone.items()
    }
    local = ignored(project, set().union(*meanings.values()))
    return {mention: each for mention, each in gone.items() if local.isdisjoint(meanings[mention])}


def _past_and_present_paths(files: list[MemoryFile], removals: list[Removal]) -> set[Path]:
    present = {file.path.resolve() for file in files}
    names = {path.as_posix() for path in present}
    return present | {Path(removal.path) for removal in removals if removal.moved_to in names}


def _knows_of_move(mention: Mention, removal: Removal, in_file: list[Mention]) -> bool:
    """Whether the line names the new path too, or the note names the folder of a bare name."""
    if not removal.moved_to:
        return False
    folder, _, name = removal.moved_to.rpartition("/")
    for other in in_file:
        ending = "/" + other.path.strip("/")
        if mention.path == name and "/" in other.path and folder.endswith(ending):
            return True
        is_new_path = removal.moved_to.endswith(ending) and not removal.path.endswith(ending)
        if other.line == mention.line and is_new_path:
            return True
    return False


def _by_file(project: Path, stale: dict[Mention, Removal]) -> dict[MemoryFile, list[StalePath]]:
    """Group by file, with the first mention of each path."""
    found: dict[MemoryFile, dict[str, StalePath]] = defaultdict(dict)
    for mention, removal in stale.items():
        moved_to = None
        if removal.moved_to and os.path.lexists(removal.moved_to):
            moved_to = places.shown_path(Path(removal.moved_to), project)
        found[mention.file].setdefault(
            removal.path, StalePath(mention.line, mention.path, moved_to)
        )
    return {file: list(paths.values()) for file, paths in found.items()}


def _real(path: str) -> str:
    """Resolve the folders of a path. Its last part may be a link that was itself removed."""
    folder, name = os.path.split(path)
    return f"{_real_folder(folder)}/{name}"


@lru_cache(maxsize=256)
def _real_folder(folder: str) -> str:
    return Path(folder).resolve().as_posix()


class _Dates:
    """When the lines of one file were written: by git, or else by the note's date.

    A mirror may have been copied and committed long after its `original` was written.
    """

    def __init__(
        self, file: MemoryFile, written: dict[bytes, Commit], original: MemoryFile | None
    ) -> None:
        lines = file.path.read_bytes().split(b"\n")
        self._commits = {number: written.get(line.strip()) for number, line in enumerate(lines, 1)}
        self._time = _modified(file)
        self._original_time = _modified(original) if original else math.inf

    def is_before(self, line: int, commit: Commit | None) -> bool:
        if commit is None:
            return True
        added = self._commits.get(line)
        if added == commit:
            return False
        if self._original_time < commit.time:
            return True
        return added.age > commit.age if added else self._time < commit.time


def _modified(file: MemoryFile) -> float:
    """Return the time in a note's `modified`, or else the file's. A day counts to its end."""
    header = front_matter.load_lines(front_matter.split(file.read()).header or "")
    text = header.get("modified", "").strip("'\" ")
    try:
        time = datetime.fromisoformat(text)
        if ":" not in text:
            time += timedelta(days=1)
        return time.timestamp()
    except (ValueError, OverflowError, OSError):
        return file.path.stat().st_mtime
