"""The settings and variables with which the client turns hooks off."""

from collections.abc import Iterator
from typing import NamedTuple

from readfirst.client.settings import Source
from readfirst.quick.system import environment

# How a hook reaches the client. A switch may spare some of these.
OWN_SETTINGS, OWN_PLUGIN = "own settings", "own plugin"
MANAGED_SETTINGS, MANAGED_PLUGIN = "managed settings", "managed plugin"
_MANAGED = {MANAGED_SETTINGS, MANAGED_PLUGIN}
_SPARED_BY_VARIABLE = {"CLAUDE_CODE_SIMPLE": {MANAGED_PLUGIN}, "CLAUDE_CODE_SAFE_MODE": _MANAGED}


class Switch(NamedTuple):
    name: str
    source: Source | None  # None for the environment
    spared: set[str]


def turned_on(sources: list[Source]) -> Iterator[Switch]:
    """Find the switches in force. The client takes some of them only from certain files."""
    managed = [source for source in sources if source.scope == "managed"]
    value, source = _strongest(sources, "disableAllHooks")
    if value is True:
        yield Switch("disableAllHooks", source, set() if source in managed else _MANAGED)
    value, source = _strongest(managed, "allowManagedHooksOnly")
    if value is True:
        yield Switch("allowManagedHooksOnly", source, _MANAGED)
    for source in managed:  # their lists add up
        value = source.settings.get("strictPluginOnlyCustomization")
        if value is True or (isinstance(value, list) and "hooks" in value):
            yield Switch("strictPluginOnlyCustomization", source, {OWN_PLUGIN, *_MANAGED})
    yield from _variables([source for source in sources if source.scope in ("user", "managed")])


def _variables(sources: list[Source]) -> Iterator[Switch]:
    for name, spared in _SPARED_BY_VARIABLE.items():
        if _is_true(environment.variable(name)):
            yield Switch(name, None, spared)
        for source in sources:
            if _is_true(source.variable(name)):
                yield Switch(name, source, spared)


def _strongest(sources: list[Source], key: str) -> tuple[object, Source | None]:
    for source in reversed(sources):
        if key in source.settings:
            return source.settings[key], source
    return None, None


def _is_true(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")
