"""What a call changed: the difference of two snapshots, less the work of other calls."""

from __future__ import annotations

from readfirst.backup.history import same
from readfirst.backup.records import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, RunningCall, Snapshot, Version
    from readfirst.backup.store import Store

Versions = dict[str, "Version | None"]


def moved_heads(before: Snapshot, after: Snapshot) -> list[str]:
    """The repositories that have another commit checked out."""
    return [root for root, head in before.heads.items() if after.heads.get(root, head) != head]


def changes_of(
    store: Store,
    running: RunningCall,
    after: Snapshot,
    finished: list[CallRecord],
    rivals: list[RunningCall],
    deadline: float,
) -> list[FileChange]:
    """Compare the files before a call with the files now.

    `finished` are the calls that ended meanwhile: later ones of the same message, and those of
    other agents. `rivals` still run.
    """
    call, before = running.call, running.before
    old, new = _versions(before, after, deadline)
    for other in reversed(finished):
        came_later = other.started > call.started
        # Another agent's call may start later, and yet be over before this one's snapshot.
        follows = came_later and (other.session, other.agent) == (call.session, call.agent)
        for change in other.changes:
            if not before.covers(change.path):
                continue
            old.setdefault(change.path, change.after)
            still_stands = same(store, new.get(change.path, change.after), change.after)
            if still_stands and (follows or not same(store, old[change.path], change.after)):
                new[change.path] = change.before if came_later else old[change.path]
    return [
        FileChange(path, old[path], new[path], named=before.names(path))
        for path in sorted(new)
        if not same(store, old[path], new[path])
        and not _belongs_to_rival(store, path, before, rivals)
    ]


def _versions(before: Snapshot, after: Snapshot, deadline: float) -> tuple[Versions, Versions]:
    """The old and the new version of each path that may differ. Git supplies the clean ones."""
    old = {**dict.fromkeys(after.files), **after.committed}
    new: Versions = {}
    for root in moved_heads(before, after):
        from readfirst.backup import git

        try:
            differences = git.diff(root, before.heads[root], after.heads[root], deadline)
        except git.Failed:  # as for the first commit, whose files were all in the snapshot
            continue
        for path, versions in differences.items():
            old[path], new[path] = versions
    old.update(before.files)
    new.update(after.files)

    def is_known(path: str) -> bool:
        version = old[path]
        return version.repo in before.heads if version and version.repo else before.covers(path)

    known = list(filter(is_known, new))
    return {path: old[path] for path in known}, {path: new[path] for path in known}


def _belongs_to_rival(store: Store, path: str, before: Snapshot, rivals: list[RunningCall]) -> bool:
    """Whether a call that still runs names the path, and will itself find it changed."""
    if before.names(path):
        return False
    naming = [rival.before for rival in rivals if rival.before.names(path)]
    return any(same(store, other.files.get(path), before.files.get(path)) for other in naming)
