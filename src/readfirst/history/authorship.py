"""Noting how a command made each of its changes, while its text is still at hand."""

import os
from contextlib import suppress

from readfirst.history import lines, shelved, undone
from readfirst.history.contents import Contents
from readfirst.quick.client.tools import MCP, Call, strings_in
from readfirst.quick.history.changes import HEAD, STASH, same
from readfirst.quick.history.keeper import Keeper
from readfirst.quick.history.records import BROUGHT, TYPED, CallRecord, FileChange, covering
from readfirst.quick.history.repository import blob_ids
from readfirst.quick.history.snapshot import RunningCall
from readfirst.quick.system import git
from readfirst.quick.system.deadline import Deadline

# These name a place, and then git chooses what goes.
_SWEEPING = {"git clean", "git worktree remove"}
_ADDING_TO_GIT = {"git add", "git commit", "git stash"}


def explain(
    keeper: Keeper, begun: RunningCall, call: Call | None, deadline: Deadline
) -> list[CallRecord]:
    """Fill in the facts of a call's changes, and return all the records that it gives rise to.

    `call` is None where the call never ended, so that its text is not known.
    """
    record, contents = begun.call, Contents(keeper.store, begun.call.changes)
    programs = set(call.line.programs) if call else set()
    typed = "\n".join(strings_in(call.arguments)) if call and call.kind == MCP else ""
    typed = typed or (call.command if call else "")
    moved_refs = {move.name for move in record.moves}
    runs_foreign = bool(call and call.line.is_known_to_bring_text)
    has_switched = HEAD in moved_refs and "git commit" not in programs
    is_foreign = runs_foreign or has_switched or STASH in moved_refs
    originals = {v.digest: p for p, v in begun.before.files.items() if v.is_stored and v.size}
    moved = {**_renames(record.changes), **begun.moved}
    typed_paths = set(begun.typed)

    for change in record.changes:
        if change.after is None:
            _explain_removal(change, typed, moved, is_swept=bool(programs & _SWEEPING))
            change.author = BROUGHT if is_foreign and not change.named else change.author
        elif source := _source(change, begun, originals):
            change.author, change.source, change.restored = BROUGHT, source, True
        else:
            change.author = BROUGHT if is_foreign else change.author
            if change.path in typed_paths or (call and call.kind == MCP):
                change.author = TYPED
            if not deadline.passed:
                _compare_with_command(change, typed, contents)
    may_add = bool(programs & _ADDING_TO_GIT) or (HEAD in moved_refs and not runs_foreign)
    _mark_restored(record, contents, asks_git=not may_add)
    merging = {root for root, repo in begun.before.repos.items() if repo.is_merging}
    for change in record.changes:
        if change.restored and covering(change.path, merging):
            change.replaceable = _only_lacks_lines(change, contents)
    if call and "readfirst" in call.command and {"undo", "redo"} & set(call.line.words):
        return undone.split_off_undo(keeper.store, record, is_redo="redo" in call.line.words)
    others = shelved.records(keeper, begun, deadline) if call else []
    return [record, *others] if record.changes or record.moves or record.removed_repos else others


def _renames(changes: list[FileChange]) -> dict[str, str]:
    """Find what a program has renamed, by the inode and the time that a rename leaves alone."""
    new = {each.after.stamp: each.path for each in changes if each.after and each.after.inode}
    gone = [(each.path, each.before) for each in changes if each.before and not each.after]
    return {path: new[version.stamp] for path, version in gone if version.stamp in new}


def _explain_removal(change: FileChange, typed: str, moved: dict[str, str], is_swept: bool) -> None:
    if is_swept:
        change.named = ""
    elif not change.named and os.path.basename(change.path) in typed:
        change.named = change.path
    # A file that was kept is judged by its content, which also covers its removal after the move.
    if change.before and not change.before.is_stored and (top := covering(change.path, moved)):
        change.replaceable |= os.path.lexists(moved[top] + change.path.removeprefix(top))


def _source(change: FileChange, begun: RunningCall, originals: dict[str, str]) -> str:
    """Find the file that this one was copied or moved from."""
    top = covering(change.path, begun.sources)
    source = begun.sources[top] + change.path.removeprefix(top) if top else ""
    source = source or originals.get(change.after.digest if change.after else "", "")
    is_edited = change.before is not None and change.path in begun.typed
    return "" if source == change.path or is_edited else source


def _compare_with_command(change: FileChange, typed: str, contents: Contents) -> None:
    """Tell by their words whether the command spelled out the new lines, and the old."""
    old, new = contents.text(change.before), contents.text(change.after)
    if old is None or new is None or not typed:
        return
    found, said = lines.text_hunks(old, new), lines.words([typed])
    removed = lines.words(line for hunk in found for line in hunk.removed)
    added = lines.words(line for hunk in found for line in hunk.added)
    brought, vanished = added - removed, removed - added
    is_named = os.path.basename(change.path) in typed
    if brought and 2 * len(brought & said) > len(brought) and (is_named or brought <= said):
        change.author = TYPED
    is_overwritten = bool(new.strip()) and new.strip() in typed
    change.quoted = bool(vanished) and vanished <= said and not is_overwritten
    if change.quoted and is_named:
        change.author = TYPED


def _only_lacks_lines(change: FileChange, contents: Contents) -> bool:
    """Whether the old version had no line of its own, as when a merge had deleted some."""
    old, base = contents.text(change.before), contents.text(change.base)
    return old is not None and base is not None and not lines.keys(old) - lines.keys(base)


def _mark_restored(record: CallRecord, contents: Contents, asks_git: bool) -> None:
    """Mark the files that now hold a text that git had before the call.

    Where the call may itself have given git the text, only the committed version counts.
    """
    candidates: dict[str, dict[str, FileChange]] = {}
    for change in record.changes:
        if not (change.before and change.after) or change.author == TYPED or change.restored:
            continue
        if change.base and same(contents.store, change.base, change.after):
            change.author, change.restored = BROUGHT, True
        elif asks_git and (root := git.find_root(os.path.dirname(change.path))):
            data = None if change.after.repo else contents.data(change.after)
            for blob in blob_ids(data) if data else [change.after.digest]:
                candidates.setdefault(root, {})[blob] = change
    for root, by_blob in candidates.items():
        with suppress(git.GitError):
            asked = "".join(f"{blob}\n" for blob in by_blob).encode()
            for answer in git.run(root, "cat-file", "--batch-check", stdin=asked).splitlines():
                blob, kind, *_ = [*answer.decode().split(), "", ""]
                if kind == "blob" and blob in by_blob:
                    by_blob[blob].author, by_blob[blob].restored = BROUGHT, True
