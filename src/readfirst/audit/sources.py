"""Which transcripts to read."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from readfirst.client import jsonl
from readfirst.client.folders import project_root, transcripts_dir
from readfirst.quick.core.files import inside
from readfirst.system.errors import UserError


def transcripts(paths: list[Path]) -> list[Path]:
    """The files given with their subagents, and those in the folders. By default, the project's."""
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist")
        if not (path.is_dir() or path.is_file()):
            raise UserError(f"{path} is not a file or a folder. Save a pipe to a file first.")
    found: dict[str, Path] = {}
    for path in paths or _of_project():
        folder = path if path.is_dir() else path.with_suffix("") / "subagents"
        within = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
        files = sorted(file for file in within if file.suffix.lower() == ".jsonl")
        for file in files if path.is_dir() else [path, *files]:
            found.setdefault(os.path.realpath(file), file.absolute())
    return list(found.values())


def _of_project() -> list[Path]:
    """The client files a session under the folder it started in, anywhere in the project."""
    own = transcripts_dir(root := project_root())
    # A neighbour such as shop-old has a name of the same form as shop/old.
    below = [f for f in sorted(own.parent.glob(f"{own.name[:200]}-*")) if _started_in(f, root)]
    return [folder for folder in (own, transcripts_dir(Path.cwd()), *below) if folder.is_dir()]


def _started_in(folder: Path, root: Path) -> bool:
    for path in folder.glob("*.jsonl"):
        with suppress(OSError), jsonl.opened(path) as file:
            for _, record in islice(jsonl.read(file), 100):
                if record and record.get("cwd"):
                    return inside(os.path.join(str(record["cwd"]), ""), os.path.realpath(root))
    return False
