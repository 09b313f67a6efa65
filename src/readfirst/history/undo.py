"""Reversing changes, as `git revert` does. What has been done to a file since then stays."""

import os
import secrets
import stat
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

from readfirst.history.contents import Contents, on_disk
from readfirst.history.writing import is_behind_link, put
from readfirst.quick.history import folders, repository
from readfirst.quick.history.keeper import Keeper
from readfirst.quick.history.records import LISTED, UNDO, CallRecord, FileChange, Version
from readfirst.quick.history.store import Unavailable, digest_of
from readfirst.quick.system import git


class Result(Enum):
    RESTORED = "restored"
    MERGED = "merged"
    REMOVED = "removed"
    SPARED = "spared"  # a new file that has changed since, which is no failure
    REFUSED = "refused"


@dataclass(frozen=True)
class Reversal:
    """A change to take back, and the ids of the calls that made it."""

    change: FileChange
    calls: list[str]


@dataclass(frozen=True)
class _File:
    """A version with its bytes."""

    version: Version
    data: bytes
    is_merged: bool = False


@dataclass
class Step:
    """What an undo does to one path."""

    path: str
    calls: list[str]
    result: Result
    now: Version | None = None
    target: Version | None = None
    merged: bytes | None = None  # the target's bytes, where no store has them yet
    reason: str = ""  # completes "it ..."
    has_old_version: bool = False  # `recover` can give what the undo could not put back


@dataclass
class Undo:
    """Plan it, show `steps`, and then carry it out."""

    keeper: Keeper
    force: bool = False
    steps: list[Step] = field(default_factory=list)
    settled: dict[str, list[str]] = field(default_factory=dict)  # already as they were before

    def plan(self, reversals: list[Reversal]) -> None:
        """Work out what to do to each file. The reversals are given in the order of the changes."""
        self._contents = Contents(self.keeper.store, (each.change for each in reversals))
        by_path = defaultdict(list)
        for each in reversals:
            by_path[each.change.path].append(each)
        for path, own in sorted(by_path.items()):
            calls = [call for each in own for call in each.calls]
            try:
                step = self._plan_file(path, [each.change for each in reversed(own)], calls)
            except _Conflict as error:
                step = Step(path, calls, Result.REFUSED, reason=str(error), has_old_version=True)
            except Unavailable as error:
                step = Step(path, calls, Result.REFUSED, reason=str(error))
            except OSError as error:
                step = Step(
                    path, calls, Result.REFUSED, reason=f"cannot be read ({error.strerror})"
                )
            if step:
                self.steps.append(step)
            else:
                self.settled[path] = calls
        self._drop_dangling_links()

    def carry_out(self, redoes: str = "") -> None:
        """Keep the present files, log the undo, and only then change them."""
        record = CallRecord(UNDO, f"undo-{secrets.token_hex(4)}", time.time_ns(), "readfirst")
        record.redoes = redoes
        for step in self._to_do():
            self._keep(step)
        self._log(record)
        planned = len(self._to_do())
        removals = [step for step in self._to_do() if step.result is Result.REMOVED]
        writes = [step for step in self._to_do() if step.result is not Result.REMOVED]
        for step in (*reversed(removals), *writes):
            self._apply(step)
        for step in reversed(writes):  # a folder's mode may forbid writing in it
            if step.target and step.target.is_folder and step.result is not Result.REFUSED:
                os.chmod(step.path, stat.S_IMODE(step.target.mode))
        if len(self._to_do()) != planned:
            self._log(record)

    def _to_do(self) -> list[Step]:
        return [step for step in self.steps if step.result not in (Result.REFUSED, Result.SPARED)]

    def _plan_file(self, path: str, changes: list[FileChange], calls: list[str]) -> Step | None:
        if os.path.lexists(folders.repository_folder_above(path)):
            if all(change.before is None or change.before.is_folder for change in changes):
                return None
            raise _Conflict("lies in a repository's own folder, which undo never touches")
        state = present = _look(path)
        for change in changes:
            if change.before is None and state and not self._is_as_left(state, change):
                if state.version.is_folder:
                    return None
                if not self.force or change.unsure:
                    return Step(path, calls, Result.SPARED, reason="has changed since it was made")
            state = self._reverse(state, change)
        if _equal(state, present):
            return None
        step = Step(path, calls, Result.RESTORED)
        step.now = present.version if present else None
        step.target = state.version if state else None
        if state is None:
            step.result = Result.REMOVED
        elif state.is_merged:
            step.result, step.merged = Result.MERGED, state.data
        elif present and present.data == state.data:  # only its mode goes back
            step.merged = None if state.version.is_folder else state.data
        return step

    def _reverse(self, state: _File | None, change: FileChange) -> _File | None:
        """Take one change out of a file's state."""
        if change.before is None:
            return None
        if change.before.is_folder and not change.before.digest and change.before.size:
            raise Unavailable("was too crowded to keep")
        old = _File(change.before, self._contents.exact(change.path, change.before))
        if state is None and (change.after is None or change.unsure or change.before.is_folder):
            return old
        if state and self._has(state, change.before) and not self._has(state, change.after):
            return _with_mode(state, state, change)
        if state and self._is_as_left(state, change):
            return _with_mode(old, state, change)
        if self.force:
            return old
        if state is None:
            raise _Conflict("has been removed since")
        if change.unsure:
            raise _Conflict("holds work that may be yours")
        versions = (change.before, change.after, state.version)
        if change.after is None or not all(each and each.is_file for each in versions):
            raise _Conflict("has been replaced since")
        if not self._contents.has(change.after):
            raise _Conflict("has changed since, and there is nothing to merge it by")
        data = _merge(state.data, self._contents.exact(change.path, change.after), old.data)
        merged = _File(Version(state.version.mode, len(data), digest=digest_of(data)), data, True)
        return _with_mode(merged, state, change)

    def _is_as_left(self, state: _File, change: FileChange) -> bool:
        """Whether a file holds nothing but what the change put there."""
        if not change.unsure:
            return self._has(state, change.after)
        if change.before is None:
            return False
        committed = repository.committed_version(change.path, 30)
        return not state.data or self._has(state, committed)

    def _has(self, state: _File, version: Version | None) -> bool:
        """Whether a file has a version's bytes."""
        if version is None or stat.S_IFMT(version.mode) != stat.S_IFMT(state.version.mode):
            return False
        if version.is_folder:
            return True
        if version.repo:
            return version.digest in repository.blob_ids(state.data, version)
        if version.digest:
            return version.digest == digest_of(state.data)
        return version.stamp == state.version.stamp

    def _drop_dangling_links(self) -> None:
        """Leave out a worktree's `.git` file if git has forgotten it, as it would break git."""
        coming = {step.path for step in self._to_do()}
        for step in self._to_do():
            if os.path.basename(step.path) == ".git" and step.target and step.target.is_file:
                text = os.fsdecode(self._contents.exact(step.path, step.target))
                place = os.path.join(os.path.dirname(step.path), text.partition(":")[2].strip())
                if not os.path.isdir(place) and os.path.normpath(place) not in coming:
                    step.result = Result.SPARED
                    step.reason = "is no longer a worktree's link, so the folder is a plain one"

    def _keep(self, step: Step) -> None:
        """Store what a step replaces. In the client's sandbox, the hook has already done that."""
        store, now = self.keeper.store, step.now
        with suppress(OSError):
            if step.merged is not None:
                store.keep(step.merged)
        if now is None or now.is_folder or store.renew(now.digest, now.size):
            return
        kept = Version(now.mode, now.size, now.mtime, inode=now.inode)
        self.keeper.keep(step.path, kept)
        if kept.digest or self.force:
            return
        present = _look(step.path)
        if not (present and self._has(present, repository.committed_version(step.path, 30))):
            step.result, step.reason = Result.REFUSED, "cannot be kept as it is now"

    def _log(self, record: CallRecord) -> None:
        record.ended = time.time_ns()
        record.changes = [FileChange(step.path, step.now, step.target) for step in self._to_do()]
        record.undoes = self.settled | {step.path: step.calls for step in self._to_do()}
        if record.changes:
            with suppress(OSError):  # in the client's sandbox, the hook logs it afterwards
                self.keeper.store.append(record.to_json())

    def _apply(self, step: Step) -> None:
        path, now = Path(step.path), Version.at(step.path)
        try:
            if is_behind_link(step.path):
                raise Unavailable("lies behind a symlink that has replaced its folder")
            is_file = bool(now and not now.is_folder) or bool(step.now and not step.now.is_folder)
            if is_file and (now and now.stamp) != (step.now and step.now.stamp):
                raise Unavailable("is being changed by another program")
            if step.target is None:
                self._remove(step, path)
            else:
                data = step.merged or b""
                if step.merged is None:
                    data = self._contents.exact(step.path, step.target)
                put(path, step.target.mode, data)
        except Unavailable as error:
            step.result, step.reason = Result.REFUSED, str(error)
        except OSError as error:
            step.result, step.reason = Result.REFUSED, f"cannot be written ({error.strerror})"

    def _remove(self, step: Step, path: Path) -> None:
        if not (step.now and step.now.is_folder):
            path.unlink()
        elif any(path.iterdir()):
            step.result = Result.SPARED
        else:
            path.rmdir()


class _Conflict(Exception):
    """The old version is there, but cannot be put back safely. The message completes "it ..."."""


def _look(path: str) -> _File | None:
    if is_behind_link(path):
        return None
    if not (version := Version.at(path)):
        if os.path.lexists(path):
            raise Unavailable("is now a special file")
        return None
    if version.is_folder:
        version.digest = LISTED
        return _File(version, b"")
    data = on_disk(path, version)
    version.digest = digest_of(data)
    return _File(version, data)


def _equal(one: _File | None, other: _File | None) -> bool:
    if one is None or other is None:
        return one is other
    return (one.version.mode, one.data) == (other.version.mode, other.data)


def _with_mode(content: _File, state: _File, change: FileChange) -> _File:
    """Give some content the file's present mode, less what the change did to it."""
    before, after, mode = change.before, change.after, state.version.mode
    assert before
    if stat.S_IFMT(mode) != stat.S_IFMT(before.mode):
        return content
    if after and after.mode == mode and not before.repo:
        mode = before.mode
    elif (
        after and (before.mode ^ after.mode) & stat.S_IXUSR and (mode ^ before.mode) & stat.S_IXUSR
    ):
        mode = mode & ~0o111 | before.mode & 0o111  # all that git knows of a mode
    old = content.version
    version = Version(mode, len(content.data), digest=old.digest, repo=old.repo)
    return replace(content, version=version)


def _merge(ours: bytes, base: bytes, theirs: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in {"ours": ours, "base": base, "theirs": theirs}.items():
            Path(folder, name).write_bytes(data)
        try:
            return git.run(folder, "merge-file", "-p", "ours", "base", "theirs")
        except git.GitError:
            raise _Conflict("has changed since in the same place") from None
