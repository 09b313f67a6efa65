"""What is wrong with one file of memory. Unlike a pair, each of these is a fact."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from readfirst.memory.notes.files import MemoryFile
from readfirst.memory.stale import StalePath
from readfirst.quick.system.shims import fingerprint


class ProblemKind(StrEnum):
    """In the report's order."""

    TOO_LONG = auto()
    STALE_PATH = auto()
    DRIFTED = auto()
    DEAD_LINK = auto()
    UNINDEXED = auto()


@dataclass(frozen=True)
class Problem:
    id: str
    kind: ProblemKind
    path: str
    line: int | None
    reason: str
    stale_paths: list[StalePath] = field(default_factory=list)


def problem_id(kind: ProblemKind, file: MemoryFile, detail: str = "") -> str:
    """Name a problem for `--dismiss`. It comes back when its `detail` changes."""
    return fingerprint(f"{kind}\n{file.name}\n{detail}")[:8]
