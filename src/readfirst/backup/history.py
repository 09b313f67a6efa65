"""What past calls did to files, and the bytes from before and after."""

from __future__ import annotations

import time

from readfirst.backup.records import CallRecord
from readfirst.backup.store import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import Version
    from readfirst.backup.store import Store

_GIT_SECONDS = 10


def calls(store: Store, since: str = "", session: str = "") -> list[CallRecord]:
    """The calls that finished after a `store.position()`, in the order in which they started.

    With `session`, only its own and its subagents'.
    """
    found: dict[tuple[int, str], CallRecord] = {}
    for record in store.log(since, containing=session):
        call = CallRecord.decode(record)
        if not session or call.session == session:
            found.setdefault((call.started, call.id), call)  # two hooks may have logged it
    return [found[key] for key in sorted(found)]


def find(store: Store, call_id: str) -> CallRecord | None:
    """A finished call. A read-only one has no record."""
    for record in reversed(store.log(containing=call_id)):
        if record["id"] == call_id:
            return CallRecord.decode(record)
    return None


def content(store: Store, path: str, version: Version) -> bytes:
    """The bytes of a version of this path, from the store or from git. Raises `Unavailable`."""
    if not version.digest:
        raise Unavailable("was not kept")
    if not version.repo:
        return store.blob(version.digest)
    from readfirst.backup import git

    try:
        return git.checked_out_bytes(version, path, time.monotonic() + _GIT_SECONDS)
    except git.Failed as error:
        raise Unavailable(f"cannot be had from git: {error}") from error


def stored_bytes(store: Store, version: Version | None) -> bytes:
    """The bytes of a version in the store. Any other gives none."""
    try:
        return store.blob(version.digest) if version and version.is_stored else b""
    except Unavailable:
        return b""


def same(store: Store, one: Version | None, other: Version | None) -> bool:
    """Whether two versions of a path have the same bytes and mode."""
    if one is None or other is None:
        return one is other
    if not (one.digest and other.digest):
        return one.stamp == other.stamp
    if bool(one.repo) == bool(other.repo):
        return (one.digest, one.mode) == (other.digest, other.mode)
    from readfirst.backup import git

    committed, stored = (one, other) if one.repo else (other, one)
    if committed.is_file and (committed.mode ^ stored.mode) & 0o100:  # all that git has of a mode
        return False
    return committed.digest in git.blob_ids(stored_bytes(store, stored))
