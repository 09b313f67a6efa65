"""The calls that have begun: a snapshot before each, and its changes once it is over."""

from __future__ import annotations

import os
import sys
import time

from readfirst.quick.history import changes, refs
from readfirst.quick.history.records import SHELVED, CallRecord, FileChange, covering
from readfirst.quick.history.snapshot import RunningCall, Snapshot
from readfirst.quick.history.sweep import Sweep
from readfirst.quick.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.history.keeper import Keeper
    from readfirst.quick.history.store import Store
    from readfirst.quick.system.deadline import Deadline

_LONGEST_CALL = 600 * 1_000_000_000  # nanoseconds. One that began earlier was interrupted.
_CLAIMED = "~"  # in a file's name, before the id of the process that is working on it


def of_session(session: str) -> str:
    """Tell how the names of all a session's calls start."""
    return f"{fingerprint(session)}-"


def of_agent(session: str, agent: str) -> str:
    """Tell how the names of one agent's calls start. The main agent's id is empty."""
    return f"{of_session(session)}{fingerprint(agent)}-"


def name_of(call: CallRecord) -> str:
    return of_agent(call.session, call.agent) + fingerprint(call.id)


def save(store: Store, running: RunningCall) -> None:
    """Save a call, and give up any claim on it."""
    name = name_of(running.call)
    store.save(f"running/{name}", running.to_json())
    store.remove(f"running/{name}{_CLAIMED}{os.getpid()}")


def forget(store: Store, running: RunningCall) -> None:
    """Remove a claimed call, once it is in the log."""
    name = name_of(running.call)
    store.remove(f"running/{name}{_CLAIMED}{os.getpid()}")
    if running.held:
        import shutil

        shutil.rmtree(store.path(f"held/{name}"), ignore_errors=True)


def look(store: Store, prefix: str = "", but: str = "") -> list[RunningCall]:
    """Read the calls whose names start so, the earliest first."""
    found: dict[str, RunningCall] = {}
    for _ in range(2):  # another hook may rename a file between the listing and the reading
        for file_name in store.names("running"):
            name = file_name.partition(_CLAIMED)[0]
            is_wanted = name.startswith(prefix) and name != but and name not in found
            if is_wanted and (record := store.load(f"running/{file_name}")):
                found[name] = RunningCall.from_json(record)
    return sorted(found.values(), key=lambda each: each.call.started)


def claim(store: Store, prefix: str, but: str = "") -> list[RunningCall]:
    """Take calls for this process alone, since the hook may be registered twice."""
    found = []
    for file_name in store.names("running"):
        name, _, process = file_name.partition(_CLAIMED)
        if not name.startswith(prefix) or name == but or (process and is_alive(int(process))):
            continue
        claimed = f"running/{name}{_CLAIMED}{os.getpid()}"
        try:
            os.rename(store.path(f"running/{file_name}"), store.path(claimed))
        except OSError:
            continue
        if record := store.load(claimed):
            found.append(RunningCall.from_json(record))
        else:
            store.remove(claimed)
    return sorted(found, key=lambda each: each.call.started)


def is_alive(process: int) -> bool:
    """Whether a process runs. Where that cannot be told, it is taken to."""
    if not process or sys.platform == "win32":
        return True
    try:
        os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def settle(keeper: Keeper, deadline: Deadline, running: RunningCall) -> Snapshot:
    """Find what a call that is over has changed, and return the snapshot that tells it."""
    store, call, before = keeper.store, running.call, running.before
    after = look_again(keeper, deadline, before, call.id)
    _adopt_held(store, running, after)
    call.ended = time.time_ns()
    call.moves = refs.ref_moves(before, after) + refs.abandoned_tips(running, after, deadline)
    call.removed_repos = refs.removed_repositories(before, after)
    call.changes = changes.file_changes(store, before, after, call.removed_repos)
    if spared := {path for path in running.at_risk if path not in call.removed_repos}:
        call.changes = [each for each in call.changes if each.named not in spared]
        call.moves = [
            move for move in call.moves if move.name != refs.HEAD or move.repo not in spared
        ]
    if call.changes:
        _leave_out_others(store, running)
    for root, repo in before.repos.items():
        now = after.repos.get(root)
        if now is None or now.index_stamp == repo.index_stamp:
            repo.staged = {}  # what is left there are the versions that the index may have lost
    return after


def disown(store: Store, running: RunningCall, was_refused: bool = False) -> list[FileChange]:
    """Leave a call that never ended only what it named, and return the other changes.

    The user has had the files since. A command such as `git reset` names what git then reverts,
    and a call that was refused owns nothing.
    """
    call, others = running.call, []
    found, call.changes = call.changes, []
    for change in found:
        is_reverted = (
            running.reverts and change.base and changes.same(store, change.base, change.after)
        )
        if is_reverted and not was_refused:
            call.changes.append(change)
        elif change.named and not was_refused:
            change.unsure = True
            call.changes.append(change)
        else:
            others.append(change)
    paths = {change.path for change in call.changes}
    removed = call.removed_repos.items()
    call.removed_repos = {root: n for root, n in removed if os.path.join(root, ".git") in paths}
    call.moves = call.moves if running.reverts and not was_refused else []
    return others


def look_again(keeper: Keeper, deadline: Deadline, before: Snapshot, call_id: str) -> Snapshot:
    """Take a new snapshot of the places that an earlier one covers."""
    sweep = Sweep(keeper, deadline, call_id, before)
    for root in sorted(before.roots):
        sweep.add_root(root)
    for path in before.named:
        sweep.add_named(path)
    sweep.look_again(
        [*before.files, *(p for repo in before.repos.values() for p in repo.committed)]
    )
    return sweep.finish()


def meanwhile(store: Store, since: Snapshot, others: list[RunningCall]) -> list[CallRecord]:
    """List the calls that have ended since a snapshot, in that order, logged or not."""
    records = store.records(since=since.position)
    calls = [*map(CallRecord.from_json, records), *(each.call for each in others)]
    calls = [call for call in calls if call.ended > since.taken and call.kind != SHELVED]
    return sorted({call.id: call for call in calls}.values(), key=lambda call: call.ended)


def _leave_out_others(store: Store, running: RunningCall) -> None:
    """Drop what another call accounts for: it has ended meanwhile, or it names the file."""
    call = running.call
    others = look(store, but=name_of(call))
    ended = [each for each in meanwhile(store, running.before, others) if each.id != call.id]
    call.changes = changes.without_others(store, call.changes, ended)
    rivals = [each for each in others if _is_at_work(each)]
    theirs = {path for each in rivals for path in each.before.named}
    call.changes = [each for each in call.changes if each.named or not covering(each.path, theirs)]


def _is_at_work(running: RunningCall) -> bool:
    is_recent = time.time_ns() - running.call.started < _LONGEST_CALL
    return is_recent and not running.call.ended and is_alive(running.client)


def _adopt_held(store: Store, running: RunningCall, after: Snapshot) -> None:
    """Store the files that only a hard link still holds. The links of the others are dropped."""
    folder = store.path(f"held/{name_of(running.call)}")
    for number, path in enumerate(running.held):
        version, now = running.before.files[path], after.files.get(path)
        if now and now.inode == version.inode:
            continue
        link = os.path.join(folder, str(number))
        try:
            status = os.stat(link)
            if (status.st_size, status.st_mtime_ns) == (version.size, version.mtime):
                version.digest, version.size = store.keep_file(link, link=status.st_nlink == 1)
        except OSError:  # the file stays without a digest, so its notice will not promise it
            continue
