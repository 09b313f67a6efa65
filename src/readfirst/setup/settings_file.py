"""Reading and changing one settings file: under a lock, in one step, and in its own encoding."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from readfirst.client import registration
from readfirst.client import settings as client
from readfirst.client.registration import Hooks, Settings
from readfirst.setup.json_text import rewrite
from readfirst.system import state
from readfirst.system.atomic import write_atomically
from readfirst.system.errors import UserError
from readfirst.system.shims import fingerprint

MAX_BYTES = 4 * 1024 * 1024
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


class SettingsFile(NamedTuple):
    path: Path
    settings: Settings
    text: str | None = None  # None where there is no file
    mark: bytes = b""

    def why_ignored(self) -> str | None:
        if self.mark == codecs.BOM_UTF16_BE:
            return f"Claude Code ignores {self.path}, as it is in big-endian UTF-16"
        reason = client.why_ignored(self.settings)
        return reason and f"Claude Code ignores {self.path}, as {reason}"

    def save(self, text: str) -> None:
        write_atomically(self.path, self.mark + text.encode(_MARKS[self.mark], "backslashreplace"))


def read(path: Path) -> SettingsFile:
    if not path.exists():
        return SettingsFile(path, {})
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is not a file of at most {MAX_BYTES >> 20} MB")
    data = path.read_bytes()
    mark = next(mark for mark in _MARKS if data.startswith(mark))
    try:
        text = data[len(mark) :].decode(_MARKS[mark])
        settings = json.loads(text, parse_constant=_refuse) if text.strip() else {}
        problem = client.shape_problem(settings)
    except UnicodeDecodeError as error:
        problem = f"byte {error.start + len(mark)} is not valid {error.encoding.upper()}"
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})"
    except (ValueError, RecursionError) as error:
        problem = f"not valid JSON ({error})"
    if problem:
        raise UserError(f"{path}: {problem}")
    return SettingsFile(path, settings, text, mark)


def _refuse(constant: str) -> None:
    raise ValueError(f"it has {constant}")


def register(path: Path, hooks: Hooks) -> bool:
    """Whether anything changed."""
    with _locked(path) as receipt:
        file = read(path)
        wanted = registration.added(file.settings, hooks)
        if wanted == file.settings:
            return False
        if not registration.entries(file.settings):
            # What was empty before cannot be told later from what we leave empty.
            members = {**file.settings.get("hooks", {}), "hooks": file.settings.get("hooks")}
            empty = [name for name, value in members.items() if value in ([], {})]
            blank = None if file.settings else file.text
            found = {"empty": empty, "blank": blank, "had_folder": path.parent.exists()}
            state.append(receipt, found, restart=True)
        file.save(rewrite(file.text if file.settings and file.text else "{}\n", wanted))
    return True


def unregister(path: Path) -> bool:
    """Whether anything changed. A file or folder that `register` made goes again."""
    with _locked(path) as receipt:
        file = read(path)
        if file.text is None or not registration.entries(file.settings):
            return False
        found = next(iter(state.records(receipt)), {})
        wanted = registration.removed(file.settings, keep=found.get("empty", []))
        if not wanted and found.get("blank") is not None:
            file.save(found["blank"])
        elif wanted or path.is_symlink():
            file.save(rewrite(file.text, wanted))
        else:
            path.unlink()
            if found.get("had_folder") is False:
                with suppress(OSError):
                    path.parent.rmdir()
        Path(receipt).unlink(missing_ok=True)
    return True


@contextmanager
def _locked(path: Path) -> Iterator[str]:
    """Gives the path of the file's receipt. The lock stays out of the user's project."""
    folder = user_state_path("readfirst", appauthor=False) / "installs"
    with suppress(OSError):
        state.make_folder(str(folder))
    if not os.access(folder, os.W_OK):
        folder = Path(state.private_temp())
    name = fingerprint(os.path.realpath(path))
    try:
        with FileLock(folder / f"{name}.lock", timeout=20, mode=0o600):
            yield str(folder / f"{name}.jsonl")
    except Timeout:
        raise UserError(f"another readfirst is changing {path}. Try again.") from None
