"""A call's life in the store: a snapshot before it, and a record of its changes after it."""

from __future__ import annotations

import time

from readfirst.backup.keeper import look_at
from readfirst.backup.records import CallRecord, FileChange, RunningCall, Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.backup.keeper import Keeper
    from readfirst.backup.store import Store

_SECONDS_TO_JUDGE = 2.0
_LONGEST_CALL = 600 * 1_000_000_000  # a call that started before that was probably interrupted


def start(keeper: Keeper, name: str, call: CallRecord, before: Snapshot) -> None:
    """Keep the files that a call may destroy, under one of the store's `running` names."""
    store = keeper.store
    store.create()
    position = store.position()
    latest = _latest(store) if before.roots else None
    keeper.fill(before, latest, also=before.files)
    store.save(f"running/{name}", RunningCall(call, before, position).encode())
    if before.roots:
        _replace_latest(store, latest, before, [])


def running(store: Store, prefix: str = "") -> dict[str, RunningCall]:
    """The calls that have not finished, by name, the latest first."""
    names = [name for name in store.names("running") if name.startswith(prefix)]
    records = {name: store.load(f"running/{name}") for name in names}
    found = [(name, RunningCall.decode(record)) for name, record in records.items() if record]
    return dict(sorted(found, key=lambda item: -item[1].call.started))


def finish(keeper: Keeper, prefix: str, commands: dict[str, str]) -> list[CallRecord]:
    """Record what the running calls with this prefix did, and return them in order.

    `commands` has the ids of the message's calls, each with its command if it has one.
    The last call goes first, so that each can be told from those that came after it.
    """
    store = keeper.store
    finished: list[CallRecord] = []
    swept: Snapshot | None = None
    for name, each in running(store, prefix).items():
        after = look_again(keeper, each.before, swept)
        call = outcome(store, each, after, _rivals(store, each.call, prefix))
        if commands and call.id not in commands:
            _excuse_interrupted(call)
        if (call.changes or each.before.stashes) and commands.get(call.id):
            from readfirst.backup.labels import command_label

            call.label = command_label(commands[call.id]) or call.label
        store.append(call.encode())
        if not store.remove(f"running/{name}"):
            continue  # the hook is registered twice, and the other one was quicker
        if after.roots:
            _log_unstaged(store, call, each.before, after)
            _replace_latest(store, _latest(store), after, call.changes)
            swept = after
        if each.before.stashes:
            from readfirst.backup.stashes import dropped

            finished.insert(0, dropped(keeper, call, each.before))
            store.append(finished[0].encode())
        finished.insert(0, call)
    return finished


def look_again(keeper: Keeper, before: Snapshot, known: Snapshot | None = None) -> Snapshot:
    """A snapshot of the same places as they are now. `known` is one that was just taken."""
    same_places = known and (known.named, known.roots) == (before.named, before.roots)
    if known and same_places and before.files.keys() <= known.files.keys():
        return known
    after = Snapshot(before.call_id, before.named, before.roots)
    keeper.fill(after, before, also=before.files)
    return after


def outcome(
    store: Store,
    running: RunningCall,
    after: Snapshot,
    rivals: list[RunningCall],
    later: Sequence[CallRecord] = (),
) -> CallRecord:
    """Complete a call's record with its changes and losses. `later` calls are not in the log."""
    from readfirst.backup import history
    from readfirst.backup.changes import changes_of, moved_heads

    call, before = running.call, running.before
    deadline = time.monotonic() + _SECONDS_TO_JUDGE
    meanwhile = [*history.calls(store, running.position), *later]
    finished = [each for each in meanwhile if each.ended and each.id != call.id]
    call.ended = time.time_ns()
    call.head_moved = bool(moved_heads(before, after))
    call.changes = changes_of(store, running, after, finished, rivals, deadline)
    if any(change.before for change in call.changes):
        from readfirst.backup.losses import Losses

        for change in Losses(store, call, before, after, deadline).find():
            change.lost = True
    return call


def superseded(latest: Snapshot) -> CallRecord:
    """The kept versions that are no longer on disk, as after a command in the background."""
    record = CallRecord(f"after-{latest.call_id}", "(changed between calls)", time.time_ns())
    for path, version in latest.files.items():
        if version and version.is_stored:
            now = look_at(path)
            if now is None or now.stamp != version.stamp:
                record.changes.append(FileChange(path, version, now))
    return record


def unrecorded(store: Store) -> list[CallRecord]:
    """What has changed since the last snapshot."""
    return [superseded(latest)] if (latest := _latest(store)) else []


def _excuse_interrupted(call: CallRecord) -> None:
    """Blame a call that was stopped or refused only for what it set out to do.

    The user has had the files since.
    """
    for change in call.changes:
        change.lost = change.lost and (change.named or call.through_git)


def _rivals(store: Store, call: CallRecord, prefix: str) -> list[RunningCall]:
    """The calls that the session's other agents have running."""
    if all(name.startswith(prefix) for name in store.names("running")):
        return []
    return [
        each
        for name, each in running(store).items()
        if not name.startswith(prefix)
        and each.call.session == call.session
        and each.call.started > call.started - _LONGEST_CALL
    ]


def _latest(store: Store) -> Snapshot | None:
    record = store.load("latest")
    return Snapshot.decode(record) if record else None


def _replace_latest(
    store: Store, latest: Snapshot | None, snapshot: Snapshot, recorded: list[FileChange]
) -> None:
    """Save a new snapshot, and log the versions that only the old one pointed to."""
    if latest and _stamps(latest) == _stamps(snapshot):
        return
    if latest:
        record = superseded(latest)
        paths = {change.path for change in recorded}
        record.changes = [change for change in record.changes if change.path not in paths]
        if record.changes:
            store.append(record.encode())
    store.save("latest", snapshot.encode())


def _stamps(snapshot: Snapshot) -> dict[str, tuple[str, str, bool]]:
    files = snapshot.files.items()
    return {path: (each.stamp, each.digest, each.recent) for path, each in files if each}


def _log_unstaged(store: Store, call: CallRecord, before: Snapshot, after: Snapshot) -> None:
    """Log the versions that only the index had. Git keeps their bytes for some weeks."""
    record = CallRecord(f"staged-{call.id}", f"(staged before) {call.label}", call.started)
    for path, version in before.staged.items():
        now = after.staged.get(path)
        if version and (now is None or now.digest != version.digest):
            record.changes.append(FileChange(path, version, after.files.get(path)))
    if record.changes:
        store.append(record.encode())
