"""Asking the machine's git about a repository, without writing to it."""

from __future__ import annotations

import os
import sys
import time

from readfirst.backup.records import Version
from readfirst.core.files import inside
from readfirst.system.disk import Disk

# These keep git from refreshing the index and from starting a file system monitor.
_READ_ONLY = ("--no-optional-locks", "-c", "core.fsmonitor=")
_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
_EVERYTHING = ("--untracked-files=all", "--ignored=matching")
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_SUBMODULE = "160000"
_RECENT_COMMITS = 50


class Failed(Exception):
    """Git is missing, or has refused."""


class TooSlow(Failed):
    """Git was stopped at the deadline."""


class Status:
    """What `git status` says, with absolute paths. A folder's path ends in a separator."""

    def __init__(self) -> None:
        self.head = ""  # empty before the first commit
        self.committed: dict[str, Version | None] = {}  # for each tracked path that has changed
        self.staged: dict[str, Version | None] = {}  # where the file has changed again since
        self.merging = False
        self.untracked: list[str] = []
        self.ignored: list[str] = []


def find_root(folder: str) -> str | None:
    """The top folder of the repository that a folder lies in."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder


def is_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git")) and not os.path.islink(folder)


def submodules(root: str) -> list[str]:
    lines = (Disk().read(os.path.join(root, ".gitmodules")) or "").split("\n")
    settings = (line.partition("=") for line in lines)
    names = [value.strip().strip('"') for key, _, value in settings if key.strip() == "path"]
    paths = [os.path.realpath(os.path.join(root, name)) for name in names]
    return [path for path in paths if inside(path, root)]


def linked_worktrees(root: str) -> list[str]:
    disk, top = Disk(), os.path.join(root, ".git", "worktrees")
    folders = [os.path.join(top, name) for name in disk.names(top)]
    links = [(folder, disk.read(os.path.join(folder, "gitdir"))) for folder in folders]
    git_files = [os.path.join(folder, link.strip()) for folder, link in links if link]
    return [os.path.dirname(disk.real(path)) for path in git_files]


def status(root: str, deadline: float, only_tracked: bool = False) -> Status:
    found, prefix = Status(), os.path.join(root, "")
    scope = ("--untracked-files=no",) if only_tracked else _EVERYTHING
    for entry in _entries(run(root, (*_STATUS, *scope), deadline)):
        if entry.startswith("? "):
            found.untracked.append(prefix + entry[2:])
        elif entry.startswith("! "):
            found.ignored.append(prefix + entry[2:])
        elif entry.startswith("1 "):
            _, state, _, mode, staged_mode, _, blob, staged_blob, name = entry.split(" ", 8)
            found.committed[prefix + name] = _version(root, mode, blob)
            if "." not in state:
                found.staged[prefix + name] = _version(root, staged_mode, staged_blob)
        elif entry.startswith("u "):  # a conflict, where HEAD's side is the second of three
            fields = entry.split(" ", 10)
            found.merging = True
            found.committed[prefix + fields[10]] = _version(root, fields[4], fields[8])
        elif entry.startswith("# branch.oid ") and "(initial)" not in entry:
            found.head = entry.rpartition(" ")[2]
    return found


def diff(
    root: str, old: str, new: str, deadline: float
) -> dict[str, tuple[Version | None, Version | None]]:
    """Both versions of each path that differs between two commits."""
    command = ("diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", old, new)
    entries = _entries(run(root, command, deadline))
    found = {}
    for summary, name in zip(entries[::2], entries[1::2], strict=False):
        old_mode, new_mode, old_blob, new_blob, _ = summary.removeprefix(":").split(" ")
        versions = _version(root, old_mode, old_blob), _version(root, new_mode, new_blob)
        found[os.path.join(root, name)] = versions
    return found


def recent_objects(root: str, commits: list[str], deadline: float) -> dict[str, str]:
    """The names of the objects in the index, the latest commits and stashes, and these commits.

    That an object exists says too little: after `git reset --hard`, what was staged still does.
    """
    listing = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing")
    latest = ("--all", "--reflog", "--indexed-objects", f"--max-count={_RECENT_COMMITS}")
    output = run(root, (*listing, *latest), deadline)
    if len(commits) > 1:  # another worktree may be on an old branch
        output += run(root, (*listing, "--no-walk", *filter(None, commits)), deadline)
    return dict(line.partition(" ")[::2] for line in os.fsdecode(output).split("\n"))


def stashes(root: str, deadline: float) -> list[str]:
    """The commits of a repository's stashes, the latest first."""
    try:
        return run(root, ("stash", "list", "--format=%H"), deadline).decode().split()
    except Failed:
        return []


def stashed_files(root: str, stash: str, deadline: float) -> dict[str, Version]:
    """The modified and the untracked files in a stash."""
    try:
        found = diff(root, f"{stash}^", stash, deadline)
        if len(run(root, ("rev-parse", f"{stash}^@"), deadline).split()) > 2:
            found |= diff(root, "--root", f"{stash}^3", deadline)
    except Failed:
        return {}
    return {path: version for path, (_, version) in found.items() if version}


def name_of(path: str, root: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")


def checked_out_bytes(version: Version, path: str, deadline: float) -> bytes:
    """A version from git, with the line endings and the encoding that a checkout gives it."""
    root = version.repo
    if not version.is_file:
        return run(root, ("cat-file", "blob", version.digest), deadline)
    name = name_of(path, root)
    driver = _entries(run(root, ("check-attr", "-z", "filter", "--", name), deadline))[2]
    if driver not in ("unspecified", "unset"):  # it is a program, and may reach the network
        raise Failed(f"its `{driver}` filter has to run, so use `git restore`")
    return run(root, ("cat-file", "--filters", f"--path={name}", version.digest), deadline)


def blobs(root: str, digests: list[str], deadline: float) -> dict[str, bytes]:
    """Many blobs from one process, with no filter applied. Those that git lacks are left out."""
    import io
    import subprocess

    command = ["git", "-C", root, *_READ_ONLY, "cat-file", "--batch"]
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    wanted, timeout = "\n".join(digests).encode(), deadline - time.monotonic()
    try:
        done = subprocess.run(command, env=env, input=wanted, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    found, output = {}, io.BytesIO(done.stdout)
    while header := output.readline().split():
        if len(header) == 3:
            found[header[0].decode()] = output.read(int(header[2]) + 1)[:-1]
    return found


def blob_ids(data: bytes) -> set[str]:
    """The ids that git may give these bytes: in either hash, and with CRLF turned into LF."""
    import hashlib

    ids = set()
    for content in {data, data.replace(b"\r\n", b"\n")}:
        blob = b"blob %d\0%s" % (len(content), content)
        ids.add(hashlib.sha1(blob, usedforsecurity=False).hexdigest())
        ids.add(hashlib.sha256(blob).hexdigest())
    return ids


def run(root: str, arguments: tuple[str, ...], deadline: float) -> bytes:
    """Run git in a repository and return its output. The deadline is by `time.monotonic`."""
    if time.monotonic() >= deadline:
        raise TooSlow("git took too long")
    command = ["git", "-C", root, *_READ_ONLY, *arguments]
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    env["GIT_CEILING_DIRECTORIES"] = os.path.dirname(root)  # a broken .git is not its parent's
    try:
        exit_status, output = _spawn(command, env, deadline)
    except OSError as error:
        raise Failed(f"git cannot be started ({error.strerror})") from error
    if exit_status:
        raise Failed(f"`git {arguments[0]}` failed in {root}")
    return output


if sys.platform == "win32":

    def _spawn(command: list[str], env: dict[str, str], deadline: float) -> tuple[int, bytes]:
        import subprocess

        timeout = deadline - time.monotonic()
        try:
            done = subprocess.run(command, env=env, input=b"", capture_output=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise TooSlow("git took too long") from None
        return done.returncode, done.stdout

else:

    def _spawn(command: list[str], env: dict[str, str], deadline: float) -> tuple[int, bytes]:
        """Importing `subprocess` would take as long as `git status` does in a usual project."""
        import select

        reader, writer = os.pipe()
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, writer, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        with open(reader, "rb", buffering=0) as pipe:
            try:
                child = os.posix_spawnp("git", command, env, file_actions=streams, setpgroup=0)
            finally:
                os.close(writer)
            chunks: list[bytes] = []
            while select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
                if not (chunk := pipe.read(1 << 16)):
                    return os.waitpid(child, 0)[1], b"".join(chunks)
                chunks.append(chunk)
        import signal

        os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        raise TooSlow("git took too long")


def _entries(output: bytes) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return os.fsdecode(output).replace("/", os.sep).split("\0")


def _version(root: str, mode: str, blob: str) -> Version | None:
    if mode == _SUBMODULE or not int(mode, 8):
        return None
    return Version(int(mode, 8), blob, repo=root)
