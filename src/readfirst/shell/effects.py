"""What a command does to files, gathered step by step over a sketch of the file system."""

from dataclasses import dataclass, field

from readfirst.core.changes import IN_PLACE, OTHER_WRITE, REPLACE, Change
from readfirst.core.events import Copied, Wrote
from readfirst.core.files import FILE, FOLDER, MISSING, Files, inside, join, parent
from readfirst.shell.expansion import UNRESOLVED
from readfirst.shell.syntax import TooComplex

MAX_STEPS = 5000
_NOWHERE = "/dev/null/"  # what `mktemp` is taken to make: no real file can lie there


@dataclass
class Stream:
    """What flows out of a command."""

    typed: str = ""
    copied: list[str] = field(default_factory=list)  # files that are passed on whole
    inputs: set[str] = field(default_factory=set)  # every file that it may derive from
    computed: bool = False  # some of it is a program's output

    def add(self, other: "Stream") -> None:
        self.typed += other.typed
        self.copied += other.copied
        self.inputs |= other.inputs
        self.computed |= other.computed


@dataclass
class _Entry:
    kind: str
    origin: str | None = None  # the file whose text from before the command is now here
    inputs: set[str] = field(default_factory=set)
    computed: bool = False
    emptied: bool = True  # a folder holds nothing from before the command


@dataclass
class Effects:
    """Every path here is a real path."""

    files: Files
    held: list[str]  # files whose denial still stands
    changes: list[Change] = field(default_factory=list)
    events: list[Wrote | Copied] = field(default_factory=list)
    # Files that now hold the command's own text, and whether that is a program's output.
    produced: dict[str, bool] = field(default_factory=dict)
    appended: set[str] = field(default_factory=set)
    ran_program: bool = False  # so a file that is missing now may exist by this point
    gave_up: str = ""  # why the rest of the command was not analysed
    _sketch: dict[str, _Entry] = field(default_factory=dict)
    _steps: int = 0

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooComplex(f"it takes more than {MAX_STEPS:,} steps")

    def kind(self, path: str) -> str:
        return self._entry(path).kind

    def absent(self, path: str) -> bool:
        return self.kind(path) == MISSING and not self.ran_program

    def inputs(self, path: str) -> set[str]:
        return {path, *(self._sketch[path].inputs if path in self._sketch else ())}

    def make_folder(self, path: str) -> None:
        while self.kind(path) == MISSING and path != parent(path):
            self._sketch[path] = _Entry(FOLDER)
            path = parent(path)

    def temporary(self, kind: str) -> str:
        path = self.files.real(f"{_NOWHERE}{self._steps}")
        self._sketch[path] = _Entry(kind)
        return path

    def write(self, path: str, stream: Stream, kind: str) -> None:
        if self.kind(path) == FOLDER:
            return
        self.change(kind, path)
        self._sketch[path] = _Entry(FILE, inputs=stream.inputs, computed=stream.computed)
        self._credit(path, stream, whole=not stream.computed and kind != IN_PLACE)
        if kind != IN_PLACE:
            self._produce(path, stream.computed)

    def append(self, path: str, stream: Stream) -> None:
        if self.kind(path) == MISSING:
            return self.write(path, stream, OTHER_WRITE)
        self.change(OTHER_WRITE, path)
        if path in self._sketch:
            self._sketch[path].inputs = self._sketch[path].inputs | stream.inputs
        self.appended.add(path)
        return self._credit(path, stream, whole=False)

    def copy(self, source: str | None, path: str, judged: bool, move: bool) -> None:
        """A source of None is one that cannot be resolved."""
        self.step()
        inputs = self.inputs(source) if source else set()
        old = self._entry(source) if source else _Entry(FILE)
        if source and old.kind == FOLDER and self.kind(path) == FOLDER:
            for name in self.files.names(source):
                self.copy(join(source, name), join(path, name), judged, move)
            return
        self.change(OTHER_WRITE if not judged else IN_PLACE if path in inputs else REPLACE, path)
        kind = FILE if old.kind == MISSING else old.kind
        self._sketch[path] = _Entry(
            kind, old.origin if move else None, inputs, old.computed, emptied=False
        )
        if source and not path.startswith(_NOWHERE):
            self.events.append(Copied(path, source, path not in inputs, old.kind != FILE))
        if path not in inputs and not (move and (old.origin or not source)):
            self._produce(path, old.computed)
        if source and move:
            self.change(OTHER_WRITE, source)
            self._sketch[source] = _Entry(MISSING)

    def remove(self, path: str) -> None:
        """A removed file keeps its origin, for `rm f; echo x > f` overwrites f all the same."""
        self.change(OTHER_WRITE, path)
        entry = self._entry(path)
        self._sketch[path] = _Entry(MISSING, None if entry.kind == FOLDER else entry.origin)

    def change(self, kind: str, path: str) -> None:
        if kind != OTHER_WRITE:
            targets = [origin] if (origin := self._entry(path).origin) else []
        else:
            targets = [held for held in self.held if held == path or inside(held, path)]
        self.changes += [Change(kind, target, by_shell=True) for target in targets]

    def _entry(self, path: str) -> _Entry:
        if path in self._sketch:
            return self._sketch[path]
        folder = path
        while self._sketch and folder != (folder := parent(folder)):
            if (entry := self._sketch.get(folder)) and entry.emptied:
                return _Entry(MISSING)
        kind = self.files.kind(path)
        return _Entry(kind, None if kind == MISSING else path)

    def _credit(self, path: str, stream: Stream, whole: bool) -> None:
        if path.startswith(_NOWHERE):
            return
        if stream.typed:
            exact = whole and not stream.copied and UNRESOLVED not in stream.typed
            self.events.append(Wrote(path, stream.typed, whole=exact))
        alone = whole and len(stream.copied) == 1 and not stream.typed
        self.events += [Copied(path, source, whole=alone) for source in stream.copied]

    def _produce(self, path: str, computed: bool) -> None:
        if not path.startswith(_NOWHERE):
            self.produced[path] = computed
