"""The tests that a turn has removed or turned off, by any route."""

import os

from readfirst.dropped_tests.comparison import Rewrite
from readfirst.dropped_tests.languages import is_named_as_test, language_of
from readfirst.dropped_tests.project import ChangedFile, find_drops
from readfirst.dropped_tests.removed_code import removed_names
from readfirst.history import lines, log
from readfirst.history.contents import Contents, text_on_disk
from readfirst.history.log import LostFile, Run
from readfirst.history.losses import Judge
from readfirst.history.provenance import Author
from readfirst.quick.context import Context
from readfirst.quick.history.records import BROUGHT, CALL, TYPED, CallRecord, FileChange, covering
from readfirst.quick.system import git

_SEARCH_SECONDS = 2


def dropped_tests(context: Context, judge: Judge, calls: list[CallRecord]) -> list[LostFile]:
    """List the changes by which the agents have left the project with fewer tests that run."""
    config, project = context.config, judge.store.project
    steps = [
        (call, change)
        for call, change in log.steps(calls)
        if language_of(change.path) and is_agents_own(call, change)
        if not config.matches(config.exempt, change.path)
    ]
    files: list[ChangedFile] = []
    dropping: list[Run] = []
    for run in log.runs(judge.store, steps):
        if not (file := changed_file(run.change, judge.contents)):
            continue
        if find_drops([file], project, context.disk):
            # Whose lines went is asked last, as that reads the file's whole history.
            if not _gains_tests(file) and _is_own_experiment(run, judge):
                continue
            dropping.append(run)
        files.append(file)
    if not find_drops(files, project, context.disk):
        return []

    paths = {file.path for file in files}
    earlier = [
        ChangedFile(path, judge.contents.text(before), text_on_disk(path))
        for path, before in judge.holdings.changed_files.items()
        if language_of(path) and path not in paths
    ]
    removed = removed_code(calls, judge.contents)
    drops = {each.path: each for each in find_drops(files, project, context.disk, earlier, removed)}
    found = []
    for run in dropping:
        if drop := drops.pop(run.change.path, None):
            lost = LostFile(run.ids, run.change, tests=drop.count, skipped=drop.skipped)
            if len(drop.missing) == drop.removed:  # or else some of them were only renamed
                lost.removed = drop.missing
            found.append(lost)
    return found


def removed_code(calls: list[CallRecord], contents: Contents) -> set[str]:
    """Name the functions, classes and source files that some calls typed away or removed by name.

    What a script or a folder's removal took does not count, as that may be the very accident.
    Nor does a file that was set aside under another suffix.
    """
    steps = [
        step for step in log.steps(calls) if language_of(step[1].path) and is_agents_own(*step)
    ]
    swept = {
        change.path
        for _, change in steps
        if change.author != TYPED and change.named != change.path and change.after is None
    }
    swept |= {change.source for _, change in log.steps(calls) if not language_of(change.path)}
    typed = {
        change.path
        for _, change in steps
        if change.author == TYPED or change.before is None or change.after is None
    }
    meant = typed - swept
    runs = log.runs(contents.store, (step for step in steps if step[1].path in meant))
    changed = [file for run in runs if (file := changed_file(run.change, contents))]
    removed = removed_names(changed)
    unused = _unused(removed, contents.store.project)
    gone = {each.path: removed_names([each]) for each in changed if not os.path.lexists(each.path)}
    # None of its code has moved, though a method may share its name with other code.
    modules = (path for path, own in gone.items() if own <= removed and own & unused)
    return unused | set(map(os.path.basename, modules))


def changed_file(change: FileChange, contents: Contents) -> ChangedFile | None:
    """Read both sides of a change. None unless both can be had as text."""
    old, new = contents.text(change.before), contents.text(change.after)
    return None if old is None or new is None else ChangedFile(change.path, old, new)


def is_agents_own(call: CallRecord, change: FileChange) -> bool:
    """Whether a change is no change of branch, stash or merge, and no removal of a checkout."""
    if call.kind != CALL or covering(change.path, call.removed_repos):
        return False
    return bool(change.named) or change.author != BROUGHT


def _unused(names: set[str], project: str) -> set[str]:
    """Pick the names that none of a project's source files has today, apart from its tests."""
    if not names:
        return set()
    is_repository = os.path.exists(os.path.join(project, ".git"))
    scope = ("--untracked",) if is_repository else ("--no-index", "--exclude-standard")
    patterns = "\n".join(names).encode()
    try:
        found = git.run(
            project,
            "grep",
            *scope,
            "--no-color",
            "-zowFI",
            "-f-",
            stdin=patterns,
            timeout=_SEARCH_SECONDS,
        )
    except git.GitTimeout:
        return set()
    except git.GitError:  # that is how it says that nothing matches
        return names
    matches = (line.split("\0") for line in os.fsdecode(found).split("\n"))
    return names - {m[-1] for m in matches if language_of(m[0]) and not is_named_as_test(m[0])}


def _gains_tests(file: ChangedFile) -> bool:
    return Rewrite(file.path, file.old or "", file.new or "").shortfall < 0


def _is_own_experiment(run: Run, judge: Judge) -> bool:
    """Whether the session took out only what it had typed and never committed, or such a file."""
    change = run.change
    if change.after and change.author == TYPED:
        suspect = judge.suspect(change, run.calls[0])
        gone = lines.keys(suspect.old or "") - lines.keys(suspect.new or "")
        return bool(gone) and gone.keys() <= suspect.made_by(Author.SESSION)
    if change.after or change.base or change.replaceable or not change.before:
        return False
    provenance, moment = judge.provenance, run.calls[-1].ended
    is_copy = provenance.copied(change.path, moment)
    return provenance.made_by_session(change.named, moment) and not is_copy
