"""The check that no comment such as `# ... rest unchanged ...` takes the place of code."""

from collections import Counter
from dataclasses import dataclass

from readfirst.dropped_tests.cases import MAX_CHARACTERS, blank_literals
from readfirst.dropped_tests.languages import language_of
from readfirst.guard.checks.base import Explanation, Objection, Target
from readfirst.quick.core.changes import CELL
from readfirst.quick.core.edits import edited
from readfirst.quick.core.placeholders import is_code, is_placeholder, may_add_placeholder
from readfirst.quick.core.text import has_substance
from readfirst.system.terminal import count, printable

_MANY_LINES = 5
_MOST_TRIED = 50


@dataclass(frozen=True)
class Placeholder:
    comment: str
    lines_lost: int


def check(target: Target) -> Objection | None:
    change, text = target.change, target.text
    if text is None or not target.context.config.placeholders:
        return None
    if not may_add_placeholder(change.path, text.raw, change.typed_text):
        return None
    old = text.raw
    if change.kind == CELL:
        old = "\n".join(text.lines[row] for row in text.rows_of_cell(change.cell))
    new = edited(old, change.edits) if change.new_text is None else change.new_text
    found = find_placeholders(change.path, old, new)
    return Placeholders(target, found) if found else None


class Placeholders(Objection):
    check = "placeholders"
    once = True

    def __init__(self, target: Target, found: list[Placeholder]) -> None:
        super().__init__(target)
        self.found = found
        self.grounds = [each.comment for each in found]

    def explain(self, name: str) -> Explanation:
        lost = count(sum(each.lines_lost for each in self.found), "line")
        comment = f"the placeholder `{printable(self.found[0].comment[:80])}`"
        if len(self.found) > 1:
            comment += f" and {len(self.found) - 1} more"
        problem = f"{self.target.subject} would replace {lost} of code in {name} with {comment}."
        advice = (
            "The file gets exactly the text that you send. Write that code out, or use Edit on "
            "only the lines that change. If you do mean to remove it, send the same call again."
        )
        return Explanation(problem, advice, problem)


def find_placeholders(path: str, old: str, new: str) -> list[Placeholder]:
    """List the new placeholders that stand where the old text had code."""
    old_lines, new_lines = ([line.strip() for line in text.split("\n")] for text in (old, new))
    known, kept = set(old_lines), set(new_lines)
    rows = [n for n, line in enumerate(new_lines) if line not in known and is_placeholder(line)]
    if rows:
        rows = _outside_strings(path, new, rows[:_MOST_TRIED])
    found = []
    anchors = _anchors(old_lines, new_lines) if rows else []
    for row in rows:
        new_start, old_start = max(anchor for anchor in anchors if anchor[0] < row)
        new_end, old_end = min(anchor for anchor in anchors if anchor[0] > row)
        gap = old_lines[old_start + 1 : old_end if old_end > old_start else None]
        lost = sum(is_code(line) and line not in kept for line in gap)
        typed = sum(
            is_code(line) and line not in known for line in new_lines[new_start + 1 : new_end]
        )
        if lost > typed or lost >= _MANY_LINES:
            found.append(Placeholder(new_lines[row], lost))
    return found


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pair the new and the old row of each line that is once in both texts, and of their ends."""
    in_old, in_new = Counter(old), Counter(new)
    old_rows = {line: row for row, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    pairs = [(row, old_rows[line]) for row, line in enumerate(new) if line in old_rows]
    return [
        (-1, -1),
        *(pair for pair in pairs if has_substance(new[pair[0]])),
        (len(new), len(old)),
    ]


def _outside_strings(path: str, text: str, rows: list[int]) -> list[int]:
    if (language := language_of(path)) is None or len(text) > MAX_CHARACTERS:
        return rows
    source = blank_literals(language, text)
    code, bare = source.code, source.bare
    starts = [0]
    for line in text.split("\n"):
        starts.append(starts[-1] + len(line) + 1)
    # The two differ only inside strings, and there at every line's end.
    return [row for row in rows if not row or code[starts[row] - 1] == bare[starts[row] - 1]]
