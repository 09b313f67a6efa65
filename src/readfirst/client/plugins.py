"""readfirst among the client's plugins: whether it is enabled, and where it is installed."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from readfirst.client.folders import config_dir
from readfirst.client.settings import Source

_PREFIX = "readfirst@"  # the marketplace's name follows


class Plugin(NamedTuple):
    name: str
    version: str
    code: Path
    data: Path


def enabled_by(sources: list[Source]) -> Source | None:
    """Find the file that turns the plugin on, unless a stronger one turns it off."""
    for source in reversed(sources):
        plugins = source.settings.get("enabledPlugins")
        if not isinstance(plugins, dict):
            continue
        for name, enabled in plugins.items():
            if name.startswith(_PREFIX):
                return source if enabled else None
    return None


def installed() -> Plugin | None:
    folder = config_dir() / "plugins"
    try:
        plugins = json.loads((folder / "installed_plugins.json").read_bytes())["plugins"]
        name = next(name for name in plugins if name.startswith(_PREFIX))
        record = plugins[name][0]
        data = folder / "data" / re.sub(r"[^\w-]", "-", name)
        return Plugin(name, str(record["version"]), Path(record["installPath"]), data)
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        return None
