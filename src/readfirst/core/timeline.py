"""One agent's past events, learned in the order in which they count.

The catch-up and the audit feed a timeline. The live hook learns each event as it comes.
"""

from collections.abc import Iterable

from readfirst.quick.core.events import Compacted, Copied, Delivered, Event, Quoted, Shown
from readfirst.quick.core.learning import learn
from readfirst.quick.core.seen import Store


class Timeline:
    """The agent's own changes count at once. What it is sent counts once it has been delivered."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.quotes: list[Quoted] = []
        self.forgotten = False  # whether the events now being added have left the context
        self._pending: list[tuple[Shown | Quoted, bool]] = []
        self._chunks: dict[str, dict[int, list[tuple[int, int]]]] = {}  # by path and length

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, (Shown, Quoted)):
                self._pending.append((event, self.forgotten))
            elif isinstance(event, Delivered):
                self.deliver()
            elif isinstance(event, Compacted):
                self.deliver()
                self.compact()
            else:
                if isinstance(event, Copied):  # chunks of two files do not add up
                    self._chunks.pop(event.path, None)
                learn(event, self.store, self.forgotten)

    def deliver(self) -> None:
        """Count what the model was sent, as it has now received it."""
        pending, self._pending = self._pending, []
        for event, forgotten in pending:
            if isinstance(event, Quoted):
                self.quotes.append(event)
            else:
                event.whole = event.whole or self._completes_file(event)
                learn(event, self.store, forgotten)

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
