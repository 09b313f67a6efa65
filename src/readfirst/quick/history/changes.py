"""What a call changed: the difference of two snapshots, less the work of other calls."""

from __future__ import annotations

import os

from readfirst.quick.history import repository
from readfirst.quick.history.records import FileChange, RefMove, Version, covering
from readfirst.quick.history.store import Unavailable
from readfirst.quick.history.sweep import MAX_FILE_BYTES, clock_tick
from readfirst.quick.system import faults, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.history.records import CallRecord
    from readfirst.quick.history.snapshot import Snapshot
    from readfirst.quick.history.store import Store
    from readfirst.quick.system.deadline import Deadline

HEAD, STASH = "HEAD", "refs/stash"
_MAX_NEW_BRANCHES = 10  # that git is asked about
_TIMEOUT = 5


def same(store: Store, one: Version | None, other: Version | None) -> bool:
    """Whether two versions of a path have the same bytes and mode."""
    if one is None or other is None:
        return one is other
    if one.is_folder or other.is_folder:
        return one.mode == other.mode
    if not (one.digest and other.digest):
        return one.stamp == other.stamp
    if bool(one.repo) == bool(other.repo):
        return (one.digest, one.mode) == (other.digest, other.mode)
    committed, stored = (one, other) if one.repo else (other, one)
    if committed.is_file and (committed.mode ^ stored.mode) & 0o100:  # all that git has of a mode
        return False
    try:
        data = store.blob(stored.digest, stored.size)
        return committed.digest in repository.blob_ids(data, committed)
    except Unavailable:
        return False


def file_changes(
    store: Store, before: Snapshot, after: Snapshot, removed: dict[str, int]
) -> list[FileChange]:
    """Compare two snapshots. `after` has looked again at every path that `before` has.

    What a `removed` repository had committed is not known, so no file in one counts as new. All of
    its own folder counts as gone, even where a new repository has taken its place.
    """
    gone = {os.path.join(root, ".git") for root in removed}
    old = dict(before.files)
    new = {path: version for path, version in after.files.items() if not covering(path, gone)}
    bases = _add_clean_versions(before, after, old, new)
    loose = {*bases, *(path for repo in after.repos.values() for path in repo.loose)}
    changes: dict[str, FileChange] = {}
    for path in sorted(old.keys() | new.keys()):
        change = FileChange(path, old.get(path), new.get(path), bases.get(path))
        if change.before is None:
            is_clean = len(covering(path, loose)) < len(
                covering(os.path.dirname(path), after.repos)
            )
            if (
                is_clean
                or covering(path, removed)
                or not _was_missing(change, before, after, changes)
            ):
                continue
            change.unsure = _is_in_new_checkout(path, before, after)
        elif same(store, change.before, change.after) and not _lost_entries(change, before):
            continue
        change.named = covering(path, before.named)
        change.replaceable = path in before.clean
        changes[path] = change
    _discount_known(changes, before)
    return list(changes.values())


def _add_clean_versions(
    before: Snapshot, after: Snapshot, old: dict[str, Version], new: dict[str, Version]
) -> dict[str, Version | None]:
    """Fill in from git the files that were or are clean, and return their committed versions."""
    bases: dict[str, Version | None] = {}
    for root in before.repos.keys() & after.repos.keys():
        was, now = before.repos[root], after.repos[root]
        committed = dict(now.committed)
        if was.head != now.head:
            try:
                differences = repository.differences(root, was.head, now.head)
            except git.GitError as error:
                faults.log(error)
                continue
            for path, (old_version, new_version) in differences.items():
                committed[path] = old_version
                if new_version and path not in now.committed and os.path.lexists(path):
                    new.setdefault(path, new_version)
        for path, version in committed.items():
            if version and path not in was.committed:
                old.setdefault(path, version)
        bases |= committed | was.committed
    return bases


def _is_in_new_checkout(path: str, before: Snapshot, after: Snapshot) -> bool:
    """Whether a new file came with a repository, whose clean files are not on record for undo."""
    if before.roots and path in before.named and not covering(path, after.roots):
        return bool(repository.committed_version(path, _TIMEOUT))
    return covering(path, after.repos) not in {"", *before.roots}


def _was_missing(
    change: FileChange, before: Snapshot, after: Snapshot, changes: dict[str, FileChange]
) -> bool:
    """Whether a path that only the later snapshot has is really new, and not just newly listed.

    An undo removes new files, so in doubt the answer is no.
    """
    root = covering(change.path, before.repos)
    if not change.after or not before.covers(change.path) or (root and root not in after.repos):
        return False
    ctime, parent = change.after.ctime, changes.get(os.path.dirname(change.path))
    came_with_folder = parent is not None and parent.before is None
    return bool(change.after.repo) or came_with_folder or ctime + clock_tick(ctime) > before.taken


def _lost_entries(change: FileChange, before: Snapshot) -> bool:
    """Whether a folder that is watched as a whole has fewer entries."""
    old, new = change.before, change.after
    return change.path in before.unlisted and bool(old and new and new.size < old.size)


def _discount_known(changes: dict[str, FileChange], before: Snapshot) -> None:
    """Do not blame a watched folder for the entries that have a change of their own."""
    for path in [path for path, change in changes.items() if change.after is None]:
        folder = changes.get(os.path.dirname(path))
        if folder and folder.before and folder.after and _lost_entries(folder, before):
            folder.before.size -= 1
            if not _lost_entries(folder, before):
                del changes[folder.path]


def superseded(store: Store, latest: Snapshot, known: dict[str, Version]) -> list[FileChange]:
    """List the files of a snapshot that have changed or gone. `known` are some as they are now."""
    bases = {path: v for repo in latest.repos.values() for path, v in repo.committed.items()}
    found = []
    for path, old in latest.files.items():
        new = known.get(path) or Version.at(path)
        if same(store, old, new):
            continue
        base = bases.get(path)
        if new and base and not new.digest and _has_blob(path, base):
            new = base
        found.append(FileChange(path, old, new, base))
    return sorted(found, key=lambda change: change.path)


def _has_blob(path: str, version: Version) -> bool:
    """Whether a file's bytes are those of a version in git."""
    try:
        with open(path, "rb") as file:
            return version.digest in repository.blob_ids(file.read(MAX_FILE_BYTES), version)
    except OSError:
        return False


def without_others(
    store: Store, changes: list[FileChange], others: list[CallRecord]
) -> list[FileChange]:
    """Leave out what other calls did meanwhile, which are given in the order that they ended."""
    by_path: dict[str, list[FileChange]] = {}
    for other in others:
        for theirs in other.changes:
            by_path.setdefault(theirs.path, []).append(theirs)
    own = []
    for change in changes:
        theirs_all = by_path.get(change.path, [])
        while theirs_all and same(store, theirs_all[0].after, change.before):
            theirs_all = theirs_all[1:]  # it was over before our snapshot
        if theirs_all and not same(store, change.before, theirs_all[0].before):
            change.after = theirs_all[0].before
        elif theirs_all:
            change.before = theirs_all[-1].after
        if not theirs_all or not same(store, change.before, change.after):
            own.append(change)
    return own


def ref_moves(before: Snapshot, after: Snapshot) -> list[RefMove]:
    """List the HEADs and branches that moved or went, and the stashes that went.

    A new branch has moved if it has got commits since it was made.
    """
    moves = []
    known = set()  # the worktrees of a repository share its branches and stashes
    for root, was in before.repos.items():
        if not (now := after.repos.get(root)):
            moves += _detached_head(root, before, after)
            continue
        pairs = [(name, old, now.branches.get(name, "")) for name, old in was.branches.items()]
        pairs += [(STASH, stash, "") for stash in was.stashes if stash not in now.stashes]
        pairs = [pair for pair in pairs if pair not in known]
        known.update(pairs)
        for name, old, new in (*pairs, (HEAD, was.head, now.head)):
            if old != new:
                is_on_branch = name == HEAD and old in was.branches.values()
                ends_conflict = was.is_merging and bool(new)  # what it skips was looked at
                is_judged = bool(old) and name != STASH and not (is_on_branch or ends_conflict)
                moves.append(RefMove(root, name, old, new, is_judged))
        for name in sorted(now.branches.keys() - was.branches.keys())[:_MAX_NEW_BRANCHES]:
            tip = now.branches[name]
            if tip not in (was.head, *was.branches.values()):
                start = _starting_point(root, name, tip) if was.head else ""
                moves += [RefMove(root, name, start, tip, False)] if start != tip else []
    return moves


def tag_moves(before: dict[str, dict[str, str]], deadline: Deadline) -> list[RefMove]:
    """List the tags of some repositories that have moved or gone, and left commits behind."""
    moves = {}  # worktrees share their tags
    for root, was in before.items():
        now = repository.tags(root, deadline.left)
        left = {old: name for name, old in was.items() if now.get(name) != old}
        for old in sorted(repository.stranded(root, left, deadline.left)):
            moves[old] = RefMove(root, left[old], old, now.get(left[old], ""), True)
    return list(moves.values())


def _detached_head(root: str, before: Snapshot, after: Snapshot) -> list[RefMove]:
    """Give a removed worktree's HEAD, if no ref reaches it, as a move in another checkout."""
    was = before.repos[root]
    if not (was.is_linked and was.head) or was.head in was.branches.values():
        return []
    kin = [each for each, repo in before.repos.items() if repo.branches == was.branches]
    other = next((each for each in kin if each in after.repos), "")
    is_stranded = other and repository.stranded(other, [was.head], _TIMEOUT)
    return [RefMove(other, HEAD, was.head, "", True)] if is_stranded else []


def _starting_point(root: str, branch: str, tip: str) -> str:
    """Find in its reflog the commit at which a branch was made."""
    try:
        commits = git.run(root, "log", "-g", "--format=%H", f"refs/heads/{branch}", "--").split()
    except git.GitError:
        return tip
    return commits[-1].decode() if commits else tip


def removed_repositories(before: Snapshot, after: Snapshot) -> dict[str, int]:
    """List the checkouts that are no more, each with the unpushed commits that went with it."""
    removed = {}
    moved = {repo.refs_stamp for root, repo in after.repos.items() if root not in before.repos}
    for root, was in before.repos.items():
        now = after.repos.get(root)
        is_replaced = now is not None and not _has(root, was.head, now.head)
        is_gone = is_replaced or not os.path.lexists(os.path.join(root, ".git"))
        if is_gone and was.refs_stamp not in moved:
            removed[root] = 0 if was.is_linked else was.unpushed
    return removed


def _has(root: str, commit: str, head: str) -> bool:
    """Whether a repository still has a commit, and so is not a new one in the old one's place."""
    if commit in ("", head):
        return True
    try:
        git.run(root, "cat-file", "-e", commit)
    except git.GitError:
        return False
    return True
