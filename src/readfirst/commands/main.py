"""Parses the command line and hands over to one subcommand.

A subcommand's module has a docstring, an `EXAMPLE`, `add_arguments(parser)` and
`run(args) -> int`. Only the one asked for is imported.
"""

import argparse
import importlib
import io
import os
import sys
from typing import NoReturn

from readfirst import __version__
from readfirst.system.errors import UserError
from readfirst.system.terminal import printable, warn

COMMANDS = {
    "install": "register the hook with Claude Code",
    "uninstall": "remove the hook from the settings",
    "doctor": "check that the guard really works here",
    "status": "show what a session has seen, or what readfirst has done for you",
    "demo": "show the guard at work in a scratch folder",
    "audit": "find blind changes, dropped tests and redundant reads in past sessions",
    "log": "list the turns, with the files that each changed",
    "diff": "print what a turn changed, as a patch",
    "undo": "bring back what was lost, or take back a turn",
    "redo": "take back the latest undo",
    "recover": "list losses and a file's earlier versions, or get one back",
    "backups": "show the backups' size and place, or delete them",
    "dedup": "check memory candidates for duplicates",
    "memory": "find repeated, conflicting and stale notes in memory",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Report a wrong command line, whose words must not act on the terminal."""
        super().error(printable(message))


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    try:
        args = _parser(argv[0] if argv else "").parse_args(argv)
    except ModuleNotFoundError as error:
        warn(
            f"this command needs the package {error.name}. The plugin installs its packages when "
            "a session starts with a package index in reach. `log`, `diff` and `undo` need none."
        )
        return 1
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all it wants. Keep the interpreter's last flush quiet.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (UserError, OSError) as error:
        warn(error)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="readfirst",
        description="Claude Code hooks that let an agent change only text it has seen.",
        epilog="example:\n  readfirst install --user",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"readfirst {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=parser.formatter_class)
        if name == chosen:
            module = importlib.import_module(f"readfirst.commands.{name}")
            command.description = module.__doc__
            command.epilog = f"example:\n  {module.EXAMPLE}"
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
