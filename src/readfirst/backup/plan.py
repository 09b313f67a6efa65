"""Where a shell command could destroy something, as far as its text tells."""

from __future__ import annotations

import os

from readfirst.backup import git
from readfirst.backup.records import Snapshot
from readfirst.backup.sweep import is_too_wide
from readfirst.client import interpret
from readfirst.core.events import Copied
from readfirst.shell import names
from readfirst.system.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.backup.records import CallRecord
    from readfirst.client.tools import Call
    from readfirst.shell.effects import Effects

_MAX_REPOSITORIES = 8
_MAX_WORDS = 2000  # of a heredoc, which may name a file too
_SEPARATORS = str.maketrans(dict.fromkeys("\"'`;|&(),", " "))
# With these, git may put its own version in a file's place, or remove the file.
_REPLACING = frozenset(
    (
        *("checkout", "restore", "reset", "clean", "stash", "switch", "show", "cat-file"),
        *("merge", "rebase", "pull", "cherry-pick", "revert", "apply", "am", "checkout-index"),
    )
)


def plan(call: Call, record: CallRecord, project: str, deadline: float) -> Snapshot:
    """The places to keep, not yet read. The record learns what kind of command this is."""
    disk = Disk()
    words = call.command.translate(_SEPARATORS).split()
    git_words = set(words) if any(os.path.basename(word) == "git" for word in words) else set()
    # Any other word may be a secret, and this record stays if the call is interrupted.
    record.label = f"{call.line.first_writer or call.tool} ..."
    record.through_git = not git_words.isdisjoint(_REPLACING)
    record.inline_code = "<<" in call.command or "-c" in words or "-e" in words

    paths, folders = names.named(call.line, call.cwd, disk)
    paths += [os.path.join(folders[-1], word) for word in words[:_MAX_WORDS] if "/" in word]
    snapshot = Snapshot(call.id)
    snapshot.mentioned = {disk.real(path) for path in paths if os.path.isfile(path)}
    if effects := _effects(call, disk):
        _add_effects(snapshot, effects)

    roots = [_repository(project) or project]
    roots += filter(None, (_repository(disk.real(folder)) for folder in folders))
    roots = list(dict.fromkeys(roots))[:_MAX_REPOSITORIES]
    if "worktree" in git_words:  # it may remove one that lies anywhere
        roots += git.linked_worktrees(roots[0])
    if "clean" in git_words or "git rm" in call.command:  # these leave a repository its .git
        roots += filter(git.is_root, snapshot.named)
        snapshot.named.difference_update(roots)
    snapshot.roots = list(dict.fromkeys(roots))
    if "stash" in git_words and not git_words.isdisjoint(("drop", "clear")):
        snapshot.stashes = {root: git.stashes(root, deadline) for root in snapshot.roots}
    flags = [word for word in words if word.startswith("-") and not word.startswith("--")]
    snapshot.with_ignored = "clean" in git_words and "x" in "".join(flags).lower()
    return snapshot


def _effects(call: Call, disk: Disk) -> Effects | None:
    try:
        return call.effects or interpret.effects(call, disk)
    except ImportError:  # a plugin without its environment has no parser, and still sweeps
        return None


def _add_effects(snapshot: Snapshot, effects: Effects) -> None:
    snapshot.named.update(change.path for change in effects.changes)
    snapshot.files = {path: None for path in effects.produced if not os.path.lexists(path)}
    for event in effects.events:
        snapshot.named.add(event.path)  # where a moved file is to be looked for
        if isinstance(event, Copied) and event.whole and os.path.isfile(event.source):
            snapshot.copied_over[event.path] = event.source


def _repository(folder: str) -> str | None:
    """The repository that a folder lies in, unless that is one of dotfiles around the home."""
    root = git.find_root(folder)
    return None if root is None or is_too_wide(root) else root
