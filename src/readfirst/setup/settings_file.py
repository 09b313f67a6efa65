"""Reads and changes one settings file: under a lock, in one step, and in its own encoding."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from readfirst.client import registration
from readfirst.client.registration import Hooks, Settings
from readfirst.client.settings import shape_problem, why_ignored
from readfirst.quick.system import state
from readfirst.quick.system.shims import fingerprint
from readfirst.setup.json_text import rewrite
from readfirst.system.atomic import write_atomically
from readfirst.system.errors import UserError

MAX_BYTES = 4 * 1024 * 1024
_CLIENT_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")
# The client reads any other 8-bit encoding as UTF-8. This carries such bytes through unchanged.
_KEEP_BYTES = "surrogateescape"


class SettingsFile(NamedTuple):
    path: Path
    settings: Settings
    text: str | None = None  # None where there is no file
    encoding: str = "utf-8"

    def why_ignored(self) -> str | None:
        reason = why_ignored(self.settings)
        return reason and f"Claude Code ignores {self.path}, as {reason}"

    def save(self, text: str) -> None:
        try:
            data = text.encode(self.encoding, _KEEP_BYTES)
        except UnicodeError as error:
            raise UserError(f"{self.path} cannot be written back as it was: {error}") from None
        write_atomically(self.path, data)


class _Receipt(NamedTuple):
    """What was there before the first install, which cannot be told later from what we added."""

    empty: list[str]  # the events that had an empty list, and "hooks" if it was empty
    blank: str | None  # the text of a file that held no settings
    had_folder: bool


def read(path: Path) -> SettingsFile:
    """Parse a settings file, which need not exist. One that we could not change is refused."""
    if not path.exists() or path.is_char_device():  # the client's sandbox puts /dev/null there
        return SettingsFile(path, {})
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is not a file of at most {MAX_BYTES >> 20} MB")
    try:
        text, encoding = _decode(path.read_bytes())
        settings = json.loads(text, parse_constant=_refuse) if text.strip() else {}
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UserError(f"{path}: not valid JSON at {place} ({error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from None
    if problem := shape_problem(settings):
        raise UserError(f"{path}: {problem}")
    return SettingsFile(path, settings, text, encoding)


def _decode(data: bytes) -> tuple[str, str]:
    """Return a file's text, and the encoding that gives the very same bytes back."""
    encoding = json.detect_encoding(data)
    if encoding in _CLIENT_ENCODINGS:
        text = data.decode(encoding, _KEEP_BYTES)
        if text.encode(encoding, _KEEP_BYTES) == data:
            return text, encoding
    raise ValueError(
        "Claude Code does not read UTF-32, or UTF-16 that is big-endian or has no BOM. "
        "Save it as UTF-8."
    )


def _refuse(constant: str) -> None:
    raise ValueError(f"not valid JSON (it has {constant})")


def is_registered(path: Path) -> bool:
    """Whether a file has the hook. One that cannot be read has not."""
    try:
        return bool(registration.entries(read(path).settings))
    except (UserError, OSError):
        return False


def register(path: Path, hooks: Hooks) -> bool:
    """Put a registration in a file, and return whether that changed it."""
    with _locked(path) as receipt_path:
        file = read(path)
        wanted = registration.added(file.settings, hooks)
        if wanted == file.settings:
            return False
        if not registration.entries(file.settings):
            state.append(receipt_path, _receipt_for(file)._asdict(), restart=True)
        text = file.text if file.text and file.settings else "{}\n"
        file.save(rewrite(text, wanted))
    return True


def unregister(path: Path) -> bool:
    """Take the hook out, with any file or folder made for it. Return whether it was there."""
    with _locked(path) as receipt_path:
        file = read(path)
        if file.text is None or not registration.entries(file.settings):
            return False
        receipt = _saved_receipt(receipt_path)
        wanted = registration.removed(file.settings, keep=receipt.empty)
        if not wanted and receipt.blank is not None:
            file.save(receipt.blank)
        elif wanted or path.is_symlink():
            file.save(rewrite(file.text, wanted))
        else:
            path.unlink()
            if not receipt.had_folder:
                with suppress(OSError):
                    path.parent.rmdir()
        Path(receipt_path).unlink(missing_ok=True)
    return True


def _receipt_for(file: SettingsFile) -> _Receipt:
    hooks = file.settings.get("hooks", {})
    empty = [event for event, groups in hooks.items() if groups == []]
    if "hooks" in file.settings and not hooks:
        empty.append("hooks")
    return _Receipt(empty, None if file.settings else file.text, file.path.parent.exists())


def _saved_receipt(path: str) -> _Receipt:
    record = next(iter(state.records(path)), {})
    return _Receipt(record.get("empty", []), record.get("blank"), record.get("had_folder", True))


@contextmanager
def _locked(path: Path) -> Iterator[str]:
    """Lock a settings file, and give the path of its receipt. Both stay out of the project."""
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
