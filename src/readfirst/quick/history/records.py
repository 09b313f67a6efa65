"""The records of the history's log. Each `to_json` declares what is stored."""

from __future__ import annotations

import os
import stat

from readfirst.quick.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    from readfirst.quick.system.state import Record

# Who made the text that a change added: a program, the agent's own typing, or neither, as when it
# was copied or came out of git.
PROGRAM, TYPED, BROUGHT = "program", "typed", "brought"
# The kinds of record: an agent's call, an undo or a redo, what changed between calls, and
# versions that only a stash or the index had.
CALL, UNDO, BETWEEN, SHELVED = "call", "undo", "between", "shelved"
TURN, LOSS = "turn", "loss"  # the kinds of mark, beside UNDO
LISTED = "listed"  # the digest of a folder whose entries each have a version of their own


def short_id(name: str) -> str:
    """Make the id by which people name a turn, a call or a loss."""
    return fingerprint(name)[:7]


def covering(path: str, places: Container[str]) -> str:
    """Find the nearest of the places that is the path or lies above it, or else ""."""
    while path and path not in places:
        path = path.rpartition(os.sep)[0]
    return path


class Version:
    """A file, a symlink or a folder at one moment."""

    __slots__ = ("ctime", "digest", "inode", "mode", "mtime", "repo", "size")

    def __init__(
        self,
        mode: int,
        size: int = 0,
        mtime: int = 0,
        ctime: int = 0,
        inode: int = 0,
        digest: str = "",
        repo: str = "",
    ) -> None:
        self.mode = mode  # type and permissions, as in `st_mode`
        self.size = size  # a folder's is its number of entries; unknown, and so 0, in `repo`
        self.mtime = mtime
        self.ctime = ctime
        self.inode = inode
        self.digest = digest  # names its bytes in the store or in `repo`; empty if only watched
        self.repo = repo  # the git repository that holds it, if it was clean there

    @classmethod
    def at(cls, path: str) -> Version | None:
        """Look at a path without reading it. None for nothing, or a special file."""
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            return None
        mode = status.st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode)):
            return None
        return cls(mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_stored(self) -> bool:
        """Whether its digest names a blob in the store."""
        return bool(self.digest) and not self.repo and not self.is_folder

    @property
    def stamp(self) -> tuple[int, int, int, int]:
        """What a write changes, and a rename or a hard link does not."""
        return self.mode, self.size, self.mtime, self.inode

    def to_json(self) -> list[Any]:
        return [self.mode, self.size, self.mtime, self.ctime, self.inode, self.digest, self.repo]


def version_from_json(values: list[Any] | None) -> Version | None:
    return Version(*values) if values else None


class FileChange:
    """What one call did to one path. A version of None is a missing file."""

    _VERSIONS = ("before", "after", "base")
    _FACTS = (
        "author",
        "named",
        "source",
        "quoted",
        "restored",
        "replaceable",
        "is_older",
        "unsure",
        "ignored",
    )

    author = PROGRAM
    named = ""  # the path, or the folder above it, that the call said it would change
    source = ""  # the file that this one is now a copy of
    quoted = False  # the call spelled out the text that it replaced
    restored = False  # the whole file was replaced by a text that git or another file had
    replaceable = False  # the old version was output, clean in git, or moved away unharmed
    is_older = False  # a new path has a file from before the call, so it was moved here
    unsure = False  # someone else may have had a part in it, so undo takes nothing away
    ignored = False  # by git, before the command or after it

    def __init__(
        self,
        path: str,
        before: Version | None,
        after: Version | None,
        base: Version | None = None,
    ) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.base = base  # the committed version, from before the call

    @property
    def is_sudden(self) -> bool:
        """Whether a file was removed, emptied or reverted. No later call is likely to mend that."""
        after = self.after
        if self.before is None or after is None:
            return after is None
        return after.is_folder or self.restored or not (after.size or after.repo)

    def to_json(self) -> Record:
        fields: Record = {"path": self.path}
        for name in self._VERSIONS:
            if version := getattr(self, name):
                fields[name] = version.to_json()
        for name in self._FACTS:
            if getattr(self, name) != getattr(FileChange, name):
                fields[name] = getattr(self, name)
        return fields

    @classmethod
    def from_json(cls, fields: Record) -> FileChange:
        change = cls(fields["path"], *(version_from_json(fields.get(n)) for n in cls._VERSIONS))
        for name in fields.keys() & cls._FACTS:
            setattr(change, name, fields[name])
        return change


class RefMove:
    """A branch, a tag, HEAD or a stash that points elsewhere after a call. "" is no commit."""

    def __init__(self, repo: str, name: str, old: str, new: str, is_judged: bool) -> None:
        self.repo = repo
        self.name = name
        self.old = old
        self.new = new
        self.is_judged = is_judged  # whether it could lose commits that no other move answers for

    @property
    def is_other_ref(self) -> bool:
        """Whether it is a stash, a tag or a remote's branch."""
        return self.name.startswith("refs/")  # a branch goes by its short name

    def to_json(self) -> Record:
        return {name: getattr(self, name) for name in ("repo", "name", "old", "new", "is_judged")}


class CallRecord:
    """A call and what it changed. It holds no word of a prompt or a command."""

    _FIELDS = (
        *("kind", "id", "short", "turn", "prompt", "session", "agent", "transcript", "program"),
        *("started", "ended", "last_run", "removed_repos", "undoes", "redoes"),
    )

    def __init__(self, kind: str, call_id: str, started: int, program: str = "") -> None:
        self.kind = kind
        self.id = call_id
        self.short = short_id(call_id)
        self.turn = ""  # the turn's short id
        self.prompt = ""  # the client's id for the turn
        self.session = ""
        self.agent = ""
        self.transcript = ""  # where the prompt and the command can be read
        self.program = program  # the name of the tool, or of the first program that may write
        self.started = started  # nanoseconds since the epoch
        self.ended = 0
        self.last_run = 0  # when the project's code may last have run, before this call's changes
        self.changes: list[FileChange] = []
        self.moves: list[RefMove] = []
        self.removed_repos: dict[str, int] = {}  # each with its number of unpushed commits
        self.undoes: dict[str, list[str]] = {}  # for each path, the calls that this took back
        self.redoes = ""  # the undo that this took back

    def beside(self, kind: str, call_id: str) -> CallRecord:
        """Make an empty record for the same turn, agent and program."""
        other = CallRecord(kind, call_id, self.started, self.program)
        for name in ("turn", "prompt", "session", "agent", "transcript", "ended"):
            setattr(other, name, getattr(self, name))
        return other

    def to_json(self) -> Record:
        fields = {name: value for name in self._FIELDS if (value := getattr(self, name))}
        fields["moves"] = [move.to_json() for move in self.moves]
        fields["changes"] = [change.to_json() for change in self.changes]
        return fields

    @classmethod
    def from_json(cls, fields: Record) -> CallRecord:
        call = cls(fields["kind"], fields["id"], fields["started"])
        for name in fields.keys() & cls._FIELDS:
            setattr(call, name, fields[name])
        call.moves = [RefMove(**move) for move in fields["moves"]]
        call.changes = [FileChange.from_json(change) for change in fields["changes"]]
        return call
