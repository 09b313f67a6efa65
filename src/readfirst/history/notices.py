"""Losses in words. No notice quotes a file, but for the name of a test."""

import os
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import replace

from readfirst.history import commits
from readfirst.history.contents import Contents
from readfirst.history.log import Loss, LostCommits, LostFile
from readfirst.history.reversal import has_conflict
from readfirst.history.shelved import STAGED_ID, STASH_ID
from readfirst.quick.config import Config
from readfirst.quick.core.files import short_name
from readfirst.quick.history.repository import REMOTES, TAGS
from readfirst.quick.history.store import location
from readfirst.quick.system import environment, faults, state
from readfirst.system.terminal import NAMED, count, listing, megabytes, printable, shortened

_LONGEST_COMMAND = 60


def command() -> str:
    """Tell how to start readfirst here. A plugin's command is not on the user's PATH."""
    if shutil.which("readfirst"):
        return "readfirst"
    plugin = os.path.join(environment.plugin_data() or os.devnull, "bin")
    places = os.pathsep.join([plugin, os.path.dirname(os.path.abspath(sys.argv[0]))])
    found = shutil.which("readfirst", path=places)
    return shlex.quote(found) if found else f"{shlex.quote(sys.executable)} -m readfirst"


def at_once(loss: Loss, typed: str, contents: Contents) -> str:
    """Word what one call has just lost. `typed` is its command, or the name of its tool."""
    shown = typed.strip().partition("\n")[0]
    if len(shown) > _LONGEST_COMMAND:
        shown = shown[:_LONGEST_COMMAND].rsplit(" ", 1)[0]
    if shown != typed.strip():
        shown += " ..."
    sentences = [f"readfirst: `{shown}` {summary(loss, contents.store.project)}."]
    if _restorable(loss, contents):
        sentences.append(f"`{command()} undo --call={loss.id}` brings back {_it(loss, contents)}.")
    return printable(" ".join([*sentences, *_other_ways(loss, contents)]))


def at_turn_end(loss: Loss, turn: str, is_current: bool, contents: Contents) -> str:
    """Word all that a turn has lost, with the ways back."""
    subject = "this turn" if is_current else "an earlier turn"
    ways = []
    restorable = _restorable(loss, contents)
    by_loss = f"`{command()} undo --call={loss.id}` brings back"
    if not all(map(_was_shelved, restorable)):
        by_turn = f"`{command()} undo --turn {turn}` takes the turn back"
        if has_conflict([lost.change for lost in restorable], contents):
            ways.append(f"{by_turn}.")
        elif any(map(_was_rewritten, restorable)):
            ways.append(f"{by_turn}.")
            ways.append(f"{by_loss} {_it(loss, contents)}, and takes out what those edits added.")
        else:
            ways.append(f"{by_turn}, and {by_loss} only {_it(loss, contents)}.")
    elif restorable:  # no file had it, so the turn's undo would not bring it back
        ways.append(f"{by_loss} {_it(loss, contents)}.")
    told = [f"readfirst: {subject} {summary(loss, contents.store.project)}.", *ways]
    return "\n".join(map(printable, [*told, *_other_ways(loss, contents)]))


def listed(loss: Loss, contents: Contents) -> str:
    """Word a loss for a list, with each way back."""
    ways = [f"`{command()} undo --call={loss.id}`"] if _restorable(loss, contents) else []
    return "  ".join([summary(loss, contents.store.project), *ways, *_other_ways(loss, contents)])


def way_back(loss: Loss, contents: Contents) -> str | None:
    """Give one command line that restores all of a loss that can be restored."""
    ways = [git_command(each, contents.store.project) for each in loss.commits]
    ways += [f"{command()} undo --call={loss.id}"] if _restorable(loss, contents) else []
    return " && ".join(ways) or None


def unseen(loss: Loss, project: str, has_secrets: bool) -> str:
    """Word, for the model, that its command has replaced text that it had not read."""
    then = ", read them, and change only what you mean to"
    if has_secrets:
        then = ". They may hold secrets, so leave them unread: append, or ask the user"
    return printable(
        f"readfirst: your command {summary(loss, project)}. Unless the user asked for that, put "
        f"them back with `{command()} undo --call={loss.id}`{then}."
    )


def summary(loss: Loss, project: str) -> str:
    """Say what went, as in "discarded notes.md, and dropped 3 tests from test_a.py"."""
    discarded, rewritten, stashed = [], [], []
    dropped: list[str] = []
    other_tests = 0
    for lost in _by_path(loss.files):
        name = short_name(lost.change.path, project)
        if lost.tests:
            other_tests += lost.tests if len(dropped) >= NAMED - 1 else 0
            dropped.append(f"{count(lost.tests, 'test')} from {name}{_test_names(lost)}")
        elif lost.calls[0].startswith(STASH_ID):
            stashed.append(name)
        elif lost.unseen:
            rewritten.append(f"{count(lost.unseen, 'unread line')} in {name}")
            discarded += [_what(lost, name)] if lost.lines else []
        else:
            discarded.append(_what(lost, name))
    if stashed:
        discarded.append(f"the stashed changes to {listing(stashed)}")
    discarded = [*(_commits(each, project) for each in reversed(loss.commits)), *discarded]
    if len(dropped) > NAMED:
        files = count(len(dropped) - NAMED + 1, "more file")
        dropped[NAMED - 1 :] = [f"{count(other_tests, 'test')} from {files}"]
    clauses = {"discarded": discarded, "replaced": rewritten, "dropped": dropped}
    return ", and ".join(f"{verb} {listing(things)}" for verb, things in clauses.items() if things)


def git_command(lost: LostCommits, project: str) -> str:
    place = [] if lost.repo == project else ["-C", lost.repo]
    return shlex.join(["git", *place, *commits.restoring_command(lost)])


def too_much(sizes: dict[str, int], project: str, config: Config) -> str:
    """Word the denial of a call that would destroy more than can be kept."""
    largest = sorted(sizes, key=lambda path: -sizes[path])
    names = listing([short_name(path, project) for path in largest])
    return printable(
        f"readfirst: this would destroy {names} ({megabytes(sum(sizes.values()))}) for good. "
        f"No backup can be kept: the store holds {config.backup_max_mb:,} MB, recent losses "
        "included, and leaves the disk's last gigabyte free. If the user wants that gone, send "
        "the same call again."
    )


def store_removed() -> str:
    return printable(
        f"readfirst: its backups in {location()} were removed while that command ran. What the "
        "command changed, and what was lost before it, cannot be undone."
    )


def fault(error: Exception, session: str) -> list[str]:
    """Log a fault, and tell the user of a session's first."""
    faults.log(error)
    try:
        state.make_folder(state.session_folder(session))
        os.mkdir(os.path.join(state.session_folder(session), ".told-of-fault"))
    except OSError:  # it has been told, or else the ledger tells of a folder that cannot be written
        return []
    cause = repr(error)[:200]
    return [printable(f"readfirst could not keep a backup: {cause}. Run `{command()} doctor`.")]


def _what(lost: LostFile, name: str) -> str:
    before, after = lost.change.before, lost.change.after
    if lost.commits:
        return f"{name} with {count(lost.commits, 'unpushed commit')}"
    if lost.calls[0].startswith(STAGED_ID):
        return f"the staged version of {name}"
    if before and before.is_folder:
        left = after.size if after and after.is_folder else 0
        return f"{before.size - left:,} of the {before.size:,} entries of {name}{os.sep}"
    if after is None:
        return name
    if lost.lines:
        return f"{count(lost.lines, 'uncommitted line')} in {name}"
    return f"the uncommitted changes to {name}" if lost.change.base else f"the contents of {name}"


def _commits(lost: LostCommits, project: str) -> str:
    if lost.branch.startswith(REMOTES):
        return f"{count(lost.count, 'commit')} on {lost.branch.removeprefix(REMOTES)}"
    kind = "tag" if lost.branch.startswith(TAGS) else "branch"
    place = f" on {kind} {lost.branch.removeprefix(TAGS)}" if lost.branch else ""
    if lost.paths:
        names = listing([short_name(path, project) for path in lost.paths])
        return f"the unpushed changes to {names}{place}"
    return count(lost.count, "unpushed commit") + place


def _test_names(lost: LostFile) -> str:
    """Name a dropped test. A skipped one comes first, since no diff would show it as gone."""
    if not (lost.skipped or (lost.removed and lost.change.after)):
        return ""
    first, *others = lost.skipped or lost.removed
    name = shortened(first).replace("`", "'")  # or a part of it could pass for a command to run
    names = f"`{name}`" + (f" and {len(others):,} more" if others else "")
    if lost.skipped:
        names += " no longer run" if others else " no longer runs"
    return f" ({names})"


def _by_path(files: list[LostFile]) -> list[LostFile]:
    """Add up what each file lost. One that lost only some lines comes before one that went."""
    found: dict[tuple[str, bool], LostFile] = {}
    totals: Counter[tuple[str, bool]] = Counter()
    for lost in files:
        key = lost.change.path, _was_shelved(lost)
        totals[key] += lost.lines
        is_graver = key not in found or lost.tests or not (found[key].tests or lost.change.after)
        found[key] = replace(lost if is_graver else found[key], lines=totals[key])
    return sorted(
        found.values(), key=lambda lost: (not lost.commits, -lost.tests, not lost.change.after)
    )


def _was_shelved(lost: LostFile) -> bool:
    return lost.calls[0].startswith((STASH_ID, STAGED_ID))


def _was_rewritten(lost: LostFile) -> bool:
    """Whether new text took the lost text's place. An undo takes that out again."""
    return bool(lost.change.after and lost.change.after.size and not lost.change.is_sudden)


def _restorable(loss: Loss, contents: Contents) -> list[LostFile]:
    return [lost for lost in loss.files if contents.has(lost.change.before)]


def _it(loss: Loss, contents: Contents) -> str:
    if len(_restorable(loss, contents)) < len(loss.files):
        return "what was kept"
    return "the uncommitted work" if loss.commits else "what was lost"


def _other_ways(loss: Loss, contents: Contents) -> list[str]:
    """Say what git can bring back, and what nothing can."""
    project = contents.store.project
    ways = [
        f"`{git_command(each, project)}` brings back {count(each.count, 'commit')}."
        for each in loss.commits
    ]
    calls = dict.fromkeys(lost.calls[0] for lost in loss.files)
    if stashes := [call.removeprefix(STASH_ID) for call in calls if call.startswith(STASH_ID)]:
        applies = ", ".join(f"`git stash apply {stash}`" for stash in reversed(stashes))
        ways.append(f"Git can bring a stash back too: {applies}.")
    gone = [lost.change.path for lost in loss.files if not contents.has(lost.change.before)]
    if gone:
        names = listing([short_name(path, project) for path in dict.fromkeys(gone)])
        ways.append(f"There is no backup of {names}, so that cannot be undone.")
    return ways
