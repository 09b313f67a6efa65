"""Put back what the latest loss in this project, or a given call, changed or removed.

The present versions are kept first, so an undo can itself be undone. Nothing is deleted.
"""

import argparse
import os

from readfirst.backup.store import all_stores
from readfirst.client.folders import project_root
from readfirst.core.files import short_name
from readfirst.recovery.backups import KeptCall, kept_calls, losses, stores_of
from readfirst.recovery.undo import Undone, undo
from readfirst.system.errors import UserError
from readfirst.system.terminal import count, say, warn

EXAMPLE = "readfirst undo --dry-run"
_LISTED = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "the call to undo, as `readfirst recover` lists it (default: the latest loss)"
    parser.add_argument("--call", metavar="ID", help=about)
    parser.add_argument("--dry-run", action="store_true", help="only say what would be restored")


def run(args: argparse.Namespace) -> int:
    store, call = _named(args.call) if args.call else _latest_loss()
    undone = undo(store, call, args.dry_run)
    if undone.restored:
        _print(undone, call.label, args.dry_run)
    elif not undone.refused:
        say(f"Nothing to restore: what `{call.label}` changed or removed is as it was before.")
    for path, reason in undone.refused.items():
        warn(f"{_name(path)} is not restored: it {reason}")
    return 1 if undone.refused else 0


def _latest_loss() -> KeptCall:
    if found := losses(project_root()):
        return found[-1]
    raise UserError(
        f"no loss is on record in {project_root()}. "
        "`readfirst recover FILE` lists a file's versions, and --call=ID undoes any call."
    )


def _named(call_id: str) -> KeptCall:
    for stores in (stores_of(project_root()), all_stores()):
        if found := [kept for kept in kept_calls(stores) if kept.call.id == call_id]:
            return found[-1]
    raise UserError(f"the backups hold no change by {call_id}. `readfirst recover` lists calls.")


def _print(undone: Undone, label: str, dry_run: bool) -> None:
    verb = "Would restore" if dry_run else "Restored"
    say(f"{verb} {count(len(undone.restored), 'file')} from before `{label}`:")
    changed_since = set(undone.changed_since)
    for number, path in enumerate(undone.restored):
        if path in changed_since:
            say(f"  {_name(path)}  (it had changed again since)")
        elif number < _LISTED or dry_run:
            say(f"  {_name(path)}")
    if not dry_run and (unlisted := set(undone.restored[_LISTED:]) - changed_since):
        say(f"  and {len(unlisted):,} more")
    if undone.replaced and not dry_run:
        say(f"To take this back: readfirst undo --call={undone.id}")


def _name(path: str) -> str:
    return short_name(path, os.path.realpath(os.curdir))
