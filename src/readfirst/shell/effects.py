"""The analyser's result: what a command says that it does to files."""

from dataclasses import dataclass, field

from readfirst.quick.core.changes import Change
from readfirst.quick.core.events import Copied, Wrote


@dataclass(frozen=True)
class Doomed:
    """A file or folder that exists now, and that the command says it removes or overwrites."""

    path: str  # absolute, with links followed, unless the link itself is what goes
    removed: bool  # unlinked or renamed over, so that a hard link holds it; else written in place
    moved_to: str | None = None  # where the command leaves it unharmed


@dataclass(frozen=True)
class Clean:
    """A `git clean` that is no dry run. Only git can tell which files it removes."""

    folder: str
    arguments: list[str]  # those after `clean`


@dataclass
class Effects:
    """Every path here is a real path. Whatever cannot be resolved is left out."""

    changes: list[Change] = field(default_factory=list)  # to what was there before the command
    events: list[Wrote | Copied] = field(default_factory=list)
    # Files that then hold the command's own text, and whether that is a program's output.
    produced: dict[str, bool] = field(default_factory=dict)
    appended: set[str] = field(default_factory=set)
    doomed: list[Doomed] = field(default_factory=list)
    cleans: list[Clean] = field(default_factory=list)
    removes_some_worktree: bool = False  # by a name that only git or a run would resolve
    gave_up: str = ""  # why the rest of the command was not analysed
