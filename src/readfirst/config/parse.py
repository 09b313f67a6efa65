"""Reads and validates config files."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from readfirst.quick.system.disk import Unreadable, read_text
from readfirst.system.terminal import printable

Globs = list[str]
KEYS: dict[str, Any] = {
    "mode": Literal["deny", "ask", "warn", "off"],
    "exempt": Globs,
    "edit": Literal["seen", "full"],
    "shell": bool,
    "dropped_tests": bool,
    "placeholders": bool,
    "backups": bool,
    "backup_max_mb": int,
    "backup_exclude": Globs,
}


@dataclass
class Parsed:
    values: dict[str, object] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    maybe_excluded: list[str] = field(default_factory=list)
    are_backups_off: bool = False
    complete: bool = True  # false where a library that a key needs is not installed yet

    def add(self, source: str, fields: dict[str, object]) -> None:
        for key, value in fields.items():
            try:
                self.values[key.lower()] = _validate(key.lower(), value)
            except (ValueError, ImportError) as error:
                lacks = isinstance(error, ImportError)
                self.ignore(
                    f"{source}: `{key}` needs the plugin's packages"
                    if lacks
                    else f"{source}: {error}"
                )
                self.complete &= not lacks
                if key.lower() not in KEYS or key.lower() in ("backups", "backup_exclude"):
                    self.keep_less(f"{key} = {value}")

    def keep_less(self, text: str) -> None:
        """Make sure that a slip in some text cannot make the history keep more than was meant.

        Any word of it may have been a glob to exclude. The other files are still kept.
        """
        words = [word for word in re.split(r"""[\s,="'“”‘’]+""", text) if word[:1] not in "!#"]
        globs = {
            form for word in words for form in (word, word.strip("[]{}\\")) if form.strip("[]{}")
        }
        self.maybe_excluded += sorted(glob for glob in globs if not glob.endswith("\\"))
        if re.search(r"""^\s*(backups?\b(?!\W*true)|mode\W*off)""", text, re.I | re.M):
            self.are_backups_off = True

    def ignore(self, problem: str) -> None:
        self.problems.append(printable(f"{problem}. It is ignored."))


def parse(paths: list[str], mode: object) -> Parsed:
    """Merge the files, each over the one before, and `mode` over all of them."""
    parsed = Parsed()
    for path in paths:
        try:
            text = read_text(path)
            if text is None:
                raise Unreadable("is not a file")
            parsed.add(path, tomllib.loads(text))
        except Unreadable as error:
            parsed.ignore(f"{path} {error}")
            parsed.are_backups_off |= os.path.isfile(path)
        except (ValueError, RecursionError) as error:
            parsed.ignore(f"{path} is not valid TOML: {error}")
            parsed.keep_less(text or "")
    if mode:
        parsed.add("READFIRST_MODE", {"mode": mode})
    if parsed.maybe_excluded:
        parsed.values["maybe_excluded"] = parsed.maybe_excluded
    if parsed.are_backups_off:
        parsed.values["backups"] = False
    return parsed


def _validate(key: str, value: object) -> object:
    """Return the value as its key's type, or raise ValueError with the cause."""
    if key not in KEYS:
        raise ValueError(f"unknown key `{key}` (the keys are {', '.join(KEYS)})")
    wanted = KEYS[key]
    if isinstance(value, str):
        value = [value] if wanted is Globs else value.strip().lower()
    is_size = wanted is int and type(value) is int and value > 0
    if is_size or value in get_args(wanted) or (wanted is bool and isinstance(value, bool)):
        return value  # without pydantic, so these hold in a plugin that lacks its environment

    from pydantic import PositiveInt, TypeAdapter, ValidationError

    from readfirst.config.globs import matches

    try:
        valid: Any = TypeAdapter(PositiveInt if wanted is int else wanted).validate_python(value)
        if wanted is Globs:
            matches(valid, os.getcwd(), os.getcwd())
    except ValidationError as error:
        expected = "a list of globs" if wanted is Globs else error.errors()[0]["msg"]
        expected = expected.removeprefix("Input should be ").partition(", unable")[0]
        raise ValueError(f"`{key}` is {value!r}, but should be {expected}") from None
    except ValueError as error:
        raise ValueError(f"`{key}` has a bad glob ({error})") from None
    return valid
