"""The client's settings files."""

import sys
from pathlib import Path

from readfirst.client.folders import config_dir
from readfirst.client.registration import EVENTS, Settings

SCOPES = ("user", "project", "local")  # each overrides the one before
OLDEST_CLIENT = (2, 1, 118)  # the first with PostToolBatch
TESTED_CLIENT = (2, 1, 358)


def settings_path(scope: str, project: Path) -> Path:
    if scope == "user":
        return config_dir() / "settings.json"
    return project / ".claude" / ("settings.local.json" if scope == "local" else "settings.json")


def managed_settings_path() -> Path:
    folders = {
        "darwin": "/Library/Application Support/ClaudeCode",
        "win32": "C:/Program Files/ClaudeCode",
    }
    return Path(folders.get(sys.platform, "/etc/claude-code"), "managed-settings.json")


def shape_problem(settings: object) -> str | None:
    if not isinstance(settings, dict):
        return "the top level is not an object"
    if not isinstance(hooks := settings.get("hooks", {}), dict):
        return "`hooks` is not an object"
    bad = [event for event in EVENTS if not isinstance(hooks.get(event, []), list)]
    return f"`hooks.{bad[0]}` is not a list" if bad else None


def why_ignored(settings: Settings) -> str | None:
    """The client drops a whole file for one value of the wrong type. These are the usual ones."""
    permissions = settings.get("permissions", {})
    if not isinstance(permissions, dict):
        return "`permissions` is not an object"
    for key in ("allow", "ask", "deny"):
        if not isinstance(permissions.get(key, []), list):
            return f"`permissions.{key}` is not a list"
    if not isinstance(settings.get("cleanupPeriodDays", 0), int | float):
        return "`cleanupPeriodDays` is not a number"
    for event in EVENTS:
        for group in settings.get("hooks", {}).get(event, []):
            if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
                return f"an entry of `hooks.{event}` has no list of `hooks`"
    return None


def plugin_enabled(settings: Settings) -> bool | None:
    plugins = settings.get("enabledPlugins")
    states = plugins.items() if isinstance(plugins, dict) else ()
    return next((bool(on) for name, on in states if name.startswith("readfirst@")), None)
