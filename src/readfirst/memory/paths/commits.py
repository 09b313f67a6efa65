"""What a project's commits tell: which files went, and when a line of memory was written."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from readfirst.quick.system import git

_MOST_COMMITS = 20_000
_MOST_SECONDS = 30
_MOST_HALVINGS = 6
_MOST_PATHSPECS = 200  # Their names must fit on a command line.
_PATCH = ("-p", "--unified=0", "--text", "--no-ext-diff", "--no-textconv")


@dataclass(frozen=True)
class Commit:
    time: int
    age: int  # 0 for the newest. Unlike times, no two are equal, and a parent's is greater.


@dataclass(frozen=True)
class Removal:
    path: str  # Absolute, with forward slashes, as is the next.
    moved_to: str | None
    commit: Commit | None = None  # None for what a call has only just removed.


class NoCommitsError(Exception):
    """There is no git, no repository or no commit yet."""


def ignored(project: Path, paths: Iterable[str]) -> set[str]:
    """Pick the paths that git ignores."""
    # One path outside the repository would fail them all.
    inside = [path for path in paths if path.startswith(f"{project.as_posix()}/")]
    if not inside:
        return set()
    # Git cannot see that a missing path was a folder, so each is asked for both ways.
    names = os.fsencode("".join(f"{path}\0{path}/\0" for path in inside))
    try:
        listing = git.run(str(project), "check-ignore", "--stdin", "-z", stdin=names)
    except git.GitError:  # It fails if there is none.
        return set()
    return {path.removesuffix("/") for path in os.fsdecode(listing).split("\0")}


class Commits:
    """The latest commits of HEAD. Every method may raise `GitError`."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._deadline = time.monotonic() + _MOST_SECONDS
        options = ("--date-order", "--timestamp", f"--max-count={_MOST_COMMITS}")
        try:
            listing = self._run("rev-list", *options, "HEAD", "--")
        except git.GitTimeout:
            raise
        except git.GitError as error:
            raise NoCommitsError from error
        self._by_id = {}
        for age, line in enumerate(listing.splitlines()):
            timestamp, commit_id = line.split()
            self._by_id[commit_id] = Commit(int(timestamp), age)

    def removals(self) -> list[Removal]:
        """List the files that were deleted or moved, newest first, each with its last place."""
        deleting = self._diffs(self._by_id, "--relative", "--no-patch", "--diff-filter=D").split()
        fields = iter(self._moves(deleting, _MOST_HALVINGS).split(b"\0")[:-1])
        found = []
        last_place: dict[str, str | None] = {}
        commit = None
        for field in fields:
            if field in self._by_id:
                commit = self._by_id[field]
                continue
            path, moved_to = self._absolute(next(fields)), None
            if field.startswith(b"R"):
                moved_to = self._absolute(next(fields))
                moved_to = last_place.get(moved_to, moved_to)
            last_place[path] = moved_to
            found.append(Removal(path, moved_to, commit))
        return found

    def lines_written(self, files: Iterable[Path]) -> dict[bytes, Commit]:
        """Map each committed line of these files, stripped, to the newest commit that added it.

        A file that is renamed, or split off from another of them, adds only what it changes.
        This takes one walk of the history, where `git blame` would take one for each file.
        """
        pathspecs = self._pathspecs(files)
        if not pathspecs:
            return {}
        written: dict[bytes, Commit] = {}
        # What no commit is seen to add is older than all, as in a shallow clone.
        oldest = commit = Commit(0, len(self._by_id))
        for line in self._diffs(self._by_id, "-C", *_PATCH, "--", *pathspecs).split(b"\n"):
            if line.startswith(b"+"):
                written.setdefault(line[1:].strip(), commit)
            else:
                commit = self._by_id.get(line, commit)
        nothing = self._run("hash-object", "-t", "tree", "--stdin").decode().strip()
        for line in self._run("diff-tree", *_PATCH, nothing, "HEAD", "--", *pathspecs).split(b"\n"):
            if line.startswith(b"+"):
                written.setdefault(line[1:].strip(), oldest)
        return written

    def _pathspecs(self, files: Iterable[Path]) -> list[str]:
        """Name each file in the project, or a note's whole folder, which keeps the list short."""
        names = set()
        for file in files:
            real = file.resolve()
            if real.is_relative_to(self._project):
                name = real.relative_to(self._project)
                names.add(name.parent if ".claude" in name.parts[:-2] else name)
        if len(names) > _MOST_PATHSPECS:
            return ["*.md"]
        return [f":(literal){name.as_posix()}" for name in sorted(names)]

    def _moves(self, commit_ids: list[bytes], halvings: int) -> bytes:
        """List what these commits deleted and moved.

        To see that a changed file has moved, git needs its text, which a partial clone may lack.
        The commits that fail so are narrowed down, and in them only unchanged files count as moved.
        """
        options = ("--relative", "--name-status", "-z", "--diff-filter=DR")
        try:
            return self._diffs(commit_ids, "-M", *options)
        except git.GitTimeout:
            raise
        except git.GitError:
            if halvings == 0 or len(commit_ids) == 1:
                return self._diffs(commit_ids, "-M100%", *options)
        middle = len(commit_ids) // 2
        halves = (commit_ids[:middle], commit_ids[middle:])
        return b"".join(self._moves(half, halvings - 1) for half in halves)

    def _diffs(self, commit_ids: Iterable[bytes], *options: str) -> bytes:
        listing = b"".join(commit_id + b"\n" for commit_id in commit_ids)
        return self._run("diff-tree", "--stdin", "-r", *options, stdin=listing)

    def _run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        left = self._deadline - time.monotonic()
        return git.run(str(self._project), *arguments, stdin=stdin, timeout=left)

    def _absolute(self, name: bytes) -> str:
        return f"{self._project.as_posix()}/{os.fsdecode(name)}"
