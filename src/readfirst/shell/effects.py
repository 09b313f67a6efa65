"""What a command does to files, gathered step by step over a sketch of the file system."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from readfirst.core.changes import IN_PLACE, OTHER_WRITE, REMOVE, REPLACE, Change
from readfirst.core.events import Copied, Wrote
from readfirst.core.files import FILE, FOLDER, MISSING, Files, inside, join, parent
from readfirst.shell.search import Search
from readfirst.shell.words import MAX_WORD, UNRESOLVED

MAX_STEPS = 5000
MAX_SECONDS = 10  # globs and searches have no other limit
_NOWHERE = "/dev/null/"  # what `mktemp` is taken to make: no real file can lie there


class TooComplex(Exception):
    """The rest of the command is not analysed. The message completes "as ..."."""


def limit_word(length: int) -> None:
    if length > MAX_WORD:
        raise TooComplex(f"it has a word of more than {MAX_WORD >> 20} MB")


@dataclass
class Stream:
    """What flows out of a command."""

    typed: str = ""
    copied: list[str] = field(default_factory=list)  # files that are passed on whole
    inputs: set[str] = field(default_factory=set)  # every file that it may derive from
    searches: list[Search] = field(default_factory=list)  # whose results it may list
    computed: bool = False  # some of it is a program's output
    inexact: bool = False  # the real text may have more or less than `typed`

    def add(self, other: "Stream") -> None:
        self.typed += other.typed
        self.copied += other.copied
        self.inputs |= other.inputs
        self.searches += other.searches
        self.computed |= other.computed
        self.inexact |= other.inexact

    @property
    def text(self) -> str | None:
        """All of it, where all of it was typed."""
        if self.copied or self.computed or self.inexact or UNRESOLVED in self.typed:
            return None
        return self.typed


@dataclass(frozen=True)
class Doomed:
    """A file or folder that exists now, and that the command says it removes or overwrites."""

    path: str  # absolute, with links followed, unless the link itself is what goes
    removed: (
        bool  # unlinked or replaced by a rename, so a hard link holds it; else written in place
    )
    moved_to: str | None = None  # where the command leaves it unharmed


@dataclass(frozen=True)
class Clean:
    """A `git clean` that is no dry run. Only git can tell which files it removes."""

    folder: str
    arguments: list[str]  # those after `clean`


@dataclass
class _Entry:
    """What lies at a path at this point of the command."""

    kind: str
    origin: str | None = None  # the file whose text from before the command is now here
    inputs: set[str] = field(default_factory=set)
    computed: bool = False
    text: str | None = None  # where all of it was typed
    emptied: bool = True  # a folder holds nothing from before the command
    copy_of: str | None = None  # the file that it is an unchanged copy of


@dataclass
class Effects:
    """The analyser's result. Every path here is a real path."""

    files: Files
    changes: list[Change] = field(default_factory=list)  # to what was there before the command
    events: list[Wrote | Copied] = field(default_factory=list)
    # Files that now hold the command's own text, and whether that is a program's output.
    produced: dict[str, bool] = field(default_factory=dict)
    appended: set[str] = field(default_factory=set)
    gave_up: str = ""  # why the rest of the command was not analysed
    ran_program: bool = False  # so a file that is missing now may exist by this point
    cleans: list[Clean] = field(default_factory=list)
    _doomed: dict[str, Doomed] = field(default_factory=dict)
    _moved_from: dict[str, str] = field(default_factory=dict)
    _touches: list[Callable[[str], bool]] = field(default_factory=list)
    _sketch: dict[str, _Entry] = field(default_factory=dict)
    _steps: int = 0
    _started: float = field(default_factory=time.monotonic)

    @property
    def doomed(self) -> list[Doomed]:
        """Every existing path that the command says it removes, moves or overwrites."""
        return list(self._doomed.values())

    def may_touch(self, path: str) -> bool:
        """Whether the command may change or remove this file, by any means that is recognised."""
        return any(touches(path) for touches in self._touches)

    # What follows is for the analyser's own use.

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooComplex(f"it takes more than {MAX_STEPS:,} steps")

    def check_time(self) -> None:
        if time.monotonic() - self._started > MAX_SECONDS:
            raise TooComplex(f"listing its files takes more than {MAX_SECONDS} seconds")

    def doom(self, path: str, removed: bool, moved_to: str | None = None) -> None:
        """Report that what lies at a path goes. The command may have moved it there first."""
        for each in dict.fromkeys((path, self._before_moves(path))):
            if self.files.kind(each) == MISSING and not os.path.islink(each):
                continue
            earlier = self._doomed.get(each)
            if earlier and earlier.moved_to is None:  # it was harmed, wherever it goes now
                self._doomed[each] = Doomed(each, removed and earlier.removed)
            else:
                self._doomed[each] = Doomed(each, removed, moved_to)
        if moved_to:
            self._moved_from[moved_to] = self._before_moves(path)
        elif self._moved_from and self.kind(path) == FOLDER:
            for new, old in self._moved_from.items():
                if inside(new, path) and old in self._doomed:
                    self._doomed[old] = replace(self._doomed[old], moved_to=None)

    def _before_moves(self, path: str) -> str:
        """The name that a path had before the command moved it, or a folder above it."""
        folder = path
        while self._moved_from and folder != parent(folder):
            if folder in self._moved_from:
                return self._moved_from[folder] + path[len(folder) :]
            folder = parent(folder)
        return path

    def finish(self) -> None:
        """Drop repeated changes, and give each replaced file the text that it ends up with."""
        distinct = {(change.kind, change.path): change for change in self.changes}
        self.changes = list(distinct.values())
        for change in self.changes:
            if change.kind == REPLACE and not self.gave_up:
                change.new_text = self._entry(change.path).text

    def kind(self, path: str) -> str:
        return self._entry(path).kind

    def is_absent(self, path: str) -> bool:
        return self.kind(path) == MISSING and not self.ran_program

    def inputs(self, path: str) -> set[str]:
        """The file, and those that the command has made it from."""
        return {path, *self._sketch[path].inputs} if path in self._sketch else {path}

    def read(self, path: str) -> Stream:
        return Stream(copied=[path], inputs=self.inputs(path))

    def make_folder(self, path: str) -> None:
        while self.kind(path) == MISSING and path != parent(path):
            self._sketch[path] = _Entry(FOLDER)
            path = parent(path)

    def make_temporary(self, kind: str) -> str:
        path = self.files.real(f"{_NOWHERE}{self._steps}")
        self._sketch[path] = _Entry(kind)
        return path

    def write(self, path: str, stream: Stream, kind: str | None = None) -> None:
        """Replace a file's text. Without a `kind`, the stream's sources decide it."""
        if self.kind(path) == FOLDER:
            return
        if kind is None and path in stream.inputs:
            kind = IN_PLACE
        elif kind is None:
            kind = OTHER_WRITE if stream.computed else REPLACE
        self.doom(path, removed=False)
        self.change(kind, path)
        self._sketch[path] = _Entry(FILE, None, stream.inputs, stream.computed, stream.text)
        self._credit(path, stream, whole=not stream.computed and kind != IN_PLACE)
        if kind != IN_PLACE:
            self._produce(path, stream.computed)

    def append(self, path: str, stream: Stream) -> None:
        if self.kind(path) == MISSING:
            self.write(path, stream, OTHER_WRITE)
            return
        entry = self._entry(path)
        before = entry.text
        self.change(OTHER_WRITE, path)
        entry.inputs = entry.inputs | stream.inputs
        if before is not None and stream.text is not None:
            entry.text = before + stream.text
        self.appended.add(path)
        self._credit(path, stream, whole=False)

    def copy(
        self, source: str | None, path: str, judged: bool, move: bool = False, unlinks: bool = False
    ) -> None:
        """Copy or move a file or folder. A source of None is one that cannot be resolved.

        With `unlinks`, a file in the way is replaced, and otherwise it is written in place.
        """
        self.check_time()
        old = self._entry(source) if source else _Entry(FILE)
        if source and old.kind == FOLDER and self.kind(path) == FOLDER:
            for name in self.files.names(source):
                self.copy(join(source, name), join(path, name), judged, move, unlinks)
            return
        inputs = self.inputs(source) if source else set()
        from_itself = path in inputs
        self.doom(path, removed=move or unlinks)
        if judged and old.copy_of != path:  # to put a copy back loses nothing
            self.change(IN_PLACE if from_itself else REPLACE, path)
        else:
            self.change(OTHER_WRITE, path)
        kind = FILE if old.kind == MISSING else old.kind
        origin = old.origin if move else None
        self._sketch[path] = replace(old, kind=kind, origin=origin, inputs=inputs, emptied=False)
        if source and not path.startswith(_NOWHERE):
            self.events.append(Copied(path, source, not from_itself, folder=old.kind != FILE))
        may_be_foreign = move and (old.origin or not source)
        if not from_itself and not may_be_foreign:
            self._produce(path, old.computed)
        if source and move:
            self.doom(source, removed=True, moved_to=path)
            self.change(REMOVE, source)
            self._sketch[source] = _Entry(MISSING)

    def remove(self, path: str) -> None:
        """Remove a file or folder. A file keeps its origin: `rm f; echo x > f` overwrites it."""
        self.doom(path, removed=True)
        self.change(REMOVE, path)
        entry = self._entry(path)
        self._sketch[path] = _Entry(MISSING, None if entry.kind == FOLDER else entry.origin)

    def change(self, kind: str, path: str) -> None:
        """Report a change. One that the rule judges is to the file whose text lies at the path."""
        entry = self._entry(path)
        entry.text = entry.copy_of = None
        target = entry.origin if kind in (REPLACE, IN_PLACE) else path
        if target and not target.startswith(_NOWHERE) and self.files.kind(target) != MISSING:
            self.changes.append(Change(kind, target, by_shell=True))
            self.touch(lambda other: other == target or inside(other, target))

    def change_found(self, kind: str, search: Search) -> None:
        """Report a change to whatever the search finds."""
        self.touch(search.covers)
        for path in search.results(self.files, self.check_time):
            self.doom(path, removed=kind == REMOVE)
            self.change(kind, path)

    def touch(self, test: Callable[[str], bool]) -> None:
        """Report that the command may change any file that passes the test."""
        self._touches.append(test)

    def _entry(self, path: str) -> _Entry:
        if path in self._sketch:
            return self._sketch[path]
        folder = path
        while self._sketch and folder != parent(folder):
            folder = parent(folder)
            if folder in self._sketch and self._sketch[folder].emptied:
                return _Entry(MISSING)
        kind = self.files.kind(path)
        return _Entry(MISSING) if kind == MISSING else _Entry(kind, origin=path, copy_of=path)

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
