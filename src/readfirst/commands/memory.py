"""Check existing memory against itself, the rules in CLAUDE.md and the project's history.

Shows the strongest contradictions, duplicates and overlaps side by side, the notes that name a
deleted or moved file, and what is wrong with MEMORY.md. No memory file is changed.
"""

import argparse
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from readfirst.client.folders import project_root
from readfirst.client.memory_files import memory_dir
from readfirst.commands.console import console
from readfirst.memory import marks, stale
from readfirst.memory.marks import Mark
from readfirst.memory.notes.files import FileKind
from readfirst.memory.review import pairs
from readfirst.memory.review.judge import PairKind
from readfirst.memory.review.pairs import Pair, Side
from readfirst.memory.review.problems import Problem, ProblemKind
from readfirst.memory.review.report import Report, review
from readfirst.system.errors import UserError
from readfirst.system.terminal import count, print_json, printable, say, warn

EXAMPLE = "readfirst memory --memory examples/memory"

_SHOWN = 10
_PIPE_WIDTH = 96
_LONGEST_PASSAGE = 200
_PROBLEM_NAMES = {
    ProblemKind.TOO_LONG: "overlong index file",
    ProblemKind.STALE_PATH: "stale note",
    ProblemKind.DRIFTED: "drifted mirror",
    ProblemKind.DEAD_LINK: "dead link",
    ProblemKind.UNINDEXED: "unindexed note",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        action="append",
        type=Path,
        metavar="DIR",
        help="check this folder only; may be repeated (default: the project's memory)",
    )
    parser.add_argument("--all", action="store_true", help=f"show more than the first {_SHOWN}")
    parser.add_argument(
        "--files",
        action="store_true",
        help="list the files, those with findings and old ones first",
    )
    parser.add_argument("--json", action="store_true", help="write the whole report as JSON")
    parser.add_argument(
        "--dismiss", nargs="+", metavar="ID", help="hide these findings until they change"
    )


def run(args: argparse.Namespace) -> int:
    project = project_root()
    whole = review(project, args.memory, warn)
    if args.dismiss:
        _dismiss(project, set(args.dismiss), whole)
    hidden = whole.ids() & marks.marked(project, Mark.DISMISSED)
    report = whole.without(hidden)
    if args.json:
        print_json(_as_json(report, len(hidden)))
    elif args.dismiss:
        say(f"Dismissed {count(len(set(args.dismiss)), 'finding')}.")
    elif not report.notes and not report.problems:
        folders = args.memory or [project, memory_dir(project)]
        say(f"No memory found in {' or '.join(map(str, folders))}.")
    elif args.files:
        _show_files(report)
    else:
        _show(report, None if args.all else _SHOWN)
        say(_last_line(report, len(hidden)))
    return 0


def _dismiss(project: Path, ids: set[str], report: Report) -> None:
    if unknown := ids - report.ids():
        raise UserError(f"no finding has the id {min(unknown)}; its note may have changed")
    try:
        marks.add(project, Mark.DISMISSED, sorted(ids))
    except OSError as error:
        raise UserError(f"cannot write {error.filename}: {error.strerror}") from None


def _as_json(report: Report, dismissed: int) -> dict[str, object]:
    return {
        "version": 1,
        "notes": len(report.notes),
        "rules": len(report.rules()),
        "findings": [asdict(pair) for pair in report.pairs],
        "dismissed": dismissed,
        "problems": [asdict(problem) for problem in report.problems],
        "files": [asdict(entry) for entry in report.reading_list()],
    }


def _show_files(report: Report) -> None:
    entries = report.reading_list()
    for entry in entries:
        findings = f"  ({count(entry.findings, 'finding')})" if entry.findings else ""
        say(f"{entry.date}  {entry.bytes / 1000:6.1f} KB  {entry.kind:5}  {entry.path}{findings}")
    size = sum(entry.bytes for entry in entries if entry.kind is not FileKind.SKILL)
    say(f"{count(len(entries), 'file')}; {size / 1000:,.0f} KB without skills.")


def _show(report: Report, most: int | None) -> None:
    out = console()
    if not out.is_terminal:
        out.width = _PIPE_WIDTH
    for pair in report.pairs[:most]:
        _show_pair(out, pair)
    shown = len(report.pairs[:most])
    for kind in ProblemKind:
        problems = [problem for problem in report.problems if problem.kind is kind][:most]
        for problem in problems:
            _show_problem(problem, in_full=most is None)
        shown += len(problems)
    if report.problems:
        say()
    if rest := len(report.pairs) + len(report.problems) - shown:
        say(f"--all shows {count(rest, 'more finding')}.")
    if shown:
        say("--dismiss ID hides one that is fine as it is.")


def _last_line(report: Report, dismissed: int) -> str:
    rules = report.rules()
    checked = []
    if notes := len(report.notes) - len(rules):
        checked.append(count(notes, "note"))
    if rules:
        files = {rule.file for rule in rules}
        checked.append(f"{count(len(rules), 'rule')} in {count(len(files), 'file')}")
    kinds = Counter(problem.kind for problem in report.problems)
    found = pairs.summary(report.pairs)
    found += [count(number, _PROBLEM_NAMES[kind]) for kind, number in kinds.items()]
    line = ", and ".join(checked) or "0 notes"
    line += ": " + (", ".join(found) or "no duplicates or contradictions")
    return f"{line} ({dismissed} dismissed)." if dismissed else f"{line}."


def _show_problem(problem: Problem, in_full: bool) -> None:
    title = f"{_PROBLEM_NAMES[problem.kind].capitalize()} {problem.id}"
    if not problem.stale_paths:
        place = f"{problem.path}:{problem.line}" if problem.line else problem.path
        say(f"{title}: {place}: {problem.reason}")
        return
    say(f"{title}: {problem.path}")
    named = problem.stale_paths if in_full else problem.stale_paths[: stale.MOST_NAMED]
    for path in named:
        say(f"  line {path.line}: {path.describe()}")
    if rest := len(problem.stale_paths) - len(named):
        say(f"  and {count(rest, 'more path')}")


def _show_pair(out: Console, pair: Pair) -> None:
    say(f"{pairs.NAMES[pair.kind].capitalize()} {pair.id}: {pair.reason}", "bold")
    say(f"  left:  {_place(pair.left)}")
    say(f"  right: {_place(pair.right)}")
    for side in pair.others:
        say(f"  also:  {_place(side)}")
    table = Table(box=box.SQUARE, show_header=False, expand=True)
    table.add_column(ratio=1, overflow="fold")
    table.add_column(ratio=1, overflow="fold")
    coloured = out.color_system is not None and not out.no_color
    sides = (pair.left, pair.right)
    marked = pair.kind is PairKind.CONTRADICTION or all(map(_differs_little, sides))
    table.add_row(*(_passage(side, side.differs if marked else [], coloured) for side in sides))
    out.print(table)
    say()


def _place(side: Side) -> str:
    return f"{side.path}:{side.line} ({side.date})"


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
