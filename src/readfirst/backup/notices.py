"""What the user and the model are told about backups. No notice quotes a file."""

from __future__ import annotations

import os

from readfirst.backup.records import SLOW_GIT, TOO_LARGE, TOO_WIDE
from readfirst.backup.regenerable import is_by_product, is_output
from readfirst.backup.store import location
from readfirst.core.files import short_name
from readfirst.system import state
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord, NotKept


def not_kept(found: NotKept, project: str, session: str) -> list[str]:
    """One line for each reason that the session has not heard, and for a new large file."""
    lines = []
    for reason, paths in found.items():
        if reason not in (TOO_WIDE, SLOW_GIT):
            paths = [path for path in paths if _would_be_missed(path, project)]
        if reason == TOO_LARGE:
            paths = [path for path in paths if _is_news(session, path)]
        if paths and (reason == TOO_LARGE or _is_news(session, reason)):
            names = name_files(paths, project)
            lines.append(_printable(f"readfirst has no backup of {names}: {reason}."))
    return lines


def _would_be_missed(path: str, project: str) -> bool:
    return not (is_by_product(path, project) or is_output(short_name(path, project)))


def fault(error: Exception, session: str) -> list[str]:
    """A line about a store that does not work, the first time."""
    if not _is_news(session, "fault"):
        return []
    cause = str(error) if isinstance(error, OSError) else repr(error)
    return [_printable(f"readfirst could not keep backups: {cause[:300]}. Run `readfirst doctor`.")]


def loss(call: CallRecord, project: str, latest: bool) -> str:
    """Tell of a loss. Plain `undo` takes the latest one, so an earlier one needs its id."""
    names = name_files([change.path for change in call.losses], project)
    undo = "readfirst undo" if latest else f"readfirst undo --call={call.id}"
    told = f"`{call.label}` discarded uncommitted work in {names}. `{undo}` brings it back."
    return _printable(f"readfirst: {told}")


def name_files(paths: list[str], project: str) -> str:
    own_first = sorted(paths, key=lambda path: f"{os.sep}.git{os.sep}" in path)
    names = [short_name(path, project) for path in own_first[:2]]
    if len(paths) <= 2:
        return " and ".join(names)
    return f"{names[0]} and {len(paths) - 1:,} more files"


def _is_news(session: str, topic: str) -> bool:
    """Whether a session hears of this for the first time. An empty file says that it has.

    The news may be that the store is broken, so the temp folder stands in for it.
    """
    name = f"told-{fingerprint(session + topic)}"
    for folder in (location, state.private_temp):
        try:
            state.make_folder(folder())
            os.close(os.open(os.path.join(folder(), name), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        except OSError:
            continue
        break
    return True


def _printable(line: str) -> str:
    """The import waits until here, as a large file brings every call to this module."""
    from readfirst.system.terminal import printable

    return printable(line)
