"""Bring back what was lost last, or take back a turn, a call or a period.

What you have done to a file since stays: the change is merged out of it, and on a conflict the file
is left alone. `readfirst redo` takes an undo back. No branch is moved.
"""

import argparse
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from heapq import merge

from readfirst.commands import selection
from readfirst.commands.selection import Paths, Selection, shown_path
from readfirst.history import choice, notices
from readfirst.history.choice import Choice
from readfirst.history.log import Loss
from readfirst.history.staged import still_staged
from readfirst.history.undo import Result, Step, Undo
from readfirst.history.view import View, start_folder, views_here
from readfirst.quick.history.records import UNDO, FileChange, short_id
from readfirst.quick.history.refs import HEAD
from readfirst.quick.system import git
from readfirst.system.errors import UserError
from readfirst.system.terminal import count, listing, say, warn

EXAMPLE = "readfirst undo --turn last --dry-run"
_LISTED = 40
_NOTES = {Result.MERGED: "  (merged with later changes)", Result.REMOVED: "  (removed)"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection.add_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="only say what would be done")
    about = "on a conflict, overwrite the file with its old version"
    parser.add_argument("--force", action="store_true", help=about)


def run(args: argparse.Namespace) -> int:
    views, paths = views_here(), Paths(args.paths)
    if args.turn is None and args.call is None and args.since is None:
        chosen = _latest_losses(views, args.paths)
    else:
        chosen = selection.select(views, args)
        changed = [path for one in chosen for path in one.paths]
        paths.check(changed, by=chosen[0].name if chosen else "no agent")
    if not chosen:
        say("Nothing is left to bring back. `readfirst log` lists the turns.")
    status = max((_undo(one, paths, args) for one in chosen), default=0)
    if status and chosen[0].loss:
        command = notices.command()
        warn(
            f"`{command} undo --turn {chosen[0].loss.turns[-1]}` takes back the whole turn, and "
            f"`{command} recover` lists the other open losses."
        )
    return status


def carry_out(
    view: View, name: str, wanted: Choice, dry_run: bool, force: bool, redoes: str = ""
) -> int:
    """Reverse some changes, say what was done, and return the exit status."""
    undo = Undo(view.keeper, wanted.reversals, force)
    if not dry_run:
        undo.carry_out(redoes)
    files = _worth_listing(undo.steps)
    done = [step for step in files if step.result not in (Result.REFUSED, Result.SPARED)]
    refused = [step for step in undo.steps if step.result is Result.REFUSED]
    if done:
        say(f"{'Would take' if dry_run else 'Took'} back {name} in {count(len(done), 'file')}:")
        for step in done if dry_run else done[:_LISTED]:
            say(f"  {shown_path(step.path, view)}{_NOTES.get(step.result, '')}")
        if len(done) > _LISTED and not dry_run:
            say(f"  and {len(done) - _LISTED:,} more")
    elif not refused:
        say(f"Nothing to restore of {name}.")
    for step in files:
        if step.result is Result.SPARED and step.reason:
            say(f"Left {shown_path(step.path, view)} alone: it {step.reason}.")
    if wanted.orphaned:
        names = listing([shown_path(path, view) for path in sorted(wanted.orphaned)])
        say(f"What git brought into {names} stays: no stash or branch has that work any more.")
    left = {step.path for step in undo.steps if step.result in (Result.REFUSED, Result.SPARED)}
    _say_staged(view, [change for change in wanted.changes if change.path not in left])
    for step in refused[:_LISTED]:
        path = shown_path(step.path, view)
        warn(f"{path} is left as it is: it {step.reason}.{_way_out(step, view)}")
    if len(refused) > _LISTED:
        warn(f"so are {len(refused) - _LISTED:,} more files")
    if done and not dry_run:
        way_back = f"undo --call={short_id(undo.id)}" if redoes else "redo"
        say(f"`{notices.command()} {way_back}` takes this back.")
    return 1 if refused else 0


def _latest_losses(views: list[View], names: list[str]) -> list[Selection]:
    """Find the latest open loss, or else that of each path."""
    found: dict[str, tuple[View, Loss]] = {}
    for paths in [Paths([name]) for name in names] or [Paths([])]:
        if latest := _latest_loss(views, paths):
            view, loss = latest
            _, whole = found.setdefault(loss.id, (view, replace(loss, files=[])))
            named = {lost.identity for lost in whole.files}
            whole.files += [lost for lost in loss.files if lost.identity not in named]
    in_order = sorted(found.values(), key=lambda each: -each[1].time)
    return [Selection(view, f"loss {loss.id}", [], loss) for view, loss in in_order]


def _latest_loss(views: list[View], paths: Paths) -> tuple[View, Loss] | None:
    """Find the latest open loss of which something can be brought back, naming any passed over."""
    is_on_record = False
    for view, told in merge(*map(_with_view, views), key=lambda found: -found[1].time):
        if paths.places:
            files = [lost for lost in told.files if lost.change.path in paths]
            if not files:
                continue
            told = replace(told, files=files, commits=[])
        is_on_record = True
        loss = view.still_lost(told)
        if view.can_restore(loss):
            return view, loss
        _say_other_ways(view, loss)
    if is_on_record:
        return None
    where = next(iter(paths.places.values()), start_folder())
    raise UserError(
        f"no loss is on record in {where}. "
        "`readfirst log` lists the turns, and `readfirst undo --turn ID` takes one back."
    )


def _with_view(view: View) -> Iterator[tuple[View, Loss]]:
    return ((view, loss) for loss in view.losses())


def _undo(chosen: Selection, paths: Paths, args: argparse.Namespace) -> int:
    view, redoes = chosen.view, ""
    # What one call created stays, as it always has. A turn or an undo is taken back whole.
    keeps_created = args.call is not None and bool(chosen.calls)
    if keeps_created and chosen.calls[0].kind == UNDO:
        keeps_created, redoes = False, chosen.calls[0].id
    loss = view.missing_now(chosen.loss) if chosen.loss else None
    if loss:
        wanted = choice.of_loss(view, loss, paths)
    else:
        wanted = choice.of_calls(view, chosen.calls, paths, keeps_created)
    status = carry_out(view, chosen.name, wanted, args.dry_run, args.force, redoes)
    if loss:
        _say_other_ways(view, loss, with_unkept=False)
    if keeps_created and any(change.before is None for change in chosen.calls[0].changes):
        say("The files that it created stay. `--turn` removes those too.")
    _say_moves(chosen)
    return status


def _say_staged(view: View, changes: list[FileChange]) -> None:
    here = os.path.realpath(os.curdir)
    for root, paths in still_staged(changes, view.contents).items():
        start, place = (here, []) if git.find_root(here) == root else (root, ["-C", root])
        names = [os.path.relpath(path, start) for path in paths]
        command = shlex.join(["git", *place, "reset", "-q", "--", *names])
        say(f"The change is still staged, as undo leaves the index alone: `{command}` unstages it.")


def _say_moves(chosen: Selection) -> None:
    moves = [move for call in chosen.calls for move in call.moves if not move.is_other_ref]
    if not moves:
        return
    only_switched = all(move.name == HEAD for move in moves)
    did = "checked out another commit" if only_switched else "made commits or moved a branch"
    say(
        f"{chosen.name.capitalize()} also {did}, from {moves[0].old[:7] or 'no commit'}. "
        "Undo changes only files: no branch was moved."
    )


def _say_other_ways(view: View, loss: Loss, with_unkept: bool = True) -> None:
    for each in loss.commits:
        command = notices.git_command(each, view.store.project)
        say(f"Undo moves no branch: `{command}` brings back {count(each.count, 'commit')}.")
    if loss.files and with_unkept:
        names = listing([shown_path(lost.change.path, view) for lost in loss.files])
        say(f"There is no backup of {names}, so that cannot be undone.")


def _worth_listing(steps: list[Step]) -> list[Step]:
    """Leave out the folders that come and go with their files, unless there is nothing else."""
    files = []
    for step in steps:
        version = step.target or step.now
        if step.twin or version is None or not version.is_folder:
            files.append(step)
    return files or steps


def _way_out(step: Step, view: View) -> str:
    if not (step.has_old_version and step.calls):
        return ""
    name = shlex.quote(shown_path(step.path, view))
    recover = f"{notices.command()} recover --call={short_id(step.calls[0])} {name}"
    return f" `{recover}` prints the old version, and --force overwrites the file with it."
