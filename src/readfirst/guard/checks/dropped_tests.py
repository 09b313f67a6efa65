"""The check that a Write does not leave a file with fewer tests. An Edit spells out what goes."""

from __future__ import annotations

from readfirst.core.changes import REPLACE
from readfirst.guard.checks.base import Explanation, Objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.dropped_tests.comparison import Drop, Rewrite
    from readfirst.guard.checks.base import Target

_NAMED = 3
_SCRATCH_SIZE = 5  # tests. A new file with more is a piece of work, and no experiment.


def check(target: Target) -> Objection | None:
    change, text = target.change, target.text
    if (
        change.kind != REPLACE
        or change.new_text is None
        or not (text and target.config.dropped_tests)
    ):
        return None
    from readfirst.dropped_tests.languages import may_hold_tests

    if not may_hold_tests(change.path, text.raw):
        return None
    from readfirst.dropped_tests.comparison import Comparison, Rewrite

    rewrite = Rewrite(change.path, text.raw, change.new_text)
    if not Comparison([rewrite]).drops:
        return None
    from readfirst.guard.work import Work

    work = Work(target.ledger, target.config)
    if not work.is_watched(change.path, text.raw) or (
        not is_wipe(rewrite) and work.began_without_tests(change.path)
    ):
        return None
    drops = Comparison([rewrite], work.beside(change.path, target.call)).drops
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
        from readfirst.system.terminal import count

        before, after = len(self.rewrite.before), len(self.rewrite.after)
        problem = (
            f"{name} has {count(before, 'test')}, and {self.target.subject} would leave {after:,} "
            f"({before - after:,} fewer).{self._names()}"
        )
        advice = (
            "To add or change a test, use Edit, or keep the other tests in the new text. To move "
            "tests, write their new file first. If they are meant to go, send the same call again."
        )
        return Explanation(problem, advice, problem)

    def _names(self) -> str:
        """Name a few of the tests, unless that would quote lines that the model has not seen."""
        from readfirst.system.terminal import printable

        target, names = self.target, self.drop.names
        if not target.text or target.ledger[target.change.path].unseen_rows(target.text.lines):
            return ""
        listed = ", ".join(f"`{printable(name[:60])}`" for name in names[:_NAMED])
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        return f" It drops {listed}{more}."
