"""From many transcripts to one report."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from readfirst.audit.replay import replay
from readfirst.audit.report import Item, Report, Totals

LONG_RUN = 32 * 1024 * 1024  # bytes
MAX_WORKERS = 3  # each takes some 45 MB

_Item = TypeVar("_Item", bound=Item)


def size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def audit(paths: list[Path], progress: Callable[[int], None]) -> Report:
    """`progress` is told how many more bytes have been read."""
    changes, reads, sums = [], [], Counter[str]()
    for part in _parts(paths, progress):
        changes += part.blind_changes
        reads += part.redundant_reads
        sums.update(vars(part.totals))
    changes, reads, totals = _distinct(changes), _distinct(reads), Totals(**sums)
    changes.sort(key=lambda change: (change.verdict, -(change.lines_lost or 0), change.time))
    reads.sort(key=lambda read: (-read.tokens, read.time))
    totals.blind_changes = sum(change.verdict == "blind" for change in changes)
    totals.unknown_changes = len(changes) - totals.blind_changes
    totals.redundant_reads, totals.wasted_tokens = len(reads), sum(read.tokens for read in reads)
    return Report(blind_changes=changes, redundant_reads=reads, totals=totals)


def _parts(paths: list[Path], progress: Callable[[int], None]) -> Iterator[Report]:
    """A report for each transcript, in order."""
    sizes = list(map(size, paths))
    if not (pool := sum(sizes) - max(sizes, default=0) > LONG_RUN and _pool()):
        yield from (replay(path, progress) for path in paths)
        return
    try:
        for part, done in zip(pool.map(replay, paths, chunksize=4), sizes, strict=True):
            progress(done)
            yield part
    finally:
        pool.shutdown(cancel_futures=True)


def _pool() -> ProcessPoolExecutor | None:
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    try:
        return ProcessPoolExecutor(workers) if workers > 1 else None
    except (OSError, NotImplementedError):  # some sandboxes have no semaphores
        return None


def _distinct(items: list[_Item]) -> list[_Item]:
    """A forked session copies its parent's history, and that happened only once."""
    first: dict[tuple[str, str, str], _Item] = {}
    for item in items:
        first.setdefault((item.call, item.time or item.session, item.path), item)
    return list(first.values())
