"""From many transcripts to one report."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from readfirst.audit.replay import replay
from readfirst.audit.report import Item, Report, Totals
from readfirst.system import workers

LONG_RUN = 32 * 1024 * 1024  # bytes
MAX_WORKERS = 3  # so that together they stay within 200 MB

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
    done: dict[Path, Report] = {}
    if paths and (count := min(workers.cores(), MAX_WORKERS)) > 1:
        # One that outweighs all the rest would keep one worker busy while the others sit idle.
        largest = max(paths, key=sizes.__getitem__)
        if sizes[largest] > max(LONG_RUN, sum(sizes.values()) / 2):
            done[largest] = replay(largest, progress, read_ahead=True)
            del sizes[largest]
        if sum(sizes.values()) > LONG_RUN:
            done.update(_side_by_side(_shares(sizes, count), progress))
    return (done.get(path) or replay(path, progress) for path in paths)


def _shares(sizes: dict[Path, int], count: int) -> list[list[Path]]:
    """Of about the same size."""
    shares: list[list[Path]] = [[] for _ in range(count)]
    loads = [0] * count
    for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(path)
        loads[lightest] += sizes[path] + 1
    return shares


def _side_by_side(shares: list[list[Path]], progress: Callable[[int], None]) -> dict[Path, Report]:
    """Those that were finished, should a worker fail."""
    done = {}
    jobs = [partial(_replay_each, share) for share in shares if share]
    with suppress(workers.Failed), workers.started(jobs) as results:
        for result in results:
            if isinstance(result, int):
                progress(result)
            else:
                done[result[0]] = result[1]
    return done


def _replay_each(paths: list[Path], send: workers.Send) -> None:
    for path in paths:
        send((path, replay(path, send)))


def _distinct(items: list[_Item]) -> list[_Item]:
    """A forked session copies its parent's history, and that happened only once."""
    first: dict[tuple[str, str, str], _Item] = {}
    for item in items:
        first.setdefault((item.call, item.time or item.session, item.path), item)
    return list(first.values())
