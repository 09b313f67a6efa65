"""Find blind changes, dropped tests and redundant reads in past sessions.

Transcripts are replayed through the guard's own rule. The exit status is 0 whatever is found.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from rich.progress import Progress

from readfirst.audit.report import BlindChange, DroppedTests, Report
from readfirst.audit.sources import transcripts
from readfirst.audit.survey import LONG_RUN, audit, size
from readfirst.client.folders import config_dir
from readfirst.commands.console import console
from readfirst.commands.period import add_since
from readfirst.quick.client import tools
from readfirst.system.terminal import count, print_json, say, when

EXAMPLE = "readfirst audit ~/.claude/projects --json"
_NAMED = 3  # of a file's dropped tests
_LISTED = 20  # of the lesser findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "transcripts, or folders of them (default: this project's)"
    parser.add_argument("paths", metavar="PATH", nargs="*", type=Path, help=about)
    add_since(parser, "report only calls since then")
    parser.add_argument("--all", action="store_true", help="read the transcripts of all projects")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    paths = _chosen(args)
    with _progress(sum(map(size, paths))) as advance:
        report = audit(paths, advance, f"{args.since:%Y-%m-%dT%H:%M:%S}" if args.since else "")
    if args.json:
        print_json(asdict(report))
    elif not paths:
        period = " from that period" if args.since else ""
        say(f"No transcripts{period} were found. Name a transcript or a folder of them.")
    elif not report.totals.transcripts:
        say("No transcript could be read.", "bold")
        _print_skipped(report)
    else:
        _print(report)
    return 0


def _chosen(args: argparse.Namespace) -> list[Path]:
    places = args.paths
    if args.all and (projects := config_dir() / "projects").is_dir():
        places = [*places, projects]
    start = args.since.timestamp() if args.since else 0
    found = transcripts(places)
    return [path for path in found if not (path.is_file() and path.stat().st_mtime < start)]


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    if total < LONG_RUN or not sys.stderr.isatty():
        yield lambda _: None
        return
    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading transcripts", total=total)
        yield lambda size: bar.advance(task, size)


def _print(report: Report) -> None:
    totals = report.totals
    say(f"Blind changes: {totals.blind_changes}", "bold red" if totals.blind_changes else "bold")
    for change in report.blind_changes[: totals.blind_changes]:
        _print_change(change)
    if unknown := report.blind_changes[totals.blind_changes :]:
        say()
        say(f"Unknown, as the transcript cannot tell: {len(unknown)}", "bold")
        for change in unknown[:_LISTED]:
            _print_change(change)
        _print_rest(len(unknown))
    say()
    say(f"Dropped tests: {totals.dropped_tests:,}", "bold")
    for drop in report.dropped_tests[:_LISTED]:
        _print_drop(drop)
    _print_rest(len(report.dropped_tests))
    if report.losses:
        say()
        say(f"Still lost: {len(report.losses):,}", "bold")
        for loss in report.losses[:_LISTED]:
            say(f"  {loss.summary}")
            say(f"    {when(loss.time)}  session {loss.session}", "dim")
            say(f"    {loss.undo or 'There is no backup.'}")
        _print_rest(len(report.losses))
    say()
    tokens = f", about {count(totals.wasted_tokens, 'token')}" if totals.wasted_tokens else ""
    say(f"Redundant reads: {totals.redundant_reads}{tokens}", "bold")
    times, wasted = Counter[str](), Counter[str]()
    for read in report.redundant_reads:
        times[read.path] += 1
        wasted[read.path] += read.tokens
    for path, amount in wasted.most_common(_LISTED):
        say(f"  {path}: {count(times[path], 'read')}, about {count(amount, 'token')}")
    _print_rest(len(wasted))
    say()
    seen = f"{count(totals.reads, 'read')} and {count(totals.changes, 'change')}"
    say(f"Replayed {seen} in {count(totals.transcripts, 'transcript')}.")
    _print_skipped(report)


def _print_skipped(report: Report) -> None:
    totals = report.totals
    skipped = {
        "unusable line": totals.skipped_lines,
        "repeated record": totals.repeated_records,
        "empty or foreign file": totals.skipped_files,
    }
    if any(skipped.values()):
        say(f"Skipped {', '.join(count(n, noun) for noun, n in skipped.items() if n)}.")


def _print_change(change: BlindChange) -> None:
    lost = "" if change.lines_lost is None else f", {count(change.lines_lost, 'line')} lost"
    undone = "  [undone]" if change.undone else ""
    say(f"  {change.path}: {change.tool}{lost} ({change.reason}){undone}")
    say(f"    {when(change.time)}  {change.model}  session {change.session}", "dim")
    if change.undone:
        return
    if change.recover:
        say(f"    {change.recover}")
    elif tools.kind_of(change.tool) == tools.WRITE:
        say("    The client did not record the old text.")


def _print_drop(drop: DroppedTests) -> None:
    names = ", ".join(drop.names[:_NAMED]) + (", ..." if drop.names[_NAMED:] else "")
    say(f"  {drop.path}: {drop.tool}, {count(drop.tests, 'test')} fewer; gone: {names}")
    say(f"    {when(drop.time)}  session {drop.session}", "dim")
    if drop.recover:
        say(f"    {drop.recover}")


def _print_rest(total: int) -> None:
    if total > _LISTED:
        say(f"  and {total - _LISTED:,} more, which --json lists")
