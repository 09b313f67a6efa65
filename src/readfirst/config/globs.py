"""The config's globs, which read like .gitignore and may also reach outside the project."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache

from pathspec import GitIgnoreSpec

from readfirst.quick.client.tools import WORKTREES
from readfirst.quick.core.files import expand_home, inside
from readfirst.quick.system.disk import Disk

_PLAIN_FOLDER = re.compile(r"[^*?[]*(?:/|$)|")  # what comes before a glob's first wild part


def matches(globs: Sequence[str], path: str, project: str) -> bool:
    """Match a real path, first by its name in the project and then as an absolute path."""
    disk = Disk()
    root = disk.real(project)
    patterns = [glob.removeprefix("./") for glob in globs]
    in_project = inside(path, root)
    if in_project:
        name = os.path.relpath(path, root).replace(os.sep, "/")
        if name.startswith(WORKTREES):
            name = name.split("/", 3)[-1]
        verdict = _compiled(*patterns).check_file(name).include
        if verdict is not None:
            return verdict
    absolute = [each for glob in patterns for each in _absolute(glob, root, in_project, disk)]
    return _compiled(*absolute).match_file(os.path.splitdrive(path)[1])


@cache
def _compiled(*patterns: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)


def _absolute(pattern: str, root: str, in_project: bool, disk: Disk) -> Iterator[str]:
    """Rewrite a pattern for real paths, as the folder that it starts with may be a link."""
    glob = pattern.removeprefix("!")
    negation = "!" if pattern.startswith("!") else ""
    if not in_project and ("/" not in glob or glob.startswith("**/")):
        yield pattern  # it names no folder, so it holds anywhere
    folder = _PLAIN_FOLDER.findall(glob)[0]
    rest = glob.removeprefix(folder)
    starts = [os.path.join(root, folder.lstrip("/"))] if folder else []
    # `/tmp/` means the project's own tmp/, though the project may lie in /tmp.
    if not (in_project and re.fullmatch("/[^/]*/?", folder)):
        starts.append(expand_home(folder, disk.home))
    for start in filter(os.path.isabs, starts):
        real = os.path.splitdrive(disk.real(start))[1].replace(os.sep, "/")
        escaped = re.sub(r"[][*?]", r"\\\g<0>", real)
        yield f"{negation}{escaped}/{rest}" if rest else negation + escaped
