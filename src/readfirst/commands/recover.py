"""List recent losses or the earlier versions of a file or a folder, and get one back.

Versions come from the backups, the client's checkpoints and its transcripts. --call prints one,
and --output saves it under a new name. No file is ever overwritten.
"""

import argparse
import difflib
import os
import sys
from itertools import groupby, islice
from pathlib import Path

from readfirst.audit.sources import transcripts
from readfirst.history import notices
from readfirst.history.view import start_folder, views_here
from readfirst.history.writing import create
from readfirst.quick.history.store import Unavailable
from readfirst.recovery.search import search
from readfirst.recovery.versions import Content, Earlier, Query, iso_time
from readfirst.system.errors import UserError
from readfirst.system.terminal import count, printable, say, warn, when

EXAMPLE = "readfirst recover tests/test_api.py --output test_api.old.py"
_RECENT_LOSSES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a file or a folder (default: list the recent losses)"
    parser.add_argument("file", metavar="FILE", nargs="?", help=about)
    parser.add_argument("--call", metavar="ID", help="the call that the version is from before")
    result = parser.add_mutually_exclusive_group()
    about = "save it as a new file, or a new folder"
    result.add_argument("--output", "-o", metavar="NEW", type=Path, help=about)
    result.add_argument("--diff", action="store_true", help="show it against today's file")
    about = "a transcript, or a folder of them (default: this project's)"
    parser.add_argument(
        "--from", dest="sources", metavar="PATH", type=Path, action="append", default=[], help=about
    )


def run(args: argparse.Namespace) -> int:
    query = Query(args.file, args.call)
    if not (query.name or query.call):
        if args.output or args.diff:
            raise UserError("name a FILE, or a call with --call")
        _list_losses()
        return 0
    found = _find(query, transcripts(args.sources))
    if not (args.call or args.output or args.diff):
        _list(found)
        return 0
    chosen = _of_one_call(found, latest=args.diff)
    is_one_file = len(chosen) == 1 and (not query.name or query.is_file(chosen[0].path))
    if args.diff:
        _print_diffs(chosen)
    elif args.output and is_one_file:
        _save(chosen[0], args.output)
        say(f"Saved {args.output}")
    elif args.output:
        _save_folder(chosen, query, args.output)
    elif len(chosen) == 1:
        _print(_read(chosen[0]).data)
    else:
        _list_files(chosen)
    return 0


def _find(query: Query, sources: list[Path]) -> list[Earlier]:
    if found := search(query, sources):
        return found
    wanted = query.call or query.name
    if sources:
        raise UserError(f"the backups and the transcripts hold no replaced text for {wanted}")
    raise UserError(
        f"the backups hold nothing for {wanted}, and no transcripts were found. "
        "Run this in the project, or add --from PATH."
    )


def _of_one_call(found: list[Earlier], latest: bool) -> list[Earlier]:
    """Choose the only call, or the only one that overwrote the file, or else maybe the latest."""
    calls = {version.call for version in found}
    if len(calls) > 1 and latest:
        calls = {max(found, key=lambda version: version.time).call}
    elif len(calls) > 1:
        calls = {version.call for version in found if version.overwritten}
    if len(calls) != 1:
        _list(found)
        raise UserError("there is more than one version, so choose one with --call")
    return [version for version in found if version.call in calls]


def _list_losses() -> None:
    recent = [(v, loss) for v in views_here() for loss in islice(v.open_losses(), _RECENT_LOSSES)]
    for view, loss in sorted(recent, key=lambda found: found[1].time)[-_RECENT_LOSSES:]:
        say(f"{when(iso_time(loss.time))}  {notices.listed(loss, view.contents)}")
    if not recent:
        hint = "`readfirst recover FILE` lists a file's versions."
        say(f"No loss is open in {start_folder()}. {hint}")


def _list(found: list[Earlier]) -> None:
    for call, group in groupby(found, key=lambda version: version.call):
        versions = list(group)
        first = versions[0]
        size = _size(first) if len(versions) == 1 else count(len(versions), "file")
        path = os.path.commonpath([each.path for each in versions]) if versions[1:] else first.path
        say(
            f"{when(first.time)}  {size:>12}  --call={first.short or call}  {path}  "
            f"{first.source}: {first.label}"
        )
    say("Add --call=ID to print a version, with --diff to compare it or --output NEW to save it.")


def _list_files(versions: list[Earlier]) -> None:
    for version in versions:
        say(version.path)
    say("Name one of these to print it, or add --output NEW to save them all in a new folder.")


def _size(version: Earlier) -> str:
    try:
        data = version.read().data
    except Unavailable:
        return "unavailable"
    if b"\0" in data:
        return count(len(data), "byte")
    return count(data.removesuffix(b"\n").count(b"\n") + 1, "line")


def _read(version: Earlier) -> Content:
    try:
        content = version.read()
    except Unavailable as error:
        raise UserError(f"that version of {version.path} {error}") from None
    if content.unsure_lines:
        warn(
            f"check the indentation of {count(content.unsure_lines, 'line')}: this text comes "
            "from a patch, in which the client writes a leading tab as two spaces."
        )
    return content


def _print(data: bytes) -> None:
    """Write the exact bytes to a pipe, and only text to a terminal."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(data)
        return
    for line in data.decode(errors="replace").removesuffix("\n").split("\n"):
        print("\t".join(map(printable, line.split("\t"))))


def _print_diffs(versions: list[Earlier]) -> None:
    for version in versions:
        old = _read(version).data
        today = Path(version.path).read_bytes() if os.path.isfile(version.path) else b""
        name = printable(version.path)
        if old == today:
            lines = [f"{name} is today as it was\n".encode()]
        elif b"\0" in old or b"\0" in today:
            lines = [f"{name} is binary: {len(old):,} bytes then, {len(today):,} today\n".encode()]
        else:
            title = f"{name} (--call={printable(version.call)})".encode()
            sides = (old.splitlines(keepends=True), today.splitlines(keepends=True))
            lines = list(difflib.diff_bytes(difflib.unified_diff, *sides, title, b"today"))
        _print(b"".join(line.removesuffix(b"\n") + b"\n" for line in lines))


def _save(version: Earlier, output: Path) -> None:
    try:
        content = _read(version)
        create(output, content.mode, content.data)
    except FileExistsError:
        raise UserError(f"{output} exists, and recover never overwrites a file") from None
    except OSError as error:
        raise UserError(f"{output} could not be saved: {error.strerror}") from None


def _save_folder(versions: list[Earlier], query: Query, output: Path) -> None:
    if os.path.lexists(output):
        raise UserError(f"{output} exists, and recover never overwrites a file")
    common = os.path.commonpath([os.path.dirname(version.path) for version in versions])
    top = next((place for place in query.places if Path(common).is_relative_to(place)), common)
    # Files go before any link that could lead their paths out of the folder.
    for version in sorted(versions, key=lambda each: each.path, reverse=True):
        path = output / os.path.relpath(version.path, top)
        path.parent.mkdir(parents=True, exist_ok=True)
        _save(version, path)
    say(f"Saved {count(len(versions), 'file')} in {output}")
