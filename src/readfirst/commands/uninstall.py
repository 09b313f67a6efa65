"""Remove readfirst-hook from the settings, and leave the rest as it was."""

import argparse
from contextlib import suppress

from readfirst.client.folders import project_root
from readfirst.client.registration import entries
from readfirst.client.settings import SCOPES, settings_path
from readfirst.commands.scope import add_arguments as add_arguments
from readfirst.setup import settings_file
from readfirst.system.errors import UserError
from readfirst.system.terminal import say

EXAMPLE = "readfirst uninstall --user"


def run(args: argparse.Namespace) -> int:
    path = settings_path(args.scope, project_root())
    removed = settings_file.unregister(path)
    say(f"readfirst is {'no longer' if removed else 'not'} installed in {path}")
    for scope in SCOPES:
        with suppress(UserError, OSError):
            if entries(settings_file.read(settings_path(scope, project_root())).settings):
                say(f"It is still in the {scope} settings: `readfirst uninstall --{scope}`")
    return 0
