"""The optional config: the project's file over the user's, and READFIRST_MODE over both."""

import os
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from readfirst.core.changes import Change
from readfirst.core.files import expand_home, inside
from readfirst.system import state
from readfirst.system.disk import Disk, Opaque, read_text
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


def load(project: str) -> tuple[Config, list[str]]:
    """The config, and its problems. A key with a problem is left out, so the guard stays on."""
    values: dict[str, Any] = {}
    problems: list[str] = []
    for source, fields in _sources(project, problems):
        for key, value in fields.items():
            try:
                values[key.lower()] = _validate(key.lower(), value)
            except (ValueError, ImportError) as error:
                problems.append(f"{source}: {error}. It is ignored.")
    return Config(**values), list(map(printable, problems))


def _sources(project: str, problems: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in state.config_files(project):
        import tomllib

        try:
            if (text := read_text(path)) is None:
                raise Opaque("is not a file")
            yield path, tomllib.loads(text)
        except Opaque as error:
            problems.append(f"{path} {error}. It is ignored.")
        except (ValueError, RecursionError) as error:
            problems.append(f"{path} is not valid TOML: {error}. It is ignored.")
    if mode := os.environ.get("READFIRST_MODE"):
        yield "READFIRST_MODE", {"mode": mode}


def _validate(key: str, value: object) -> object:
    from pydantic import TypeAdapter, ValidationError

    if key not in Config._fields:
        raise ValueError(f"unknown key `{key}` (the keys are {', '.join(Config._fields)})")
    if isinstance(value, str):
        value = (value,) if key == "exempt" else value.strip().lower()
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
    home = disk.real(disk.home).replace(os.sep, "/") if disk.home else ""
    patterns = [expand_home(glob, home).removeprefix("./") for glob in globs]
    absolute = [pattern for pattern in patterns if os.path.isabs(pattern)]
    if inside(path, root):
        if GitIgnoreSpec.from_lines(patterns).match_file(os.path.relpath(path, root)):
            return True
    else:  # such globs name no folder, so they hold anywhere
        absolute += [p for p in patterns if "/" not in p or p.startswith("**/")]
    return GitIgnoreSpec.from_lines(absolute).match_file(path)
