"""The pairs that a project's user has dismissed, or has been told of."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from readfirst.memory.hooks import project_state
from readfirst.system import state

Mark = Literal["dismissed", "told"]


def marked(project: Path, mark: Mark) -> set[str]:
    return {str(record.get("id")) for record in state.records(_log(project, mark))}


def add(project: Path, mark: Mark, ids: Iterable[str]) -> None:
    for pair_id in ids:
        state.append(_log(project, mark), {"id": pair_id})


def _log(project: Path, mark: Mark) -> str:
    return os.path.join(project_state(str(project)), f"{mark}.jsonl")
