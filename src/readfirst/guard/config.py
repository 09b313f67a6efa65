"""The optional config: the project's file over the user's, and READFIRST_MODE over both."""

import os
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args

from readfirst.client.tools import WORKTREES
from readfirst.core.changes import Change
from readfirst.core.files import expand_home, inside
from readfirst.system import state
from readfirst.system.disk import Disk, Unreadable, read_text
from readfirst.system.terminal import printable


class Config(NamedTuple):
    mode: Literal["deny", "ask", "warn", "off"] = "deny"
    exempt: tuple[str, ...] = ()
    edit: Literal["seen", "full"] = "seen"
    shell: bool = True

    def covers(self, change: Change, project: str) -> bool:
        if self.mode == "off" or (change.by_shell and not self.shell):
            return False
        return not (self.exempt and _matches(self.exempt, change.path, project))


def load(project: str, mode: object = None) -> tuple[Config, list[str]]:
    """The config, and its problems. A key with a problem is left out, so the guard stays on."""
    values: dict[str, Any] = {}
    problems: list[str] = []
    for source, fields in _sources(project, mode or os.environ.get("READFIRST_MODE"), problems):
        for key, value in fields.items():
            try:
                values[key.lower()] = _validate(key.lower(), value)
            except (ValueError, ImportError) as error:
                problems.append(f"{source}: {error}. It is ignored.")
    return Config(**values), list(map(printable, problems))


def _sources(
    project: str, mode: object, problems: list[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in state.config_files(project):
        import tomllib

        try:
            if (text := read_text(path)) is None:
                raise Unreadable("is not a file")
            yield path, tomllib.loads(text)
        except Unreadable as error:
            problems.append(f"{path} {error}. It is ignored.")
        except (ValueError, RecursionError) as error:
            problems.append(f"{path} is not valid TOML: {error}. It is ignored.")
    if mode:
        yield "READFIRST_MODE", {"mode": mode}


def _validate(key: str, value: object) -> object:
    if key not in Config._fields:
        raise ValueError(f"unknown key `{key}` (the keys are {', '.join(Config._fields)})")
    if isinstance(value, str):
        value = (value,) if key == "exempt" else value.strip().lower()
    if value in get_args(Config.__annotations__[key]) or (key == "shell" and type(value) is bool):
        return value  # so these hold in a plugin that lacks its environment
    from pydantic import TypeAdapter, ValidationError

    try:
        valid = TypeAdapter(Config.__annotations__[key]).validate_python(value)
        if key == "exempt":
            _matches(valid, os.getcwd(), os.getcwd())
    except ValidationError as error:
        expected = "a list of globs" if key == "exempt" else error.errors()[0]["msg"]
        expected = expected.removeprefix("Input should be ").partition(", unable")[0]
        raise ValueError(f"`{key}` is {value!r}, but should be {expected}") from None
    except ValueError as error:
        raise ValueError(f"`{key}` has a bad glob ({error})") from None
    return valid


def _matches(globs: tuple[str, ...], path: str, project: str) -> bool:
    """As in .gitignore, from the project's root. Absolute and `~/` globs reach outside it."""
    from pathspec import GitIgnoreSpec

    disk = Disk()
    root = disk.real(project)
    patterns = [glob.removeprefix("./") for glob in globs]
    if within := inside(path, root):
        name = os.path.relpath(path, root).replace(os.sep, "/")
        name = name.split("/", 3)[-1] if name.startswith(WORKTREES) else name
        if (verdict := GitIgnoreSpec.from_lines(patterns).check_file(name).include) is not None:
            return verdict
    absolute = [each for glob in patterns for each in _absolute(glob, root, within, disk)]
    return GitIgnoreSpec.from_lines(absolute).match_file(os.path.splitdrive(path)[1])


def _absolute(pattern: str, root: str, within: bool, disk: Disk) -> Iterator[str]:
    """The pattern as one for real paths: the folder that it starts with may be a link."""
    negation, glob = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if not within and ("/" not in glob or glob.startswith("**/")):
        yield pattern  # it names no folder, so it holds anywhere
    folder, rest = re.findall(r"(?s)^([^*?[]*(?:/|$)|)(.*)", glob)[0]
    starts = [os.path.join(root, folder.lstrip("/"))] if folder else []
    # `/tmp/` means the project's own tmp/, though the project may lie in /tmp.
    if not (within and re.fullmatch("/[^/]*/?", folder)):
        starts.append(expand_home(folder, disk.home))
    for start in filter(os.path.isabs, starts):
        real = os.path.splitdrive(disk.real(start))[1].replace(os.sep, "/")
        yield negation + re.sub(r"[][*?]", r"\\\g<0>", real) + (rest and f"/{rest}")
