"""The line at the end of a turn that leaves the project with fewer tests."""

from __future__ import annotations

import os
import time

from readfirst.backup.records import CallRecord
from readfirst.core.files import basename, short_name
from readfirst.dropped_tests.cases import find_tests
from readfirst.guard.work import Work, own_changes
from readfirst.system import activity
from readfirst.system.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import FileChange
    from readfirst.config import Config
    from readfirst.dropped_tests.comparison import Drop, Rewrite
    from readfirst.guard.ledger import Ledger
    from readfirst.guard.turn import Turn

_NAMED = 3
_SCRATCH_WORDS = ("scratch", "tmp", "temp", "debug", "repro", "probe")


def dropped_tests(turn: Turn, ledger: Ledger, config: Config) -> list[str]:
    """Tell how many tests went, from which files, and how to bring them back."""
    work = Work(ledger, config)
    pairs = list(work.rewrites(own_changes(work.calls(turn.start), turn)))
    if not any(rewrite.shortfall > 0 for _, rewrite in pairs):
        return []
    from readfirst.dropped_tests.comparison import Comparison

    unfinished = work.budget.spent
    session = [change for call in work.calls() for change in call.changes]
    created = {change.path for change in session if not change.before}
    pairs = [pair for pair in pairs if not _is_excused(pair[1], created, config)]
    rewrites = [rewrite for _, rewrite in pairs]
    paths = {rewrite.path for rewrite in rewrites}
    earlier = work.until_now([change for change in session if change.path not in paths])
    comparison = Comparison(rewrites, earlier)
    drops = [drop for drop in comparison.drops if not _is_back(drop, rewrites)]
    fewer = comparison.net_removed - sum(d.removed for d in comparison.drops if d not in drops)
    fewer = max(fewer, 0) + sum(len(drop.skipped) for drop in drops)
    if fewer <= 0 or not drops:
        return []
    undo = _keep_for_undo(drops, pairs, work)
    return [_line(fewer, drops, undo, work.store.project, unfinished)]


def _is_excused(rewrite: Rewrite, created: set[str], config: Config) -> bool:
    """Whether a file that lost tests is exempt, or an experiment from an earlier turn."""
    words = basename(rewrite.path).lower().replace("-", "_").replace(".", "_").split("_")
    is_scratch = rewrite.path in created and any(word in words for word in _SCRATCH_WORDS)
    return rewrite.shortfall > 0 and (is_scratch or config.matches(config.exempt, rewrite.path))


def _is_back(drop: Drop, rewrites: list[Rewrite]) -> bool:
    """Whether git or the user has brought the tests back since."""
    now = Disk().read(drop.path) or ""
    if any(each.path == drop.path and each.new == now for each in rewrites):
        return False
    return set(drop.names) <= {case.name for case in find_tests(drop.path, now) if case.runs}


def _keep_for_undo(drops: list[Drop], pairs: list[tuple[FileChange, Rewrite]], work: Work) -> str:
    """Log the drops as one call, so that one undo restores these files and no others."""
    record = CallRecord(f"tests-{os.urandom(4).hex()}", "(dropped tests)", time.time_ns())
    firsts = {change.path: change for change, rewrite in reversed(pairs) if rewrite.shortfall > 0}
    record.changes = [firsts[drop.path] for drop in drops]
    for change in record.changes:
        change.lost = False
    work.store.append(record.encode())
    tests, paths = sum(drop.count for drop in drops), [drop.path for drop in drops]
    activity.record(work.store.project, "dropped_tests", call=record.id, paths=paths, tests=tests)
    return f"readfirst undo --call={record.id}"


def _line(fewer: int, drops: list[Drop], undo: str, project: str, unfinished: bool) -> str:
    from readfirst.system.terminal import count, printable

    drops = sorted(drops, key=lambda drop: -drop.count)
    files = ", ".join(f"{d.count:,} from {short_name(d.path, project)}" for d in drops[:_NAMED])
    if rest := drops[_NAMED:]:
        files += f", {sum(drop.count for drop in rest):,} from {count(len(rest), 'more file')}"
    number = ("at least " if unfinished else "") + count(fewer, "fewer test")
    return printable(
        f"readfirst: in all, this turn leaves the project with {number} ({files}). "
        f"`{undo}` brings them back."
    )
