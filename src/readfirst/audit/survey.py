"""From many transcripts to one report."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from readfirst.audit.replay import replay
from readfirst.audit.report import Item, Report, Totals
from readfirst.system.ahead import cores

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
    sizes = {path: size(path) for path in paths}
    # One that outweighs all the rest would keep a single worker busy while the others sit idle.
    least = max(LONG_RUN, sum(sizes.values()) / 2)
    giants = [path for path in paths if sizes[path] > least and cores() > 1]
    done = {path: replay(path, progress, read_ahead=True) for path in giants}
    done.update(_side_by_side({p: sizes[p] for p in paths if p not in done}, progress))
    return (done[path] for path in paths)


def _side_by_side(
    sizes: dict[Path, int], progress: Callable[[int], None]
) -> Iterator[tuple[Path, Report]]:
    if not (pool := sum(sizes.values()) > LONG_RUN and _pool()):
        yield from ((path, replay(path, progress)) for path in sizes)
        return
    try:
        chunk = 4 if len(sizes) > 100 else 1
        for path, part in zip(sizes, pool.map(replay, sizes, chunksize=chunk), strict=True):
            progress(sizes[path])
            yield path, part
    finally:
        pool.shutdown(cancel_futures=True)


def _pool() -> ProcessPoolExecutor | None:
    workers = min(cores(), MAX_WORKERS)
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
