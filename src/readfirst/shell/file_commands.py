"""Handlers for programs that copy, move and remove files."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from readfirst.core.changes import OTHER_WRITE, REMOVE, REPLACE
from readfirst.core.files import FILE, FOLDER, MISSING, UNKNOWN, basename, join, parent
from readfirst.shell import names
from readfirst.shell.command import Command, Context, Status, by_name
from readfirst.shell.words import as_typed, is_plain

_FORCE = ("-f", "--force")
_KEEP = ("-n", "--no-clobber", "-i", "--interactive")  # a question finds no one to answer it
_RECURSIVE = ("-r", "-R", "-a", "--recursive", "--archive")
_SPARES_OLD_TEXT = ("-b", "--backup", "-u", "--update", "--ignore-existing")


@dataclass
class Transfer:
    """How a program copies."""

    move: bool = False
    link: bool = False
    recursive: bool = True
    clobbers: bool = True  # it replaces a file that is there
    judged: bool = True  # no backup or newer file is spared
    follows_links: bool = False  # it writes through a link, and does not replace it


def cp(command: Command) -> Status:
    recursive, clobbers = command.has(*_RECURSIVE), not command.has(*_KEEP)
    how = Transfer(recursive=recursive, clobbers=clobbers, follows_links=True)
    return _transfer_operands(command, how)


def mv(command: Command) -> Status:
    answers = [flag for flag in command.flags if flag in _FORCE + _KEEP]
    clobbers = not answers or answers[-1] in _FORCE
    return _transfer_operands(command, Transfer(move=True, clobbers=clobbers))


def ln(command: Command) -> Status:
    how = Transfer(link=True, recursive=False, clobbers=command.has(*_FORCE))
    return _transfer_operands(command, how)


def install(command: Command) -> Status:
    return None if command.has("-d") else _transfer_operands(command, Transfer(recursive=False))


def rsync(command: Command) -> Status:
    if command.has("-n", "--dry-run") or len(command.operands) < 2:
        return None
    *sources, target = command.operands
    sources = [f"{word}." if word.endswith("/") else word for word in sources]
    if any(flag.startswith("--del") for flag in command.flags):
        command.change(REMOVE, [f"{target}/{basename(word)}" for word in sources])
    if command.has("--remove-source-files"):
        command.change(REMOVE, sources)
    how = Transfer(recursive=command.has(*_RECURSIVE), judged=not command.has(*_SPARES_OLD_TEXT))
    return transfer(command, sources, target, how)


def _transfer_operands(command: Command, how: Transfer) -> Status:
    if command.has("--help", "--version", "--dry-run"):
        return None
    how.judged = not command.has(*_SPARES_OLD_TEXT)
    operands = command.operands
    if folder := command.value("-t", "--target-directory"):
        return transfer(command, operands, f"{folder}/", how)
    if len(operands) < 2:
        return None
    if command.has("-T", "--no-target-directory"):
        return transfer(command, [f"{operands[0]}/."], operands[-1], how)
    return transfer(command, operands[:-1], operands[-1], how)


def transfer(context: Context, sources: list[str], target: str, how: Transfer) -> Status:
    """Copy or move the sources to the target, or into it if it is a folder."""
    destination = context.path(target)
    if not destination:
        if how.move:
            context.change(REMOVE, sources)
        return None
    kind = context.effects.kind(destination)
    into = len(sources) > 1 or target.endswith(("/", "/.")) or kind == FOLDER
    if into and kind == FILE:
        return False
    status: Status = None if kind == UNKNOWN else True
    for word in sources:
        for source, path in _pairs(context, word, target, into):
            judged = how.judged and (is_plain(word) or not source)
            status = _transfer_one(context, source, path, how, judged) and status
    return status


def _pairs(context: Context, word: str, target: str, into: bool) -> list[tuple[str | None, str]]:
    """Pair each file that a word names, or None if that is not known, with where it goes."""
    sources = context.paths(word)
    if into and not word.endswith("/."):
        if not is_plain(word):
            return [(source, f"{target}/{basename(source)}") for source in sources]
        target = f"{target}/{basename(word)}"
    return [(source, target) for source in sources] or [(None, target)]


def _transfer_one(
    context: Context, source: str | None, target: str, how: Transfer, judged: bool
) -> Status:
    effects, path = context.effects, context.path(target)
    if path is None or path == source or (source and not how.link and effects.is_absent(source)):
        return False
    is_folder = source and effects.kind(source) == FOLDER
    if is_folder and (not how.recursive or effects.kind(path) == FILE):
        return False
    if not how.follows_links and context.is_link(target):  # the link goes, and its file stays
        return None
    if not how.clobbers and effects.kind(path) != MISSING:
        return None
    if how.link:
        effects.change(REPLACE if judged else OTHER_WRITE, path)
    else:
        effects.copy(source, path, judged, how.move)
    return True


def rm(command: Command) -> Status:
    for word in command.operands:
        remove(command, word)
    return None


def remove(context: Context, word: str) -> None:
    """Remove what a word or a glob names. Of a link, only the link goes."""
    effects, files = context.effects, context.effects.files
    matches = context.matches(word)
    pattern = as_typed(context.absolute(word) or "")
    if is_plain(word) and "[" in word:  # it may be a glob after all
        matches += [path for path in names.expand(pattern, files) if fnmatchcase(path, pattern)]
    if not is_plain(word) and effects.matches_left <= 0:  # so the list may be incomplete
        effects.touch(lambda path: fnmatchcase(path, files.real(pattern)))
    for path in matches:
        if context.is_link(path) and not word.endswith("/"):
            effects.change(REMOVE, join(files.real(parent(path)), basename(path)))
        else:
            effects.remove(files.real(path))


def mkdir(command: Command) -> Status:
    for word in command.operands:
        if path := command.path(word):
            command.effects.make_folder(path)
    return None


HANDLERS = by_name(cp, mv, ln, install, rsync, rm, mkdir)
