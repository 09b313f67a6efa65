"""Take back the latest undo. As with an undo, what you have done to a file since stays.

If a file is left alone, the next `redo` takes up the same undo again.
"""

import argparse

from readfirst.commands.selection import local_time
from readfirst.commands.undo import carry_out
from readfirst.history import notices
from readfirst.history.choice import Choice
from readfirst.history.undo import Reversal
from readfirst.history.undone import standing_undos
from readfirst.history.view import View, start_folder, views_here
from readfirst.quick.history.records import CallRecord
from readfirst.system.errors import UserError
from readfirst.system.terminal import say

EXAMPLE = "readfirst redo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only say what would be done")
    about = "on a conflict, overwrite the file with its version from before the undo"
    parser.add_argument("--force", action="store_true", help=about)


def run(args: argparse.Namespace) -> int:
    if not (undos := _standing()):
        raise UserError(f"there is no undo to take back in {start_folder()}")
    view, undo = undos[0]
    wanted = Choice([Reversal(change, [undo.id]) for change in undo.changes])
    status = carry_out(view, _name(undo), wanted, args.dry_run, args.force, redoes=undo.id)
    if undos[1:] and not args.dry_run and _standing()[0][1].id == undo.id:
        _, earlier = undos[1]
        say(
            "The next `redo` tries the rest again. To leave that as it is, "
            f"`{notices.command()} undo --call={earlier.short}` takes back {_name(earlier)}, "
            "which came before."
        )
    return status


def _standing() -> list[tuple[View, CallRecord]]:
    """List what is left to take back of the undos here, the latest first."""
    undos = [
        (view, undo)
        for view in views_here()
        for undo in standing_undos(view.undos)
        if view.is_here(change.path for change in undo.changes)
    ]
    return sorted(undos, key=lambda found: -found[1].started)


def _name(undo: CallRecord) -> str:
    return f"the undo of {local_time(undo.started):%Y-%m-%d %H:%M}"
