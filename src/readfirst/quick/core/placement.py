"""Which lines the agent has seen in the places where they now stand.

A line that stands once in a file is seen wherever it was shown, unless it has since changed places
with another. A repeated one, such as `public: true`, is seen only where the lines around it fit a
passage that the agent saw or typed.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# The row at which consecutive lines began, and their marks, one to a line, without the blank ones.
Passage = tuple[int, str]


def unplaced_rows(marks: dict[int, str], passages: Iterable[Passage]) -> list[int]:
    """Find the lines that were seen elsewhere, if at all. `marks` has a file's non-blank rows."""
    rows, lines = list(marks), list(marks.values())
    unique = unique_positions(lines)
    position_of_row = {row: position for position, row in enumerate(rows)}
    placed, shown_in_passages = set[int](), set[int]()
    for first_row, joined in passages:
        passage = joined.split("\n")
        anchors = [(unique[mark], index) for index, mark in enumerate(passage) if mark in unique]
        positions = [position for position, _ in anchors]
        shown_in_passages.update(positions)
        placed.update(_in_order(positions))
        if len(unique) < len(lines):
            anchors.append((position_of_row.get(first_row, 0), 0))
            anchors.append((len(lines) - 1, len(passage) - 1))
            for position, index in anchors:
                for step in (1, -1):
                    run = _common_run(lines, position, passage, index, step, unique)
                    placed.update(each for each in run if lines[each] not in unique)
    placed.update(set(unique.values()) - shown_in_passages)
    return [row for position, row in enumerate(rows) if position not in placed]


def _in_order(positions: list[int]) -> list[int]:
    """Drop the lines that have changed places. A block that has moved as a whole stays seen."""
    positions = list(dict.fromkeys(positions))
    pairs = list(zip(positions, positions[1:], strict=False))  # noqa: RUF007
    adjacent = {position for pair in pairs if pair[0] + 1 == pair[1] for position in pair}
    falling = {position for pair in pairs if pair[0] > pair[1] for position in pair}
    return [position for position in positions if position in adjacent or position not in falling]


def unique_positions(lines: list[str]) -> dict[str, int]:
    """Map each line that stands only once to its position."""
    last = {line: position for position, line in enumerate(lines)}
    repeated = {line for position, line in enumerate(lines) if last[line] != position}
    return {line: position for line, position in last.items() if line not in repeated}


def _common_run(
    lines: list[str], start: int, passage: list[str], index: int, step: int, unique: dict[str, int]
) -> range:
    """Follow both sequences while they agree, up to the next line that is an anchor itself."""
    position = start
    while 0 <= position < len(lines) and 0 <= index < len(passage):
        if lines[position] != passage[index] or (position != start and lines[position] in unique):
            break
        position += step
        index += step
    return range(start, position, step)


def consecutive(lines: dict[int, str]) -> list[tuple[int, list[str]]]:
    """Group lines by row into runs without a gap, each with its first row."""
    runs: list[tuple[int, list[str]]] = []
    for row in sorted(lines):
        if row - 1 not in lines:
            runs.append((row, []))
        runs[-1][1].append(lines[row])
    return runs
