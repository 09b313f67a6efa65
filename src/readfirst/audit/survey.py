"""From many transcripts to one report."""

import gc
import os
import signal
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import TypeVar

from readfirst.audit.replay import replay
from readfirst.audit.report import Item, Report, Totals

LONG_RUN = 32 * 1024 * 1024  # bytes
MAX_WORKERS = 4

_Item = TypeVar("_Item", bound=Item)


def size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def audit(paths: list[Path], progress: Callable[[int], None], since: str = "") -> Report:
    """Replay transcripts. `progress` is told how many more bytes have been read."""
    changes, reads, drops, losses, sums = [], [], [], [], Counter[str]()
    for part in _parts(paths, progress, since):
        changes += part.blind_changes
        reads += part.redundant_reads
        drops += part.dropped_tests
        losses += [loss for loss in part.losses if loss not in losses]
        sums.update(vars(part.totals))
    changes, reads, totals = _distinct(changes), _distinct(reads), Totals(**sums)
    changes.sort(key=lambda change: (change.verdict, -(change.lines_lost or 0), change.time))
    reads.sort(key=lambda read: (-read.tokens, read.time))
    totals.blind_changes = sum(change.verdict == "blind" for change in changes)
    totals.unknown_changes = len(changes) - totals.blind_changes
    totals.redundant_reads, totals.wasted_tokens = len(reads), sum(read.tokens for read in reads)
    drops = sorted(_distinct(drops), key=lambda drop: (-drop.tests, drop.time))
    totals.dropped_tests = sum(drop.tests for drop in drops)
    losses.sort(key=lambda loss: loss.time, reverse=True)
    return Report(
        blind_changes=changes,
        redundant_reads=reads,
        dropped_tests=drops,
        losses=losses,
        totals=totals,
    )


def _parts(paths: list[Path], progress: Callable[[int], None], since: str) -> Iterator[Report]:
    """Yield a report for each transcript, in order. A long run is shared among processes."""
    with ExitStack() as stack:
        reports: Iterator[Report] = map(partial(replay, since=since), paths)
        if len(paths) > 1 and sum(map(size, paths)) > LONG_RUN:
            workers = min(os.cpu_count() or 1, MAX_WORKERS)
            pool = stack.enter_context(Pool(workers, _start_worker))
            reports = pool.imap(partial(replay, since=since), paths)
        for path, report in zip(paths, reports, strict=True):
            progress(size(path))
            yield report


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    gc.set_threshold(100_000)  # a replay keeps many objects, and makes few cycles


def _distinct(items: list[_Item]) -> list[_Item]:
    """Drop repeats, as a forked session copies its parent's history."""
    first: dict[tuple[str, str, str], _Item] = {}
    for item in items:
        first.setdefault((item.call, item.time or item.session, item.path), item)
    return list(first.values())
