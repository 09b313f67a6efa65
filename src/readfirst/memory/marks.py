"""The findings that a project's user has dismissed, or has been told of."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from readfirst.quick.memory.storage import project_folder
from readfirst.quick.system import state


class Mark(StrEnum):
    """Its value names the log that holds the ids."""

    DISMISSED = "dismissed"
    TOLD = "told"


def marked(project: Path, mark: Mark) -> set[str]:
    return {str(record.get("id")) for record in state.records(_log(project, mark))}


def add(project: Path, mark: Mark, ids: Iterable[str]) -> None:
    for finding_id in ids:
        state.append(_log(project, mark), {"id": finding_id})


def _log(project: Path, mark: Mark) -> str:
    return str(Path(project_folder(str(project)), f"{mark}.jsonl"))
