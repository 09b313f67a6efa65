"""Get back text that a Write replaced.

With FILE alone, it lists the versions that the transcripts hold. --call prints one of them, and
--output saves it under a new name. No file is ever overwritten.
"""

import argparse
import os
import sys
from pathlib import Path

from readfirst.audit.recovery import Version, text_of, versions
from readfirst.audit.sources import transcripts
from readfirst.system.errors import UserError
from readfirst.system.terminal import count, printable, say, warn, when

EXAMPLE = "readfirst recover tests/test_api.py --output test_api.old.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="the file that lost its text")
    parser.add_argument("--call", metavar="ID", help="the Write whose old text you want")
    parser.add_argument("--output", "-o", metavar="NEW", type=Path, help="save it as a new file")
    about = "a transcript, or a folder of them (default: this project's)"
    parser.add_argument(
        "--from", dest="sources", metavar="PATH", type=Path, action="append", default=[], help=about
    )


def run(args: argparse.Namespace) -> int:
    if not (args.file or args.call):
        raise UserError("name a FILE, or a Write with --call")
    names = (
        [os.path.abspath(args.file), os.path.realpath(args.file), args.file] if args.file else []
    )
    if not (sources := transcripts(args.sources)):
        raise UserError("no transcripts were found. Run this in the project, or add --from PATH.")
    found = versions(sources, names, args.call)
    found = [version for version in found if version.path in names] or found
    if not found:
        raise UserError(f"the transcripts hold no replaced text for {args.call or args.file}")
    if not (args.call or args.output):
        _list(found)
        return 0
    if len(found) > 1 and not args.call:
        _list(found)
        raise UserError("there is more than one version, so choose one with --call")
    old = text_of(found[0])
    _deliver(old.text, args.output)
    if old.unsure_lines:
        warn(
            f"check the indentation of {count(old.unsure_lines, 'line')}: this text comes from a "
            "patch, in which the client writes a leading tab as two spaces."
        )
    return 0


def _list(found: list[Version]) -> None:
    for version in found:
        lines = count(version.old.text.removesuffix("\n").count("\n") + 1, "line")
        say(f"{when(version.time)}  {lines:>12}  --call={version.call}  {version.path}")
    say("Add --call=ID to print a version, and --output NEW to save it.")


def _deliver(text: str, output: Path | None) -> None:
    data = text.encode(errors="replace")
    if output:
        _save(data, output)
        say(f"Saved {output}")
    elif sys.stdout.isatty():
        for line in text.removesuffix("\n").split("\n"):
            print("\t".join(map(printable, line.split("\t"))))
    else:
        sys.stdout.buffer.write(data)


def _save(data: bytes, output: Path) -> None:
    try:
        file = output.open("xb")
    except FileExistsError:
        raise UserError(f"{output} exists, and recover never overwrites a file") from None
    try:
        with file:
            file.write(data)
    except OSError as error:
        output.unlink()  # a part of the text could be taken for all of it
        raise UserError(f"{output} could not be saved: {error.strerror}") from None
