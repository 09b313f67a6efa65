"""Where the client keeps its own memory of a project, and which rule files it loads."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from readfirst.client.folders import config_dir, transcripts_dir
from readfirst.client.settings import SCOPES, settings_path
from readfirst.core.text import decode_like_client

INDEX_NAME = "MEMORY.md"
NOTE_TYPES = frozenset({"user", "feedback", "project", "reference"})
RULE_NAMES = ("CLAUDE.md", "CLAUDE.local.md")
RULES_FOLDER = "rules"

_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+\.md)\b", re.IGNORECASE)
_LARGEST_SETTINGS = 2**22


def memory_dir(project: Path) -> Path:
    """The folder may not exist. All worktrees and sub-folders of a repository share one."""
    for scope in reversed(SCOPES):
        if chosen := _chosen_folder(settings_path(scope, project)):
            if chosen.is_absolute():
                return chosen
            break  # The client drops a relative path, and asks no further settings file.
    return transcripts_dir(_repository(project)) / "memory"


def rule_files(project: Path) -> list[Path]:
    """Those that exist: the project's, then those of the folders above it, then the user's."""
    found = []
    for folder in (project, *project.parents):
        named = [*(folder / name for name in RULE_NAMES), folder / ".claude" / RULE_NAMES[0]]
        found += [path for path in named if os.path.lexists(path)]
        found += rules_under(folder / ".claude" / RULES_FOLDER)
    if not found and os.path.lexists(project / "AGENTS.md"):
        found.append(project / "AGENTS.md")
    if os.path.lexists(config_dir() / RULE_NAMES[0]):
        found.append(config_dir() / RULE_NAMES[0])
    return [*found, *rules_under(config_dir() / RULES_FOLDER)]


def imported_files(rule_file: Path, text: str) -> list[Path]:
    """The Markdown files that this text from a rule file pulls in with `@path`."""
    names = (os.path.expanduser(name.replace("\\ ", " ")) for name in _IMPORT.findall(text))
    paths = (Path(os.path.normpath(rule_file.parent / name)) for name in names)
    return [path for path in paths if os.path.isfile(path)]


def rules_under(top: Path) -> Iterator[Path]:
    visited = set()
    for folder, folders, names in os.walk(top, onerror=_unless_absent, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders.sort()
        yield from (Path(folder, name) for name in sorted(names) if name.lower().endswith(".md"))


def _unless_absent(error: OSError) -> None:
    if os.path.isdir(error.filename):
        raise error


def _chosen_folder(settings: Path) -> Path | None:
    try:
        chosen = json.loads(_small_file(settings))["autoMemoryDirectory"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return Path(os.path.expanduser(chosen)) if isinstance(chosen, str) and chosen else None


def _repository(project: Path) -> Path:
    """The main checkout of the repository that holds the project, or the project."""
    project = Path(os.path.realpath(project))
    for folder in (project, *project.parents):
        if not os.path.exists(folder / ".git"):
            continue
        git_dir = folder / _small_file(folder / ".git").removeprefix("gitdir:").strip()
        if shared := _small_file(git_dir / "commondir").strip():
            common = Path(os.path.realpath(git_dir / shared))
            return common.parent if common.name == ".git" else common
        return folder
    return project


def _small_file(path: Path) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            return decode_like_client(file.read(_LARGEST_SETTINGS))
    except OSError:
        return ""
