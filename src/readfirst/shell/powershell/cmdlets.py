"""Handlers for PowerShell's cmdlets, and for the .NET methods that work on files."""

import os
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial

from readfirst.quick.core.changes import OTHER_WRITE, REMOVE
from readfirst.quick.core.files import FILE, FOLDER, MISSING, basename, parent
from readfirst.shell.command import Status, by_name
from readfirst.shell.file_commands import Transfer, remove, transfer
from readfirst.shell.powershell.binding import Cmdlet
from readfirst.shell.powershell.values import as_items, of_text
from readfirst.shell.stream import Listing, Stream
from readfirst.shell.words import UNRESOLVED, as_typed, is_plain


def set_content(cmdlet: Cmdlet) -> Status:
    return _write(cmdlet, cmdlet.content("value"))


def add_content(cmdlet: Cmdlet) -> Status:
    return _write(cmdlet, cmdlet.content("value"), append=True)


def clear_content(cmdlet: Cmdlet) -> Status:
    return _write(cmdlet, Stream())


def out_file(cmdlet: Cmdlet) -> Status:
    if cmdlet.has("noclobber") and not cmdlet.has("append"):
        return None
    return _write(cmdlet, cmdlet.content("inputobject"), append=cmdlet.has("append"))


def tee_object(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(cmdlet.content("inputobject"))
    return True if "variable" in cmdlet.bound else out_file(cmdlet)


def export(cmdlet: Cmdlet) -> Status:
    """`Export-Csv` and its kin write what they compute."""
    return out_file(replace(cmdlet, stdin=Stream(inputs=cmdlet.stdin.inputs, computed=True)))


def web_request(cmdlet: Cmdlet) -> Status:
    if path := cmdlet.path(cmdlet.location("outfile")):
        cmdlet.sketch.write(path, Stream(computed=True))
    cmdlet.stdout.computed = True
    return None


def write_all_text(cmdlet: Cmdlet) -> Status:
    """`[IO.File]::WriteAllText` adds no line ending."""
    return set_content(replace(cmdlet, bound={**cmdlet.bound, "nonewline": of_text("True")}))


def _write(cmdlet: Cmdlet, stream: Stream, append: bool = False) -> Status:
    _change_found(cmdlet, OTHER_WRITE)
    for word in cmdlet.words:
        cmdlet.write(word, stream, append)
    return True


def new_item(cmdlet: Cmdlet) -> Status:
    kind, name = cmdlet.text("itemtype").lower(), cmdlet.location("name")
    forced = cmdlet.has("force")
    for word in cmdlet.words or ["."]:
        path = cmdlet.path(f"{word}/{name}" if name else word)
        if not path:
            continue
        if kind and "directory".startswith(kind):
            cmdlet.sketch.make_folder(path)
        elif "file".startswith(kind) and (forced or cmdlet.sketch.kind(path) == MISSING):
            stream = cmdlet.content("value")
            cmdlet.sketch.write(path, replace(stream, typed=stream.typed.removesuffix("\n")))
    cmdlet.stdout.computed = True
    return None


def copy_item(cmdlet: Cmdlet) -> Status:
    how = Transfer(recursive=cmdlet.has("recurse"), in_place=True)
    how.judged = not cmdlet.bound.keys() & {"filter", "include", "exclude"}
    return transfer(cmdlet, cmdlet.words, cmdlet.location("destination") or ".", how)


def move_item(cmdlet: Cmdlet) -> Status:
    _change_found(cmdlet, REMOVE)
    how = Transfer(move=True, clobbers=cmdlet.has("force"))
    return transfer(cmdlet, cmdlet.words, cmdlet.location("destination") or ".", how)


def copy_file(cmdlet: Cmdlet) -> Status:
    """`[IO.File]::Copy` replaces a file only if it is told to."""
    how = Transfer(recursive=False, clobbers=cmdlet.has("force"), in_place=True)
    return transfer(cmdlet, cmdlet.words, cmdlet.location("destination"), how)


def rename_item(cmdlet: Cmdlet) -> Status:
    """Rename within a folder. Even `-Force` replaces no other file."""
    _change_found(cmdlet, REMOVE)
    source = cmdlet.absolute("".join(cmdlet.words[:1]))
    if not source:
        return None
    target = f"{parent(source)}/{basename(cmdlet.location('newname'))}"
    if cmdlet.sketch.kind(cmdlet.path(target) or "") == FOLDER:
        return False
    return transfer(cmdlet, [source], target, Transfer(move=True, clobbers=False))


def remove_item(cmdlet: Cmdlet) -> Status:
    _change_found(cmdlet, REMOVE)
    if _patterns(cmdlet):
        for listing in _listings(cmdlet):
            cmdlet.change_listed(REMOVE, listing.paths())
    else:
        for word in cmdlet.words:
            remove(cmdlet, word)
    return None


def _change_found(cmdlet: Cmdlet, kind: str) -> None:
    """Report a change to the items that come from a `Get-ChildItem`."""
    for listing in cmdlet.items.listings:
        cmdlet.change_listed(kind, listing.paths())


def get_child_item(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(Stream(listings=_listings(cmdlet), computed=True))
    return None


def _listings(cmdlet: Cmdlet) -> list[Listing]:
    listings = []
    for word in cmdlet.words or ["."]:
        patterns = _patterns(cmdlet)
        if not is_plain(basename(word)) or cmdlet.sketch.kind(cmdlet.path(word) or "") == FILE:
            word, patterns = parent(word) or ".", patterns or [as_typed(basename(word))]
        for root in cmdlet.paths(word):
            listings.append(Listing(partial(_children, cmdlet, root, patterns), bool(patterns)))
    return listings


def _children(cmdlet: Cmdlet, root: str, patterns: list[str]) -> list[str]:
    """List what lies in a folder and matches a pattern, in any letter case."""
    found = []
    for folder, subfolders, files in os.walk(root) if cmdlet.sketch.is_on_disk else ():
        cmdlet.sketch.check_time()
        for name in subfolders if cmdlet.has("directory") else subfolders + files:
            if not patterns or any(fnmatchcase(name.lower(), each.lower()) for each in patterns):
                found.append(os.path.join(folder, name))
        if not cmdlet.has("recurse"):
            break
    return found


def _patterns(cmdlet: Cmdlet) -> list[str]:
    return as_items(cmdlet.bound.get("include") or cmdlet.bound.get("filter") or Stream())


def get_content(cmdlet: Cmdlet) -> Status:
    paths = [path for word in cmdlet.words for path in cmdlet.paths(word)]
    whole = bool(paths) and cmdlet.bound.keys() <= {"path", "literalpath", "raw", "encoding"}
    cmdlet.stdout.computed |= not whole
    for path in paths:
        stream = cmdlet.sketch.read(path)
        cmdlet.stdout.add(stream if whole else Stream(inputs=stream.inputs))
    return None


def write_output(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(cmdlet.content("inputobject"))
    return True


def discard(cmdlet: Cmdlet) -> Status:
    """`Out-Null` and `Write-Host` pass nothing on."""
    return True


def test_path(cmdlet: Cmdlet) -> Status:
    """A test is not followed, so a copy that hangs on one passes."""
    cmdlet.sketch.rest_is_unsure = True  # its answer may be kept in a variable
    cmdlet.stdout.computed = True
    return True


def join_path(cmdlet: Cmdlet) -> Status:
    parts = map(cmdlet.text, ("path", "childpath", "more"))
    cmdlet.stdout.add(of_text("/".join(part for part in parts if part)))
    return True


def resolve_path(cmdlet: Cmdlet) -> Status:
    """`Resolve-Path` and `Get-Item` give what other cmdlets take as a path."""
    if not all(map(is_plain, cmdlet.words)):
        return get_child_item(cmdlet)
    for word in cmdlet.words:
        cmdlet.stdout.add(of_text(cmdlet.absolute(word) or UNRESOLVED))
    return True


def pwd(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(of_text(cmdlet.scope.cwd or UNRESOLVED))
    return True


def cd(cmdlet: Cmdlet) -> Status:
    return cmdlet.change_folder(next(iter(cmdlet.words), cmdlet.sketch.files.home))


def pushd(cmdlet: Cmdlet) -> Status:
    return cmdlet.change_folder(next(iter(cmdlet.words), "."), push=True)


def popd(cmdlet: Cmdlet) -> Status:
    return cmdlet.scope.pop_folder()


HANDLERS = by_name(
    *(set_content, add_content, clear_content, out_file, tee_object, export, web_request),
    *(write_all_text, new_item, copy_item, move_item, copy_file, rename_item, remove_item),
    *(get_child_item, get_content, write_output, discard, test_path, join_path, resolve_path),
    *(pwd, cd, pushd, popd),
)
