"""Which files are memory. `find` alone decides, for the commands and for the hook."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from readfirst.client.memory_files import SKILL_NAME, loaded_rule_files, note_folders, skill_files
from readfirst.memory.notes.files import LARGEST_FILE, MEGABYTE, FileKind, MemoryFile, track_named
from readfirst.quick.client.memory import INDEX_NAME, RULE_NAMES, markdown_under
from readfirst.system.errors import UserError

LARGEST_MEMORY = 64 * MEGABYTE
MOST_FILES = 50_000

_RULE_NAMES = {name.casefold() for name in RULE_NAMES}


class UnscannableError(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"memory cannot be scanned: {cause}")


def find(project: Path, folders: Sequence[Path] | None = None) -> list[MemoryFile]:
    """List the files in `folders`, or else in every place where this project has memory."""
    try:
        if folders is None:
            files = list(_everywhere(project))
        else:
            files = [file for folder in folders for file in _in_folder(folder, project)]
    except OSError as error:
        raise UnscannableError(f"{error.filename}: {error.strerror}") from None
    if len(files) > MOST_FILES:
        raise UnscannableError(f"{len(files):,} files, more than the limit of {MOST_FILES:,}")
    sizes = (os.path.getsize(file.path) for file in files if os.path.isfile(file.path))
    if sum(size for size in sizes if size <= LARGEST_FILE) > LARGEST_MEMORY:
        raise UnscannableError(f"larger than the limit of {LARGEST_MEMORY // MEGABYTE} MB")
    distinct: dict[object, MemoryFile] = {}
    for file in files:
        distinct.setdefault(identity(file.path), file)
    return list(distinct.values())


def identity(path: Path | str) -> object:
    """Return a key that is the same for every name of one file, so that a link is no duplicate."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def shown_path(path: Path, project: Path) -> str:
    """Name a path relative to the project if it lies inside, by either of their names."""
    for resolve in (os.path.abspath, os.path.realpath):
        full = os.path.join(resolve(path.parent), path.name)
        root = os.path.join(resolve(project), "")
        if full.startswith(root):
            return full.removeprefix(root).replace(os.sep, "/")
    return os.path.abspath(path)


def _everywhere(project: Path) -> Iterator[MemoryFile]:
    for folder in filter(os.path.lexists, note_folders(project)):
        yield from _in_folder(folder, project)
    for path in loaded_rule_files(project):
        yield MemoryFile(path, shown_path(path, project), FileKind.RULES)
    for path in skill_files(project):
        yield MemoryFile(path, shown_path(path, project), FileKind.SKILL)


def _in_folder(folder: Path, project: Path) -> Iterator[MemoryFile]:
    os.scandir(folder).close()  # A walk would take a missing folder for an empty one.
    shown = shown_path(folder / "_", project).removesuffix("_")
    for path in map(Path, markdown_under(str(folder))):
        inner = path.parts[len(folder.parts) :]
        parts = [part.casefold() for part in (folder.name, *inner)]
        if not any(map(_is_left_out, parts[1:])):
            track = track_named(parts[-2])
            yield MemoryFile(path, shown + "/".join(inner), _kind(parts), track)


def _is_left_out(name: str) -> bool:
    # Editors and macOS leave dot files such as `._note.md` beside the real ones.
    return name in ("_rejected", "readme.md") or (name.startswith(".") and name != ".claude")


def _kind(parts: list[str]) -> FileKind:
    if parts[-1] == INDEX_NAME.casefold():
        return FileKind.INDEX
    if parts[-1] == SKILL_NAME.casefold():
        return FileKind.SKILL
    if parts[-1] in _RULE_NAMES or "rules" in parts:
        return FileKind.RULES
    return FileKind.NOTE
