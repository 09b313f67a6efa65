"""Copies readfirst's skills to where the client finds them, and takes them away again.

A copy ends with a hash of its text. That tells it from a user's own skill and from one that they
edited, even in a clone on another machine. Only a copy that still matches is replaced or removed.
"""

import os
from contextlib import suppress
from pathlib import Path

import readfirst
from readfirst.client.folders import config_dir
from readfirst.quick.system.disk import text_or_none
from readfirst.quick.system.shims import fingerprint
from readfirst.setup import settings_file
from readfirst.system.atomic import write_atomically

_FILE = "SKILL.md"
_STAMP = "\n<!-- readfirst skill v1 "
_IGNORE_ALL = b"# Installed by readfirst for you alone.\n*\n"


def install(folder: Path) -> list[str]:
    """Add or update the skills beside the settings in `folder`. Return what to tell the user."""
    added, report = [], []
    for original in sorted(_bundled().glob(f"*/{_FILE}")):
        name = original.parent.name
        if theirs := _users_own(folder, name):
            report.append(f"/{name} is left as you have it in {theirs}")
            continue
        text = _stamped(original.read_text(encoding="utf-8"))
        if _text(folder / "skills" / name) != text:
            write_atomically(folder / "skills" / name / _FILE, text.encode())
        added.append(f"/{name}")
    _set_private(folder, not settings_file.is_registered(folder / "settings.json"))
    return [f"Skills: {', '.join(added)}", *report] if added else report


def uninstall(settings: Path) -> None:
    """Remove the skills beside a settings file, unless the other one there has the hook too."""
    folder = settings.parent
    others = {folder / "settings.json", folder / "settings.local.json"} - {settings}
    if any(map(settings_file.is_registered, others)):
        _set_private(folder, settings.name == "settings.json")
        return
    _set_private(folder, False)
    for skill in _copies(folder):
        (skill / _FILE).unlink()
        with suppress(OSError):  # the user has put more in it
            skill.rmdir()
            skill.parent.rmdir()


def _bundled() -> Path:
    """Find the originals: inside the package in a wheel, and beside src/ in a checkout."""
    package = Path(readfirst.__file__).parent
    return package / "skills" if (package / "skills").is_dir() else package.parents[1] / "skills"


def _users_own(folder: Path, name: str) -> Path | None:
    """Find a skill of the user's that ours would replace, or a command that it would hide."""
    skill = folder / "skills" / name
    if os.path.lexists(skill / _FILE) and not _is_copy(skill):
        return skill / _FILE
    if os.path.lexists(skill) and not skill.is_dir():
        return skill
    commands = (place / "commands" / f"{name}.md" for place in (folder, config_dir()))
    return next(filter(os.path.exists, commands), None)


def _set_private(folder: Path, private: bool) -> None:
    """Keep the copies out of git while only the local settings have the hook."""
    for skill in _copies(folder):
        ignore = skill / ".gitignore"
        if private and not os.path.lexists(ignore):
            ignore.write_bytes(_IGNORE_ALL)
        elif not private and ignore.is_file() and ignore.read_bytes() == _IGNORE_ALL:
            ignore.unlink()


def _copies(folder: Path) -> list[Path]:
    skills = (folder / "skills" / original.name for original in _bundled().iterdir())
    return list(filter(_is_copy, skills))


def _is_copy(skill: Path) -> bool:
    text = _text(skill)
    return text == _stamped(text.rpartition(_STAMP)[0])


def _text(skill: Path) -> str:
    """Read a skill with LF newlines, as git may have checked it out with others."""
    return (text_or_none(str(skill / _FILE)) or "").replace("\r\n", "\n")


def _stamped(text: str) -> str:
    return f"{text}{_STAMP}{fingerprint(text)} -->\n"
