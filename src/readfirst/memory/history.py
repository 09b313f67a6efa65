"""The pairs that a project's user has dismissed, or has been told of."""

from __future__ import annotations

import os

from readfirst.system import state
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path
    from typing import Literal

    Mark = Literal["dismissed", "told"]


def folder(project: str | Path) -> str:
    """The folder for all that is kept about one project's memory."""
    return os.path.join(state.state_folder(), "memory", fingerprint(os.path.realpath(project)))


def marked(project: Path, mark: Mark) -> set[str]:
    records = state.records(os.path.join(folder(project), f"{mark}.jsonl"))
    return {str(record.get("id")) for record in records}


def add(project: Path, mark: Mark, ids: Iterable[str]) -> None:
    for pair_id in ids:
        state.append(os.path.join(folder(project), f"{mark}.jsonl"), {"id": pair_id})
