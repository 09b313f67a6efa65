"""What one agent has seen of one file."""

from __future__ import annotations

from readfirst.core.text import blur, has_substance, skeleton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from readfirst.core.placement import Passage


class Seen:
    """Text is kept as `mark(text)`, so that a store on disk need not hold it."""

    def __init__(self, mark: Callable[[str], str]) -> None:
        self.mark = mark
        # Since the last compaction:
        self.current: set[str] = set()  # lines
        self.anywhere: set[str] = set()  # lines whose place and tabs are not on record
        self.passages: set[Passage] = set()
        self.spans: set[tuple[int, int]] = set()  # the line numbers of views
        self.versions: set[str] = set()  # whole texts that were full
        # At any time:
        self.ever: set[str] = set()
        self.was_full = False
        self.made = False  # it is the output of a program that the agent ran
        self.changed_in_place = False  # by the agent's own command, after a view
        self.own: set[str] = set()  # lines that are unseen, but came from the agent's commands
        self.own_changes: set[tuple[str, str]] = set()  # a version, and what the agent made of it
        self.wanted: set[str] = set()  # lines that a denial asked for, and that are still unseen
        self.withheld: set[str] = set()  # lines that a Read asked for and did not get
        # For the call that is being checked:
        self.matched: set[str] = set()  # long lines in which a search found what it replaces

    def marks(self, lines: Iterable[str]) -> set[str]:
        return set(map(self.mark, filter(None, lines)))

    def version(self, lines: Sequence[str]) -> str:
        """Mark a whole text."""
        return self.mark("\n".join(lines).rstrip())

    def sees(self, line: str) -> bool:
        """Whether the line was seen since the last compaction."""
        if not line or self.mark(line) in self.current:
            return True
        return bool(self.anywhere) and self.mark(blur(line)) in self.anywhere

    def saw(self, line: str) -> bool:
        """Whether the line was ever seen, in a form that is good enough for an Edit."""
        return not line or self.mark(line) in self.ever or self.mark(blur(line)) in self.ever

    def saw_or_typed(self, line: str) -> bool:
        """Whether it was seen, searched for, or typed in an Edit and then formatted."""
        if self.saw(line) or line in self.matched:
            return True
        return has_substance(line) and self.saw(skeleton(line))

    def owns(self, line: str) -> bool:
        """Whether it is seen, or came from the agent's own commands."""
        return self.sees(line) or self.mark(blur(line)) in self.own

    def unseen_rows(self, lines: Sequence[str]) -> list[int]:
        """Find the lines that keep a file from being full."""
        if self.version(lines) in self.versions:
            return []
        if not self.current:
            return [row for row, line in enumerate(lines) if line]
        from readfirst.core.placement import unplaced_rows

        marks = {row: self.mark(line) for row, line in enumerate(lines) if line}
        unseen = {row for row, mark in marks.items() if mark not in self.current}
        unplaced = unplaced_rows(marks, self.passages)
        unseen.update(row for row in unplaced if has_substance(lines[row]))
        if self.anywhere:
            unseen = {row for row in unseen if self.mark(blur(lines[row])) not in self.anywhere}
        return sorted(unseen)

    def came_from(self, earlier: Sequence[str], lines: Sequence[str]) -> bool:
        """Whether nothing but the agent's own changes led from the earlier text to these lines."""
        sources: dict[str, list[str]] = {}
        for before, after in self.own_changes:
            sources.setdefault(after, []).append(before)
        reached = [self.version(lines)]
        for version in reached:
            reached += sources.pop(version, [])
        return self.version(earlier) in reached

    def add(self, marks: set[str], compacted: bool = False) -> None:
        """Count lines as seen. `compacted` says that a compaction has come since."""
        self.ever |= marks
        if not compacted:
            self.current |= marks
            self.wanted -= marks
            self.withheld -= marks

    def add_passage(self, lines: Sequence[str], first_row: int, compacted: bool = False) -> None:
        """Count consecutive lines as seen, in their order."""
        marks = list(map(self.mark, filter(None, lines)))
        self.add(set(marks), compacted)
        if not compacted:
            self.place(lines, first_row, marks)

    def place(self, lines: Sequence[str], first_row: int, marks: list[str]) -> None:
        """Keep the order of consecutive lines, given the marks of those that are not blank."""
        if marks:
            blank_rows = next(row for row, line in enumerate(lines) if line)
            self.passages.add((first_row + blank_rows, "\n".join(marks)))

    def set_full(self, lines: Sequence[str], compacted: bool = False) -> None:
        """Note that the file held just these lines, and that all of them are seen."""
        if any(lines):
            self.was_full = True
            if not compacted:
                self.versions.add(self.version(lines))

    def compare(self, lines: Sequence[str]) -> None:
        """Note it if the file, which holds these lines at this moment, has become full."""
        if not any(lines) or self.version(lines) in self.versions:
            return
        if all(map(self.saw, reversed(lines))):  # the end is the likeliest part to be unseen
            self.set_full(lines, compacted=bool(self.unseen_rows(lines)))

    def compact(self) -> None:
        """Retire the views that a summary has replaced."""
        for part in (self.current, self.anywhere, self.passages, self.spans, self.versions):
            part.clear()
