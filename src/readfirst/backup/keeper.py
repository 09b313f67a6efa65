"""Copying files into the store, within the limits."""

from __future__ import annotations

import os
import stat
import sys
import time

from readfirst.backup import records
from readfirst.backup.records import Snapshot, Version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from readfirst.backup.records import NotKept
    from readfirst.backup.store import Store
    from readfirst.config import Config

MAX_FILE_BYTES = 50 << 20
SECONDS_PER_CALL = 2.0
_SECONDS_TO_LIST = 1.4  # the rest of a call's time is for copying
_LEAST_SECONDS_TO_COPY = 0.2  # however long the listing took
_DISK_RESERVE = 1 << 30
_SHARE_OF_CAP = 0.8  # what one snapshot may take, so that tidying need not remove any of it
_SECOND = 1_000_000_000
# A path may have become a FIFO or a link since it was listed.
_READ = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))


class Keeper:
    """Takes the snapshots of one hook call, and notes what it could not keep."""

    def __init__(self, store: Store, config: Config, seconds: float = SECONDS_PER_CALL) -> None:
        self.store = store
        self.not_kept: NotKept = {}
        self.deadline = time.monotonic() + seconds
        self._listing_deadline = self.deadline - seconds * (1 - _SECONDS_TO_LIST / SECONDS_PER_CALL)
        self._config = config
        self._disk_room: int | None = None

    def fill(self, snapshot: Snapshot, known: Snapshot | None, also: Iterable[str] = ()) -> None:
        """Keep what the snapshot's places hold, and `also` those paths.

        A file that has not changed since the snapshot `known` is not read again.
        """
        cache = known.files if known else {}
        paths = list(snapshot.named)
        bulk: set[str] = set()
        if snapshot.roots:
            from readfirst.backup.sweep import Sweep

            sweep = Sweep(snapshot, self.not_kept, self._listing_deadline)
            paths, bulk = sweep.paths(self.store.project), sweep.bulk
            if records.SLOW_GIT in self.not_kept:
                paths += cache
        snapshot.files = {path: look_at(path) for path in dict.fromkeys([*paths, *also])}
        present = [(path, version) for path, version in snapshot.files.items() if version]
        present.sort(key=lambda item: (not snapshot.names(item[0]), item[0] in bulk, item[1].size))
        self.deadline = max(self.deadline, time.monotonic() + _LEAST_SECONDS_TO_COPY)
        room = self._config.backup_max_mb * _SHARE_OF_CAP * (1 << 20)
        for path, version in present:
            if snapshot.names(path):  # a file that appears also changes its folder
                version.born = min(version.born, _changed(os.path.dirname(path)))
            cached = cache.get(path)
            if cached and self._still_holds(cached, version):
                version.digest, version.recent = cached.digest, False
            else:
                self._copy(path, version, room)
            if version.digest:
                room -= version.size

    def excludes(self, path: str) -> bool:
        return self._config.matches(self._config.backup_exclude, path)

    def _still_holds(self, cached: Version, now: Version) -> bool:
        unchanged = cached.digest and cached.stamp == now.stamp and not cached.recent
        return bool(unchanged) and self.store.renew(cached.digest, cached.size)

    def _copy(self, path: str, version: Version, room: float) -> None:
        """Store a file's bytes and give the version its digest, or note why not."""
        reason = self._limit(version.size, room)
        if reason != records.NO_TIME and self.excludes(path):
            return
        if not reason:
            reason = self._read_into_store(path, version)
        if reason:
            self.not_kept.setdefault(reason, []).append(path)

    def _limit(self, size: int, room: float) -> str:
        """The limit that a file of this size would pass, if any."""
        if time.monotonic() > self.deadline:
            return records.NO_TIME
        if size > MAX_FILE_BYTES:
            return records.TOO_LARGE
        if size > room:
            return records.OVER_CAP
        if self._disk_room is None:
            self._disk_room = _free_bytes(self.store.folder) - _DISK_RESERVE
        if size > self._disk_room:
            return records.DISK_FULL
        self._disk_room -= size
        return ""

    def _read_into_store(self, path: str, version: Version) -> str:
        """Return why the file could not be copied whole, if it could not."""
        try:
            data = _read(path, version)
        except OSError:
            return records.UNREADABLE
        again = look_at(path)
        if again is None or again.stamp != version.stamp:
            return records.CHANGING
        version.size = len(data)
        version.digest = self.store.keep(data)
        return ""


def look_at(path: str) -> Version | None:
    """A path's version, not yet kept. None if it is missing, or is a FIFO, a socket or a device."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    mode = status.st_mode
    if stat.S_ISDIR(mode):
        return Version(mode, stamp="folder")
    if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
        return None
    mtime, ctime = status.st_mtime_ns, status.st_ctime_ns
    stamp = f"{status.st_size} {mtime} {ctime} {status.st_ino}"
    # A clock that counts whole seconds may count them in twos.
    tick = _SECOND // 50 if mtime % _SECOND else 2 * _SECOND
    recent = any(abs(time.time_ns() - changed) < tick for changed in (mtime, ctime))
    return Version(mode, "", status.st_size, mtime, ctime, stamp, recent)


def _changed(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return 0


def _read(path: str, version: Version) -> bytes:
    """A file's bytes, a symlink's target, or nothing for a folder."""
    if stat.S_ISLNK(version.mode):
        return os.fsencode(os.readlink(path))
    if not version.is_file:
        return b""
    with open(os.open(path, _READ), "rb") as file:
        return file.read(version.size) or b""


def _free_bytes(folder: str) -> int:
    if sys.platform == "win32":
        import shutil

        return shutil.disk_usage(folder).free
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize
