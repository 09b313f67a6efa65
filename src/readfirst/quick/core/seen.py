"""What one agent has seen of one file.

Lines and whole texts are kept as marks, so that a store on disk need not hold the text itself.
"""

from __future__ import annotations

from readfirst.quick.core.placement import Passage, unplaced_rows
from readfirst.quick.core.text import blur, has_substance, skeleton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence


class Views:
    """What the model's context holds of the file, which is what counts for a Write."""

    def __init__(self) -> None:
        self.lines: set[str] = set()
        self.loose_lines: set[str] = set()  # those whose place and tabs are not on record
        self.passages: set[Passage] = set()  # the order of the others
        self.spans: set[tuple[int, int]] = set()  # their line numbers
        self.full_versions: set[str] = set()


class Editable:
    """What counts for an Edit. It outlasts a compaction."""

    def __init__(self) -> None:
        self.lines: set[str] = set()
        self.whole_file = False  # because it has been full at some time


class OwnWork:
    """What the agent's own commands did to the file. They may overwrite that unseen."""

    def __init__(self) -> None:
        self.lines: set[str] = set()
        self.is_output = False  # of a program that the agent ran
        self.changed_in_place = False  # after a view
        self.steps: set[tuple[str, str]] = set()  # a version, and what the agent made of it


class Seen:
    """The three records of one file, and the questions that the rule asks of them."""

    def __init__(self, mark: Callable[[str], str]) -> None:
        self.mark = mark
        self.views = Views()
        self.editable = Editable()
        self.own = OwnWork()
        self.withheld: set[str] = set()  # lines that a Read asked for and did not get

    def out_of_context(self) -> Seen:
        """Get a stand-in for events that the model has since forgotten. It keeps no views."""
        past = Seen(self.mark)
        past.editable, past.own, past.withheld = self.editable, self.own, self.withheld
        return past

    def marks(self, lines: Iterable[str]) -> set[str]:
        return set(map(self.mark, filter(None, lines)))

    def version(self, lines: Sequence[str]) -> str:
        """Mark a whole text."""
        return self.mark("\n".join(lines).rstrip())

    def in_view(self, line: str) -> bool:
        if not line or self.mark(line) in self.views.lines:
            return True
        return bool(self.views.loose_lines) and self.mark(blur(line)) in self.views.loose_lines

    def was_seen(self, line: str) -> bool:
        """Whether the agent has ever met the line, in any form that counts for an Edit."""
        known = self.editable.lines
        return not line or self.mark(line) in known or self.mark(blur(line)) in known

    def may_edit(self, line: str) -> bool:
        """Whether the line was seen, or typed in an Edit and then formatted."""
        return self.was_seen(line) or (has_substance(line) and self.was_seen(skeleton(line)))

    def command_may_overwrite(self, line: str) -> bool:
        return self.in_view(line) or self.mark(blur(line)) in self.own.lines

    def unseen_rows(self, lines: Sequence[str]) -> list[int]:
        """Find the lines that keep a file from being full."""
        views = self.views
        if self.version(lines) in views.full_versions:
            return []
        if not views.lines:
            return [row for row, line in enumerate(lines) if line]
        marks = {row: self.mark(line) for row, line in enumerate(lines) if line}
        unseen = {row for row, mark in marks.items() if mark not in views.lines}
        unplaced = unplaced_rows(marks, views.passages)
        unseen.update(row for row in unplaced if has_substance(lines[row]))
        if views.loose_lines:
            unseen = {row for row in unseen if self.mark(blur(lines[row])) not in views.loose_lines}
        return sorted(unseen)

    def came_from(self, earlier: Sequence[str], lines: Sequence[str]) -> bool:
        """Whether nothing but the agent's own changes led from the earlier text to these lines."""
        sources: dict[str, list[str]] = {}
        for before, after in self.own.steps:
            sources.setdefault(after, []).append(before)
        reached = [self.version(lines)]
        for version in reached:
            reached += sources.pop(version, [])
        return self.version(earlier) in reached

    def allow_edit(self, marks: set[str]) -> None:
        self.editable.lines |= marks

    def add(self, marks: set[str]) -> None:
        """Count lines as seen, with no word of their places."""
        self.allow_edit(marks)
        self.views.lines |= marks
        self.withheld -= marks

    def add_passage(self, lines: Sequence[str], first_row: int) -> None:
        """Count consecutive lines as seen, in their order."""
        self.add(set(self.place(lines, first_row)))

    def place(self, lines: Sequence[str], first_row: int) -> list[str]:
        """Keep the order of consecutive lines. Return the marks of those that are not blank."""
        marks = list(map(self.mark, filter(None, lines)))
        if marks:
            blank_rows = next(row for row, line in enumerate(lines) if line)
            self.views.passages.add((first_row + blank_rows, "\n".join(marks)))
        return marks

    def set_full(self, lines: Sequence[str]) -> None:
        """Note that the file held just these lines, and that all of them are seen."""
        if any(lines):
            self.editable.whole_file = True
            self.views.full_versions.add(self.version(lines))

    def compare(self, lines: Sequence[str]) -> None:
        """Note it if the file, which holds these lines at this moment, has become full."""
        if not any(lines):
            return
        if self.version(lines) in self.views.full_versions:
            self.editable.whole_file = True
        elif all(map(self.was_seen, reversed(lines))):  # the end is the likeliest to be unseen
            self.editable.whole_file = True
            if not self.unseen_rows(lines):
                self.set_full(lines)


class Store:
    """One agent's `Seen` for each real path. The ledger is one that lies on disk."""

    def __init__(self, mark: Callable[[str], str]) -> None:
        self._mark = mark
        self._files: dict[str, Seen] = {}

    def __getitem__(self, path: str) -> Seen:
        if path not in self._files:
            self._files[path] = Seen(self._mark)
        return self._files[path]

    def paths(self) -> set[str]:
        return set(self._files)
