"""Handlers for programs that copy, move and remove files."""

from dataclasses import dataclass

from readfirst.quick.core.changes import OTHER_WRITE, REPLACE
from readfirst.quick.core.files import FILE, FOLDER, MISSING, UNKNOWN, basename, join
from readfirst.shell.command import Command, Context, Status, by_name
from readfirst.shell.sketch import Sketch
from readfirst.shell.words import is_plain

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
    in_place: bool = False  # it writes into a file, and does not replace it or a link to it


def cp(command: Command) -> Status:
    recursive, clobbers = command.has(*_RECURSIVE), not command.has(*_KEEP)
    how = Transfer(recursive=recursive, clobbers=clobbers, in_place=True)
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
        for word in sources:
            _delete_extraneous(command, word, f"{target}/{basename(word)}")
    if command.has("--remove-source-files"):
        for path in [path for word in sources for path in command.entries(word)]:
            command.sketch.doomed.unlink(path)
    how = Transfer(recursive=command.has(*_RECURSIVE), judged=not command.has(*_SPARES_OLD_TEXT))
    how.in_place = command.has("--inplace")
    return transfer(command, sources, target, how)


def _delete_extraneous(command: Command, source: str, target: str) -> None:
    """Remove what a target folder has and the source lacks. A remote source may lack it all."""
    sketch, files = command.sketch, command.sketch.files
    pending = [(command.path(source), folder) for folder in command.paths(target)]
    for original, folder in pending:
        sketch.check_time()
        kept = set(files.names(original)) if original else set()
        for name in files.names(folder):
            path = join(folder, name)
            if name not in kept:
                sketch.remove(path)
            elif files.real(path) == path:
                pending.append((f"{original}/{name}", path))


def _transfer_operands(command: Command, how: Transfer) -> Status:
    if command.has("--help", "--version", "--dry-run"):
        return None
    how.judged = not command.has(*_SPARES_OLD_TEXT)
    operands = command.operands
    if folder := command.value("-t", "--target-directory"):
        return transfer(command, operands, f"{folder}/", how)
    if operands and not is_plain(operands[-1]):  # the target is a glob's last match
        operands = [*operands[:-1], *(command.matches(operands[-1]) or operands[-1:])]
        how.judged = False
    if len(operands) < 2:
        return None
    if command.has("-T", "--no-target-directory"):
        return transfer(command, [f"{operands[0]}/."], operands[-1], how)
    return transfer(command, operands[:-1], operands[-1], how)


def transfer(context: Context, sources: list[str], target: str, how: Transfer) -> Status:
    """Copy or move the sources to the target, or into it if it is a folder."""
    destination = context.path(target)
    if not destination:
        for word in sources if how.move else ():
            for path in context.entries(word):
                context.sketch.move_away(path)
        return None
    kind = context.sketch.kind(destination)
    into = len(sources) > 1 or target.endswith(("/", "/.")) or kind == FOLDER
    if into and kind == FILE:
        return False
    status: Status = None if kind == UNKNOWN else True
    for word in sources:
        for source, path in _pairs(context, word, target, into, how):
            judged = how.judged and (is_plain(word) or not source)
            status = _transfer_one(context, source, path, how, judged) and status
    return status


def _pairs(
    context: Context, word: str, target: str, into: bool, how: Transfer
) -> list[tuple[str | None, str]]:
    """Pair each file that a word names, or None if that is not known, with where it goes."""
    sources = context.entries(word) if how.move else context.paths(word)
    if into and not word.endswith("/."):
        if not is_plain(word):
            return [(source, f"{target}/{basename(source)}") for source in sources]
        target = f"{target}/{basename(word)}"
    return [(source, target) for source in sources] or [(None, target)]


def _transfer_one(
    context: Context, source: str | None, target: str, how: Transfer, judged: bool
) -> Status:
    sketch, path = context.sketch, context.path(target)
    if path is None or path == source or (source and not how.link and sketch.is_absent(source)):
        return False
    is_folder = source and sketch.kind(source) == FOLDER
    if is_folder and (not how.recursive or sketch.kind(path) == FILE):
        return False
    if not how.in_place and context.is_link(target):  # the link goes, and its file stays
        if how.clobbers:
            sketch.doomed.unlink(context.entries(target)[0])
        return None
    if not how.clobbers and sketch.kind(path) != MISSING:
        return None
    if how.link:
        sketch.doomed.unlink(path)
        sketch.change(REPLACE if judged else OTHER_WRITE, path)
    else:
        _copy(sketch, source, path, how, judged)
    return True


def _copy(sketch: Sketch, source: str | None, path: str, how: Transfer, judged: bool) -> None:
    """Copy or move a file or folder. Two folders are merged."""
    sketch.check_time()
    if source and sketch.kind(source) == FOLDER and sketch.kind(path) == FOLDER:
        for name in sketch.files.names(source):
            _copy(sketch, join(source, name), join(path, name), how, judged)
        return
    if how.in_place:
        sketch.doomed.overwrite(path)
    else:
        sketch.doomed.unlink(path)
    sketch.copy(source, path, judged, how.move)


def rm(command: Command) -> Status:
    takes_folders = command.called.name != "rm" or command.has("-r", "-R", "--recursive", "-d")
    for word in command.operands:
        remove(command, word, takes_folders)
    return None


def shred(command: Command) -> Status:
    command.overwrite(OTHER_WRITE, command.operands)
    return rm(command) if command.has("-u", "--remove") else None


def remove(context: Context, word: str, takes_folders: bool = True) -> None:
    """Remove what a word or a glob names. Of a link, only the link goes."""
    for path in context.entries(word):
        if takes_folders or context.sketch.kind(path) != FOLDER or context.is_link(path):
            context.sketch.remove(path)


def mkdir(command: Command) -> Status:
    for word in command.operands:
        if path := command.path(word):
            command.sketch.make_folder(path)
    return None


HANDLERS = by_name(cp, mv, ln, install, rsync, rm, shred, mkdir)
