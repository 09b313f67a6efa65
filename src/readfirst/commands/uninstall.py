"""Remove what `install` added, and leave the rest as it was.

With no flag it looks where a plain `install` writes: in the project and the local settings.
"""

import argparse
import shutil
from pathlib import Path

from readfirst.client import registration
from readfirst.client.registration import HOOK
from readfirst.client.settings import SCOPES, settings_path, settings_root
from readfirst.commands.scope import add_scope
from readfirst.setup import settings_file, skills
from readfirst.setup.findings import own_command
from readfirst.system.terminal import say

EXAMPLE = "readfirst uninstall --user"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scope(parser)


def run(args: argparse.Namespace) -> int:
    project = settings_root()
    path = settings_path(args.scope or _likely_scope(project), project)
    if registration.entries(settings_file.read(path).settings):
        skills.uninstall(path)  # first, so that a folder which `install` made is left empty
    removed = settings_file.unregister(path)
    say(f"readfirst is {'no longer' if removed else 'not'} installed in {path}")
    for scope in SCOPES:
        if settings_file.is_registered(settings_path(scope, project)):
            say(f"It is still in the {scope} settings: {own_command(f'uninstall --{scope}')}")
    return 0


def _likely_scope(project: Path) -> str:
    """Choose the scope that a plain `install` would use, unless only the other has the hook."""
    scopes = ("project", "local") if shutil.which(HOOK) else ("local", "project")
    for scope in scopes:
        if settings_file.is_registered(settings_path(scope, project)):
            return scope
    return "project"
