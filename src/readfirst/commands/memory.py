"""Check existing memory against itself and the rules in CLAUDE.md.

Shows likely contradictions, duplicates and overlaps side by side. No file is changed.
"""

import argparse
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from readfirst.client.folders import project_root
from readfirst.memory import store
from readfirst.memory.review import NAMES, Report, Side, review, summary
from readfirst.system.terminal import console, count, print_json, printable, say, warn

EXAMPLE = "readfirst memory --memory examples/memory"

_PIPE_WIDTH = 96


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        action="append",
        type=Path,
        metavar="DIR",
        help="check this folder only; may be repeated (default: the project's memory)",
    )
    parser.add_argument("--json", action="store_true", help="write the report as JSON")


def run(args: argparse.Namespace) -> int:
    project = project_root()
    report = review(store.load(project, args.memory, warn))
    if args.json:
        print_json(report.model_dump())
    elif report.notes:
        _show(report)
    else:
        places = ", ".join(map(str, args.memory or store.default_folders(project)))
        say(f"No memory found in {places}.")
    return 0


def _show(report: Report) -> None:
    out = console()
    if not out.is_terminal:
        out.width = _PIPE_WIDTH
    coloured = out.color_system is not None and not out.no_color
    for finding in report.findings:
        left, right = finding.left, finding.right
        title = f"{NAMES[finding.kind].capitalize()}: {finding.reason}"
        out.print(printable(title), style="bold", soft_wrap=True)
        out.print(printable(f"  left:  {_place(left)}"), soft_wrap=True)
        out.print(printable(f"  right: {_place(right)}"), soft_wrap=True)
        table = Table(box=box.SQUARE, show_header=False, expand=True)
        table.add_column(ratio=1, overflow="fold")
        table.add_column(ratio=1, overflow="fold")
        table.add_row(_marked(left, coloured), _marked(right, coloured))
        out.print(table)
        out.print()
    found = summary(report.findings) or "no duplicates or contradictions"
    out.print(f"{count(report.notes, 'note')}: {found}.", soft_wrap=True)


def _place(side: Side) -> str:
    return f"{side.path}:{side.line}" if side.line else side.path


def _marked(side: Side, coloured: bool) -> Text:
    text, done = Text(), 0
    for start, end in side.differs:
        words = printable(side.text[start:end])
        text.append(printable(side.text[done:start]))
        text.append(words if coloured else f"[{words}]", style="bold yellow underline")
        done = end
    return text.append(printable(side.text[done:]))
