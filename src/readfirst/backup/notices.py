"""What the user and the model are told about backups. No notice quotes a file."""

from __future__ import annotations

import os

from readfirst.backup import regenerable
from readfirst.core.files import short_name
from readfirst.system import state
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord
    from readfirst.backup.store import Store

# Why something was not kept. Each completes "readfirst has no backup of X: ...".
TOO_LARGE = "the limit is 50 MB a file"
TOO_MANY = "the limit is 20,000 files that git does not hold, so add the bulk to .gitignore"
TOO_WIDE = "a home or root folder is never swept, so only what a call names in it is kept"
NO_TIME = "time ran out, and the next call goes on"
SLOW_GIT = "`git status` is too slow there, so only named files and known changes are kept"
OVER_CAP = "there is no room within `backup_max_mb`"
DISK_FULL = "the disk has less than 1 GB free"
UNREADABLE = "reading failed"
CHANGING = "a program was writing there during the copy"

_LABEL_LENGTH = 80


class NotKept:
    """The paths that a hook call could not keep, by reason."""

    def __init__(self) -> None:
        self.paths: dict[str, list[str]] = {}

    def add(self, reason: str, path: str) -> None:
        self.paths.setdefault(reason, []).append(path)

    def lines(self, store: Store, session: str) -> list[str]:
        """One line for each reason that the session has not heard, and for a new large file."""
        lines = []
        for reason, paths in self.paths.items():
            if reason not in (TOO_WIDE, SLOW_GIT):
                paths = [path for path in paths if _would_be_missed(path, store.project)]
            if reason == TOO_LARGE:
                paths = [path for path in paths if _is_news(session, path)]
            elif paths and not _is_news(session, reason):
                continue
            if paths:
                names = name_files(paths, store.project)
                lines.append(_printable(f"readfirst has no backup of {names}: {reason}."))
        return lines


def _would_be_missed(path: str, project: str) -> bool:
    return not (regenerable.is_by_product(path, project) or regenerable.build_folder(path, project))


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


def command_label(command: str) -> str:
    """The start of a command, without the heredocs and assigned values where secrets go."""
    first_line = command.strip().partition("\n")[0]
    shown, heredoc, _ = first_line[: 10 * _LABEL_LENGTH].partition("<<")
    words = []
    for word in _words(shown):
        name, assigns, _ = word.partition("=")
        if not assigns:
            words.append(word)
        elif not name:  # as in PowerShell's `$key = "value"`
            words.append("= ...")
            break
        elif not name.isidentifier():
            words.append(f"{name}=...")
    label = " ".join(words)
    if len(label) > _LABEL_LENGTH and words[0] == "cd" and words[2:3] == ["&&"]:
        label = " ".join(["...", *words[3:]])  # or a long path would hide the command
    if heredoc or len(label) > _LABEL_LENGTH or first_line != command.strip():
        return f"{label[:_LABEL_LENGTH]} ...".lstrip()
    return label


def _words(line: str) -> list[str]:
    """Split at the spaces outside quotes and brackets, and leave each word as it was typed."""
    words, closers = [""], [""]
    characters = iter(line)
    for character in characters:
        if character == "\\" and closers[-1] != "'":
            character += next(characters, "")
        elif character == closers[-1]:
            closers.pop()
        elif character in _CLOSERS and closers[-1] not in ("'", '"'):
            closers.append(_CLOSERS[character])
        if character.isspace() and len(closers) == 1:
            words.append("")
        else:
            words[-1] += character
    return [word for word in words if word]


_CLOSERS = {"'": "'", '"': '"', "`": "`", "(": ")", "{": "}"}


def _is_news(session: str, topic: str) -> bool:
    """Whether a session hears of this for the first time. An empty file says that it has.

    The news may be that the store is broken, so the temp folder stands in for it.
    """
    from readfirst.backup.store import location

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
    from readfirst.system.terminal import printable

    return printable(line)
