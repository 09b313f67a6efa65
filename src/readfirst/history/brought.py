"""Changes in which git only brought someone's earlier work into a file. An undo leaves those."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from readfirst.history import lines, log
from readfirst.history.contents import Contents, as_text, blobs
from readfirst.quick.history.changes import same
from readfirst.quick.history.records import BROUGHT, CALL, CallRecord, FileChange, RefMove, Version
from readfirst.quick.history.refs import STASH
from readfirst.quick.history.repository import blob_ids, differences, existing
from readfirst.quick.history.store import digest_of
from readfirst.quick.system import git

Identity = tuple[str, str]  # a call's id and a path
_LATEST_VERSIONS = 50  # of one file in git, in which its lines are looked for
_TIMEOUT = 30


@dataclass
class _Refs:
    """What the refs and stashes hold now. The index does not count, as any reset empties it."""

    _latest: dict[str, set[str]] = field(default_factory=dict)

    def blobs(self, root: str) -> set[str]:
        """List the blobs of the latest commits, which spares asking about most files."""
        if root not in self._latest:
            self._latest[root] = set(self._objects(root, f"--max-count={_LATEST_VERSIONS}", "--"))
        return self._latest[root]

    def history(self, root: str, path: str) -> list[str]:
        """List a file's blobs, the latest first, and the folders above them."""
        return self._objects(
            root, "--full-history", "--", f":(literal){os.path.relpath(path, root)}"
        )

    def _objects(self, root: str, *scope: str) -> list[str]:
        try:
            stashes = git.run(root, "rev-list", "-g", "--ignore-missing", STASH, "--").decode()
            shelves = [name + end for name in stashes.split() for end in ("", "^2", "^3")]
            options = ("--objects", "--missing=allow-any", "--ignore-missing", "--all")
            listed = git.run(root, "rev-list", *options, *shelves, *scope)
        except git.GitError:
            return []
        return [line.split()[0].decode() for line in listed.splitlines() if b" " in line]


def orphaned(calls: list[CallRecord], contents: Contents) -> set[Identity]:
    """Find the changes that took work out of a stash or a branch, which no longer has it.

    What the file had earlier in these calls is not such work: they only put it aside.
    """
    found, refs = set(), _Refs()
    dropped = _dropped(calls)
    contents.expect(change for _, change in log.steps(calls))
    contents.expect(FileChange(path, v, None) for (_, path), own in dropped.items() for v in own)
    earlier: dict[str, list[Version | None]] = defaultdict(list)
    for call, change in log.steps(call for call in calls if call.kind == CALL):
        identity, seen = (call.id, change.path), earlier[change.path]
        seen.append(change.before)
        sources = dropped[identity]
        is_candidate = sources or _is_by_git(call, change)
        if is_candidate and not any(same(contents.store, change.after, each) for each in seen):
            is_as_dropped = any(same(contents.store, change.after, each) for each in sources)
            if is_as_dropped or _has_orphans(change, sources, seen, contents, refs):
                found.add(identity)
        seen.append(change.after)
    return found


def displaced(change: FileChange) -> FileChange | None:
    """Give what is left to undo of such a change: that it put away the file's uncommitted work."""
    if change.before is None or change.before.repo:
        return None
    return FileChange(change.path, change.before, change.base)


def _is_git(call: CallRecord) -> bool:
    """Whether a call began by writing what a repository has. A patch comes from elsewhere."""
    return call.program.startswith("git ") and call.program != "git apply"


def _is_by_git(call: CallRecord, change: FileChange) -> bool:
    return _is_git(call) and change.author == BROUGHT and not change.source


def _dropped(calls: list[CallRecord]) -> dict[Identity, list[Version | None]]:
    """Give the versions in dropped stashes and branches to the change that may have used each.

    That is one by the call that dropped it, or else git's latest before that.
    """
    found = defaultdict(list)
    latest_by_git: dict[str, str] = {}
    for call in calls:
        own = {change.path: call.id for change in call.changes}
        for move in call.moves:
            for path, version in _own_versions(move).items() if not move.new else ():
                if call_id := own.get(path) or latest_by_git.get(path):
                    found[call_id, path].append(version)
        if _is_git(call):
            latest_by_git |= own
    return found


def _own_versions(move: RefMove) -> dict[str, Version | None]:
    """List what a stash had changed, or a branch in the commits that no ref reaches now."""
    repo, tip = move.repo, move.old
    if move.name == STASH:
        return _versions(repo, f"{tip}^", tip) | _versions(repo, "", f"{tip}^3")
    with suppress(git.GitError):
        listed = git.run(repo, "rev-list", "--boundary", tip, "--not", "--all", "--").decode()
        bases = [commit[1:] for commit in listed.split() if commit.startswith("-")]
        if listed:
            return _versions(repo, "".join(bases[:1]), tip)
    return {}


def _versions(repo: str, old: str, new: str) -> dict[str, Version | None]:
    try:
        return {path: version for path, (_, version) in differences(repo, old, new).items()}
    except git.GitError:
        return {}


def _has_orphans(
    change: FileChange,
    dropped: list[Version | None],
    seen: list[Version | None],
    contents: Contents,
    refs: _Refs,
) -> bool:
    """Whether a change added lines that came out of git, and that no ref or stash has now."""
    root, data = git.find_root(os.path.dirname(change.path)), contents.data(change.after)
    if not (root and data):
        return False
    ids = blob_ids(data, like=change.base)
    if ids & refs.blobs(root):
        return False
    gained = _parts(data) - _all_parts([contents.data(version) for version in seen])
    if not existing(root, list(ids), _TIMEOUT):  # git did not write all of it
        gained &= _all_parts([contents.data(version) for version in dropped])
    if not gained:
        return False
    history = refs.history(root, change.path)
    if ids.intersection(history):
        return False
    held = _all_parts(list(blobs(root, history[:_LATEST_VERSIONS]).values()))
    return not gained.keys().isdisjoint(_parts(data) - held)


def _parts(data: bytes) -> Counter[str]:
    """Count a text's lines. Any other file is one part."""
    text = as_text(data)
    return Counter([digest_of(data)]) if text is None else lines.keys(text)


def _all_parts(versions: list[bytes | None]) -> Counter[str]:
    found: Counter[str] = Counter()
    for data in versions:
        found |= _parts(data or b"")
    return found
