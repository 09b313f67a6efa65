"""Check existing memory against itself and the rules in CLAUDE.md.

Shows the strongest contradictions, duplicates and overlaps side by side, and what is wrong with
MEMORY.md. No memory file is changed.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from readfirst.client.folders import project_root
from readfirst.client.memory import memory_dir
from readfirst.memory import history
from readfirst.memory.notes import parse, places
from readfirst.memory.review import index_file, pairs
from readfirst.memory.review.index_file import Problem
from readfirst.memory.review.pairs import Finding, Side
from readfirst.system.errors import UserError
from readfirst.system.terminal import console, count, print_json, printable, say, warn

EXAMPLE = "readfirst memory --memory examples/memory"

_SHOWN = 10
_PIPE_WIDTH = 96
_LONGEST_PASSAGE = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        action="append",
        type=Path,
        metavar="DIR",
        help="check this folder only; may be repeated (default: the project's memory)",
    )
    parser.add_argument("--all", action="store_true", help=f"show more than the first {_SHOWN}")
    parser.add_argument("--json", action="store_true", help="write the whole report as JSON")
    parser.add_argument(
        "--dismiss", nargs="+", metavar="ID", help="hide these pairs until either note changes"
    )


def run(args: argparse.Namespace) -> int:
    project = project_root()
    files = places.find(project, args.memory)
    notes = parse.load(files, warn)
    every_pair = pairs.find(notes, notes, pairs.WORTH_LISTING)
    if args.dismiss:
        _dismiss(project, set(args.dismiss), every_pair)
    hidden = history.marked(project, "dismissed")
    findings = [finding for finding in every_pair if finding.id not in hidden]
    dismissed = len(every_pair) - len(findings)
    problems = list(index_file.check(files))
    if args.json:
        report = {"version": 1, "notes": len(notes), "findings": list(map(asdict, findings))}
        print_json(report | {"dismissed": dismissed, "problems": list(map(asdict, problems))})
    elif args.dismiss:
        say(f"Dismissed {count(len(set(args.dismiss)), 'pair')}.")
    elif notes or problems:
        _show(findings, problems, None if args.all else _SHOWN)
        found = pairs.summary(findings) or "no duplicates or contradictions"
        aside = f" ({dismissed} dismissed)" if dismissed else ""
        say(f"{count(len(notes), 'note')}: {found}{aside}.")
    else:
        folders = args.memory or [project, memory_dir(project)]
        say(f"No memory found in {' or '.join(map(str, folders))}.")
    return 0


def _dismiss(project: Path, ids: set[str], findings: list[Finding]) -> None:
    if unknown := ids - {finding.id for finding in findings}:
        raise UserError(f"no pair has the id {min(unknown)}; one of its notes may have changed")
    try:
        history.add(project, "dismissed", sorted(ids))
    except OSError as error:
        raise UserError(f"cannot write {error.filename}: {error.strerror}") from None


def _show(findings: list[Finding], problems: list[Problem], most: int | None) -> None:
    out = console()
    if not out.is_terminal:
        out.width = _PIPE_WIDTH
    for finding in findings[:most]:
        _show_pair(out, finding)
    for problem in problems[:most]:
        place = f"{problem.path}:{problem.line}" if problem.line else problem.path
        say(f"{place}: {problem.reason}")
    if problems:
        say()
    for items, noun in ((findings, "more pair"), (problems, "more index problem")):
        if most and len(items) > most:
            say(f"--all shows {count(len(items) - most, noun)}.")
    if findings:
        say("--dismiss ID hides a pair that is fine as it is.")


def _show_pair(out: Console, finding: Finding) -> None:
    say(f"{pairs.NAMES[finding.kind].capitalize()} {finding.id}: {finding.reason}", "bold")
    for label, side in (("left: ", finding.left), ("right:", finding.right)):
        say(f"  {label} {side.path}:{side.line} ({side.date})")
    table = Table(box=box.SQUARE, show_header=False, expand=True)
    table.add_column(ratio=1, overflow="fold")
    table.add_column(ratio=1, overflow="fold")
    coloured = out.color_system is not None and not out.no_color
    sides = (finding.left, finding.right)
    marked = finding.kind == "contradiction" or all(map(_differs_little, sides))
    table.add_row(*(_passage(side, side.differs if marked else [], coloured) for side in sides))
    out.print(table)
    say()


def _differs_little(side: Side) -> bool:
    """Marks help only where most of a passage is the same."""
    differing = sum(last - first for first, last in side.differs)
    return len(side.differs) <= 3 and differing <= len(side.text) / 3


def _passage(side: Side, spans: list[tuple[int, int]], coloured: bool) -> Text:
    """Mark the spans, and cut a long passage around the first."""
    start = 0
    if spans and spans[0][0] > _LONGEST_PASSAGE * 3 // 4:
        start = spans[0][0] - _LONGEST_PASSAGE // 2
    text = Text("…" if start else "")
    for first, last in spans:
        words = printable(side.text[first:last])
        text.append(printable(side.text[start:first]))
        text.append(words if coloured else f"[{words}]", style="bold yellow underline")
        start = last
    text.append(printable(side.text[start:]))
    text.truncate(_LONGEST_PASSAGE, overflow="ellipsis")
    return text
