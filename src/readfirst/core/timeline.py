"""One agent's events, learned in the order in which they count.

The live hook, the catch-up and the audit all feed a timeline.
"""

from __future__ import annotations

from readfirst.core.events import Compacted, Copied, Delivered, Edited, Made, Quoted, Shown, Wrote
from readfirst.core.text import has_substance, lines_at, skeleton, split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol

    from readfirst.core.edits import Applied
    from readfirst.core.events import Event, FileEvent
    from readfirst.core.seen import Seen

    class Store(Protocol):
        """One agent's `Seen` for each real path."""

        def __getitem__(self, path: str, /) -> Seen: ...
        def paths(self) -> Iterable[str]: ...


_CONTEXT = 2  # lines around an edit that fix its place


class Timeline:
    """The agent's own changes count at once. What it is sent counts once it has been delivered."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.quotes: list[Quoted] = []
        self.compacted = False  # whether a compaction has come since the events now being added
        self._pending: list[tuple[Shown | Quoted, bool]] = []
        self._chunks: dict[str, dict[int, list[tuple[int, int]]]] = {}  # by path and length

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, (Shown, Quoted)):
                self._pending.append((event, self.compacted))
            elif isinstance(event, Delivered):
                self.deliver()
            elif isinstance(event, Compacted):
                self.deliver()
                self.compact()
            else:
                if isinstance(event, Copied):  # chunks of two files do not add up
                    self._chunks.pop(event.path, None)
                learn(event, self.store, self.compacted)

    def deliver(self) -> None:
        """Count what the model was sent, as it has now received it."""
        pending, self._pending = self._pending, []
        for event, compacted in pending:
            if isinstance(event, Quoted):
                self.quotes.append(event)
            else:
                event.whole = event.whole or self._completes_file(event)
                learn(event, self.store, compacted)

    def compact(self) -> None:
        self._chunks.clear()

    def _completes_file(self, view: Shown) -> bool:
        """Add up views by line number, for a past file whose text is not there to compare."""
        if not (view.span and view.file_length):
            return False
        spans = self._chunks.setdefault(view.path, {}).setdefault(view.file_length, [])
        spans.append(view.span)
        reached = 0
        for first, last in sorted(spans):
            if first <= reached + 1:
                reached = max(reached, last)
        if reached < view.file_length:
            return False
        spans.clear()
        return True


def learn(event: FileEvent, store: Store, compacted: bool = False) -> None:
    """Apply one event. `compacted` says that a compaction has come since."""
    seen = store[event.path]
    if isinstance(event, Shown):
        _learn_view(event, seen, compacted)
    elif isinstance(event, Wrote):
        lines = split_lines(event.text)
        seen.add_passage(lines, 0, compacted)
        if event.whole:
            seen.set_full(lines, compacted)
    elif isinstance(event, Edited):
        _learn_edits(event, seen, compacted)
    elif isinstance(event, Copied):
        for source, path in copied_paths(event, store):
            _copy_views(store[source], store[path], event.whole, compacted)
    elif isinstance(event, Made):
        seen.made = True


def copied_paths(event: Copied, store: Store) -> list[tuple[str, str]]:
    """List the old and new path of each known file that was copied."""
    sources = [event.source]
    if event.folder:
        folder = (event.source + "/", event.source + "\\")
        sources += [path for path in store.paths() if path.startswith(folder)]
    return [(path, event.path + path.removeprefix(event.source)) for path in sources]


def _learn_view(view: Shown, seen: Seen, compacted: bool) -> None:
    seen.add_passage(view.lines, view.span[0] - 1 if view.span else 0, compacted)
    if view.span and not compacted:
        seen.spans.add(view.span)
    if view.whole and not seen.withheld:
        seen.set_full(view.lines, compacted)


def _copy_views(source: Seen, copy: Seen, whole: bool, compacted: bool) -> None:
    copy.add(source.ever, compacted=True)
    copy.own |= source.own
    if not compacted:
        copy.add(source.current)
        copy.anywhere |= source.anywhere
        copy.passages |= source.passages
    if whole:
        copy.was_full |= source.was_full
        copy.made |= source.made
        copy.versions = set() if compacted else set(source.versions)


def _learn_edits(event: Edited, seen: Seen, compacted: bool) -> None:
    from readfirst.core.edits import Replacement, apply

    text = event.before
    for edit in event.edits:
        if seen.ever != seen.current:
            seen.add(seen.marks(apply(text, edit, seen.saw).lines), compacted=True)
        if not edit.new:  # the client takes the newline with it, which may join two lines
            with_newline = Replacement(edit.old + "\n", "", edit.everywhere)
            _learn_typed(apply(text, with_newline, seen.sees), seen, compacted)
        applied = apply(text, edit, seen.sees)
        _learn_typed(applied, seen, compacted)
        text = applied.text
    if event.whole and seen.versions and seen.version(split_lines(event.before)) in seen.versions:
        seen.set_full(split_lines(text), compacted)


def _learn_typed(applied: Applied, seen: Seen, compacted: bool) -> None:
    """Count an edit's new lines as seen, and keep their place among the lines around them."""
    nearby = {row + step for row in applied.rows for step in range(-_CONTEXT, _CONTEXT + 1)}
    lines = lines_at(applied.text, [row for row in nearby if row >= 0])
    typed = [lines[row] for row in applied.rows]
    seen.add(seen.marks(typed), compacted)
    if not seen.was_full:
        seen.add(seen.marks(map(skeleton, filter(has_substance, typed))), compacted)
    if compacted:
        return
    for first_row, run in consecutive(lines):
        seen.place(run, first_row, [seen.mark(line) for line in run if line])


def consecutive(lines: dict[int, str]) -> list[tuple[int, list[str]]]:
    """Group lines by row into runs without a gap, each with its first row."""
    runs: list[tuple[int, list[str]]] = []
    for row in sorted(lines):
        if row - 1 not in lines:
            runs.append((row, []))
        runs[-1][1].append(lines[row])
    return runs
