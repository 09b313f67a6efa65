"""The client's folder for one user. The hook needs it after every write, so this is quick."""

import os


def config_folder() -> str:
    """Return the folder of the user's own settings, rules, skills and sessions."""
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))
