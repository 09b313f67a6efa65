"""Where the client keeps things, and which project a terminal is in."""

import os
import re
import string
import struct
import unicodedata
from pathlib import Path

_LONGEST_SLUG = 200


def config_dir() -> Path:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(os.path.expanduser(chosen)).absolute() if chosen else Path.home() / ".claude"


def project_root() -> Path:
    """CLAUDE_PROJECT_DIR, else the nearest folder with `.claude/` or `.git`, else the cwd."""
    if chosen := os.environ.get("CLAUDE_PROJECT_DIR"):
        return Path(chosen).absolute()
    cwd = Path.cwd()
    personal = {os.path.realpath(Path.home() / ".claude"), os.path.realpath(config_dir())}
    for folder in (cwd, *cwd.parents):
        settings = folder / ".claude"
        if os.path.isdir(settings) and os.path.realpath(settings) not in personal:
            return folder
        if os.path.exists(folder / ".git"):
            return folder
    return cwd


def transcripts_dir(project: Path) -> Path:
    # The client honours a fixed name only inside a config folder that was chosen too.
    name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return config_dir() / "projects" / (name or _slug(os.path.realpath(project)))


def _slug(path: str) -> str:
    # The client is written in JavaScript, so it counts and hashes UTF-16 code units.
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
