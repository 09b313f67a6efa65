"""The optional config: the project's file over the user's, and READFIRST_MODE over both."""

from __future__ import annotations

import os

from readfirst import __version__
from readfirst.quick.system import environment, state
from readfirst.quick.system.disk import text_or_none
from readfirst.quick.system.shims import dumps, fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.quick.system.state import Record

FILE_NAME = "readfirst.toml"


class Config:
    """Every key with its default. `config.parse` says which values each may take."""

    mode: str = "deny"
    exempt: Sequence[str] = ()
    edit: str = "seen"
    shell: bool = True
    dropped_tests: bool = True
    placeholders: bool = True
    backups: bool = True
    backup_max_mb: int = 1024
    backup_exclude: Sequence[str] = ()
    maybe_excluded: Sequence[str] = ()  # no key: what a file with a slip may have meant to exclude

    def __init__(self, root: str, values: Record, problems: Sequence[str]) -> None:
        vars(self).update(values)
        self.root = root  # the folder that globs start from
        self.problems = problems  # one line for each key or file that was left out

    def matches(self, globs: Sequence[str], path: str) -> bool:
        """Whether a real path matches one of the config's lists of globs."""
        if not globs:
            return False
        from readfirst.config.globs import matches

        return matches(globs, path, self.root)

    def excludes(self, path: str) -> bool:
        """Whether a file must not be copied. In doubt it must not."""
        globs = [*self.backup_exclude, *self.maybe_excluded]
        try:
            return self.matches(globs, path)
        except (ImportError, ValueError):  # a plugin without its packages, or a bad glob
            return any(_may_match(glob, path) for glob in globs)


def _may_match(glob: str, path: str) -> bool:
    """Whether a path has all the plain parts of a glob, as it must if it matches."""
    plain = glob.partition("[")[0].translate(dict.fromkeys(b"*?/\\~", "\0")).split("\0")
    return all(part in path for part in plain if part != ".")


def load(project: str, mode: object = None) -> Config:
    """Read the config. A key with a problem is left out, so the guard stays on.

    `mode` stands in for READFIRST_MODE.
    """
    mode = mode or environment.mode()
    root = find_root(project) or project
    folders = (state.user_folder("config"), os.path.join(root, ".claude"))
    paths = [os.path.join(folder, FILE_NAME) for folder in folders if folder]
    paths = [path for path in paths if os.path.exists(path)]
    if not paths and not mode:
        return Config(root, {}, [])
    parsed = _parse_once(paths, mode)
    return Config(root, parsed["values"], parsed["problems"])


def find_root(folder: str) -> str | None:
    """Find the nearest folder with a config, up to the top of the repository."""
    while not os.path.exists(os.path.join(folder, ".claude", FILE_NAME)):
        above = os.path.dirname(folder)
        if above in (folder, environment.home()) or os.path.exists(os.path.join(folder, ".git")):
            return None
        folder = above
    return folder


def _parse_once(paths: list[str], mode: object) -> Record:
    """Parse the files, or reuse the last result if their text is still the same.

    Importing a TOML parser would double the time of every hook call.
    """
    texts = [text_or_none(path) for path in paths]
    key = fingerprint(dumps([__version__, str(mode), texts]))
    saved = os.path.join(state.state_folder(), "config", f"{fingerprint(dumps(paths))}.jsonl")
    for record in state.records(saved):
        if record.get("key") == key and {"values", "problems"} <= record.keys():
            return record

    from contextlib import suppress

    from readfirst.config.parse import parse

    parsed = parse(paths, mode)
    record = {"key": key, "values": parsed.values, "problems": parsed.problems}
    if parsed.complete:
        with suppress(OSError):
            state.append(saved, record, restart=True)
    return record
