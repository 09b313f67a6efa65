"""An undo of many files: plan it, keep what it replaces, and carry it out."""

import os
import secrets
import stat
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from readfirst.history.contents import Contents
from readfirst.history.reversal import Conflict, File, reverse
from readfirst.history.writing import is_behind_link, put
from readfirst.quick.history import folders, repository
from readfirst.quick.history.keeper import Keeper
from readfirst.quick.history.records import UNDO, CallRecord, FileChange, Version, covering
from readfirst.quick.history.store import Unavailable, digest_of


class Result(Enum):
    RESTORED = "restored"
    MERGED = "merged"
    REMOVED = "removed"
    SPARED = "spared"  # a new file that stays, which is no failure
    REFUSED = "refused"


@dataclass(frozen=True)
class Reversal:
    """A change to take back, and the ids of the calls that made it."""

    change: FileChange
    calls: list[str]
    moved_from: list[str] = field(default_factory=list)  # files that were moved over this one


@dataclass
class Step:
    """What an undo does to one path."""

    path: str
    calls: list[str]
    result: Result
    now: Version | None = None
    target: Version | None = None
    data: bytes | None = None  # the target's bytes, where no store has them yet
    twin: str = ""  # the other end of a move that is taken back by a rename
    reason: str = ""  # why it is spared or refused, completing "it ..."
    has_old_version: bool = False  # `recover` can give what the undo could not put back


class Undo:
    """Plans the undo of some changes, given in order. Show `steps`, and then carry it out."""

    def __init__(self, keeper: Keeper, reversals: list[Reversal], force: bool) -> None:
        self.id = f"undo-{secrets.token_hex(4)}"
        self.steps: list[Step] = []
        self._keeper, self._force = keeper, force
        self._contents = Contents(keeper.store, (each.change for each in reversals))
        self._settled: dict[str, list[str]] = {}  # the calls of files that are as they were
        self._restored_digests: set[str] = set()
        self._changes: dict[str, list[FileChange]] = defaultdict(list)
        calls: dict[str, list[str]] = defaultdict(list)
        for each in reversals:
            self._changes[each.change.path].append(each.change)
            calls[each.change.path] += each.calls
        planned = self._move_folders_back(calls) | self._refuse_replaced_repositories(calls)
        for path in sorted(calls):
            if not covering(path, planned):
                self._plan(Step(path, calls[path], Result.RESTORED))
        self._rename_back()
        self._spare_only_copies()
        self._refuse_half_moves(reversals)
        self._drop_dangling_links()

    def carry_out(self, redoes: str = "") -> None:
        """Keep the present files, and then change them."""
        record = CallRecord(UNDO, self.id, time.time_ns(), "readfirst")
        for step in self._to_do():
            self._keep(step)
        if not (self._to_do() or (redoes and self._settled)):
            return
        self._log(record)  # first, so that an undo that is interrupted can be taken back
        removals = [step for step in self._to_do() if step.result is Result.REMOVED]
        writes = [step for step in self._to_do() if step.result is not Result.REMOVED]
        renames = [step for step in writes if step.twin]
        for step in (*renames, *reversed(removals), *(step for step in writes if not step.twin)):
            self._apply(step)
        for step in reversed(writes):  # last, as a folder's mode may forbid writing in it
            if step.target and step.target.is_folder and step.result is not Result.REFUSED:
                os.chmod(step.path, stat.S_IMODE(step.target.mode))
        record.redoes = redoes
        record.undoes = self._settled | {step.path: step.calls for step in self._to_do()}
        if redoes:  # a folder that stays for its other files leaves nothing to finish
            stayed = [s for s in self.steps if s.result is Result.SPARED and not s.reason]
            record.undoes |= {step.path: step.calls for step in stayed}
        self._log(record)

    def _to_do(self) -> list[Step]:
        return [step for step in self.steps if step.result not in (Result.REFUSED, Result.SPARED)]

    def _plan(self, step: Step) -> None:
        try:
            if not self._find_target(step):
                self._settled[step.path] = step.calls
                return
        except (Conflict, Unavailable) as error:
            step.result, step.reason = Result.REFUSED, str(error)
            step.has_old_version = isinstance(error, Conflict)
        except OSError as error:
            step.result, step.reason = Result.REFUSED, f"cannot be read ({error.strerror})"
        self.steps.append(step)

    def _find_target(self, step: Step) -> bool:
        """Work out what a file is to become. False if there is nothing to do."""
        changes = self._changes[step.path]
        if os.path.lexists(folders.repository_folder_above(step.path)):
            if all(change.before is None or change.before.is_folder for change in changes):
                return False
            raise Unavailable("lies in a repository's own folder, which undo never touches")
        file = present = File.at(step.path)
        step.now = present.version if present else None
        for change in reversed(changes):
            if change.before is None and file and not file.is_as_left_by(change):
                if file.version.is_folder:
                    return False
                if change.unsure or not self._force:
                    step.result, step.reason = (
                        Result.SPARED,
                        "may hold work that is not the agent's",
                    )
                    return True
            file = reverse(file, change, self._contents, self._force)
        if file is None:
            step.result = Result.REMOVED
            return present is not None
        step.target = file.version
        self._restored_digests.add(digest_of(file.data))
        if file.is_merged:
            step.result, step.data = Result.MERGED, file.data
        if present and present.data == file.data:
            step.data = file.data
            return present.version.mode != file.version.mode
        return True

    def _move_folders_back(self, calls: dict[str, list[str]]) -> set[str]:
        """Plan a rename for each moved folder that is crowded or a repository. List both ends."""
        firsts = {path: changes[0] for path, changes in self._changes.items()}
        made = {c.after.inode: path for path, c in firsts.items() if c.after and not c.before}
        ends: set[str] = set()
        for path, change in sorted(firsts.items()):
            old = change.before
            new = made.get(old.inode) if old and old.is_folder else None
            if not (old and new) or covering(path, ends) or os.path.lexists(path):
                continue
            now = Version.at(new)
            is_whole = old.digest and not os.path.lexists(os.path.join(new, ".git"))
            if now and now.is_folder and now.inode == old.inode and not is_whole:
                self.steps.append(Step(path, calls[path], Result.RESTORED, None, old, twin=new))
                self.steps.append(Step(new, calls[new], Result.REMOVED, old, None, twin=path))
                ends |= {path, new}
        self._settled |= {path: ids for path, ids in calls.items() if covering(path, ends)}
        return ends

    def _refuse_replaced_repositories(self, calls: dict[str, list[str]]) -> set[str]:
        """Refuse as a whole each removed `.git` folder in whose place there is one again."""
        found = set()
        for path, (first, *_) in self._changes.items():
            was_removed = first.before and first.before.is_folder and first.after is None
            if was_removed and os.path.basename(path) == ".git" and os.path.lexists(path):
                reason = "holds another repository now. Move that away, and undo again"
                self.steps.append(Step(path, calls[path], Result.REFUSED, reason=reason))
                found.add(path)
        return found

    def _rename_back(self) -> None:
        """Take back the moves of files that were too large to keep."""
        removals = [step for step in self.steps if step.result is Result.REMOVED and step.now]
        by_stamp = {step.now.stamp: step for step in removals if step.now and step.now.is_file}
        for step in self.steps:
            before = self._changes[step.path][0].before
            is_unkept = step.result is Result.REFUSED and not (step.now or step.has_old_version)
            if is_unkept and before and (new := by_stamp.pop(before.stamp, None)):
                step.result, step.target, step.twin = Result.RESTORED, before, new.path
                new.now, new.twin = before, step.path

    def _spare_only_copies(self) -> None:
        """Do not remove a file that was moved or copied here, unless its original is at hand."""
        results = {step.path: step.result for step in self.steps}
        for step in self.steps:
            if step.result is not Result.REMOVED or step.twin or not step.now:
                continue
            is_back = step.now.is_folder or step.now.digest in self._restored_digests
            if not is_back and not self._has_original(step.path, results, set()):
                step.result, step.reason = Result.SPARED, "was moved here, and is the only copy"

    def _refuse_half_moves(self, reversals: list[Reversal]) -> None:
        """Do not restore a file over one that was moved there, and cannot go back."""
        steps = {step.path: step for step in self.steps}
        for each in reversals:
            step = steps.get(each.change.path)
            sources = [steps[path] for path in each.moved_from if path in steps]
            stuck = [source.path for source in sources if source.result is Result.REFUSED]
            if stuck and step and step.now and step.result is not Result.REFUSED:
                name = os.path.relpath(stuck[0], os.path.dirname(step.path))
                step.result = Result.REFUSED
                step.reason = f"is the only copy of what was {name}, which cannot go back"

    def _has_original(self, path: str, results: dict[str, Result], visited: set[str]) -> bool:
        """Whether a new file was made afresh, or what it came from will exist after the undo."""
        creation = self._changes[path][0]
        source = creation.source
        if not source or source in visited:
            return not creation.is_older
        if source in self._changes and self._changes[source][0].before is None:
            return self._has_original(source, results, visited | {path})
        if source in results:
            return results[source] is not Result.REFUSED
        return os.path.lexists(source)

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
        store, now = self._keeper.store, step.now
        if step.result is Result.MERGED and step.data is not None:
            with suppress(OSError):
                store.keep(step.data)
        if now is None or now.is_folder or step.twin or store.renew(now.digest, now.size):
            return
        kept = Version(now.mode, now.size, now.mtime, inode=now.inode)
        self._keeper.keep(step.path, kept)
        if kept.digest or self._force:
            return
        present = File.at(step.path)
        if not (present and present.has(repository.committed_version(step.path, 30))):
            step.result, step.reason = Result.REFUSED, "cannot be kept as it is now"

    def _log(self, record: CallRecord) -> None:
        """Log the undo. A later record with the same id stands for an earlier one."""
        record.ended = time.time_ns()
        record.changes = [FileChange(step.path, step.now, step.target) for step in self._to_do()]
        with suppress(OSError):  # in the client's sandbox, the hook logs it afterwards
            self._keeper.store.add_call(record)

    def _apply(self, step: Step) -> None:
        try:
            if is_behind_link(step.path):
                raise Unavailable("lies behind a symlink that has replaced its folder")
            if step.target is None:
                _remove(step)
            elif _has_changed(step):
                raise Unavailable("is being changed by another program")
            elif step.twin:
                os.makedirs(os.path.dirname(step.path), exist_ok=True)
                os.rename(step.twin, step.path)
            elif step.data is None:
                put(Path(step.path), step.target.mode, self._contents.exact(step.path, step.target))
            else:
                put(Path(step.path), step.target.mode, step.data)
        except Unavailable as error:
            step.result, step.reason = Result.REFUSED, str(error)
        except OSError as error:
            step.result, step.reason = Result.REFUSED, f"cannot be written ({error.strerror})"


def _remove(step: Step) -> None:
    if step.twin:  # the rename has taken it away, unless that failed
        step.result = Result.SPARED if os.path.lexists(step.path) else Result.REMOVED
    elif _has_changed(step):
        raise Unavailable("is being changed by another program")
    elif not (step.now and step.now.is_folder):
        os.unlink(step.path)
    elif os.listdir(step.path):
        step.result = Result.SPARED
    else:
        os.rmdir(step.path)


def _has_changed(step: Step) -> bool:
    """Whether a file is no longer as the plan found it. Folders change with the undo itself."""
    versions = (Version.at(step.path), step.now)
    stamps = {version.stamp if version and not version.is_folder else None for version in versions}
    return len(stamps) > 1
