"""What a call did to git's refs and repositories: the difference of two snapshots."""

from __future__ import annotations

import os

from readfirst.quick.history import repository
from readfirst.quick.history.records import RefMove, Version
from readfirst.quick.history.sweep import clock_tick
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
    kinds = (repository.TAGS, repository.REMOTES) if running.pushes else (repository.TAGS,)
    for root in sorted(running.before.repos.keys() & after.repos.keys()):
        was, now = running.before.repos[root], after.repos[root]
        gone = {
            tip: HEAD for path, tip in was.worktrees.items() if tip and path not in now.worktrees
        }
        gone |= _changed(was, now, kinds)
        if gone:
            for tip, commit in repository.stranded(root, gone, deadline.left).items():
                moves.setdefault(commit, RefMove(root, gone[tip], commit, "", True))
    return list(moves.values())


def _changed(was: Repository, now: Repository, kinds: tuple[str, ...]) -> dict[str, str]:
    """Name the refs of some kinds that have moved or gone, by what each pointed to."""
    if was.other_refs == now.other_refs:
        return {}
    lines = set(was.other_refs.split("\n")).difference(now.other_refs.split("\n"))
    refs = (line.split(" ") for line in sorted(lines) if line.startswith(kinds))
    return {tip: name for name, tip in refs}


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
        is_replaced = (
            now is not None and was.head != now.head and _is_new(root, was.head, before.taken)
        )
        is_gone = is_replaced or not os.path.lexists(os.path.join(root, ".git"))
        if is_gone and was.refs_stamp not in moved:
            removed[root] = 0 if was.is_linked else was.unpushed
    return removed


def _is_new(root: str, old_head: str, since: int) -> bool:
    """Whether a new repository has taken an old one's place, and not just pruned its commits."""
    made = Version.at(os.path.join(root, ".git", "description"))  # only `git init` writes it
    if not old_head or (made and made.ctime + clock_tick(made.ctime) < since):
        return False
    try:
        git.run(root, "cat-file", "-e", old_head)
    except git.GitError:
        return True
    return False
