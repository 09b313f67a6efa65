"""readfirst's entries under `hooks` in the client's settings: what they are, and how they merge."""

import copy
import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from readfirst.quick.client import payload
from readfirst.quick.client.tools import EXIT_WORKTREE, FILE_TOOLS, MCP_PREFIX, SHELL_TOOLS

Settings = dict[str, Any]
Group = dict[str, Any]  # a matcher and its handlers
Handler = dict[str, Any]  # a command and its options
Hooks = dict[str, list[Group]]

HOOK = "readfirst-hook"
# With this after it, a missing command is no error. sh and PowerShell both read it so.
IGNORE_FAILURE = " ; exit 0"
_FAIL_CLOSED = {"onFailure": "block"}
_WEAKENING = {"async", "asyncRewake", "if", "once"}  # with these, a handler misses calls


class _Trigger(NamedTuple):
    event: str
    matcher: str | None
    timeout: int  # seconds. Without one, the client gives SessionEnd 1.5


_FILE_CHANGE = _Trigger(payload.BEFORE_TOOL, "|".join(FILE_TOOLS), 120)
_SESSION_START = _Trigger(payload.SESSION_START, None, 180)  # the plugin may install packages
_TRIGGERS = (
    _FILE_CHANGE,
    # Apart from the file tools, so that the shell stays open for the repair of a broken hook.
    _Trigger(payload.BEFORE_TOOL, "|".join((*SHELL_TOOLS, EXIT_WORKTREE, f"{MCP_PREFIX}.*")), 120),
    _Trigger(payload.BEFORE_SKILL_COMMAND, None, 120),
    _Trigger(payload.AFTER_MESSAGE, None, 30),
    _Trigger(payload.TURN_END, None, 30),
    _SESSION_START,
    _Trigger(payload.SESSION_END, None, 30),
)
EVENTS = tuple(dict.fromkeys(trigger.event for trigger in _TRIGGERS))


class Entry(NamedTuple):
    """One of readfirst's handlers, and where it stands in a settings file."""

    event: str
    group: Group
    handler: Handler


def quote_program(executable: str) -> str:
    """Quote a path for the start of a command, where PowerShell takes a quote for a string."""
    path = executable.replace(os.sep, "/")
    return path[0] + shlex.quote(path[1:])


def handler_for(executable: str) -> Handler:
    """Build the fields that start an executable, whichever shell the client has for hooks.

    With `args` the client uses no shell. Clients before 2.1.139 ignore `args`, so on POSIX,
    where a shell costs little, a path with special characters is quoted instead.
    """
    if os.name == "nt" or shlex.quote(executable) == executable:
        return {"command": executable.replace(os.sep, "/"), "args": []}
    return {"command": quote_program(executable)}


def personal(handler: Handler) -> Hooks:
    """Build the registration for one person's machine, where a broken hook blocks file changes."""
    return _hooks(handler, {_FILE_CHANGE: handler | _FAIL_CLOSED})


def shared(advice: str, required: bool) -> Hooks:
    """Build the registration for a team, where a member who lacks the hook hears `advice` once.

    `required` also blocks their file changes. `advice` is one line with no quotes in it.
    """
    problem = f"This project uses readfirst, but no working {HOOK} is on PATH. {advice}"
    notice = json.dumps({"systemMessage": problem})
    special: dict[_Trigger, Handler] = {_SESSION_START: {"command": f"{HOOK} || echo '{notice}'"}}
    if required:
        # The client quotes a command that fails, and so the comment too.
        special[_FILE_CHANGE] = {"command": f"{HOOK} # {problem}", **_FAIL_CLOSED}
    return _hooks({"command": HOOK + IGNORE_FAILURE}, special)


def _hooks(usual: Handler, special: dict[_Trigger, Handler]) -> Hooks:
    hooks: Hooks = {event: [] for event in EVENTS}
    for trigger in _TRIGGERS:
        handler = {"type": "command", **special.get(trigger, usual), "timeout": trigger.timeout}
        matcher = {"matcher": trigger.matcher} if trigger.matcher else {}
        hooks[trigger.event].append({**matcher, "hooks": [handler]})
    return hooks


def entries(settings: Settings) -> list[Entry]:
    """Find readfirst's handlers, from this release or any other."""
    return [entry for entry in _all_entries(settings) if _is_ours(entry.handler)]


def programs(settings: Settings) -> dict[str, Handler]:
    """Map each distinct program among readfirst's handlers to the first handler that runs it."""
    found: dict[str, Handler] = {}
    for entry in entries(settings):
        program = re.split(r" (?:;|\|\||#) ", entry.handler["command"])[0]
        found.setdefault(program, entry.handler)
    return found


def is_current(settings: Settings) -> bool:
    """Whether each of this release's entries is there once, with a timeout and at full strength."""
    found = entries(settings)
    if any("timeout" not in each.handler or each.handler.keys() & _WEAKENING for each in found):
        return False
    present = [(entry.event, entry.group.get("matcher")) for entry in found]
    wanted = [(trigger.event, trigger.matcher) for trigger in _TRIGGERS]
    return len(present) == len(wanted) and all(each in present for each in wanted)


def fails_closed(settings: Settings) -> bool:
    """Whether a broken hook blocks changes to files."""
    return any(_FAIL_CLOSED.items() <= entry.handler.items() for entry in entries(settings))


def added(settings: Settings, hooks: Hooks) -> Settings:
    """Copy the settings with a registration, in the place of any earlier one."""
    result = removed(settings, keep=[*EVENTS, "hooks"])
    ours = [entry.group for entry in entries(settings) if len(entry.group["hooks"]) == 1]
    for event, new_groups in hooks.items():
        before = settings.get("hooks", {}).get(event, [])
        groups = result.setdefault("hooks", {}).setdefault(event, [])
        place = next((i for i, group in enumerate(before) if group in ours), len(groups))
        groups[place:place] = new_groups
    return result


def removed(settings: Settings, keep: list[str]) -> Settings:
    """Copy the settings without readfirst. What that empties goes too, unless `keep` names it."""
    result = copy.deepcopy(settings)
    for event, group, handler in entries(result):
        hooks = result["hooks"]
        group["hooks"].remove(handler)
        if not group["hooks"]:
            hooks[event] = [other for other in hooks[event] if other is not group]
        if not hooks[event] and event not in keep:
            del hooks[event]
        if not hooks and "hooks" not in keep:
            del result["hooks"]
    return result


def _all_entries(settings: Settings) -> Iterator[Entry]:
    for event, groups in settings.get("hooks", {}).items():
        for group in _objects_in(groups):
            for handler in _objects_in(group.get("hooks")):
                yield Entry(event, group, handler)


def _objects_in(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _is_ours(handler: Handler) -> bool:
    command = str(handler.get("command", "")).replace("\\", "/")
    try:
        words = [command] if "args" in handler else shlex.split(command)
    except ValueError:
        words = [command]
    program = next((word for word in words if not re.match(r"\w+=", word)), "")
    return program.rpartition("/")[2].lower().removesuffix(".exe") == HOOK
