"""The bytes of versions, from the store or from git."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO

from readfirst.quick.core.text import UTF16_MARKS, decode_like_client
from readfirst.quick.history.records import FileChange, Version
from readfirst.quick.history.store import Store, Unavailable
from readfirst.quick.system import git

MAX_TEXT_BYTES = 4 << 20  # a larger file is compared as a whole, like a binary one
_CONVERSIONS = ("filter", "eol", "ident", "working-tree-encoding")
_NO_CONVERSION = ("unspecified", "unset", "lf")
_AT_ONCE = 500


def as_text(data: bytes) -> str | None:
    """Decode a file for comparing its lines. None if it is binary or too large for that."""
    if len(data) > MAX_TEXT_BYTES or (b"\0" in data[:8192] and data[:2] not in UTF16_MARKS):
        return None
    return decode_like_client(data)


def on_disk(path: str, version: Version) -> bytes:
    """Read what a file or a symlink holds now."""
    if stat.S_ISLNK(version.mode):
        return os.fsencode(os.readlink(path))
    with open(path, "rb") as file:
        return file.read()


def text_on_disk(path: str) -> str:
    """Read a text file as it is now. Anything else gives no text."""
    version = Version.at(path)
    if version and version.is_file and version.size <= MAX_TEXT_BYTES:
        with suppress(OSError):
            return as_text(on_disk(path, version)) or ""
    return ""


def blobs(repo: str, digests: Iterable[str]) -> dict[str, bytes]:
    """Read many blobs from one git process. Those that git lacks are left out."""
    found = {}
    with suppress(git.GitError):
        wanted = "".join(f"{digest}\n" for digest in digests).encode()
        output = BytesIO(git.run(repo, "cat-file", "--batch", stdin=wanted) if wanted else b"")
        while header := output.readline().split():
            if header[1:2] == [b"blob"] and header[-1].isdigit():
                found[header[0].decode()] = output.read(int(header[2]) + 1)[:-1]
    return found


class Contents:
    """Reads versions. Told what will be asked, it fetches git's in few processes."""

    def __init__(self, store: Store, expected: Iterable[FileChange] = ()) -> None:
        self.store = store
        self._expected: dict[str, dict[str, str]] = defaultdict(dict)  # each repo's digests' paths
        self._fetched: dict[str, bytes] = {}
        self._converted: dict[str, dict[str, str]] = {}
        self.expect(expected)

    def expect(self, changes: Iterable[FileChange]) -> None:
        for change in changes:
            for version in (change.before, change.after, change.base):
                if version and version.repo:
                    self._expected[version.repo][version.digest] = change.path

    def has(self, version: Version | None) -> bool:
        """Whether a version can be had, without reading it."""
        if version is None or not version.is_stored:
            return version is None or bool(version.digest)
        return self.store.has(version.digest, version.size)

    def exact(self, path: str, version: Version) -> bytes:
        """Get the bytes that the file had on disk. Raises `Unavailable`."""
        if not (version.repo and version.is_file):
            return self._raw(version)
        repo, name = self._repo(version), git_name(path, version.repo)
        conversion = self._conversion(version.repo, path)
        if conversion == "filter":  # that is a program, which may reach the network
            raise Unavailable("needs one of git's filters, so use `git restore`")
        if not conversion:
            return self._raw(version)
        try:
            return git.run(repo, "cat-file", "--filters", f"--path={name}", version.digest)
        except git.GitError:
            raise Unavailable("is no longer in git") from None

    def data(self, version: Version | None) -> bytes | None:
        """Get the bytes as stored, which do for comparing. None if they cannot be had."""
        try:
            return self._raw(version) if version and not version.is_folder else b""
        except Unavailable:
            return None

    def text(self, version: Version | None) -> str | None:
        """Get the text, which is empty for a missing file. None if there is none to compare."""
        data = None if version and version.size > MAX_TEXT_BYTES else self.data(version)
        return None if data is None else as_text(data)

    def _raw(self, version: Version) -> bytes:
        if version.is_folder:
            return b""
        if not version.digest:
            raise Unavailable("was not kept")
        if not version.repo:
            return self.store.blob(version.digest, version.size)
        if version.digest not in self._fetched:
            expected = list(self._expected[version.repo])
            start = expected.index(version.digest) if version.digest in expected else len(expected)
            wanted = {version.digest, *expected[max(start - _AT_ONCE, 0) : start + _AT_ONCE]}
            self._fetched = blobs(self._repo(version), wanted)
        if version.digest not in self._fetched:
            raise Unavailable("is no longer in git")
        return self._fetched[version.digest]

    def _repo(self, version: Version) -> str:
        """Find a repository with a version's blob. A removed worktree's is in the project's."""
        is_there = os.path.exists(os.path.join(version.repo, ".git"))
        return version.repo if is_there else self.store.project

    def _conversion(self, repo: str, path: str) -> str:
        """Name what makes a checkout of this path differ from its blob, if anything does."""
        known = self._converted.setdefault(repo, {})
        if path not in known:
            paths = list({path, *self._expected[repo].values()})
            known.update(dict.fromkeys(paths, "eol"))
            with suppress(git.GitError):
                known.update(_conversions(repo, paths))
        return known[path]


def _conversions(repo: str, paths: list[str]) -> dict[str, str]:
    config = git.run(repo, "config", "--list").lower()
    converts_all = os.name == "nt" or b"core.autocrlf=" in config or b"core.eol=" in config
    found = dict.fromkeys(paths, "eol" if converts_all else "")
    names = {git_name(path, repo): path for path in paths}
    stdin = b"".join(os.fsencode(name) + b"\0" for name in names)
    output = git.run(repo, "check-attr", "-z", "--stdin", *_CONVERSIONS, stdin=stdin)
    fields = os.fsdecode(output).split("\0")
    for name, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if value not in _NO_CONVERSION and found[names[name]] != "filter":
            found[names[name]] = attribute
    return found


def git_name(path: str, repo: str) -> str:
    """Name a path as git does in a commit."""
    return os.path.relpath(path, repo).replace(os.sep, "/")
