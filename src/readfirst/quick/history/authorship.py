"""Noting how a call made each of its changes, while its text is still at hand."""

from __future__ import annotations

import os

from readfirst.quick.client import tools
from readfirst.quick.core.text import decode_like_client
from readfirst.quick.history import repository
from readfirst.quick.history.changes import same
from readfirst.quick.history.records import BROUGHT, TYPED, covering
from readfirst.quick.history.refs import HEAD, STASH
from readfirst.quick.history.store import CHUNK, Unavailable
from readfirst.quick.history.sweep import clock_tick
from readfirst.quick.system import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.history.records import FileChange, Version
    from readfirst.quick.history.snapshot import RunningCall
    from readfirst.quick.history.store import Store
    from readfirst.quick.system.deadline import Deadline

_ADDING_TO_GIT = {"git add", "git commit", "git stash"}
_MOVING = {"mv", "move-item", "move", "mi"}
_PUNCTUATION = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) == "_")}
_PATTERN_MARKS = dict.fromkeys(map(ord, "/|'\"\\^$.*+?[]\n"), "\0")
_SHORTEST_QUOTE = 4
_MAX_COPIES = 4
_MAX_ASKED = 500  # blobs that git is asked about


def explain_file_tool(changes: list[FileChange], call: Call, deadline: Deadline) -> None:
    """Fill in the facts of a Write's or an Edit's changes."""
    for change in changes:
        change.author, change.quoted = TYPED, call.kind != tools.WRITE
        has_grown = change.before and change.after and change.after.size >= change.before.size
        if change.before and not (change.quoted and has_grown):  # else it cannot be a loss
            change.base = repository.committed_version(change.path, deadline.left)


def explain(store: Store, begun: RunningCall, call: Call | None, deadline: Deadline) -> None:
    """Fill in the facts of any other call's changes. `call` is None if it never ended."""
    record = begun.call
    programs = set(call.line.programs) if call else set()
    is_mcp = bool(call and call.kind == tools.MCP)
    typed = (
        "\n".join(tools.strings_in(call.arguments) if is_mcp else [call.command]) if call else ""
    )
    # Either may change files that it does not name, as `xargs sed -i` does.
    may_type = bool(call and (call.line.has_inline_code or call.line.could_write))
    moved_refs = {move.name for move in record.moves}
    runs_foreign = bool(call and call.line.is_known_to_bring_text)
    has_switched = HEAD in moved_refs and "git commit" not in programs
    is_foreign = runs_foreign or has_switched or STASH in moved_refs
    originals = {v.digest: p for p, v in begun.before.files.items() if v.is_stored and v.size}
    renames = _renames(record.changes)
    moved, came_from = {**renames, **begun.moved}, {new: old for old, new in renames.items()}
    changed = {change.path for change in record.changes if change.before}
    typed_paths, swept = set(begun.typed), set(begun.cleaned)

    for change in record.changes:
        is_named = os.path.basename(change.path) in typed
        if change.after is None:
            change.named = change.named or (change.path if is_named else "")
            if change.named in swept or "git worktree remove" in programs:
                change.named = ""  # the command named a place, and git chose what went
            change.replaceable |= _has_moved_unkept(change, moved)
            if is_foreign and not change.named:
                change.author = BROUGHT
        elif source := came_from.get(change.path) or _source(change, begun, originals, changed):
            change.author, change.source, change.restored = BROUGHT, source, True
        else:
            if change.path in typed_paths or is_mcp:
                change.author = TYPED
            elif is_foreign:
                change.author = BROUGHT
            # What is unpacked or downloaded may have an old time too.
            if change.before is None and (change.author != BROUGHT or programs & _MOVING):
                mtime = change.after.mtime
                change.is_older = mtime + clock_tick(mtime) < record.started
            may_quote = (is_named or may_type or change.named) and (
                change.author != BROUGHT or "\n" in typed
            )
            if may_quote and not deadline.passed:
                _compare_with_command(store, change, typed, is_named)
            if call and change.path in typed_paths and not change.quoted:
                change.quoted = _has_patterns(store, change, call.line.words)

    may_add = bool(programs & _ADDING_TO_GIT) or (HEAD in moved_refs and not runs_foreign)
    _mark_restored(store, record.changes, deadline, asks_git=not may_add)
    merging = {root for root, repo in begun.before.repos.items() if repo.is_merging}
    for change in record.changes:
        if change.restored and covering(change.path, merging):
            old, base = _text(store, change.before), _text(store, change.base)
            # Lines that a merge had deleted are no one's work.
            change.replaceable = bool(old and base and not _only_in(old, base))


def _renames(changes: list[FileChange]) -> dict[str, str]:
    """Find what a program has renamed, by the inode and the time that a rename leaves alone."""
    new = {each.after.stamp: each.path for each in changes if each.after and each.after.inode}
    gone = [(each.path, each.before) for each in changes if each.before and not each.after]
    return {path: new[version.stamp] for path, version in gone if version.stamp in new}


def _has_moved_unkept(change: FileChange, moved: dict[str, str]) -> bool:
    """Whether a file that was only watched lies elsewhere now. A kept one is judged by content."""
    top = covering(change.path, moved)
    if not top or change.before is None or change.before.is_stored:
        return False
    return os.path.lexists(moved[top] + change.path.removeprefix(top))


def _source(
    change: FileChange, begun: RunningCall, originals: dict[str, str], changed: set[str]
) -> str:
    """Find the file that this one was copied or moved from."""
    source, sources = change.path, begun.sources
    for _ in range(_MAX_COPIES):  # the command may have copied a copy
        if top := covering(source, sources):
            source = sources[top] + source.removeprefix(top)
        if source in begun.before.files:
            break
    if source == change.path and change.after:
        source = originals.get(change.after.digest, "")
        unpacked, _, ending = change.path.rpartition(".")
        if ending in ("gz", "bz2", "xz", "zst") and unpacked in begun.before.files:
            source = unpacked
    is_known = covering(source, changed) or os.path.lexists(source)
    if change.before is None and not is_known and begun.before.covers(source):
        return ""  # a temp file that came and went within the call
    is_edited = change.before is not None and change.path in begun.typed
    return "" if source == change.path or is_edited else source


def _compare_with_command(store: Store, change: FileChange, typed: str, is_named: bool) -> None:
    """Tell by their words whether the command spelled out the new lines, and the old."""
    old, new = _text(store, change.before), _text(store, change.after)
    if old is None or new is None:
        return
    said, removed, added = _words(typed), _words(_only_in(old, new)), _words(_only_in(new, old))
    brought, vanished = added - removed, removed - added
    is_overwritten = bool(new.strip()) and new.strip() in typed
    change.quoted = bool(vanished) and vanished <= said and not is_overwritten
    is_mostly_said = 2 * len(brought & said) > len(brought)
    if (is_named and (change.quoted or is_mostly_said)) or (brought and brought <= said):
        change.author = TYPED


def _has_patterns(store: Store, change: FileChange, words: list[str]) -> bool:
    """Whether a command quotes a part of each line that went, as `sed '/DEBUG/d'` does."""
    scripts = [
        word for word in words if "/" in word and not word.endswith(os.path.basename(change.path))
    ]
    parts = "\0".join(scripts)[:1000].translate(_PATTERN_MARKS).split("\0")
    patterns = [part for part in parts if len(part.strip()) >= _SHORTEST_QUOTE]
    old, new = (_text(store, v) if patterns else None for v in (change.before, change.after))
    if not old or new is None:
        return False
    # A linter in the same command may have taken the imports that those lines needed.
    gone = [line for line in _only_in(old, new).split("\n") if not line.startswith("import ")]
    return all(any(pattern in line for pattern in patterns) for line in gone if _words(line))


def _mark_restored(
    store: Store, changes: list[FileChange], deadline: Deadline, asks_git: bool
) -> None:
    """Mark the files that now hold a text that git had before the call.

    Where the call may itself have given git the text, only the committed version counts.
    """
    restored = []
    candidates: dict[str, dict[str, FileChange]] = {}
    for change in changes:
        after = change.after
        if not (change.before and after) or change.author == TYPED or change.restored:
            continue
        if (asks_git and after.repo) or (change.base and same(store, change.base, after)):
            restored.append(change)
        elif asks_git and (root := git.find_root(os.path.dirname(change.path))):
            data = _bytes(store, after)
            for blob in repository.blob_ids(data, like=change.base) if data else ():
                candidates.setdefault(root, {})[blob] = change
    for root, by_blob in candidates.items():
        present = repository.existing(root, list(by_blob)[:_MAX_ASKED], deadline.left)
        restored += [by_blob[blob] for blob in present]
    for change in restored:
        change.author, change.restored = BROUGHT, True


def _bytes(store: Store, version: Version) -> bytes | None:
    """Read a version, unless it is large or cannot be had."""
    if not (version.is_file and version.digest) or version.size > CHUNK:
        return None
    try:
        if version.repo:
            return git.run(version.repo, "cat-file", "blob", version.digest)
        return store.blob(version.digest, version.size)
    except (Unavailable, git.GitError):
        return None


def _text(store: Store, version: Version | None) -> str | None:
    data = _bytes(store, version) if version else b""
    return None if data is None else decode_like_client(data)


def _only_in(text: str, other: str) -> str:
    """Join the lines of one text that another lacks."""
    return "\n".join(set(text.split("\n")).difference(other.split("\n")))


def _words(text: str) -> set[str]:
    return set(text.lower().translate(_PUNCTUATION).split())
