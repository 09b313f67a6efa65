"""Take back the latest undo. As with an undo, what you have done to a file since stays."""

import argparse

from readfirst.commands.selection import local_time
from readfirst.commands.undo import carry_out
from readfirst.history.undo import Reversal
from readfirst.history.undone import standing_undos
from readfirst.history.view import start_folder, views_here
from readfirst.system.errors import UserError

EXAMPLE = "readfirst redo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only say what would be done")
    about = "on a conflict, overwrite the file with its version from before the undo"
    parser.add_argument("--force", action="store_true", help=about)


def run(args: argparse.Namespace) -> int:
    undos = [
        (view, undo)
        for view in views_here()
        for undo in standing_undos(view.store)
        if view.is_here(change.path for change in undo.changes)
    ]
    if not undos:
        raise UserError(f"there is no undo to take back in {start_folder()}")
    view, undo = max(undos, key=lambda found: found[1].started)
    reversals = [Reversal(change, [undo.id]) for change in undo.changes]
    name = f"the undo of {local_time(undo.started):%Y-%m-%d %H:%M}"
    return carry_out(view, name, reversals, args.dry_run, args.force, redoes=undo.id)
