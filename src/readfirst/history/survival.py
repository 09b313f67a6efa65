"""Whether the changes of commits that no ref reaches live on, in the files or in other commits."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from readfirst.history import lines
from readfirst.history.contents import as_text, blobs, git_name, on_disk, text_on_disk
from readfirst.history.holdings import Holdings
from readfirst.history.output import is_by_product
from readfirst.history.provenance import Provenance
from readfirst.quick.core.text import is_generated
from readfirst.quick.history.records import FileChange, Version
from readfirst.quick.history.repository import blob_ids, differences, split, stashes
from readfirst.quick.system import git
from readfirst.quick.system.deadline import Deadline

# A stash reaches the commit that it was made on, but only until it is popped.
LASTING_REFS = ("--exclude=refs/stash", "--all")
LATER_COMMITS = 1000  # among which a squash is looked for
_CHANGES = (
    *("log", "--raw", "-z", "--no-abbrev", "--no-renames", "--root", "--format="),
    "--diff-merges=first-parent",
)


@dataclass
class Survival:
    """What has become of the changes from `base` to `tip`."""

    repo: str
    base: str
    tip: str
    provenance: Provenance
    holdings: Holdings
    deadline: Deadline

    def is_whole(self, rival: str = "") -> bool:
        """Whether all of it lives on. `rival` is the commit that a reset or a rebase went to."""
        return not any(self._is_lost(change, rival) for change in self._changes)

    def mostly_lost(self, but: set[str]) -> list[str]:
        """List the files most of whose new text is gone, other than some paths."""
        found = []
        for change in self._changes:
            if change.after is None or change.path in but:
                continue
            if not self.provenance.is_as_left(change.path):  # the user has resolved it
                continue
            if self._is_kept_whole(change):
                continue
            if added := self._added(change):
                missing = self._missing(change, added)
                is_lost = 2 * len(missing - self._excused(change, missing)) > len(added)
            else:
                is_lost = self._is_file_lost(change)
            found += [change.path] if is_lost else []
        return found

    @property
    def later_commits(self) -> tuple[str, ...]:
        """The arguments by which git lists the commits that a ref reaches after `base`."""
        return (f"-{LATER_COMMITS}", *LASTING_REFS, *([f"^{self.base}"] if self.base else []), "--")

    @cached_property
    def _changes(self) -> list[FileChange]:
        found = differences(self.repo, self.base, self.tip, self.deadline.left)
        changes = [
            FileChange(path, *pair) for path, pair in found.items() if not is_by_product(path)
        ]
        self.provenance.contents.expect(changes)
        return changes

    @cached_property
    def _later(self) -> dict[str, list[str]]:
        """Each path's blobs in the stashes, and in the commits that a ref reaches after `base`."""
        listed = git.run(self.repo, *_CHANGES, *self.later_commits, timeout=self.deadline.left)
        if shelves := stashes(self.repo, self.deadline.left):
            untracked = (f"{stash}^3" for stash in shelves)
            alone = ("--no-walk", "--ignore-missing", *shelves, *untracked, "--")
            listed += git.run(self.repo, *_CHANGES, *alone, timeout=self.deadline.left)
        entries, found = split(listed), defaultdict(list)
        for summary, name in zip(entries[::2], entries[1::2], strict=False):
            found[os.path.join(self.repo, name)].append(summary.split()[3])
        return found

    @cached_property
    def _is_taken_up(self) -> bool:
        """Whether any of its new lines lives on unchanged."""
        return any(
            self._is_kept_whole(change) or self._missing(change, added) < added
            for change in self._changes
            if (added := self._added(change))
        )

    @cached_property
    def _later_blobs(self) -> set[str]:
        return {blob for own in self._later.values() for blob in own}

    def _is_lost(self, change: FileChange, rival: str) -> bool:
        if change.after and self._is_kept_whole(change):
            return False
        if not (added := self._added(change)):
            return self._is_file_lost(change)
        if missing := self._missing(change, added):
            missing -= self._reworked(change, missing, rival)
        return bool(missing and missing - self._excused(change, missing))

    def _is_kept_whole(self, change: FileChange) -> bool:
        assert change.after
        if change.after.digest in self._later_blobs:
            return True
        now = Version.at(change.path)
        if now is None or now.is_folder:
            return False
        with suppress(OSError):
            return change.after.digest in blob_ids(on_disk(change.path, now), change.after)
        return False

    def _text(self, change: FileChange) -> str:
        return self.provenance.contents.text(change.after) or ""

    def _later_texts(self, path: str) -> list[str]:
        texts = (as_text(data) or "" for data in blobs(self.repo, self._later[path]).values())
        return [text_on_disk(path), *texts]

    def _added(self, change: FileChange) -> set[str]:
        old = self.provenance.contents.text(change.before) or ""
        return lines.keys(self._text(change)).keys() - lines.keys(old)

    def _deleted(self, change: FileChange) -> set[str]:
        old = self.provenance.contents.text(change.before) or ""
        return lines.keys(old).keys() - lines.keys(self._text(change))

    def _missing(self, change: FileChange, added: set[str]) -> set[str]:
        """Pick the new lines that no later version of the file has."""
        if is_generated(self._text(change)):
            return set()
        return added.difference(*map(lines.keys, self._later_texts(change.path)))

    def _is_file_lost(self, change: FileChange) -> bool:
        """Judge a change that adds no line: a removal, a cut, or a binary file."""
        contents = self.provenance.contents
        if change.after is None:
            return os.path.lexists(change.path) and not self._later[change.path]
        if contents.text(change.before) is None or contents.text(change.after) is None:
            data = contents.data(change.after)
            return not (data and self.holdings.has_whole(change.path, data))
        deleted = self._deleted(change)
        texts = self._later_texts(change.path) if deleted else []
        return bool(texts) and all(deleted <= lines.keys(text).keys() for text in texts)

    def _reworked(self, change: FileChange, keys: set[str], rival: str) -> set[str]:
        """Pick the lines whose place a similar one took.

        The rival's is someone else's change to the same line, unless the work has been taken up.
        """
        text, earlier = self._text(change), self._deleted(change)
        versions = [lines.text_hunks(text, later) for later in self._later_texts(change.path)]
        found = set().union(*(lines.reworked(hunks, keys, earlier) for hunks in versions))
        if not (found and rival) or self._is_taken_up:
            return found
        name = git_name(change.path, self.repo)
        for data in blobs(self.repo, [f"{rival}:{name}"]).values():
            found -= lines.reworked(lines.text_hunks(text, as_text(data) or ""), keys, earlier)
        return found

    def _excused(self, change: FileChange, keys: set[str]) -> set[str]:
        """Pick the lines that an agent has typed over knowingly, or moved to another file."""
        typed_over = self.provenance.typed_over(change.path)
        return keys & (typed_over | self.holdings.moved(change.path, keys))
