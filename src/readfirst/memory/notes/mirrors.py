"""Notes that are both in `.claude/memory/` and in the client's own folder.

People copy one folder into the other, to share it between machines. Such a note is one note.
"""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from readfirst.client.memory_files import memory_dir
from readfirst.memory.notes.files import FileKind, MemoryFile

_DATE = re.compile(r"^[ \t]*modified:.*", re.MULTILINE)


class Mirror(NamedTuple):
    shared: MemoryFile  # In the project.
    own: MemoryFile  # In the client's folder.

    def has_drifted(self) -> bool:
        shared, own = (_DATE.sub("", file.read(), count=1).split() for file in self)
        return shared != own

    def newer(self) -> MemoryFile:
        return max(self, key=lambda file: os.lstat(file.path).st_mtime)


def find(project: Path, files: list[MemoryFile]) -> list[Mirror]:
    """Pair the files that have the same name in both folders."""
    shared = _by_name(project / ".claude" / "memory", files)
    own = _by_name(memory_dir(project), files)
    found = [Mirror(shared[name], own[name]) for name in shared if name in own]
    found = [mirror for mirror in found if mirror.shared != mirror.own]
    # Any two folders of notes each have a MEMORY.md, so that alone makes no mirror.
    if any(mirror.shared.kind is FileKind.NOTE or not mirror.has_drifted() for mirror in found):
        return found
    return []


def fold(
    project: Path, files: list[MemoryFile], prefer: Collection[MemoryFile] = ()
) -> list[MemoryFile]:
    """Keep one file of each mirror: a preferred one, the newer if they differ, or the project's."""
    dropped = set()
    for mirror in find(project, files):
        kept = next((file for file in mirror if file in prefer), None)
        if kept is None:
            kept = mirror.newer() if mirror.has_drifted() else mirror.shared
        dropped |= set(mirror) - {kept}
    return [file for file in files if file not in dropped]


def _by_name(folder: Path, files: list[MemoryFile]) -> dict[str, MemoryFile]:
    start = os.path.join(os.path.abspath(folder), "")
    paths = {os.path.abspath(file.path): file for file in files}
    return {
        path.removeprefix(start): file for path, file in paths.items() if path.startswith(start)
    }
