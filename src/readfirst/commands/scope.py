"""The choice of settings file that `install` and `uninstall` share."""

import argparse

_SCOPES = {
    "project": ".claude/settings.json, shared with your team",
    "local": ".claude/settings.local.json, for you in this project",
    "user": "~/.claude/settings.json, for you in every project and folder",
}


def add_scope(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each scope. Without one, `args.scope` is None."""
    group = parser.add_mutually_exclusive_group()
    for scope, meaning in _SCOPES.items():
        group.add_argument(
            f"--{scope}", dest="scope", action="store_const", const=scope, help=meaning
        )
