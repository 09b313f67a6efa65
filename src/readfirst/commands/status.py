"""Show the files that a session has seen in full or in part, and its denials so far.

With --since or --all, sum up what was stopped, lost and found over many sessions.
"""

import argparse
from collections.abc import Sequence

from readfirst.client.folders import project_root
from readfirst.commands.overview import Overview, overview
from readfirst.commands.period import add_since
from readfirst.commands.summary import (
    Event,
    Loss,
    MemoryFinding,
    Objection,
    Summary,
    open_losses,
    summarise,
)
from readfirst.history import usage
from readfirst.history.view import views_here
from readfirst.quick import config
from readfirst.quick.core.files import short_name
from readfirst.quick.guard.ledger import MAIN
from readfirst.system.errors import UserError
from readfirst.system.terminal import count, listing, print_json, say, warn, when

EXAMPLE = "readfirst status --since 7d"
_LISTED = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a session's id, or the start of one (default: the latest in this project)"
    parser.add_argument("--session", metavar="ID", help=about)
    add_since(parser, "sum up all sessions since then")
    parser.add_argument("--all", action="store_true", help="sum up all projects")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    project = project_root()
    for problem in config.load(str(project)).problems:
        warn(problem)
    found: Overview | Summary
    if not (args.since or args.all):
        found = overview(project, args.session)
        found.losses = open_losses(views_here())
    elif args.session:
        raise UserError("--session shows one session, so it cannot go with --since or --all")
    else:
        found = summarise(None if args.all else project, args.since)
    if args.json:
        print_json(found.model_dump(mode="json"))
        return 0
    if isinstance(found, Summary):
        _print_summary(found)
    elif found.session is None:
        say(f"No session has run with readfirst in {project}. `readfirst doctor` can tell why.")
    else:
        _print_session(found, str(project.resolve()))
    if isinstance(found, Overview):
        _print_events("Still lost", found.losses, str(project.resolve()))
    say(usage.summary(), "dim")
    return 0


def _print_session(found: Overview, base: str) -> None:
    def name(path: str, agent: str) -> str:
        return short_name(path, base) + ("" if agent == MAIN else f" (agent {agent})")

    say(f"Session {found.session}: {count(len(found.files), 'file')} seen")
    for file in found.files:
        ranges = ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in file.seen)
        say(f"  {file.state:<8} {name(file.path, file.agent)}  lines {ranges} of {file.lines}")
    hint = "" if found.denials else ". `readfirst status --since 7d` has the earlier sessions."
    say(count(len(found.denials), "denial") + hint)
    for denial in found.denials:
        time = f"{denial.time.astimezone():%H:%M:%S}"
        say(f"  {time}  {denial.decision:<4}  {denial.tool} {name(denial.path, denial.agent)}")


def _print_summary(found: Summary) -> None:
    since = f" since {when(found.since.isoformat())}" if found.since else ""
    say(f"In {found.project or 'all projects'}{since}")
    sections: dict[str, Sequence[Event]] = {
        "Stopped": found.stopped,
        "Let through with a warning": found.warned,
        "Still lost": found.losses,
        "Found in memory": found.memory,
    }
    for title, events in sections.items():
        _print_events(title, events, found.project or "")


def _print_events(title: str, events: Sequence[Event], base: str) -> None:
    say(f"{title}: {len(events):,}", "bold")
    if len(events) > _LISTED:
        say(f"  {len(events) - _LISTED:,} earlier ones, which --json lists")
    for event in events[-_LISTED:]:
        say(f"  {when(event.time.isoformat())}  {_describe(event, base)}")


def _describe(event: Event, base: str) -> str:
    if isinstance(event, Objection):
        why = event.check.replace("_", " ") + (", asked" if event.decision == "ask" else "")
        return f"{event.tool} {short_name(event.path, base)} ({why})"
    assert isinstance(event, Loss | MemoryFinding)
    files = listing([short_name(path, base) for path in event.paths])
    if isinstance(event, Loss):
        return (
            f"{event.summary or f'discarded work in {files}'}: {event.undo or 'no backup is left'}"
        )
    return f"{event.finding}: {files}"
