"""Handlers for PowerShell's cmdlets, and for the .NET methods that work on files."""

from dataclasses import replace

from readfirst.core.changes import OTHER_WRITE, REMOVE
from readfirst.core.files import FILE, FOLDER, MISSING, basename, parent
from readfirst.shell.command import Status, by_name
from readfirst.shell.effects import Stream
from readfirst.shell.file_commands import Transfer, remove, transfer
from readfirst.shell.powershell.binding import Cmdlet
from readfirst.shell.powershell.values import as_items, of_text, of_truth
from readfirst.shell.search import Search
from readfirst.shell.words import UNRESOLVED, as_typed, is_plain


def set_content(cmdlet: Cmdlet) -> Status:
    return _write(cmdlet, cmdlet.content("value"))


def add_content(cmdlet: Cmdlet) -> Status:
    return _write(cmdlet, cmdlet.content("value"), append=True)


def clear_content(cmdlet: Cmdlet) -> Status:
    return _write(cmdlet, Stream())


def out_file(cmdlet: Cmdlet) -> Status:
    spared = cmdlet.has("noclobber") and not cmdlet.has("append")
    if spared and any(cmdlet.exists(word) is not False for word in cmdlet.words):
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
        cmdlet.effects.write(path, Stream(computed=True))
    cmdlet.stdout.computed = True
    return None


def write_all_text(cmdlet: Cmdlet) -> Status:
    """`[IO.File]::WriteAllText` adds no line ending."""
    return set_content(replace(cmdlet, bound={**cmdlet.bound, "nonewline": of_truth(True)}))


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
            cmdlet.effects.make_folder(path)
        elif "file".startswith(kind) and (forced or cmdlet.effects.kind(path) == MISSING):
            stream = cmdlet.content("value")
            cmdlet.effects.write(path, replace(stream, typed=stream.typed.removesuffix("\n")))
    cmdlet.stdout.computed = True
    return None


def copy_item(cmdlet: Cmdlet) -> Status:
    how = Transfer(recursive=cmdlet.has("recurse"), follows_links=True)
    how.judged = not cmdlet.bound.keys() & {"filter", "include", "exclude"}
    return transfer(cmdlet, cmdlet.words, cmdlet.location("destination") or ".", how)


def move_item(cmdlet: Cmdlet) -> Status:
    _change_found(cmdlet, REMOVE)
    how = Transfer(move=True, clobbers=cmdlet.has("force"))
    return transfer(cmdlet, cmdlet.words, cmdlet.location("destination") or ".", how)


def copy_file(cmdlet: Cmdlet) -> Status:
    """`[IO.File]::Copy` replaces a file only if it is told to."""
    how = Transfer(recursive=False, clobbers=cmdlet.has("force"), follows_links=True)
    return transfer(cmdlet, cmdlet.words, cmdlet.location("destination"), how)


def rename_item(cmdlet: Cmdlet) -> Status:
    """Rename within a folder. Even `-Force` replaces no other file."""
    _change_found(cmdlet, REMOVE)
    source = cmdlet.absolute("".join(cmdlet.words[:1]))
    if not source:
        return None
    target = f"{parent(source)}/{basename(cmdlet.location('newname'))}"
    if cmdlet.effects.kind(cmdlet.path(target) or "") == FOLDER:
        return False
    return transfer(cmdlet, [source], target, Transfer(move=True, clobbers=False))


def remove_item(cmdlet: Cmdlet) -> Status:
    _change_found(cmdlet, REMOVE)
    if _patterns(cmdlet):
        for search in _searches(cmdlet):
            cmdlet.effects.change_found(REMOVE, search)
    else:
        for word in cmdlet.words:
            remove(cmdlet, word)
    return None


def _change_found(cmdlet: Cmdlet, kind: str) -> None:
    """Report a change to the items that come from a `Get-ChildItem`."""
    for search in cmdlet.items.searches:
        cmdlet.effects.change_found(kind, search)


def get_child_item(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(Stream(searches=_searches(cmdlet), computed=True))
    return None


def _searches(cmdlet: Cmdlet) -> list[Search]:
    searches = []
    for word in cmdlet.words or ["."]:
        patterns = _patterns(cmdlet)
        if not is_plain(basename(word)) or cmdlet.effects.kind(cmdlet.path(word) or "") == FILE:
            word, patterns = parent(word) or ".", patterns or [as_typed(basename(word))]
        searches += [
            Search(
                root,
                patterns,
                only_folders=cmdlet.has("directory"),
                ignore_case=True,
                shallow=not cmdlet.has("recurse"),
            )
            for root in cmdlet.paths(word)
        ]
    return searches


def _patterns(cmdlet: Cmdlet) -> list[str]:
    return as_items(cmdlet.bound.get("include") or cmdlet.bound.get("filter") or Stream())


def get_content(cmdlet: Cmdlet) -> Status:
    paths = [path for word in cmdlet.words for path in cmdlet.paths(word)]
    whole = bool(paths) and cmdlet.bound.keys() <= {"path", "literalpath", "raw", "encoding"}
    cmdlet.stdout.computed |= not whole
    for path in paths:
        stream = cmdlet.effects.read(path)
        cmdlet.stdout.add(stream if whole else Stream(inputs=stream.inputs))
    return None


def write_output(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(cmdlet.content("inputobject"))
    return True


def discard(cmdlet: Cmdlet) -> Status:
    """`Out-Null` and `Write-Host` pass nothing on."""
    return True


def test_path(cmdlet: Cmdlet) -> Status:
    kinds = {"leaf": (FILE,), "container": (FOLDER,)}.get(cmdlet.text("pathtype").lower())
    words = cmdlet.words
    exists = cmdlet.exists(words[0], kinds or (FILE, FOLDER)) if len(words) == 1 else None
    cmdlet.stdout.add(of_truth(exists))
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
    return all(map(cmdlet.exists, cmdlet.words)) or None


def pwd(cmdlet: Cmdlet) -> Status:
    cmdlet.stdout.add(of_text(cmdlet.scope.cwd or UNRESOLVED))
    return True


def cd(cmdlet: Cmdlet) -> Status:
    return cmdlet.change_folder(next(iter(cmdlet.words), cmdlet.effects.files.home))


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
