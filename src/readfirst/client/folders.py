"""Where the client keeps things, and which project a terminal is in."""

import os
import re
import string
import struct
import unicodedata
from pathlib import Path

from readfirst.quick.system import environment
from readfirst.quick.system.disk import text_or_none

_LONGEST_SLUG = 200


def config_dir() -> Path:
    return Path(environment.client_folder())


def start_folder() -> Path:
    """Return the folder that the running client started in, or that one would start in now."""
    return Path(environment.project()).absolute()


def project_root() -> Path:
    """Return CLAUDE_PROJECT_DIR, else the closest folder with `.claude/` or `.git`, or the cwd."""
    if environment.project():
        return start_folder()
    cwd = Path.cwd()
    personal = {os.path.realpath(Path.home() / ".claude"), os.path.realpath(config_dir())}
    for folder in (cwd, *cwd.parents):
        settings = folder / ".claude"
        if os.path.isdir(settings) and os.path.realpath(settings) not in personal:
            return folder
        if os.path.exists(folder / ".git"):
            return folder
    return cwd


def repository_root(folder: Path) -> Path:
    """Return the main checkout of the git repository around a folder, or else the folder itself.

    All the worktrees of a repository share that checkout's memory and local settings.
    """
    for checkout in (folder, *folder.parents):
        if not os.path.exists(checkout / ".git"):
            continue
        git_dir = checkout / _git_pointer(checkout / ".git").removeprefix("gitdir:").strip()
        if shared := _git_pointer(git_dir / "commondir"):
            common = Path(os.path.realpath(git_dir / shared))
            return common.parent if common.name == ".git" else common
        return checkout
    return folder


def _git_pointer(path: Path) -> str:
    """Read a file in which git names another folder. It is empty if there is no such file."""
    return (text_or_none(str(path)) or "").strip()


def transcripts_dir(project: Path) -> Path:
    """Return the folder of a project's sessions."""
    # The client honours a fixed name only inside a config folder that was chosen too.
    name = environment.transcripts_name() or _slug(os.path.realpath(project))
    return Path(environment.client_folder(), "projects", name)


def _slug(path: str) -> str:
    """Name a project's folder as the client does, which counts and hashes UTF-16 code units."""
    data = unicodedata.normalize("NFC", path).encode("utf-16-le", "surrogatepass")
    units = struct.unpack(f"<{len(data) // 2}H", data)
    slug = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _LONGEST_SLUG:
        return slug
    digest = 0
    for unit in units:
        digest = (digest * 31 + unit) % 2**32
    return f"{slug[:_LONGEST_SLUG]}-{_base36(min(digest, 2**32 - digest))}"


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + (string.digits + string.ascii_lowercase)[digit]
