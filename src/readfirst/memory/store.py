"""Finding and loading memory. Nothing here writes."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from readfirst.client import memory as client
from readfirst.memory import notes
from readfirst.memory.files import MEGABYTE, UnreadableError, Warn, read_file
from readfirst.memory.lesson import Note, track_named
from readfirst.system.decoding import decode
from readfirst.system.errors import UserError

LARGEST_FILE = MEGABYTE
LARGEST_MEMORY = 64 * MEGABYTE
MOST_FILES = 50_000

_NOT_NOTES = {client.INDEX_NAME.casefold(), "readme.md"}
_RULE_NAMES = {name.casefold() for name in client.RULE_NAMES}


class UnscannableError(UserError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"memory cannot be scanned: {cause}")


class Source(NamedTuple):
    path: Path
    name: str  # As the user is shown it.
    track: str | None = None
    rules: bool = False


def load(project: Path, folders: Sequence[Path] | None, warn: Warn) -> list[Note]:
    """The notes in `folders`, or else in every place where this project has memory."""
    sources = deque(_scan(project, folders))
    found: list[Note] = []
    loaded = set()
    while sources:
        source = sources.popleft()
        if (identity := _identity(source.path)) in loaded:
            continue
        loaded.add(identity)
        items = _notes_in(source, warn)
        found += items
        if source.rules and folders is None:
            text = "\n".join(item.lesson.text for item in items)
            sources += _rule_sources(client.imported_files(source.path, text), project)
    return found


def default_folders(project: Path) -> list[Path]:
    return [project / ".claude" / "memory", client.memory_dir(project)]


def among(paths: Iterable[Path], loaded: list[Note], project: Path) -> set[str]:
    """Those of `paths` that hold a note, named as their notes name them."""
    wanted = set(map(_identity, paths))
    return {name for name in {note.path for note in loaded} if _identity(project / name) in wanted}


def shown_path(path: Path, project: Path) -> str:
    return _shown_folder(path.parent, project) + path.name


def _shown_folder(folder: Path, project: Path) -> str:
    """Relative to the project when it lies inside, by either of their names."""
    for resolve in (os.path.abspath, os.path.realpath):
        full, root = (os.path.join(resolve(each), "") for each in (folder, project))
        if full.startswith(root):
            return full.removeprefix(root).replace(os.sep, "/")
    return os.path.join(os.path.abspath(folder), "")


def _scan(project: Path, folders: Sequence[Path] | None) -> list[Source]:
    try:
        sources = list(_sources(project, folders))
        _check_limits(sources)
    except OSError as error:
        raise UnscannableError(f"{error.filename}: {error.strerror}") from None
    return sources


def _sources(project: Path, folders: Sequence[Path] | None) -> Iterator[Source]:
    if folders is not None:
        for folder in folders:
            yield from _in_folder(folder, project)
        return
    for folder in default_folders(project):
        if os.path.lexists(folder):
            yield from _in_folder(folder, project)
    yield from _rule_sources(client.rule_files(project), project)


def _rule_sources(paths: list[Path], project: Path) -> list[Source]:
    return [Source(path, shown_path(path, project), rules=True) for path in paths]


def _in_folder(folder: Path, project: Path, *, top: bool = True) -> Iterator[Source]:
    track = track_named(folder.name)
    if folder.name.casefold() == client.RULES_FOLDER and folder.is_dir():
        yield from _rule_sources(sorted(filter(_is_note, client.rules_under(folder))), project)
        return
    shown = _shown_folder(folder, project)
    for name in sorted(os.listdir(folder)):
        path, folded = folder / name, name.casefold()
        if _is_note(path):
            yield Source(path, shown + name, track, folded in _RULE_NAMES)
        elif top and (track_named(name) or folded == client.RULES_FOLDER):
            yield from _in_folder(path, project, top=False)
        elif folded == "memory" and folder.name == ".claude":
            yield from _in_folder(path, project)


def _is_note(path: Path) -> bool:
    """Editors and macOS leave dot files such as `._note.md` beside the real ones."""
    name = path.name.casefold()
    return name.endswith(".md") and not name.startswith(".") and name not in _NOT_NOTES


def _check_limits(sources: Sequence[Source]) -> None:
    if len(sources) > MOST_FILES:
        raise UnscannableError(f"{len(sources):,} files, more than the limit of {MOST_FILES:,}")
    sizes = (os.path.getsize(each.path) for each in sources if os.path.isfile(each.path))
    if sum(size for size in sizes if size <= LARGEST_FILE) > LARGEST_MEMORY:
        raise UnscannableError(f"larger than the limit of {LARGEST_MEMORY // MEGABYTE} MB")


def _identity(path: Path) -> object:
    """The same for every name of one file, so that a link is no duplicate of its target."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _notes_in(source: Source, warn: Warn) -> list[Note]:
    name = source.name
    try:
        text = decode(read_file(source.path, LARGEST_FILE))
        if text.count("\0") > 1 + len(text) // 100:
            raise UnreadableError("not a text file")
    except (UnreadableError, UnicodeError) as error:
        warn(f"{name}: {error}; left out")
        return []
    if not source.rules:
        return notes.parse(text, name, source.track, warn)
    from readfirst.memory import rules  # The Markdown parser is slow to import.

    return rules.parse(text, name)
