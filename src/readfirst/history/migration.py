"""Moving what release 0.2 stored in `backups/v1` to today's layout, with every call's id."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from readfirst.history.log import Loss, LostFile
from readfirst.quick.history import running
from readfirst.quick.history.records import (
    BETWEEN,
    BROUGHT,
    CALL,
    LISTED,
    LOSS,
    SHELVED,
    TURN,
    UNDO,
    CallRecord,
    FileChange,
    Version,
    short_id,
)
from readfirst.quick.history.snapshot import RunningCall, Snapshot
from readfirst.quick.history.store import LOG, MARKS, Store, encode, location, project_of, verified
from readfirst.quick.system import state
from readfirst.quick.system.shims import loads

Fields = dict[str, Any]
_KINDS = {
    "after-": BETWEEN,
    "staged-": SHELVED,
    "stash-": SHELVED,
    "tests-": SHELVED,
    "undo-": UNDO,
}


def migrate() -> None:
    """Move each old store. It is removed last, so a run that is killed can be repeated."""
    top = Path(location(), "v1")
    for folder in sorted(top.glob("*/")):
        with suppress(FileNotFoundError):  # another hook was quicker
            for label in _records(folder / "project"):
                _migrate_store(folder, Store(project_of(label["path"])))
            shutil.rmtree(folder)
    with suppress(OSError):
        top.rmdir()


def _migrate_store(old: Path, store: Store) -> None:
    state.make_folder(store.path("blobs"))
    store.write_label(set())
    for blob in old.glob("blobs/*"):
        os.replace(blob, store.path(f"blobs/{blob.name}"))
    replaced: dict[tuple[str, str], list[str]] = {}  # for each path and digest, the calls that did
    for day in sorted(old.glob("calls/*")):
        records = [record for each in _records(day) for record in _converted(each, replaced)]
        turns = dict.fromkeys(record["turn"] for record in records if record["kind"] == CALL)
        marks = [{"kind": TURN, "turn": turn, "prompt": "", "at": ""} for turn in turns]
        marks += [record for record in records if record["kind"] in (LOSS, UNDO)]
        calls = [record for record in records if record["kind"] != LOSS]
        for name, own in ((f"{LOG}/{day.name}", calls), (f"{MARKS}/{day.name}", marks)):
            data = b"".join(b"\n" + encode(record) for record in own)
            state.write(store.path(name), data, os.O_APPEND)
            shutil.copystat(day, store.path(name))
    for path in old.glob("running/*"):
        for fields in _records(path):
            call = _call(fields["call"])
            running.save(store, RunningCall(call, _snapshot(fields["before"], call.started)))
    for fields in _records(old / "latest"):
        latest = _snapshot(fields, (old / "latest").stat().st_mtime_ns)
        store.save("latest", latest.to_json())


def _converted(fields: Fields, replaced: dict[tuple[str, str], list[str]]) -> Iterator[Fields]:
    call = _call(fields)
    for change in call.changes:
        if call.kind == UNDO and change.after:
            call.undoes[change.path] = list(replaced.get((change.path, change.after.digest), ()))
        elif change.before:
            replaced.setdefault((change.path, change.before.digest), []).append(call.id)
    if call.changes:
        yield call.to_json()
    is_lost = [old[4] or call.id.startswith("tests-") for old in fields["changes"]]
    if lost := [change for change, flag in zip(call.changes, is_lost, strict=True) if flag]:
        loss = Loss(short_id(f"loss {call.id}"), call.started, call.session, [call.turn], [call.id])
        loss.files = [LostFile([call.id], change) for change in lost]
        yield loss.to_json()


def _call(fields: Fields) -> CallRecord:
    """Convert a call. Its label had words of the command, so only a program's name is kept."""
    call_id, program = fields["id"], fields["label"].partition(" ")[0]
    kind = next((kind for start, kind in _KINDS.items() if call_id.startswith(start)), CALL)
    call = CallRecord(kind, call_id, fields["started"], program if program.isalnum() else "")
    call.session, call.agent, call.ended = fields["session"], fields["agent"], fields["ended"]
    call.turn = short_id(call.session)  # it knew no turns
    for path, before, after, named, _ in fields["changes"]:
        change = FileChange(path, _version(before), _version(after))
        change.author, change.named = BROUGHT, path if named else ""
        # There, `after` was the file of that day, and not what the change had made of it.
        change.unsure = call_id.startswith(("stash-", "staged-"))
        call.changes.append(change)
    return call


def _snapshot(fields: Fields, taken: int) -> Snapshot:
    snapshot = Snapshot(taken, "", fields["call_id"])
    snapshot.named = set(fields["named"])
    versions = {path: _version(values) for path, values in fields["files"].items()}
    snapshot.files = {path: version for path, version in versions.items() if version}
    return snapshot


def _version(values: list[Any] | None) -> Version | None:
    if not values:
        return None
    mode, digest, size, mtime, _born, _stamp, _recent, repo = values
    if stat.S_ISDIR(mode):
        return Version(mode, digest=LISTED)
    return Version(mode, size, mtime, digest=digest, repo=repo)


def _records(path: Path) -> Iterator[Fields]:
    lines = path.read_bytes().split(b"\n") if path.is_file() else []
    return map(loads, filter(None, map(verified, lines)))
