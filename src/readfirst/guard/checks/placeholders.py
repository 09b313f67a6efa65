"""The check that no comment such as `# ... rest unchanged ...` takes the place of code."""

from __future__ import annotations

from readfirst.core.changes import CELL
from readfirst.core.edits import apply
from readfirst.core.placeholders import may_add_placeholder
from readfirst.guard.checks.base import Explanation, Objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.guard.checks.base import Target
    from readfirst.guard.checks.stand_ins import Placeholder


def check(target: Target) -> Objection | None:
    change, text = target.change, target.text
    if text is None or not target.config.placeholders:
        return None
    old, new = text.raw, change.new_text
    typed = new or "\n".join(edit.new for edit in change.edits)
    if not may_add_placeholder(change.path, old, typed):
        return None
    if change.kind == CELL:
        old = "\n".join(text.lines[row] for row in text.rows_of_cell(change.cell))
    if new is None:
        new = old
        for edit in change.edits:
            new = apply(new, edit, knows=bool).text
    from readfirst.guard.checks.stand_ins import find_placeholders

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
        from readfirst.system.terminal import count, printable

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
