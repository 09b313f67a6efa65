"""List the turns that changed something, the latest first, each with its files.

With --turn it lists that turn's calls, and with a PATH that file's history.
"""

import argparse
from collections import defaultdict
from dataclasses import asdict, dataclass, field

from readfirst.client import prompts
from readfirst.commands.period import add_since
from readfirst.commands.selection import Paths, add_paths, local_time, nanoseconds, shown_path
from readfirst.history import log, notices
from readfirst.history.patch import line_counts
from readfirst.history.view import (
    LAST,
    Turn,
    View,
    find_turn,
    latest_calls,
    start_folder,
    views_here,
)
from readfirst.quick.history.changes import same
from readfirst.quick.history.records import CallRecord
from readfirst.quick.history.refs import HEAD
from readfirst.system.terminal import print_json, say, shortened

EXAMPLE = "readfirst log --since 2h"
_TURNS, _CALLS = 20, 500  # listed without --since
_LISTED_FILES = 20
_OVERSHOOT = 100  # calls read past the last turn, as two sessions' turns can interleave


@dataclass
class FileEntry:
    """These three are the format of `log --json`."""

    path: str
    status: str  # "added", "modified" or "removed"
    added: int | None  # lines; None for a file that is binary, large or no longer kept
    removed: int | None
    lost: bool
    undone: bool


@dataclass
class CallEntry:
    id: str
    time: str
    command: str  # or the name of the program or the tool
    files: list[FileEntry]


@dataclass
class TurnEntry:
    id: str
    time: str
    session: str
    prompt: str | None  # its first line
    moved_branch: bool
    lost: str | None  # all that is still lost, in words
    undone: bool
    files: list[FileEntry]
    calls: list[CallEntry] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    add_since(parser, f"all turns since then, and not only the last {_TURNS}")
    about = "list a turn's calls (default: the last turn's)"
    parser.add_argument("--turn", metavar="ID", nargs="?", const=LAST, help=about)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    views, paths = views_here(), Paths(args.paths)
    has_more = False
    if args.turn is not None:
        turns = [find_turn(views, args.turn)]
        paths.check(_changed(turns), f"turn {turns[0].id}")
    else:
        turns, has_more = _latest(views, paths, nanoseconds(args.since) if args.since else 0)
    texts = _prompts(turns)
    losses = _Losses(turns)
    for turn in turns:
        turn.view.contents.expect(change for _, change in log.steps(turn.calls))
    entries = [_entry(turn, paths, texts, losses, args.turn is not None) for turn in turns]
    if args.json:
        print_json({"version": 1, "turns": [asdict(entry) for entry in entries]})
        return 0
    for turn, entry in zip(turns, entries, strict=True):
        _print(entry, turn, is_whole=args.turn is not None)
    if not turns:
        say(f"No turn has changed {' or '.join(args.paths) or f'a file in {start_folder()}'}.")
    elif untouched := paths.untouched(_changed(turns)):
        say(f"None of these turns changed {' or '.join(untouched)}.")
    if has_more:
        say("There are earlier turns, which --since lists.")
    return 0


def _latest(views: list[View], paths: Paths, since: int) -> tuple[list[Turn], bool]:
    """Collect the latest turns, and say whether there are more."""
    turns: dict[str, Turn] = {}
    passed, number, has_more = 0, 0, False
    for view, call in latest_calls(views):
        is_wanted = not paths.places or any(change.path in paths for change in call.changes)
        is_full = call.ended < since if since else len(turns) >= _TURNS or number >= _CALLS
        if is_wanted and (call.turn in turns or not is_full):
            turns.setdefault(call.turn, Turn(view, call.turn)).calls.insert(0, call)
            number += 1
        elif is_full:
            passed, has_more = passed + 1, has_more or is_wanted
            if passed > _OVERSHOOT and (has_more or since):
                break
    return list(turns.values()), has_more and not since


def _changed(turns: list[Turn]) -> list[str]:
    return [change.path for turn in turns for _, change in log.steps(turn.calls)]


class _Losses:
    """What is still lost of some turns."""

    def __init__(self, turns: list[Turn]) -> None:
        self.changes: set[tuple[str, str]] = set()  # each call's id and path
        self.words: dict[str, list[str]] = defaultdict(list)
        earliest = min((turn.calls[0].started for turn in turns), default=0)
        turn_of = {call.id: turn.id for turn in turns for call in turn.calls}
        for view in {turn.view.store.folder: turn.view for turn in turns}.values():
            for told in view.losses():
                if told.time < earliest:
                    break
                loss = view.still_lost(told)
                self.changes |= {(call, f.change.path) for f in loss.files for call in f.calls}
                if loss.files or loss.commits:
                    calls = (turn_of.get(f.calls[-1], loss.turns[-1]) for f in loss.files)
                    summary = notices.summary(loss, view.store.project)
                    self.words[next(calls, loss.turns[-1])].insert(0, summary)


def _prompts(turns: list[Turn]) -> dict[str, str]:
    wanted = defaultdict(set)
    for turn in turns:
        wanted[turn.calls[0].transcript].add(turn.calls[0].prompt)
    found: dict[str, str] = {}
    for transcript, ids in wanted.items():
        found |= prompts.prompts(transcript, ids - {""})
    return found


def _entry(
    turn: Turn, paths: Paths, texts: dict[str, str], losses: _Losses, with_calls: bool
) -> TurnEntry:
    first, files = turn.calls[0], _files(turn.view, turn.calls, paths, losses)
    entry = TurnEntry(
        id=turn.id,
        time=local_time(first.started).isoformat(timespec="seconds"),
        session=first.session,
        prompt=_first_line(texts.get(first.prompt, "")) or None,
        moved_branch=any(
            move.name != HEAD and not move.is_other_ref
            for call in turn.calls
            for move in call.moves
        ),
        lost="; ".join(losses.words[turn.id]) or None,
        undone=bool(files) and all(file.undone for file in files),
        files=files,
    )
    commands: dict[str, str] = {}
    for transcript in {call.transcript for call in turn.calls} if with_calls else ():
        ids = {call.id for call in turn.calls if call.transcript == transcript}
        commands |= prompts.commands(transcript, ids)
    for call in turn.calls if with_calls else ():
        time = local_time(call.started).isoformat(timespec="seconds")
        command = _first_line(commands.get(call.id, "")) or call.program
        own = _files(turn.view, [call], paths, losses)
        entry.calls += (
            [CallEntry(call.short, time, command, own)] if own or not paths.places else []
        )
    return entry


def _files(view: View, calls: list[CallRecord], paths: Paths, losses: _Losses) -> list[FileEntry]:
    by_path = defaultdict(list)
    for run in log.runs(
        view.store, (step for step in view.net_steps(calls) if step[1].path in paths)
    ):
        by_path[run.change.path].append(run)
    entries = []
    for path, runs in sorted(by_path.items()):
        before, after = runs[0].change.before, runs[-1].change.after
        ids = [(call_id, path) for run in runs for call_id in run.ids]
        is_lost = not losses.changes.isdisjoint(ids)
        is_file = any(version and not version.is_folder for version in (before, after))
        if not (is_file or is_lost) or "/.git/" in path.replace("\\", "/"):
            continue
        if len(runs) == 1 and same(view.store, before, after) and not is_lost:
            continue  # it was changed and changed back
        counts = [line_counts(run.change, view.contents) for run in runs]
        known = [each for each in counts if each] if all(counts) else None
        entries.append(
            FileEntry(
                path=path,
                status="modified" if before and after else "added" if after else "removed",
                added=sum(each.added for each in known) if known else None,
                removed=sum(each.removed for each in known) if known else None,
                lost=is_lost,
                undone=view.undone.issuperset(ids),
            )
        )
    return entries


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def _print(entry: TurnEntry, turn: Turn, is_whole: bool) -> None:
    programs = ", ".join(dict.fromkeys(call.program for call in turn.calls))
    title = shortened(entry.prompt or f"({programs})") + ("  [undone]" if entry.undone else "")
    say(f"{entry.id}  {entry.time[:16].replace('T', ' ')}  {title}")
    for call in entry.calls:
        say(f"  {call.id}  {call.time[11:19]}  {shortened(call.command)}")
        _print_files(call.files, turn.view, "      ", len(call.files))
    if not is_whole:
        _print_files(entry.files, turn.view, "    ", _LISTED_FILES)
    if entry.moved_branch:
        say("    made commits or moved a branch")
    if entry.lost:
        say(f"    still lost: it {entry.lost}")


def _print_files(files: list[FileEntry], view: View, indent: str, limit: int) -> None:
    listed = sorted(files, key=lambda file: not file.lost)[:limit]
    for file in listed:
        counts = "" if file.added is None else f"+{file.added} -{file.removed}"
        marks = [file.status] if file.status != "modified" else []
        marks += [
            mark for mark, is_so in {"lost": file.lost, "undone": file.undone}.items() if is_so
        ]
        note = f"  ({', '.join(marks)})" if marks else ""
        say(f"{indent}{counts:<11} {shown_path(file.path, view)}{note}")
    if len(files) > limit:
        say(f"{indent}and {len(files) - limit:,} more, which --turn lists")
