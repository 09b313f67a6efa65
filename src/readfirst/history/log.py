"""Reading the log: calls, the runs of changes that they make, and the losses found in them."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from readfirst.quick.history.changes import same
from readfirst.quick.history.records import LOSS, TURN, UNDO, CallRecord, FileChange
from readfirst.quick.history.store import MARKS, Store
from readfirst.quick.system.shims import dumps

Step = tuple[CallRecord, FileChange]


@dataclass
class LostFile:
    """A change that left something nowhere else."""

    calls: list[str]  # the ids of the calls that made it
    change: FileChange
    lines: int = 0  # uncommitted ones; 0 for a file that is judged as a whole
    rows: list[int] = field(default_factory=list)  # where the first of them stood, from 0
    tests: int = 0  # that no longer run
    skipped: list[str] = field(default_factory=list)  # the names of those still in the file
    removed: list[str] = field(default_factory=list)  # the others' names, for the notice alone
    unseen: int = 0  # lines, committed or not, that a script replaced unseen
    commits: int = 0  # unpushed ones, where the path is a repository's own folder

    @property
    def identity(self) -> tuple[str, str]:
        """The call and the path, by which an undo says what it took back."""
        return self.calls[-1], self.change.path

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "removed"}
        return {**fields, "change": self.change.to_json()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**{**fields, "change": FileChange.from_json(fields["change"])})


@dataclass(frozen=True)
class LostCommits:
    """Commits that no ref reaches any more."""

    repo: str
    branch: str  # empty for a detached HEAD, and a full name for a tag or a remote's branch
    tip: str
    count: int
    paths: tuple[str, ...] = ()  # if a rebase kept the commits, but not their changes to these


@dataclass
class Loss:
    """What one notice told of."""

    id: str
    time: int  # nanoseconds since the epoch
    session: str
    turns: list[str]
    calls: list[str]  # all that were judged
    is_final: bool = False  # told at the turn's end, so it replaces what was told of these calls
    files: list[LostFile] = field(default_factory=list)
    commits: list[LostCommits] = field(default_factory=list)
    # The rest of the folders and stashes that the lost files went with, which come back whole.
    siblings: list[FileChange] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(lost.change.path for lost in self.files))

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": LOSS,
            **vars(self),
            "files": [each.to_json() for each in self.files],
            "commits": [asdict(each) for each in self.commits],
            "siblings": [each.to_json() for each in self.siblings],
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        loss = cls(*(fields[name] for name in ("id", "time", "session", "turns", "calls")))
        loss.is_final = fields["is_final"]
        loss.files = [LostFile.from_json(each) for each in fields["files"]]
        loss.commits = [
            LostCommits(**each | {"paths": tuple(each.get("paths", ()))})
            for each in fields["commits"]
        ]
        loss.siblings = [FileChange.from_json(each) for each in fields["siblings"]]
        return loss


@dataclass
class Run:
    """Changes to one file that follow on each other, as one change."""

    change: FileChange
    calls: list[CallRecord]

    @property
    def ids(self) -> list[str]:
        return [call.id for call in self.calls]


def quoted(text: str) -> bytes:
    """Spell a text as it stands in the log, to search for it. It matches longer texts too."""
    return dumps(text).encode()[:-1]


def calls(store: Store, containing: bytes = b"", since: str = "") -> Iterator[CallRecord]:
    """Read the calls, the latest first, as far back as a position."""
    return _each_once(store.records(containing, since))


def undos(store: Store) -> Iterator[CallRecord]:
    """Read the undos and redos, the latest first."""
    return _each_once(_marks(store, UNDO))


def losses(store: Store, containing: str = "") -> Iterator[Loss]:
    """Read the losses, the latest first."""
    return map(Loss.from_json, _marks(store, LOSS, containing))


def turn_starts(store: Store, name: str) -> dict[str, str]:
    """Find the turns whose short or whose client's id starts so, and where each begins."""
    marks = _marks(store, TURN, name)
    return {
        m["turn"]: m["at"]
        for m in marks
        if m["turn"].startswith(name) or m["prompt"].startswith(name)
    }


def _marks(store: Store, kind: str, containing: str = "") -> Iterator[dict[str, Any]]:
    needle = quoted(containing) if containing else b'"kind":' + quoted(kind)
    return (record for record in store.records(needle, log=MARKS) if record["kind"] == kind)


def _each_once(records: Iterable[dict[str, Any]]) -> Iterator[CallRecord]:
    """Take the latest record of each call. An undo has two, and so may a hook that was killed."""
    seen = set()
    for record in records:
        if (identity := (record["id"], record["started"])) not in seen:
            seen.add(identity)
            yield CallRecord.from_json(record)


def in_order(found: Iterable[CallRecord]) -> list[CallRecord]:
    """Sort calls as their changes were made."""
    return sorted(found, key=lambda call: call.ended or call.started)


def runs(
    store: Store,
    steps: Iterable[Step],
    joins: Callable[[FileChange, FileChange], bool] = lambda first, second: True,
) -> list[Run]:
    """Join each change to the one before it, where nothing else changed the file in between."""
    found: list[Run] = []
    latest: dict[str, Run] = {}
    for call, change in steps:
        run = latest.get(change.path)
        follows = run and run.change.unsure == change.unsure and joins(run.change, change)
        if run and follows and same(store, run.change.after, change.before):
            run.change.after = change.after
            run.change.base = run.change.base or change.base
            run.calls.append(call)
        else:
            latest[change.path] = run = Run(copy.copy(change), [call])
            found.append(run)
    return found


def steps(found: Iterable[CallRecord]) -> Iterator[Step]:
    return ((call, change) for call in found for change in call.changes)
