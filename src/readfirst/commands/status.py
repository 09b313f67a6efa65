"""Show the files that a session has seen in full or in part, and its denials so far."""

import argparse

from readfirst import config
from readfirst.client.folders import project_root
from readfirst.core.files import short_name
from readfirst.guard.ledger import MAIN
from readfirst.guard.overview import Overview, overview
from readfirst.system.terminal import count, print_json, say, warn

EXAMPLE = "readfirst status --session 1e51bbaa"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a session's id, or the start of one (default: the latest in this project)"
    parser.add_argument("--session", metavar="ID", help=about)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    project = project_root()
    for problem in config.load(str(project)).problems:
        warn(problem)
    found = overview(project, args.session)
    if args.json:
        print_json(found.model_dump(mode="json"))
    elif found.session is None:
        say(f"No session has run with readfirst in {project}. `readfirst doctor` can tell why.")
    else:
        _print(found, str(project.resolve()))
    return 0


def _print(found: Overview, base: str) -> None:
    def name(path: str, agent: str) -> str:
        return short_name(path, base) + ("" if agent == MAIN else f" (agent {agent})")

    say(f"Session {found.session}: {count(len(found.files), 'file')} seen")
    for file in found.files:
        ranges = ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in file.seen)
        say(f"  {file.state:<8} {name(file.path, file.agent)}  lines {ranges} of {file.lines}")
    say(count(len(found.denials), "denial"))
    for denial in found.denials:
        when = f"{denial.time.astimezone():%H:%M:%S}"
        say(f"  {when}  {denial.decision:<4}  {denial.tool} {name(denial.path, denial.agent)}")
