"""Commits that no ref reaches any more. They are lost unless their changes live on."""

import os
import re
from contextlib import suppress
from dataclasses import replace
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

_REWRITE = re.compile(
    r"commit \(amend\)|rebase|rewritten during rebase|filter-branch|pull[^:]*\(\w+\)"
)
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
            net = Survival(move.repo, base, move.old, provenance, holdings, deadline)
            whole = LostCommits(
                move.repo, "" if move.name == HEAD else move.name, move.old, len(left)
            )
            if move.name.startswith(REMOTES):
                found += _judge_push(move, whole, net)
            elif not _was_fetched(move.repo, move.old):
                found += _judge(move, whole, net)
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
            if _departure(move)[1].startswith(("commit (amend)", "filter-branch")):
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
    reflogs = ("-g", f"-{LATER_COMMITS}", "--glob=refs/remotes", "--format=%H %gs", "--")
    entries = git.run(repo, "log", *reflogs).splitlines()
    own = [each for each in entries if each.startswith(tip.encode())]
    return bool(own) and not any(each.endswith(b"update by push") for each in own)


def _judge(move: RefMove, whole: LostCommits, net: Survival) -> list[LostCommits]:
    """Find what is lost of the commits that a move in this repository has left behind."""
    target, reason = _departure(move)
    action = reason.partition(":")[0]
    if not _REWRITE.match(action):
        return [] if net.is_whole(rival=target) else [whole]
    if "(abort)" in action:  # only a person's resolutions are worth a notice
        return [] if net.provenance.has_made(move.old) or net.is_whole() else [whole]
    is_under_way = move.name == HEAD and "(start)" not in action  # its start answers for a rebase
    if "amend" in action or is_under_way:
        return []
    onto = "".join(_ONTO.findall(reason))
    missing = _without_successor(net)
    if missing and not net.is_whole(onto) and (dropped := _dropped(whole, missing, net, onto)):
        return dropped
    if not (onto and move.new):
        return []
    # As after `checkout --ours`, which in a rebase takes the other side.
    paths = net.mostly_lost(but=set(differences(move.repo, onto, move.new)))
    return [replace(whole, paths=tuple(paths))] if paths else []


def _judge_push(move: RefMove, whole: LostCommits, net: Survival) -> list[LostCommits]:
    """Find what a push has taken off a remote. Commits that were once here were rewritten here."""
    if not move.new or git.is_ancestor(move.repo, move.new, move.old):  # nothing took their place
        return [] if net.is_whole() else [whole]
    once_here = git.run(move.repo, "rev-list", "-g", "--ignore-missing", "--branches", HEAD, "--")
    others = b"".join(b"^%s\n" % commit for commit in set(once_here.split()))
    listing = ("rev-list", "--no-merges", "--stdin", move.old, "--not", *LASTING_REFS, "--")
    theirs = git.run(move.repo, *listing, stdin=others).decode().split()
    if not theirs or net.is_whole():
        return []
    return _dropped(whole, theirs, net)


def _dropped(
    whole: LostCommits, commits: list[str], net: Survival, rival: str = ""
) -> list[LostCommits]:
    """Judge commits one by one. A single lost one is named itself, so that it can be picked."""
    judged = commits[:_DROPPED_COMMITS]
    gone = [each for each in judged if not replace(net, base=f"{each}^", tip=each).is_whole(rival)]
    return [replace(whole, tip=whole.tip if gone[1:] else gone[0], count=len(gone))] if gone else []


def _without_successor(net: Survival) -> list[str]:
    """List the commits that a rebase squashed or dropped. Any other keeps its date and title."""
    kept = set(git.run(net.repo, "log", "--format=%at %s", *net.later_commits).splitlines())
    left = ("--no-merges", net.tip, "--not", *LASTING_REFS, "--")
    listed = git.run(net.repo, "log", "--format=%H %at %s", *left).splitlines()
    return [line.split()[0].decode() for line in listed if line.partition(b" ")[2] not in kept]


def _departure(move: RefMove) -> tuple[str, str]:
    """Find in the reflog the commit that a ref left its old one for, and the reason on record.

    An amend or a rebase comes first, as HEAD may have left the commit many times.
    """
    found = []
    # A branch's reflog goes with the branch, and a tag is deleted to be moved.
    names = [HEAD if move.name == HEAD else f"refs/heads/{move.name}", HEAD]
    for name in dict.fromkeys(names) if move.new or move.is_other_ref else ():
        with suppress(git.GitError):
            output = git.run(move.repo, "log", "-g", "-200", "--format=%H %gs", name, "--")
            entries = [line.partition(" ") for line in output.decode(errors="replace").splitlines()]
            found += [
                (to, why) for (to, _, why), (old, _, _) in pairwise(entries) if old == move.old
            ]
    return min(found, key=lambda each: not _REWRITE.match(each[1]), default=("", ""))
