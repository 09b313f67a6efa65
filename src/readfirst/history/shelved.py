"""Versions that only a stash or the index had. No file changes when a call drops them."""

from contextlib import suppress

from readfirst.history import lines
from readfirst.history.contents import Contents, text_on_disk
from readfirst.quick.history.keeper import Keeper
from readfirst.quick.history.records import BROUGHT, SHELVED, CallRecord, FileChange, Version
from readfirst.quick.history.refs import STASH
from readfirst.quick.history.repository import blob_ids, differences
from readfirst.quick.history.snapshot import RunningCall
from readfirst.quick.history.store import Unavailable
from readfirst.quick.system import git
from readfirst.quick.system.deadline import Deadline

STASH_ID, STAGED_ID = "stash-", "staged-"


def records(keeper: Keeper, begun: RunningCall, deadline: Deadline) -> list[CallRecord]:
    """Make a record of each stash that a call dropped, and one of what it dropped from the index.

    Each change leads from the dropped version to the one that it was based on. So an undo brings
    the difference back as `git stash apply` would, and today's work stays.
    """
    found = []
    for move in reversed(begun.call.moves):
        if move.name == STASH:
            record = begun.call.beside(SHELVED, STASH_ID + move.old[:12])
            record.changes = _stashed(move.repo, move.old, deadline)
            found.append(record)
    record = begun.call.beside(SHELVED, STAGED_ID + begun.call.id)
    for root, repo in begun.before.repos.items():
        record.changes += _unstaged(root, repo.staged, repo.committed, deadline)
    found.append(record)
    for record in found:
        contents = Contents(keeper.store, record.changes)
        record.changes = [each for each in record.changes if _keep(each, keeper, contents)]
    return [record for record in found if record.changes]


def _stashed(repo: str, stash: str, deadline: Deadline) -> list[FileChange]:
    found: dict[str, tuple[Version | None, Version | None]] = {}
    with suppress(git.GitError):
        found |= differences(repo, f"{stash}^", stash, deadline.left)
        found |= differences(repo, "", f"{stash}^3", deadline.left)  # its untracked files, if any
    return [FileChange(path, new, old, old) for path, (old, new) in found.items() if new]


def _unstaged(
    root: str,
    staged: dict[str, Version | None],
    committed: dict[str, Version | None],
    deadline: Deadline,
) -> list[FileChange]:
    """List the staged versions that the index no longer has."""
    if not staged:
        return []
    try:
        index = git.run(root, "ls-files", "--stage", timeout=deadline.left).decode(errors="replace")
    except git.GitError:
        return []
    in_index = set(index.split())
    found = []
    for path, version in staged.items():
        if version and version.digest not in in_index:
            base = committed.get(path)
            change = FileChange(path, version, base, base)
            now = blob_ids(text_on_disk(path).encode(errors="surrogateescape"), version)
            # `git add` has put the file's later state in its place, as is meant to happen.
            change.replaceable = bool(now & in_index) and not (base and base.digest in now)
            found.append(change)
    return found


def _keep(change: FileChange, keeper: Keeper, contents: Contents) -> bool:
    """Copy a dropped version from git, which will prune it, unless the file has all of it now."""
    assert change.before
    old, base = contents.text(change.before), contents.text(change.after)
    now = text_on_disk(change.path)
    if old is not None and base is not None:
        added = lines.keys(old) - lines.keys(base)
        if old == now or (added and not added - lines.keys(now)):
            return False
    change.author, change.restored = BROUGHT, True
    with suppress(Unavailable, OSError):
        data = contents.exact(change.path, change.before)
        if keeper.may_keep(change.path) and len(data) <= keeper.room:
            change.before = Version(change.before.mode, len(data), digest=keeper.store.keep(data))
    return True
