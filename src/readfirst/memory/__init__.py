"""The duplicate-checker. `dedup` is public, and every module under this package is private."""

import os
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
    # The hook uses other modules of this package, and must not wait for pydantic.
    from readfirst.memory.candidates.check import check_values

    return check_values(candidates, memory, project)
