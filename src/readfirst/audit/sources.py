"""Which transcripts to read."""

import os
from pathlib import Path

from readfirst.client.folders import project_root, transcripts_dir
from readfirst.system.errors import UserError


def transcripts(paths: list[Path]) -> list[Path]:
    """The files given with their subagents, and those in the folders. By default, the project's."""
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist")
    found: dict[str, Path] = {}
    for path in paths or _of_project():
        folder = path if path.is_dir() else path.with_suffix("") / "subagents"
        inside = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
        files = sorted(file for file in inside if file.suffix.lower() == ".jsonl")
        for file in files if path.is_dir() else [path, *files]:
            found.setdefault(os.path.realpath(file), file.absolute())
    return list(found.values())


def _of_project() -> list[Path]:
    """The client files a session under the folder it started in, or under its worktree."""
    own = transcripts_dir(project_root())
    worktrees = sorted(own.parent.glob(f"{own.name}--claude-worktrees-*"))
    return [folder for folder in (own, transcripts_dir(Path.cwd()), *worktrees) if folder.is_dir()]
