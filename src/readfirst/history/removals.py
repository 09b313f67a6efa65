"""Keeping all that a call says it removes or overwrites, wherever it lies and however large."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from readfirst.history.output import is_by_product, is_scratch
from readfirst.quick.client import interpret
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.changes import IN_PLACE
from readfirst.quick.core.events import Copied
from readfirst.quick.history import folders, running
from readfirst.quick.history.keeper import LARGE_FILE
from readfirst.quick.history.records import LISTED, FileChange, Version, covering
from readfirst.quick.history.snapshot import RunningCall
from readfirst.quick.history.store import BLOCK, MARKS, Store, is_too_wide, repository_of
from readfirst.quick.history.sweep import Sweep
from readfirst.quick.system import faults, git, state
from readfirst.quick.system.shims import fingerprint

_GIT_CLEAN = re.compile(rb"^Would remove (.*?)/?$", re.MULTILINE)


@dataclass
class _Doom:
    """The paths that a call says it destroys."""

    removed: list[str] = field(default_factory=list)  # unlinked, so a hard link can hold them
    overwritten: list[str] = field(default_factory=list)
    at_risk: list[str] = field(default_factory=list)  # only a run would tell whether they go


def keep_named(context: Context, call: Call, sweep: Sweep, begun: RunningCall) -> dict[str, int]:
    """Finish a sweep with what the call names.

    Return the sizes of the files that would be gone for good, if the call is to be denied for them.
    """
    doom = _read_call(context, call, sweep, begun)
    project, snapshot = sweep.keeper.store.project, sweep.snapshot
    for path in (*doom.removed, *doom.overwritten):
        if root := repository_of(os.path.dirname(path)):
            sweep.add_root(root)
    for path in doom.overwritten:
        sweep.add_named(path)
    files: dict[str, Version] = {}
    for top in (*doom.removed, *doom.overwritten, *doom.at_risk):
        if is_scratch(top, project, context.disk):
            sweep.add_named(top)
        elif sweep.keeper.is_on(os.path.dirname(top)) and not _lies_in_output(top, sweep):
            snapshot.named.add(top)
            files.update(_walk(top, sweep))
    sweep.finish()

    snapshot.clean = _clean_files(files, sweep)
    for path in snapshot.clean:  # git gives these back, unless their repository goes too
        if os.path.join(covering(path, snapshot.repos), ".git") not in files:
            del files[path]
    snapshot.clean &= files.keys()
    for path, version in files.items():
        known = snapshot.files.setdefault(path, version)
        if known.is_folder:
            known.digest = LISTED if version.digest else known.digest
            snapshot.unlisted.discard(path)
    in_place = set(doom.overwritten) if not call.in_background else snapshot.named
    left_out = _hold(files, in_place, sweep, begun)
    certain = {*doom.removed, *doom.overwritten}
    doomed = [path for path in left_out if covering(path, certain) and not is_by_product(path)]
    doomed = [path for path in doomed if path not in snapshot.clean]
    if not doomed or _was_denied(sweep, begun, certain) or context.config.mode == "warn":
        return {}
    running.forget(sweep.keeper.store, begun)
    return {path: files[path].size for path in doomed}


def _read_call(context: Context, call: Call, sweep: Sweep, begun: RunningCall) -> _Doom:
    """Note what the call writes, copies and moves, and return what it destroys."""
    doom = _Doom()
    if call.removes_worktree:
        root = git.find_root(context.disk.real(call.cwd))
        doom.removed += [root] if root and root != sweep.keeper.store.project else []
    if not (effects := interpret.effects(call, context.disk)):
        return doom
    for each in effects.doomed:
        if each.moved_to:
            begun.moved[each.path] = each.moved_to
            sweep.add_named(each.path)
        elif each.removed:
            doom.removed.append(each.path)
        elif not os.path.isdir(each.path):
            doom.overwritten.append(each.path)
    changes_rules = any(each.path.endswith(("ignore", "exclude")) for each in effects.doomed)
    for clean in effects.cleans:
        begun.cleaned += _cleaned(clean.folder, clean.arguments, context)
        if changes_rules:
            doom.at_risk += _cleaned(clean.folder, ["-x", *clean.arguments], context)
    doom.removed += begun.cleaned
    begun.cleaned += doom.at_risk
    if effects.removes_some_worktree:
        worktrees = {path for repo in sweep.snapshot.repos.values() for path in repo.worktrees}
        doom.at_risk += sorted(worktrees - {sweep.keeper.store.project})
        sweep.walk()  # which finds those inside the project
        begun.at_risk = sorted(worktrees - sweep.snapshot.roots)
    begun.typed = [change.path for change in effects.changes if change.kind == IN_PLACE]
    for event in effects.events:
        if isinstance(event, Copied):
            begun.sources[event.path] = event.source
        else:
            begun.typed.append(event.path)
    for path in (*effects.produced, *effects.appended, *begun.sources, *begun.typed):
        sweep.add_named(path)
    return doom


def _cleaned(folder: str, arguments: list[str], context: Context) -> list[str]:
    """Ask git what a `git clean` would remove."""
    # These would keep git from listing the files.
    arguments = [re.sub(r"^(-[a-zA-Z]*?)[qi]+", r"\1", word) for word in arguments]
    arguments = [word for word in arguments if word not in ("-", "--quiet", "--interactive")]
    try:
        output = git.run(folder, "clean", "-n", *arguments, timeout=context.deadline.left)
    except git.GitError as error:
        faults.log(error)
        return []
    names = [_unquoted(name) for name in _GIT_CLEAN.findall(output)]
    return [os.path.normpath(os.path.join(folder, os.fsdecode(name))) for name in names]


def _unquoted(name: bytes) -> bytes:
    """Undo the quoting that git gives an odd name."""
    if not name.startswith(b'"'):
        return name
    return name[1:-1].decode("unicode_escape").encode("latin-1")


def _lies_in_output(path: str, sweep: Sweep) -> bool:
    folder = covering(os.path.dirname(path), sweep.snapshot.unlisted)
    is_output = sweep.snapshot.is_output.get(covering(path, sweep.snapshot.is_output), False)
    return is_output or bool(folder and folders.is_output(folder))


def _walk(top: str, sweep: Sweep) -> Iterator[tuple[str, Version]]:
    """List a path and all below it, a repository's own folder included, but no output.

    It stops once the files alone could not fit the store. The folders left are only watched.
    """
    waiting, entries_left = [top], sweep.keeper.room // BLOCK
    while waiting:
        path = waiting.pop()
        if not (version := Version.at(path)):
            continue
        if version.is_folder:
            is_own = path == state.state_folder()
            if is_own or folders.is_output(path) or sweep.snapshot.is_output.get(path):
                sweep.snapshot.unlisted.add(path)
                continue
            with suppress(OSError):
                names = os.listdir(path)
                if ".git" in names and not is_too_wide(path):
                    sweep.add_root(path)
                version.size = len(names)
                if len(names) <= entries_left:
                    entries_left -= len(names)
                    waiting += [os.path.join(path, name) for name in names]
                    version.digest = LISTED
        yield path, version


def _clean_files(files: dict[str, Version], sweep: Sweep) -> set[str]:
    """Pick the files that git has as they are, since it lists no change to them."""
    repos = sweep.snapshot.repos
    listed = {
        path
        for root, repo in repos.items()
        for path in (*repo.loose, *repo.hidden, os.path.join(root, ".git"))
    }
    clean = set()
    for path, version in files.items():
        root = covering(os.path.dirname(path), repos)
        if root and not version.is_folder and len(covering(path, listed)) <= len(root):
            clean.add(path)
    return clean


def _hold(
    files: dict[str, Version], in_place: set[str], sweep: Sweep, begun: RunningCall
) -> list[str]:
    """Link or copy the files that the sweep has not kept, smallest first. Return those left out."""
    keeper, snapshot = sweep.keeper, sweep.snapshot
    folder = keeper.store.path(f"held/{running.name_of(begun.call)}")
    room, left_out = keeper.room, []
    if sum(version.size for version in files.values()) > LARGE_FILE:
        room -= _taken(keeper.store, begun)
    for path in sorted(files, key=lambda path: (path in snapshot.clean, files[path].size)):
        version = snapshot.files[path]
        if version.is_folder:
            left_out += [] if version.digest else [path]
            continue
        room -= max(version.size, BLOCK)
        if version.digest or not keeper.may_keep(path):
            continue
        can_link = version.is_file and not covering(path, in_place)
        if room >= 0 and can_link and _link(path, folder, len(begun.held)):
            begun.held.append(path)
            continue
        if room >= 0:
            keeper.keep(path, version)
        if not version.digest:
            left_out.append(path)
    return left_out


def _taken(store: Store, begun: RunningCall) -> int:
    """Add up what recent losses and other running calls need. This call must not push them out."""
    versions: dict[tuple[int, ...], Version] = {}
    for each in running.look(store, but=running.name_of(begun.call)):
        named = [v for path, v in each.before.files.items() if covering(path, each.before.named)]
        versions |= {version.stamp: version for version in named}
    yesterday = time.time_ns() - 24 * 60 * 60 * 10**9
    marks = store.records(b'"kind":"loss"', log=MARKS)
    for loss in takewhile(lambda mark: mark["time"] > yesterday, marks):
        changes = [FileChange.from_json(each["change"]) for each in loss["files"]]
        lost = [change.before for change in changes if not os.path.lexists(change.path)]
        versions |= {version.stamp: version for version in lost if version and version.digest}
    return sum(version.size for version in versions.values())


def _link(path: str, folder: str, number: int) -> bool:
    try:
        if not number:
            state.make_folder(folder)
        os.link(path, os.path.join(folder, str(number)))
    except FileExistsError:  # the hook is registered twice
        return True
    except OSError:  # another file system, or one without links
        return False
    return True


def _was_denied(sweep: Sweep, begun: RunningCall, paths: set[str]) -> bool:
    """Whether this session has already been stopped from destroying these paths, and note it."""
    store, name = sweep.keeper.store, fingerprint(repr([begun.call.session, sorted(paths)]))
    earlier = store.load(f"denied/{name}")
    if earlier is None:
        store.save(f"denied/{name}", {"call": begun.call.id})
    return earlier is not None and earlier["call"] != begun.call.id
