"""All that readfirst reads from its environment."""

from __future__ import annotations

import os


def variable(name: str) -> str:
    return os.environ.get(name, "")


def home() -> str:
    return variable("USERPROFILE" if os.name == "nt" else "HOME")


def temp_folders() -> list[str]:
    return [variable("TMPDIR"), variable("TEMP")]


def mode() -> str:
    """Get the mode that overrides the config's."""
    return variable("READFIRST_MODE")


def project() -> str:
    """Get the folder that the client started in. Only hooks are told."""
    return variable("CLAUDE_PROJECT_DIR")


def client_folder() -> str:
    """Get the user's own folder of the client's settings, skills and sessions."""
    return os.path.abspath(os.path.expanduser(variable("CLAUDE_CONFIG_DIR") or "~/.claude"))


def transcripts_name() -> str:
    """Get a fixed name for a project's sessions, which holds only in a folder that was chosen."""
    return variable("CLAUDE_CONFIG_DIR") and variable("CLAUDE_CODE_PROJECT_DIR_NAME")


def client_process() -> int:
    """Get the client's process id, or 0."""
    process = variable("CLAUDE_PID")
    return int(process) if process.isdecimal() else 0


def client_shell() -> str:
    return variable("CLAUDE_CODE_SHELL") or variable("SHELL")


def is_attended() -> bool:
    """Whether a person sees this session, unlike a run of `claude -p` or the SDK."""
    if attended := variable("CLAUDE_CODE_SESSION_ATTENDED"):
        return attended != "0"
    return not variable("CLAUDE_CODE_ENTRYPOINT").startswith("sdk")  # older clients


def is_in_client() -> bool:
    """Whether this is a command in a session, whose output the model reads."""
    return bool(variable("CLAUDECODE"))


def is_sandboxed() -> bool:
    """Whether this is a command of the agent's, in the client's sandbox."""
    return bool(variable("SANDBOX_RUNTIME"))


def is_plugin() -> bool:
    return bool(variable("CLAUDE_PLUGIN_ROOT"))


def plugin_data() -> str:
    return variable("CLAUDE_PLUGIN_DATA")


def shell_setup_file() -> str:
    """Get the file that the client has the agent's shell run first."""
    return variable("CLAUDE_ENV_FILE")
