"""Commits that no ref reaches any more. They are lost unless their changes live on."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from readfirst.history import lines
from readfirst.history.contents import as_text, blobs, text_on_disk
from readfirst.history.log import LostCommits
from readfirst.history.provenance import Provenance
from readfirst.quick.history.records import CallRecord, FileChange, RefMove
from readfirst.quick.history.refs import HEAD
from readfirst.quick.history.repository import TAGS, differences, git_folder, split
from readfirst.quick.system import faults, git
from readfirst.quick.system.deadline import Deadline

_REWRITE = re.compile(r"commit \(amend\)|rebase|filter-branch|pull.*\((start|finish)\)")
_REBASED_COMMITS = 50  # more are not looked at one by one
_LATER_COMMITS = 1000  # among which a squash is looked for


def lost(call: CallRecord, provenance: Provenance, deadline: Deadline) -> list[LostCommits]:
    """Find the commits that a call's moves have left behind, as git stands now."""
    found = []
    for move in call.moves:
        if not move.is_judged or move.repo in call.removed_repos:
            continue
        try:
            left, base = _left_behind(move.repo, move.old, deadline)
            if not left or git.is_ancestor(move.repo, move.old, move.new):
                continue  # a ref that only moved on has lost nothing, whatever became of it later
            if _was_fetched(move.repo, move.old):
                continue
            if count := _count_lost(move, left, base, provenance, deadline):
                branch = "" if move.name == HEAD else move.name
                found.append(LostCommits(move.repo, branch, move.old, count))
        except git.GitError as error:
            faults.log(error)
    return found


def removed_by_rewrites(call: CallRecord, deadline: Deadline) -> list[FileChange]:
    """List the files that an amend or a filter has taken out of commits, and that are gone."""
    found = []
    for move in call.moves:
        if not (move.is_judged and move.new) or git.is_ancestor(move.repo, move.old, move.new):
            continue
        with suppress(git.GitError):  # `lost` logs it
            if _rewrite(move) in ("commit (amend)", "filter-branch"):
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
    is_taken = not name or name.startswith(TAGS) or _has_ref(commits.repo, f"refs/heads/{name}")
    return ["branch", f"restored-{commits.tip[:7]}" if is_taken else name, commits.tip[:12]]


def _has_ref(repo: str, name: str) -> bool:
    """Whether a ref's name is taken. Where git cannot say, it is taken to be."""
    try:
        return bool(git.run(repo, "for-each-ref", name))
    except git.GitError:
        return True


def _left_behind(repo: str, tip: str, deadline: Deadline) -> tuple[list[str], str]:
    """List the commits that only a tip reaches, and the latest one below them."""
    arguments = ("rev-list", "--boundary", tip, "--not", "--all", "--")
    listed = git.run(repo, *arguments, timeout=deadline.left).decode().split()
    bases = [commit[1:] for commit in listed if commit.startswith("-")]
    return [commit for commit in listed if not commit.startswith("-")], "".join(bases[:1])


def _was_fetched(repo: str, tip: str) -> bool:
    """Whether the latest fetch found a commit on a remote, as that of a pull request."""
    try:
        fetched = Path(git_folder(repo), "FETCH_HEAD").read_bytes().splitlines()
    except OSError:
        return False
    return any(line.startswith(tip.encode()) and not line.endswith(b" of .") for line in fetched)


def _count_lost(
    move: RefMove, left: list[str], base: str, provenance: Provenance, deadline: Deadline
) -> int:
    """Count the commits left behind whose changes do not live on."""
    rewrite = _rewrite(move)
    if not rewrite:
        return 0 if _lives_on(move.repo, base, move.old, provenance, deadline) else len(left)
    if "amend" in rewrite or len(left) > _REBASED_COMMITS:
        return 0
    # A rebase keeps each commit's date and title, unless it squashes the commit or drops it.
    scope = (f"--max-count={_LATER_COMMITS}", "--all", *([f"^{base}"] if base else []), "--")
    kept = set(git.run(move.repo, "log", "--format=%at %s", *scope).splitlines())
    listed = git.run(move.repo, "log", "--no-walk", "--no-merges", "--format=%H %at %s", *left)
    missing = [
        line.split()[0].decode()
        for line in listed.splitlines()
        if line.partition(b" ")[2] not in kept
    ]
    if missing and _lives_on(move.repo, base, move.old, provenance, deadline):
        return 0
    return sum(not _lives_on(move.repo, f"{each}^", each, provenance, deadline) for each in missing)


def _rewrite(move: RefMove) -> str:
    """Find in the reflog the amend or the rebase that took a ref from its old commit, if any."""
    # A branch's reflog goes with the branch, and HEAD's stays.
    for name in dict.fromkeys([HEAD if move.name == HEAD else f"refs/heads/{move.name}", HEAD]):
        with suppress(git.GitError):
            output = git.run(move.repo, "log", "-g", "-200", "--format=%H %gs", name, "--")
            entries = [line.partition(" ") for line in output.decode(errors="replace").splitlines()]
            for (_, _, reason), (earlier, _, _) in pairwise(entries):
                is_remade = move.new or move.name.startswith(TAGS)  # a tag is deleted to be moved
                if is_remade and earlier == move.old and _REWRITE.match(reason):
                    return reason.partition(":")[0]
    return ""


def _lives_on(repo: str, base: str, tip: str, provenance: Provenance, deadline: Deadline) -> bool:
    """Whether the files, or commits that a ref reaches, have all that the commits changed."""
    found = differences(repo, base, tip, deadline.left)
    changes = [FileChange(path, old, new) for path, (old, new) in found.items()]
    provenance.contents.expect(changes)
    later = _later_blobs(repo, base, deadline)
    every_blob = {blob for each in later.values() for blob in each}
    for change in changes:
        if change.after is None:
            if os.path.lexists(change.path) and not later[change.path]:
                return False
        elif change.after.digest not in every_blob:
            texts = [as_text(data) or "" for data in blobs(repo, later[change.path]).values()]
            if not _is_in(change, [text_on_disk(change.path), *texts], provenance):
                return False
    return True


def _is_in(change: FileChange, texts: list[str], provenance: Provenance) -> bool:
    """Whether some texts have a change's new lines, perhaps reworked, or else lack its old ones."""
    old, new = map(provenance.contents.text, (change.before, change.after))
    if old is None or new is None:
        return os.path.isfile(change.path) and change.before is None
    added, deleted = lines.keys(new) - lines.keys(old), lines.keys(old) - lines.keys(new)
    if not added:
        return not deleted or any(deleted - lines.keys(text) for text in texts)
    missing = set(added)
    for text in texts:
        missing -= lines.keys(text).keys()
        missing -= lines.reworked(lines.text_hunks(new, text), missing, deleted)
    return not missing or missing <= provenance.edited_away(change.path)


def _later_blobs(repo: str, base: str, deadline: Deadline) -> dict[str, list[str]]:
    """List each path's versions in the commits that a ref reaches and `base` does not."""
    arguments = ("log", "--all", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=")
    scope = (f"--max-count={_LATER_COMMITS}", *([f"^{base}"] if base else []), "--")
    entries = split(git.run(repo, *arguments, *scope, timeout=deadline.left))
    found = defaultdict(list)
    for summary, name in zip(entries[::2], entries[1::2], strict=False):
        found[os.path.join(repo, name)].append(summary.split()[3])
    return found
