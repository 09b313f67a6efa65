"""The duplicate-checker. `dedup` is public, and every module under this package is private."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = ["dedup"]


def dedup(
    candidates: Iterable[dict[str, Any]],
    *,
    memory: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
    project: str | os.PathLike[str] | None = None,
) -> list[dict[str, Any]]:
    """Merge duplicate candidates and compare the rest with memory, as `readfirst dedup` does.

    `memory` names the only folder, or folders, to look in. Without it, memory is found from
    `project`, which defaults to the project of the working directory.

    Returns new dictionaries, and changes neither the candidates nor any file. A malformed
    candidate or memory file is a `UserWarning`. Input that is not a sequence of dictionaries,
    or is past a limit, is a `ValueError`.
    """
    # Imported here, since the hook's fast path loads this package after every write.
    import warnings
    from pathlib import Path

    from readfirst.client.folders import project_root
    from readfirst.memory.candidates.arrays import objects
    from readfirst.memory.candidates.check import check

    if isinstance(memory, str | os.PathLike):
        memory = [memory]
    folders = None if memory is None else [Path(folder) for folder in memory]
    root = project_root() if project is None else Path(project).absolute()
    array = candidates if isinstance(candidates, dict | str | bytes) else list(candidates)
    faults: list[str] = []
    results = check(objects(array, "candidates"), root, folders, faults.append)
    for fault in faults:
        warnings.warn(fault, stacklevel=2)
    return results
