"""The client's settings files, and readfirst's registration in them."""

import copy
import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from readfirst.client import payload
from readfirst.client.folders import config_dir
from readfirst.client.tools import WRITERS

Settings = dict[str, Any]
Handler = dict[str, Any]

HOOK = "readfirst-hook"
SCOPES = ("user", "project", "local")  # each overrides the one before
OLDEST_CLIENT = (2, 1, 118)  # the first with PostToolBatch
TESTED_CLIENT = (2, 1, 358)
# For each event, its matcher and its timeout in seconds. Without a timeout, the client gives
# SessionEnd 1.5 s. The plugin's first SessionStart prepares its environment.
_EVENTS = {
    payload.BEFORE_TOOL: ("|".join((*WRITERS, "Bash")), 120),
    payload.AFTER_TOOL: ("|".join(WRITERS), 30),
    payload.AFTER_MESSAGE: (None, 30),
    payload.SESSION_START: (None, 180),
    payload.SESSION_END: (None, 30),
}
_WEAKENING = {"async", "asyncRewake", "if", "once"}  # with these, a handler misses calls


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


def launching(executable: str) -> Handler:
    """With `args`, the client starts no shell. Clients that ignore it still get a sound line."""
    executable = executable.replace(os.sep, "/")
    if shlex.quote(executable) == executable:
        return {"command": executable, "args": []}
    return {"command": shlex.quote(executable)}


def registration(launch: Handler) -> dict[str, list[dict[str, Any]]]:
    """The value of `hooks`, with nothing but readfirst in it."""
    return {
        event: [
            {
                **({"matcher": matcher} if matcher else {}),
                "hooks": [{"type": "command", **launch, "timeout": timeout}],
            }
        ]
        for event, (matcher, timeout) in _EVENTS.items()
    }


def shape_problem(settings: object) -> str | None:
    if not isinstance(settings, dict):
        return "the top level is not an object"
    if not isinstance(hooks := settings.get("hooks", {}), dict):
        return "`hooks` is not an object"
    bad = [event for event in _EVENTS if not isinstance(hooks.get(event, []), list)]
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
    for event in _EVENTS:
        for group in settings.get("hooks", {}).get(event, []):
            if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
                return f"an entry of `hooks.{event}` has no list of `hooks`"
    return None


def ours(settings: Settings) -> Iterator[tuple[str, dict[str, Any], Handler]]:
    """Each of readfirst's handlers, with its event and its group."""
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for handler in handlers if isinstance(handlers, list) else ():
                if isinstance(handler, dict) and _is_ours(handler):
                    yield event, group, handler


def is_current(settings: Settings) -> bool:
    """Whether each event is registered once, with this release's matcher and a timeout."""
    found = [
        (event, group.get("matcher"), "timeout" in handler and not handler.keys() & _WEAKENING)
        for event, group, handler in ours(settings)
    ]
    wanted = [(event, matcher, True) for event, (matcher, _) in _EVENTS.items()]
    return len(found) == len(wanted) and all(entry in found for entry in wanted)


def register(settings: Settings, launch: Handler) -> Settings:
    """A copy with this release's registration, in the place of any earlier one."""
    result = unregister(settings, keep=[*_EVENTS, "hooks"])
    for event, [group] in registration(launch).items():
        before = settings.get("hooks", {}).get(event, [])
        own = [g for e, g, _ in ours(settings) if e == event and len(g["hooks"]) == 1]
        groups = result.setdefault("hooks", {}).setdefault(event, [])
        groups.insert(before.index(own[0]) if own else len(groups), group)
    return result


def unregister(settings: Settings, keep: list[str]) -> Settings:
    """A copy without readfirst. What that leaves empty goes too, unless `keep` names it."""
    result = copy.deepcopy(settings)
    for event, group, handler in list(ours(result)):
        hooks = result["hooks"]
        group["hooks"].remove(handler)
        if not group["hooks"]:
            hooks[event] = [other for other in hooks[event] if other is not group]
        if not hooks[event] and event not in keep:
            del hooks[event]
        if not hooks and "hooks" not in keep:
            del result["hooks"]
    return result


def plugin_enabled(settings: Settings) -> bool | None:
    plugins = settings.get("enabledPlugins")
    states = plugins.items() if isinstance(plugins, dict) else ()
    return next((bool(on) for name, on in states if name.startswith("readfirst@")), None)


def _is_ours(handler: Handler) -> bool:
    command = str(handler.get("command", "")).replace("\\", "/")
    try:
        words = [command] if "args" in handler else shlex.split(command)
    except ValueError:
        words = [command]
    program = next((word for word in words if not re.match(r"\w+=", word)), "")
    return program.rpartition("/")[2].lower().removesuffix(".exe") == HOOK
