"""The client's settings files: which of them it reads, and which it drops."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from readfirst.client.folders import config_dir, project_root, repository_root, start_folder
from readfirst.client.registration import EVENTS, Settings
from readfirst.quick.system.git import find_root

SCOPES = ("user", "project", "local")  # each overrides the one before, and "managed" all of them
OLDEST_CLIENT = (2, 1, 118)  # the first with PostToolBatch
FAIL_CLOSED_CLIENT = (2, 1, 295)  # the first with onFailure
TESTED_CLIENT = (2, 1, 358)
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
MANAGED_FOLDER = Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))


class Source(NamedTuple):
    """A settings file that the client reads, with what it holds."""

    scope: str
    path: Path
    settings: Settings

    def variable(self, name: str) -> object:
        """The value that the file gives to an environment variable, if any."""
        block = self.settings.get("env")
        return block.get(name) if isinstance(block, dict) else None


def settings_path(scope: str, project: Path) -> Path:
    if scope == "user":
        return config_dir() / "settings.json"
    return project / ".claude" / ("settings.local.json" if scope == "local" else "settings.json")


def settings_root() -> Path:
    """The folder whose settings a client started here would read, or else its repository's.

    Outside a repository, the client reads no `.claude/` above the folder that it starts in.
    """
    start = start_folder()
    return project_root() if find_root(str(start)) else start


def files_read_in(start: Path) -> dict[Path, str]:
    """Map the files that a client started in a folder reads to their scopes, weakest first.

    From a subfolder it reads the repository's local settings, but not its shared ones.
    """
    drop_ins = sorted(MANAGED_FOLDER.glob("managed-settings.d/[!.]*.json"))
    files = {settings_path("user", start): "user"}
    if not is_personal(start):
        files[settings_path("project", start)] = "project"
    files[settings_path("local", repository_root(start))] = "local"
    files[settings_path("local", start)] = "local"
    return files | dict.fromkeys([MANAGED_FOLDER / "managed-settings.json", *drop_ins], "managed")


def is_personal(project: Path) -> bool:
    """Whether a folder's shared settings are really the user's, as in the home folder."""
    shared, personal = settings_path("project", project), settings_path("user", project)
    return os.path.realpath(shared) == os.path.realpath(personal)


def shape_problem(settings: object) -> str | None:
    """Say why hooks cannot be added to a parsed file, if they cannot."""
    if not isinstance(settings, dict):
        return "the top level is not an object"
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        return "`hooks` is not an object"
    for event in EVENTS:
        if not isinstance(hooks.get(event, []), list):
            return f"`hooks.{event}` is not a list"
    return None


def why_ignored(settings: Settings) -> str | None:
    """Find one of the usual values of a wrong type, for which the client drops a whole file."""
    permissions = settings.get("permissions", {})
    if not isinstance(permissions, dict):
        return "`permissions` is not an object"
    for key in ("allow", "ask", "deny"):
        if not isinstance(permissions.get(key, []), list):
            return f"`permissions.{key}` is not a list"
    if not isinstance(settings.get("cleanupPeriodDays", 0), int | float):
        return "`cleanupPeriodDays` is not a number"
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
                return f"an entry of `hooks.{event}` has no list of `hooks`"
    return None
