"""What the hook does about memory. This module is on the fast path."""

from __future__ import annotations

import os

from readfirst.system import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Payload


def after_write(payload: Payload, paths: list[str]) -> list[str]:
    """Queue written notes for the session's end, and return lines for the model."""
    folder = os.path.join(state.state_folder(), "sessions", state.file_name(payload.session))
    for path in paths:
        if path.lower().endswith(".md"):
            state.append(os.path.join(folder, "main", "written.jsonl"), {"path": path})
    return []
