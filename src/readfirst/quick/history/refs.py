"""What a call did to git's refs and repositories: the difference of two snapshots."""

from __future__ import annotations

import os

from readfirst.quick.history import repository
from readfirst.quick.history.records import RefMove, Version
from readfirst.quick.history.repository import REMOTES, TAGS
from readfirst.quick.system import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.history.snapshot import Repository, RunningCall, Snapshot
    from readfirst.quick.system.deadline import Deadline

HEAD, STASH = "HEAD", "refs/stash"
_MAX_NEW_BRANCHES = 10  # that git is asked about


def ref_moves(before: Snapshot, after: Snapshot) -> list[RefMove]:
    """List the HEADs and branches that moved or went, and the stashes that went.

    A new branch has moved if it has got commits since it was made.
    """
    moves = []
    known = set()  # the worktrees of a repository share its branches and stashes
    for root, was in before.repos.items():
        if not (now := after.repos.get(root)):
            continue
        pairs = [(name, old, now.branches.get(name, "")) for name, old in was.branches.items()]
        pairs += [(STASH, stash, "") for stash in was.stashes if stash not in now.stashes]
        pairs = [pair for pair in pairs if pair not in known]
        known.update(pairs)
        for name, old, new in (*pairs, (HEAD, was.head, now.head)):
            if old != new:
                is_on_branch = name == HEAD and old in was.branches.values()
                is_judged = bool(old) and name != STASH and not is_on_branch
                moves.append(RefMove(root, name, old, new, is_judged))
        for name in sorted(now.branches.keys() - was.branches.keys())[:_MAX_NEW_BRANCHES]:
            tip = now.branches[name]
            if tip not in (was.head, *was.branches.values()):
                start = _starting_point(root, name, tip) if was.head else ""
                moves += [RefMove(root, name, start, tip, False)] if start != tip else []
    return moves


def abandoned_tips(running: RunningCall, after: Snapshot, deadline: Deadline) -> list[RefMove]:
    """List the tags, pushed branches and worktrees on no branch that have left commits behind."""
    moves: dict[str, RefMove] = {}  # worktrees share them all
    for root in sorted(running.before.repos.keys() & after.repos.keys()):
        was, now = running.before.repos[root], after.repos[root]
        gone = [
            RefMove(root, HEAD, tip, "", True)
            for path, tip in was.worktrees.items()
            if tip and path not in now.worktrees
        ]
        if was.other_refs != now.other_refs:
            gone += _tags_and_pushes(root, _split(was), _split(now), running, deadline)
        commits = repository.stranded(root, {move.old for move in gone}, deadline.left)
        for move in gone:
            if move.old in commits:
                move.old = commits[move.old]
                moves.setdefault(move.old, move)
    return list(moves.values())


def named_remote_branches(before: Snapshot, words: list[str]) -> list[str]:
    """List the remotes' branches that a `git push` names, and so may delete."""
    if "push" not in words:
        return []
    named = {word.rpartition(":")[2].removeprefix("refs/heads/") for word in words}
    refs = (name for repo in before.repos.values() for name in _split(repo))
    return [ref for ref in refs if ref.startswith(REMOTES) and ref.split("/", 3)[-1] in named]


def _split(repo: Repository) -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in repo.other_refs.split("\n") if line)


def _tags_and_pushes(
    root: str, was: dict[str, str], now: dict[str, str], running: RunningCall, deadline: Deadline
) -> list[RefMove]:
    """List the moves of tags, and those by a push. What a fetch takes away, others have removed."""
    fetch = Version.at(os.path.join(repository.git_folder(root), "FETCH_HEAD"))
    has_fetched = fetch is not None and fetch.mtime > running.before.taken
    moves = [
        RefMove(root, name, tip, "", True)
        for name, tip in was.items()
        if now.get(name) != tip
        if (name.startswith(TAGS) and not has_fetched)
        or (name in running.pushed and name not in now)
    ]
    moved = [name for name, tip in now.items() if name.startswith(REMOTES) and was.get(name) != tip]
    for name, earlier in repository.pushed_over(root, moved, deadline.left).items():
        if tip := earlier or was.get(name):
            moves.append(RefMove(root, name, tip, now[name], True))
    return moves


def _starting_point(root: str, branch: str, tip: str) -> str:
    """Find in its reflog the commit at which a branch was made."""
    try:
        commits = git.run(root, "log", "-g", "--format=%H", f"refs/heads/{branch}", "--").split()
    except git.GitError:
        return tip
    return commits[-1].decode() if commits else tip


def removed_repositories(before: Snapshot, after: Snapshot) -> dict[str, int]:
    """List the checkouts that are no more, each with the unpushed commits that went with it."""
    removed = {}
    moved = {repo.refs_stamp for root, repo in after.repos.items() if root not in before.repos}
    for root, was in before.repos.items():
        now = after.repos.get(root)
        is_replaced = now is not None and _is_new(root, was, now)
        is_gone = is_replaced or not os.path.lexists(os.path.join(root, ".git"))
        if is_gone and was.refs_stamp not in moved:
            removed[root] = 0 if was.is_linked else was.unpushed
    return removed


def _is_new(root: str, was: Repository, now: Repository) -> bool:
    """Whether a new repository has taken an old one's place, and not just pruned its commits."""
    if was.head in ("", now.head) or (was.birth_stamp and was.birth_stamp == now.birth_stamp):
        return False
    try:
        git.run(root, "cat-file", "-e", was.head)
    except git.GitError:
        return True
    return False
