"""What one agent has seen of one file, and how events add to it."""

from __future__ import annotations

from readfirst.core.events import Copied, Edited, Shown, Wrote
from readfirst.core.text import has_substance, skeleton, split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Protocol

    from readfirst.core.events import Event

    class Store(Protocol):
        """One agent's `Seen` for each real path."""

        def __getitem__(self, path: str, /) -> Seen: ...
        def paths(self) -> Iterable[str]: ...


class Seen:
    """Lines are kept as `mark(line)`, so that a store on disk need not hold their text."""

    def __init__(self, mark: Callable[[str], str] = str) -> None:
        self.mark = mark
        self.current: set[str] = set()  # seen since the last compaction
        self.ever: set[str] = set()
        self.spans: set[tuple[int, int]] = set()  # the line numbers of current views
        self.was_full = False
        self.made = False  # it is the output of a program that the agent ran
        self.own: set[str] = set()  # unseen, but put there by the agent's own commands
        self.wanted: set[str] = set()  # a denial asked for these, and they are still unseen
        self.withheld: set[str] = set()  # a Read asked for these, and they did not come

    def sees(self, line: str) -> bool:
        return not line or self.mark(line) in self.current

    def sees_all(self, lines: Iterable[str]) -> bool:
        return all(map(self.current.__contains__, self._marked(lines)))

    def saw(self, line: str) -> bool:
        return not line or self.mark(line) in self.ever

    def owns(self, line: str) -> bool:
        return self.sees(line) or self.mark(line) in self.own

    def saw_or_typed(self, line: str) -> bool:
        """A line that the agent typed in an Edit is still its own once it has been formatted."""
        return self.saw(line) or (has_substance(line) and self.saw(skeleton(line)))

    def marks(self, lines: Iterable[str]) -> set[str]:
        return set(self._marked(lines))

    def _marked(self, lines: Iterable[str]) -> Iterable[str]:
        return filter(None, lines) if self.mark is str else map(self.mark, filter(None, lines))

    def add(self, marks: set[str], compacted: bool = False) -> None:
        self.ever |= marks
        if not compacted:
            self.current |= marks
            self.wanted -= marks
            self.withheld -= marks

    def compare(self, lines: list[str]) -> None:
        """The file holds these lines at this moment: remember it if that makes the file full."""
        self.was_full = self.was_full or (any(lines) and all(map(self.saw, reversed(lines))))

    def compact(self) -> None:
        self.current, self.spans = set(), set()


def learn(event: Event, store: Store, compacted: bool = False) -> None:
    """`compacted` says that a compaction has come since the event."""
    seen = store[event.path]
    if isinstance(event, Shown):
        seen.add(seen.marks(event.lines), compacted)
        seen.was_full |= event.whole and not seen.withheld
        if event.span and not compacted:
            seen.spans.add(event.span)
    elif isinstance(event, Wrote):
        marks = seen.marks(split_lines(event.text))
        seen.add(marks, compacted)
        seen.was_full |= event.whole and bool(marks)
    elif isinstance(event, Edited):
        _edited(event, seen, compacted)
    elif isinstance(event, Copied):
        for source, copy in copies(event, store.paths):
            store[copy].add(store[source].ever, compacted=True)
            store[copy].add(store[source].current, compacted)
            store[copy].own |= store[source].own
            store[copy].was_full |= event.whole and store[source].was_full
            store[copy].made |= event.whole and store[source].made
    else:
        seen.made = True


def copies(event: Copied, paths: Callable[[], Iterable[str]]) -> list[tuple[str, str]]:
    """Each file's old and new path."""
    folders = (event.source + "/", event.source + "\\")
    inside = [path for path in paths() if path.startswith(folders)] if event.folder else []
    return [(path, event.path + path[len(event.source) :]) for path in (event.source, *inside)]


def _edited(event: Edited, seen: Seen, compacted: bool) -> None:
    from readfirst.core.edits import Edit, apply

    text = event.before
    seen.add(seen.marks(event.stamps), compacted)
    if event.whole:
        _compare(seen, text)
    for edit in event.edits:
        if seen.ever != seen.current:
            seen.add(seen.marks(apply(text, edit, seen.saw)[1]), compacted=True)
        if not edit.new:  # the client takes the newline with it, which may join two lines
            joined = apply(text, Edit(edit.old + "\n", "", edit.everywhere), seen.sees)[1]
            seen.add(seen.marks(joined), compacted)
        text, typed = apply(text, edit, seen.sees)
        seen.add(seen.marks(typed), compacted)
        if not seen.was_full:
            seen.add(seen.marks(map(skeleton, filter(has_substance, typed))), compacted)
    if event.whole:
        _compare(seen, text)


def _compare(seen: Seen, text: str) -> None:
    """A look at its last lines mostly spares us splitting a long text."""
    if not seen.was_full and all(map(seen.saw, split_lines(text[-500:])[1:])):
        seen.compare(split_lines(text))
