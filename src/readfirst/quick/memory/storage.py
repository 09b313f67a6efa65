"""Where the state of a project's memory is stored. The hook needs it, so this is quick."""

import os

from readfirst.quick.system import state
from readfirst.quick.system.shims import fingerprint


def project_folder(project: str) -> str:
    """Return the folder for all that is stored about one project's memory."""
    return os.path.join(state.state_folder(), "memory", fingerprint(os.path.realpath(project)))


def notice_log(project: str) -> str:
    """Return the log of what the project's next session starts by telling the user."""
    name = f"{fingerprint(os.path.realpath(project))}.jsonl"
    return os.path.join(state.state_folder(), "notices", name)
