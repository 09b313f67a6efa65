"""A sketch of the file system at each step of a command. It gathers the command's effects."""

from dataclasses import dataclass, field, replace

from readfirst.quick.core.changes import IN_PLACE, OTHER_WRITE, REMOVE, REPLACE, Change
from readfirst.quick.core.events import Copied, Wrote
from readfirst.quick.core.files import FILE, FOLDER, MISSING, Files, parent
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk
from readfirst.shell.doom import DoomList, lineage
from readfirst.shell.effects import Effects
from readfirst.shell.stream import Stream
from readfirst.shell.words import MAX_WORD, UNRESOLVED

MAX_STEPS = 5000
OUT_OF_TIME = "listing its files takes too long"
_NOWHERE = "/dev/null/"  # what `mktemp` is taken to make: no real file can lie there
_JUDGED = (REPLACE, IN_PLACE)


class TooComplex(Exception):
    """The rest of the command is not analysed. The message completes "as ..."."""


def limit_word(length: int) -> None:
    if length > MAX_WORD:
        raise TooComplex(f"it has a word of more than {MAX_WORD >> 20} MB")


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
    parts: list[str] = field(default_factory=list)  # the files that it holds whole, as they were


class Sketch:
    """Every path here is a real path."""

    def __init__(self, files: Files, deadline: Deadline) -> None:
        self.files = files
        self.deadline = deadline  # globs and searches have no other limit
        self.is_on_disk = type(files) is Disk  # and not a past state, which lists no folder
        self.effects = Effects()
        self.doomed = DoomList()
        self.ran_program = False  # so a file that is missing now may exist by this point
        # After something that is not followed, such as `[ -f a ]`, no change is judged: either
        # until the statement ends, or for good.
        self.statement_is_unsure = False
        self.rest_is_unsure = False
        self._entries: dict[str, _Entry] = {}
        self._steps = 0
        self._typed = 0  # characters, in all files together. The guard must learn each line.

    @property
    def is_unsure(self) -> bool:
        return self.statement_is_unsure or self.rest_is_unsure

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooComplex(f"it takes more than {MAX_STEPS:,} steps")

    def check_time(self) -> None:
        if self.deadline.passed:
            raise TooComplex(OUT_OF_TIME)

    def finish(self) -> Effects:
        """Sum the command up by how it leaves each file."""
        effects = self.effects
        put_back = {path for path, entry in self._entries.items() if entry.copy_of == path}
        effects.events = [event for event in effects.events if event.path not in put_back]
        effects.produced = {p: made for p, made in effects.produced.items() if p not in put_back}
        distinct = {(change.kind, change.path): change for change in effects.changes}
        effects.changes = [change for change in distinct.values() if change.path not in put_back]
        sources = {e.path: e.source for e in effects.events if isinstance(e, Copied) and e.whole}
        for change in effects.changes:
            entry = self._entry(change.path)
            if change.kind == REPLACE and not effects.gave_up:
                change.new_text, change.parts = entry.text, entry.parts
            elif change.kind == IN_PLACE and change.path in entry.parts:
                change.kind = OTHER_WRITE  # it only gained text, as by `cat header f > t; mv t f`
                effects.appended.add(change.path)
            change.source = sources.get(change.path, "")
        effects.doomed = list(self.doomed.by_path.values())
        return effects

    def kind(self, path: str) -> str:
        return self._entry(path).kind

    def is_absent(self, path: str) -> bool:
        return self.kind(path) == MISSING and not self.ran_program

    def inputs(self, path: str) -> set[str]:
        """The file, and those that the command has made it from."""
        return {path, *self._entries[path].inputs} if path in self._entries else {path}

    def read(self, path: str) -> Stream:
        return Stream(copied=[path], inputs=self.inputs(path))

    def make_folder(self, path: str) -> None:
        while self.kind(path) == MISSING and path != parent(path):
            self._entries[path] = _Entry(FOLDER)
            path = parent(path)

    def make_temporary(self, kind: str) -> str:
        path = self.files.real(f"{_NOWHERE}{self._steps}")
        self._entries[path] = _Entry(kind)
        return path

    def write(self, path: str, stream: Stream, kind: str | None = None) -> None:
        """Replace a file's text. Without a `kind`, the stream's sources decide it."""
        if self.kind(path) == FOLDER:
            return
        if kind is None and path in stream.inputs:
            kind = IN_PLACE
        elif kind is None:
            kind = OTHER_WRITE if stream.computed else REPLACE
        entry = _Entry(FILE, None, stream.inputs, stream.computed, stream.text)
        sources = [source for source in stream.copied if source != path]  # `>` has emptied that
        entry.parts = self._parts(sources)
        if stream.source and stream.source != path:
            entry.copy_of = self._entry(stream.source).copy_of
        self.doomed.overwrite(path)
        self.change(kind, path)
        self._entries[path] = entry
        self._credit(path, stream, whole=not stream.computed and kind != IN_PLACE)
        if kind != IN_PLACE:
            self._produce(path, stream.computed)

    def append(self, path: str, stream: Stream) -> None:
        if self.kind(path) == MISSING:
            self.write(path, stream, OTHER_WRITE)
            return
        entry = self._entries[path] = self._entry(path)
        before, parts = entry.text, entry.parts + self._parts(stream.copied)
        self.change(OTHER_WRITE, path)
        entry.parts = parts
        entry.inputs = entry.inputs | stream.inputs
        if before is not None and stream.text is not None:
            entry.text = before + stream.text
        self.effects.appended.add(path)
        self._credit(path, stream, whole=False)

    def copy(self, source: str | None, path: str, judged: bool, move: bool = False) -> None:
        """Put a copy of a file or folder at a path. A source of None is one that is not known."""
        old = self._entry(source) if source else _Entry(FILE)
        inputs = self.inputs(source) if source else set()
        from_itself = path in inputs
        if not judged:
            self.change(OTHER_WRITE, path)
        else:
            self.change(IN_PLACE if from_itself else REPLACE, path)
        kind = FILE if old.kind == MISSING else old.kind
        origin = old.origin if move else None
        self._entries[path] = replace(old, kind=kind, origin=origin, inputs=inputs, emptied=False)
        if source:
            self._record(Copied(path, source, not from_itself, folder=old.kind != FILE))
        may_be_foreign = move and (old.origin or not source)
        if not from_itself and not may_be_foreign:
            self._produce(path, old.computed)
        if source and move:
            self.doomed.move(source, path)
            self.change(REMOVE, source)
            self._entries[source] = _Entry(MISSING)

    def remove(self, path: str) -> None:
        """Remove a file or folder. A file keeps its origin: `rm f; echo x > f` overwrites it."""
        entry = self._entry(path)
        self.change(REMOVE, path)
        if entry.kind == FOLDER:
            self.doomed.remove_folder(path)
            self._entries[path] = _Entry(MISSING)
        else:
            self.doomed.unlink(path)
            self._entries[path] = _Entry(MISSING, entry.origin)

    def move_away(self, path: str) -> None:
        """Move a file to a place that is not known. A new one at its path overwrites nothing."""
        self.remove(path)
        self._entries[path].origin = None

    def change(self, kind: str, path: str) -> None:
        """Report a change. One that the rule judges is to the file whose text lies at the path."""
        if kind in _JUDGED and self.is_unsure:
            kind = OTHER_WRITE
        entry = self._entry(path)
        entry.text, entry.copy_of, entry.parts = None, None, []
        if entry.kind != MISSING:
            self._entries[path] = entry
        target = entry.origin if kind in _JUDGED else path
        if target and not target.startswith(_NOWHERE) and self.files.kind(target) != MISSING:
            self.effects.changes.append(Change(kind, target, by_shell=True))

    def _entry(self, path: str) -> _Entry:
        if path in self._entries:
            return self._entries[path]
        for folder in lineage(parent(path)):
            if folder in self._entries and self._entries[folder].emptied:
                return _Entry(MISSING)
        kind = self.files.kind(path)
        if kind == MISSING:
            return _Entry(MISSING)
        return _Entry(kind, origin=path, emptied=False, copy_of=path, parts=[path])

    def _parts(self, sources: list[str]) -> list[str]:
        return [part for source in sources for part in self._entry(source).parts]

    def _credit(self, path: str, stream: Stream, whole: bool) -> None:
        """Record what the agent typed or copied into a file."""
        self._typed += len(stream.typed)
        if self._typed > MAX_WORD:
            raise TooComplex(f"it writes more than {MAX_WORD >> 20} MB of text")
        if stream.typed:
            exact = whole and not stream.copied and UNRESOLVED not in stream.typed
            self._record(Wrote(path, stream.typed, whole=exact))
        for source in stream.copied:
            self._record(Copied(path, source, whole=whole and source == stream.source))

    def _record(self, event: Wrote | Copied) -> None:
        if not event.path.startswith(_NOWHERE):
            self.effects.events.append(event.unconfirmed() if self.is_unsure else event)

    def _produce(self, path: str, computed: bool) -> None:
        if not path.startswith(_NOWHERE):
            self.effects.produced[path] = computed
