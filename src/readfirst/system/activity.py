"""A log of what readfirst did in each project, for `status --since`.

It holds paths and counts, never a file's text or a command.
"""

import os
import time
from contextlib import suppress

from readfirst.quick.system import state
from readfirst.quick.system.shims import fingerprint
from readfirst.quick.system.state import Record


def record(project: str, kind: str, **fields: object) -> None:
    """Add an entry. A fault is ignored, as the log must never get in a call's way."""
    project = os.path.realpath(project)
    entry = {"time": int(time.time()), "project": project, "kind": kind, **fields}
    with suppress(OSError):
        state.append(os.path.join(_folder(), f"{fingerprint(project)}.jsonl"), entry)


def entries() -> list[Record]:
    """The entries of all projects."""
    folder = _folder()
    logs = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [entry for log in logs for entry in state.records(os.path.join(folder, log))]


def _folder() -> str:
    return os.path.join(state.state_folder(), "activity")
