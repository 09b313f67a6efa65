"""The check that a Write removes or skips no test. An Edit spells out what it does."""

from readfirst.dropped_tests.comparison import Comparison, Drop, Rewrite
from readfirst.dropped_tests.project import bears_on_tests
from readfirst.guard.checks.base import Explanation, Objection, Target
from readfirst.guard.work import Work
from readfirst.quick.core.changes import REPLACE
from readfirst.system.terminal import count, printable, shortened

_NAMED = 3
_SCRATCH_SIZE = 5  # tests. A new file with more is a piece of work, and no experiment.


def check(target: Target) -> Objection | None:
    change, text, context = target.change, target.text, target.context
    if change.kind != REPLACE or change.new_text is None or text is None:
        return None
    rewrite = Rewrite(change.path, text.raw, change.new_text)
    project = context.disk.real(context.payload.project)
    if not (context.config.dropped_tests and bears_on_tests(rewrite, project, context.disk)):
        return None
    if not Comparison([rewrite]).drops:
        return None
    work = Work(context, target.ledger)
    if not is_wipe(rewrite) and work.began_without_tests(change.path):
        return None
    drops = Comparison([rewrite], work.beside(change.path, target.call), work.removed_code()).drops
    return DroppedTests(target, rewrite, drops[0]) if drops else None


def is_wipe(rewrite: Rewrite) -> bool:
    """Whether a rewrite is too drastic to pass even for tests that the agent has just written."""
    return len(rewrite.before) > _SCRATCH_SIZE and rewrite.shortfall > len(rewrite.after)


class DroppedTests(Objection):
    check = "dropped_tests"
    once = True

    def __init__(self, target: Target, rewrite: Rewrite, drop: Drop) -> None:
        super().__init__(target)
        self.rewrite, self.drop = rewrite, drop
        self.grounds = drop.names

    def explain(self, name: str) -> Explanation:
        subject, before, after = self.target.subject, self.rewrite.before, self.rewrite.after
        if self.drop.removed:
            harm = f"leave {len(after):,} ({self.rewrite.shortfall:,} fewer)"
            advice = (
                "To add or change a test, use Edit, or keep the other tests in the new text. "
                "To move tests, write their new file first. If they are meant to go"
            )
        else:
            harm = f"keep {len(self.drop.skipped):,} of them from running"
            advice = "Leave out the skip or the `only`. If that is meant"
        problem = f"{name} has {count(len(before), 'test')}, and {subject} would {harm}."
        problem += self._names()
        return Explanation(problem, f"{advice}, send the same call again.", problem)

    def _names(self) -> str:
        """Name a few of the tests, unless that would quote lines that the model has not seen."""
        target, names = self.target, self.drop.names
        if not target.text or target.seen.unseen_rows(target.text.lines):
            return ""
        listed = ", ".join(f"`{printable(shortened(name))}`" for name in names[:_NAMED])
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        return f" It drops {listed}{more}."
