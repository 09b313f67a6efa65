"""What the history asks git about a repository."""

from __future__ import annotations

import os

from readfirst.quick.history.records import Version
from readfirst.quick.history.snapshot import Repository
from readfirst.quick.system import git
from readfirst.quick.system.disk import stamp
from readfirst.quick.system.shims import blake2b, sha1

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_STATUS = (
    *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    # A submodule has a config of its own, so it gets a `git status` of its own.
    *("--untracked-files=normal", "--ignored=matching", "--ignore-submodules=all"),
)
_REFS = ("for-each-ref", "--format=%(refname) %(objectname)")
_UNPUSHED = ("rev-list", "--count", "--max-count=1000", "--ignore-missing", "--branches", "HEAD")
TAGS, REMOTES = "refs/tags/", "refs/remotes/"
_AUTOSTASHES = ("MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash")
_SUBMODULE = "160000"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


# What `ask_early` has started, by repository, until `read` takes it.
_asked: dict[str, tuple[git.Process, git.Process]] = {}


def ask_early(root: str, timeout: float) -> None:
    """Start git on a repository, so that it works while Python imports the rest of the hook."""
    try:
        _asked[root] = _ask(root, timeout)
    except git.GitError:  # `read` will meet it again
        return


def forget_early() -> None:
    """Stop the commands whose answers nobody took, as after a denial."""
    while _asked:
        for process in _asked.popitem()[1]:
            process.stop()


def read(root: str, previous: Repository | None, timeout: float) -> Repository:
    """Ask git for a repository's state, reusing what cannot have changed. Raises `GitError`."""
    status, refs = _asked.pop(root) if root in _asked else _ask(root, timeout)
    repo = Repository()
    try:
        _add_status(repo, root, status.output())
    finally:
        listed = refs.output()
    _add_refs(repo, root, listed, previous, timeout)
    own_folder = os.path.normpath(git_folder(root))
    repo.is_linked = os.path.dirname(own_folder) != root
    if repo.is_linked or os.path.isdir(os.path.join(own_folder, "worktrees")):
        repo.worktrees = _worktrees(root, timeout)
    repo.birth_stamp = stamp(os.path.join(own_folder, "description")) or []
    repo.index_stamp = stamp(os.path.join(own_folder, "index")) or []
    if previous and previous.index_stamp == repo.index_stamp:
        repo.hidden = previous.hidden
    else:
        repo.hidden = _hidden(root, timeout)
    return repo


def stashes(root: str, timeout: float) -> list[str]:
    """List the stashes, the latest first, with any that an open merge or rebase has made."""
    listed = git.run(
        root, "rev-list", "-g", "--ignore-missing", "refs/stash", "--", timeout=timeout
    )
    return [*_autostashes(root), *listed.decode().split()]


def pushed_over(root: str, names: list[str], timeout: float) -> dict[str, str]:
    """Pick the remotes' branches that a push moved last, each with its tip before that, or ""."""
    listing = ("log", "-g", "--stdin", "--format=%gD %H %gs", "--")
    asked = os.fsencode("".join(f"{name}\n" for name in names))
    try:
        listed = os.fsdecode(git.run(root, *listing, stdin=asked, timeout=timeout)) if names else ""
    except git.GitError:
        return {}
    entries = dict(line.partition(" ")[::2] for line in listed.split("\n"))
    pushed = (name for name in names if entries.get(name + "@{0}", "").endswith(" update by push"))
    return {name: entries.get(name + "@{1}", "").partition(" ")[0] for name in pushed}


def stranded(root: str, tips: Collection[str], timeout: float) -> dict[str, str]:
    """Pick the commits or annotated tags whose commit no ref reaches, each with that commit."""
    if not tips:
        return {}
    listing = ("rev-list", "--ignore-missing", "--stdin", "--not", "--all", "--")
    try:
        asked = "".join(f"{tip}^{{commit}}\n" for tip in tips).encode()
        peeled = git.run(root, "cat-file", "--batch-check", stdin=asked, timeout=timeout)
        left = set(git.run(root, *listing, stdin=asked, timeout=timeout).decode().split())
    except git.GitError:
        return {}
    commits = [line.split()[0] for line in peeled.decode().splitlines()]
    return {tip: commit for tip, commit in zip(tips, commits, strict=True) if commit in left}


def git_folder(root: str) -> str:
    """Find where git keeps a checkout's index. In a worktree, `.git` is a file that says so."""
    path = os.path.join(root, ".git")
    if not os.path.isfile(path):
        return path
    with open(path, "rb") as file:
        return os.path.join(root, os.fsdecode(file.readline()).removeprefix("gitdir:").strip())


def committed_version(path: str, timeout: float) -> Version | None:
    """Ask git for HEAD's version of one file."""
    folder, name = os.path.split(path)
    if not (root := git.find_root(folder)):
        return None
    try:
        blob = git.run(folder, "rev-parse", "--verify", "-q", f"HEAD:./{name}", timeout=timeout)
    except git.GitError:  # it is not committed
        return None
    return _version(root, "100644", blob.decode().strip())


def differences(
    root: str, old: str, new: str, timeout: float = 30
) -> dict[str, tuple[Version | None, Version | None]]:
    """Get both versions of each file that differs between two commits."""
    trees = (old or EMPTY_TREE, new or EMPTY_TREE)
    entries = split(git.run(root, "diff-tree", "-r", "-z", "--no-renames", *trees, timeout=timeout))
    found = {}
    for summary, name in zip(entries[::2], entries[1::2], strict=False):
        old_mode, new_mode, old_blob, new_blob, _ = summary.removeprefix(":").split(" ")
        versions = _version(root, old_mode, old_blob), _version(root, new_mode, new_blob)
        found[os.path.join(root, name)] = versions
    return found


def ignoring_patterns(root: str, folders: list[str], timeout: float) -> dict[str, str]:
    """Find the pattern by which git ignores each of some folders."""
    names = b"".join(os.fsencode(os.path.relpath(each, root)) + b"\0" for each in folders)
    fields = split(git.run(root, "check-ignore", "-vz", "--stdin", stdin=names, timeout=timeout))
    pairs = zip(fields[3::4], fields[2::4], strict=True)
    return {os.path.join(root, name): pattern for name, pattern in pairs}


def ignored(root: str, paths: list[str]) -> list[str]:
    """Pick the paths that git ignores, whether or not they exist."""
    try:
        patterns = ignoring_patterns(root, paths, 30)
    except git.GitError:  # none matches
        return []
    return [path for path, pattern in patterns.items() if not pattern.startswith("!")]


def blob_ids(data: bytes, like: Version | None = None) -> set[str]:
    """Compute the ids that git may give some bytes, as they are and with CRLF made LF.

    A version from the same repository tells which hash that uses.
    """
    blobs = [b"blob %d\0%s" % (len(each), each) for each in {data, data.replace(b"\r\n", b"\n")}]
    if like and len(like.digest) > len(EMPTY_TREE):
        import hashlib

        return {hashlib.sha256(blob).hexdigest() for blob in blobs}
    return {sha1(blob) for blob in blobs}


def existing(root: str, blobs: list[str], timeout: float) -> set[str]:
    """Pick the blobs that a repository has."""
    listing = ("rev-list", "--no-walk", "--objects", "--ignore-missing")
    try:
        return set(git.run(root, *listing, *blobs, timeout=timeout).decode().split()) & set(blobs)
    except git.GitError:
        return set()


def split(output: bytes) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return os.fsdecode(output).replace("/", os.sep).split("\0")


def _ask(root: str, timeout: float) -> tuple[git.Process, git.Process]:
    status = git.Process(root, *_STATUS, timeout=timeout)
    kinds = ("refs/heads", "refs/remotes", "refs/stash", "refs/tags")
    return status, git.Process(root, *_REFS, *kinds, timeout=timeout)


def _add_status(repo: Repository, root: str, output: bytes) -> None:
    prefix = os.path.join(root, "")
    for entry in split(output):
        if entry.startswith("? "):
            repo.untracked.append(prefix + entry[2:].rstrip(os.sep))
        elif entry.startswith("! "):
            repo.ignored.append(prefix + entry[2:].rstrip(os.sep))
        elif entry.startswith("1 "):
            _, state, _, mode, staged_mode, _, blob, staged_blob, name = entry.split(" ", 8)
            repo.committed[prefix + name] = _version(root, mode, blob)
            if "." not in state:
                repo.staged[prefix + name] = _version(root, staged_mode, staged_blob)
        elif entry.startswith("u "):  # a conflict, where HEAD's side is the second of three
            fields = entry.split(" ", 10)
            repo.is_merging = True
            repo.committed[prefix + fields[10]] = _version(root, fields[4], fields[8])
        elif entry.startswith("# branch.oid ") and "(initial)" not in entry:
            repo.head = entry.rpartition(" ")[2]


def _add_refs(
    repo: Repository, root: str, listed: bytes, previous: Repository | None, timeout: float
) -> None:
    # Git sorts them, so the branches come first and the tags last.
    text = "\n" + os.fsdecode(listed)
    branches = text.partition(f"\n{REMOTES}")[0].partition(f"\n{TAGS}")[0]
    repo.other_refs = text[len(branches) :]
    for line in branches.split("\n"):
        name, _, commit = line.partition(" ")
        if name.startswith("refs/heads/"):
            repo.branches[name.removeprefix("refs/heads/")] = commit
    repo.stashes = stashes(root, timeout) if "\nrefs/stash " in text else _autostashes(root)
    repo.refs_stamp = blake2b(listed + repr([repo.head, repo.stashes]).encode()).hexdigest()[:16]
    if previous and previous.refs_stamp == repo.refs_stamp:
        repo.unpushed = previous.unpushed
    else:
        commits = git.run(root, *_UNPUSHED, "--not", "--remotes", "--", timeout=timeout)
        repo.unpushed = int(commits) + len(repo.stashes)


def _autostashes(root: str) -> list[str]:
    found, own_folder = [], git_folder(root)
    for name in _AUTOSTASHES:
        if os.path.isfile(path := os.path.join(own_folder, name)):
            with open(path, "rb") as file:
                found += os.fsdecode(file.read()).split()[:1]
    return found


def _worktrees(root: str, timeout: float) -> dict[str, str]:
    listed = os.fsdecode(git.run(root, "worktree", "list", "--porcelain", timeout=timeout))
    found = {}
    for entry in listed.split("\n\n")[1:-1]:  # the main one comes first
        fields = dict(line.partition(" ")[::2] for line in entry.split("\n"))
        if path := fields.get("worktree"):
            found[os.path.normpath(path)] = fields.get("HEAD", "") if "detached" in fields else ""
    return found


def _hidden(root: str, timeout: float) -> list[str]:
    plain = ("H 100644", "H 100755")
    entries = split(git.run(root, "ls-files", "-z", "-v", "--stage", timeout=timeout))[:-1]
    names = (entry.partition("\t")[2] for entry in entries if not entry.startswith(plain))
    return [path for name in names if os.path.lexists(path := os.path.join(root, name))]


def _version(root: str, mode: str, blob: str) -> Version | None:
    if mode == _SUBMODULE or not int(mode, 8):
        return None
    return Version(int(mode, 8), digest=blob, repo=root)
