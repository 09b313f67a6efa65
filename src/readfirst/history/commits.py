"""Commits that no ref reaches any more. They are lost unless their changes live on."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path

from readfirst.history.holdings import Holdings
from readfirst.history.log import LostCommits
from readfirst.history.provenance import Provenance
from readfirst.history.survival import LASTING_REFS, LATER_COMMITS, Survival
from readfirst.quick.history.records import CallRecord, FileChange, RefMove
from readfirst.quick.history.refs import HEAD
from readfirst.quick.history.repository import REMOTES, TAGS, differences, git_folder
from readfirst.quick.system import faults, git
from readfirst.quick.system.deadline import Deadline

_REWRITE = re.compile(r"commit \(amend\)|rebase|filter-branch|pull[^:]*\(\w+\)")
_ONTO = re.compile(r"\(finish\): \S+ onto (\w+)$")
_DROPPED_COMMITS = 50  # more are not looked at one by one


def lost(
    call: CallRecord, provenance: Provenance, holdings: Holdings, deadline: Deadline
) -> list[LostCommits]:
    """Find the commits that a call's moves have left behind, as git stands now."""
    found = []
    for move in call.moves:
        if not move.is_judged or move.repo in call.removed_repos:
            continue
        try:
            left, base = _left_behind(move.repo, move.old, deadline)
            if not left or git.is_ancestor(move.repo, move.old, move.new):
                continue  # a ref that only moved on has lost nothing, whatever became of it later
            if not move.name.startswith(REMOTES) and _was_fetched(move.repo, move.old):
                continue
            survival = partial(
                Survival, move.repo, provenance=provenance, holdings=holdings, deadline=deadline
            )
            count, paths = _judge(move, left, base, survival)
            if count:
                branch = "" if move.name == HEAD else move.name
                found.append(LostCommits(move.repo, branch, move.old, count, tuple(paths)))
        except git.GitError as error:
            faults.log(error)
    return found


def removed_by_rewrites(call: CallRecord, deadline: Deadline) -> list[FileChange]:
    """List the files that an amend or a filter has taken out of commits, and that are gone."""
    found = []
    for move in call.moves:
        if move.is_other_ref:
            continue
        if not (move.is_judged and move.new) or git.is_ancestor(move.repo, move.old, move.new):
            continue
        with suppress(git.GitError):  # `lost` logs it
            if _rewrite(move).startswith(("commit (amend)", "filter-branch")):
                changed = differences(move.repo, move.old, move.new, deadline.left)
                found += [
                    FileChange(path, old, None)
                    for path, (old, new) in changed.items()
                    if new is None and not os.path.lexists(path)
                ]
    return found


def distinct(found: list[LostCommits]) -> list[LostCommits]:
    """Name each tip once, under its branch where HEAD moved along with one."""
    by_tip: dict[str, LostCommits] = {}
    for each in sorted(found, key=lambda each: not each.branch):
        by_tip.setdefault(each.tip, each)
    return list(by_tip.values())


def is_reachable(commits: LostCommits) -> bool:
    """Whether a ref reaches them again. Where git cannot say, there is nothing left to offer."""
    try:
        return not _left_behind(commits.repo, commits.tip, Deadline())[0]
    except git.GitError:
        return True


def restoring_command(commits: LostCommits) -> list[str]:
    """Give the git arguments that put a branch or their tag on the commits, and move no other."""
    name = commits.branch
    if name.startswith(TAGS) and not _has_ref(commits.repo, name):
        return ["tag", name.removeprefix(TAGS), commits.tip[:12]]
    is_taken = not name or name.startswith("refs/") or _has_ref(commits.repo, f"refs/heads/{name}")
    return ["branch", f"restored-{commits.tip[:7]}" if is_taken else name, commits.tip[:12]]


def _has_ref(repo: str, name: str) -> bool:
    """Whether a ref's name is taken. Where git cannot say, it is taken to be."""
    try:
        return bool(git.run(repo, "for-each-ref", name))
    except git.GitError:
        return True


def _left_behind(repo: str, tip: str, deadline: Deadline) -> tuple[list[str], str]:
    """List the commits that only a tip reaches, and the latest one below them."""
    arguments = ("rev-list", "--boundary", "--ignore-missing", tip, "--not", *LASTING_REFS, "--")
    listed = git.run(repo, *arguments, timeout=deadline.left).decode().split()
    bases = [commit[1:] for commit in listed if commit.startswith("-")]
    return [commit for commit in listed if not commit.startswith("-")], "".join(bases[:1])


def _was_fetched(repo: str, tip: str) -> bool:
    """Whether a commit came from a remote, as a pull request's, or one since rewritten there."""
    with suppress(OSError):
        latest = Path(git_folder(repo), "FETCH_HEAD").read_bytes().splitlines()
        if any(each.startswith(tip.encode()) and not each.endswith(b" of .") for each in latest):
            return True
    earlier = git.run(
        repo, "log", "-g", f"-{LATER_COMMITS}", "--glob=refs/remotes", "--format=%H %gs", "--"
    ).splitlines()
    return any(each.startswith(tip.encode()) and b"update by push" not in each for each in earlier)


def _judge(
    move: RefMove, left: list[str], base: str, survival: Callable[[str, str], Survival]
) -> tuple[int, list[str]]:
    """Count the lost ones among the commits left behind. If only files of them are, name those."""
    rewrite, net = _rewrite(move), survival(base, move.old)
    action = rewrite.partition(":")[0]
    if not action or "(abort)" in action:
        return 0 if net.is_whole() else len(left), []
    is_under_way = move.name == HEAD and "(start)" not in action  # its start answers for a rebase
    if "amend" in action or is_under_way:
        return 0, []
    missing = _without_successor(move, base)
    if missing and not net.is_whole():
        judged = missing[:_DROPPED_COMMITS]
        if count := sum(not survival(f"{each}^", each).is_whole() for each in judged):
            return count, []
    if not (onto := _ONTO.search(rewrite)) or not move.new:
        return 0, []
    # As after `checkout --ours`, which in a rebase takes the other side.
    paths = net.wholly_lost(but=set(differences(move.repo, onto[1], move.new)))
    return len(left) if paths else 0, paths


def _without_successor(move: RefMove, base: str) -> list[str]:
    """List the commits that a rebase squashed or dropped. Any other keeps its date and title."""
    scope = (f"-{LATER_COMMITS}", *LASTING_REFS, *([f"^{base}"] if base else []), "--")
    kept = set(git.run(move.repo, "log", "--format=%at %s", *scope).splitlines())
    left = ("--no-merges", move.old, "--not", *LASTING_REFS, "--")
    listed = git.run(move.repo, "log", "--format=%H %at %s", *left).splitlines()
    return [line.split()[0].decode() for line in listed if line.partition(b" ")[2] not in kept]


def _rewrite(move: RefMove) -> str:
    """Find in the reflog the amend or the rebase that took a ref from its old commit, if any."""
    # A branch's reflog goes with the branch, and HEAD's stays.
    for name in dict.fromkeys([HEAD if move.name == HEAD else f"refs/heads/{move.name}", HEAD]):
        with suppress(git.GitError):
            output = git.run(move.repo, "log", "-g", "-200", "--format=%H %gs", name, "--")
            entries = [line.partition(" ") for line in output.decode(errors="replace").splitlines()]
            for (_, _, reason), (earlier, _, _) in pairwise(entries):
                is_remade = move.new or move.is_other_ref  # these follow a rewrite later
                if is_remade and earlier == move.old and _REWRITE.match(reason):
                    return reason
    return ""
