"""Where content may live on after it has left a file: in git, or in another file."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from readfirst.history import archives, lines
from readfirst.history.contents import Contents, as_text, blobs, git_name, on_disk, text_on_disk
from readfirst.history.provenance import Provenance
from readfirst.quick.history.records import RefMove, Version
from readfirst.quick.history.refs import STASH
from readfirst.quick.history.repository import blob_ids, stashes
from readfirst.quick.history.snapshot import Snapshot
from readfirst.quick.history.store import digest_of
from readfirst.quick.system import faults, git
from readfirst.quick.system.deadline import Deadline

_RECENT_COMMITS = 50
_OBJECTS = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing")
_STAGED = re.compile(rb"^\d+ (\w+) \d\t", re.MULTILINE)
_MAX_FILES = 2000  # of those that the session has changed, the latest


@dataclass
class GitObjects:
    """The blobs that the index, the stashes and the latest commits of all refs reach.

    That a blob exists says too little: git prunes one that nothing reaches.
    """

    ids: set[str] = field(default_factory=set)
    by_path: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


class Holdings:
    """Looks each place up when it is first needed, as it is now."""

    def __init__(
        self, contents: Contents, provenance: Provenance, session: str, deadline: Deadline
    ) -> None:
        self._contents, self._provenance = contents, provenance
        self._session, self._deadline = session, deadline
        self._objects: dict[str, GitObjects] = {}

    def has_whole(self, path: str, data: bytes) -> bool:
        """Whether git, another file or an archive that the session made has these very bytes."""
        ids = self._in_git(self._root(path)).ids
        if blob_ids(data, like=Version(0, digest=next(iter(ids), ""))) & ids:
            return True
        digest = digest_of(data)
        for other, version in self._copies.get(digest, ()):
            if (now := Version.at(other)) and now.stamp == version.stamp:
                return True
        for other, version in self._copies.get("", ()):  # these were too large to keep
            if version.is_file and version.size == len(data):
                with suppress(OSError):
                    if on_disk(other, version) == data:
                        return True
        if digest in self._packed:
            return True
        unpacked = archives.digests(path, data)
        return bool(unpacked) and all(each in self._copies for each in unpacked)

    def lines_in_git(self, path: str, moves: list[RefMove]) -> Counter[str]:
        """Count the lines of the versions that git has of a path.

        That includes the commits that some refs have just left, since those are judged apart.
        """
        root = self._root(path)
        name = git_name(path, root)
        tips = [move.old for move in moves if move.old and move.name != STASH]
        left = [f"{tip}:{name}" for tip in tips]
        with suppress(git.GitError):
            scope = (f"--max-count={_RECENT_COMMITS}", *tips, "--not", "--all", "--", name)
            listed = git.run(root, "rev-list", "--ignore-missing", *scope) if tips else b""
            left += [f"{commit}:{name}" for commit in listed.decode().split()]
        held: Counter[str] = Counter()
        for data in blobs(root, [*self._in_git(root).by_path.get(path, ()), *left]).values():
            held |= lines.keys(as_text(data) or "")
        return held

    def moved(self, path: str, wanted: set[str]) -> set[str]:
        """Pick the lines that the session has put in other files, a patch included.

        A file that took most of them is their new home. It may have reworked the others, or have
        had them already, like an import.
        """
        homes = Counter(home for key in wanted for home in self._homes.get(key, ()) if home != path)
        found = {key for key in wanted if self._homes.get(key, {path}) != {path}}
        for home, count in homes.most_common(1):
            if 2 * count >= len(wanted):
                found |= wanted & lines.keys(text_on_disk(home)).keys()
                others = sorted(self._gains[home] - wanted)
                found |= {key for key in wanted - found if lines.has_close_match(key, others)}
        return found

    def _root(self, path: str) -> str:
        return git.find_root(os.path.dirname(path)) or self._contents.store.project

    def _in_git(self, root: str) -> GitObjects:
        if root in self._objects:
            return self._objects[root]
        objects = self._objects[root] = GitObjects()
        if not os.path.exists(os.path.join(root, ".git")):
            return objects
        timeout, output = max(self._deadline.left, 1), b""
        try:
            latest = ("--all", "FETCH_HEAD", f"--max-count={_RECENT_COMMITS}")
            output += git.run(root, *_OBJECTS, *latest, timeout=timeout)
            shelves = [name + end for name in stashes(root, timeout) for end in ("", "^2", "^3")]
            output += b"\n" + git.run(root, *_OBJECTS, "--no-walk", "HEAD", *shelves, "--")
            # Not --indexed-objects: that has a resolved conflict's sides, which git soon forgets.
            index = git.run(root, "ls-files", "--stage", timeout=timeout)
            output += _STAGED.sub(rb"\1 ", index)
        except git.GitError as error:
            faults.log(error)
        for entry in filter(None, os.fsdecode(output).split("\n")):
            blob, _, name = entry.partition(" ")
            objects.ids.add(blob)
            objects.by_path[os.path.join(root, name.replace("/", os.sep))].append(blob)
        return objects

    @cached_property
    def changed_files(self) -> dict[str, Version | None]:
        """The files that the session has changed and that exist, as they were before that."""
        firsts = {}
        for path, steps in self._provenance.by_path.items():
            own = [change for call, change in steps if call.session == self._session]
            if own and os.path.isfile(path):
                firsts[path] = own[0].before
        return dict(list(firsts.items())[-_MAX_FILES:])

    @cached_property
    def _copies(self) -> dict[str, list[tuple[str, Version]]]:
        """The files that are known to have had each digest lately."""
        record = self._contents.store.load("latest")
        known = list(Snapshot.from_json(record).files.items()) if record else []
        for path, steps in self._provenance.by_path.items():
            known += [(path, steps[-1][1].after)] if steps[-1][1].after else []
        found = defaultdict(list)
        for path, version in known:
            found[version.digest].append((path, version))
        return found

    @cached_property
    def _packed(self) -> set[str]:
        found: set[str] = set()
        for path in filter(archives.is_archive, self.changed_files):
            with suppress(OSError):
                found |= archives.digests(path)
        return found

    @cached_property
    def _gains(self) -> dict[str, set[str]]:
        gains = {}
        for path, before in self.changed_files.items():
            if self._deadline.passed:
                break
            text = text_on_disk(path)
            now = set(lines.keys(text))
            if "\n@@ " in text:
                now |= {key[1:] for key in now if key[0] in "+-"}
            gains[path] = now - lines.keys(self._contents.text(before) or "").keys()
        return gains

    @cached_property
    def _homes(self) -> dict[str, set[str]]:
        homes = defaultdict(set)
        for path, keys in self._gains.items():
            for key in keys:
                homes[key].add(path)
        return dict(homes)
