"""Programs that replace or rewrite the files named to them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from readfirst.core.changes import IN_PLACE, OTHER_WRITE, REPLACE
from readfirst.core.files import FILE, FOLDER, MISSING, UNKNOWN, basename, join
from readfirst.shell import detours
from readfirst.shell.effects import Stream
from readfirst.shell.expansion import UNRESOLVED, is_plain
from readfirst.shell.scope import Command, Status

_VALUED = {"install": "tSmog", "rsync": "eBfT"}
_LONG = "target-directory suffix mode owner group exclude include"
_KEEPS_OLD_TEXT = {"b", "backup", "u", "update", "ignore-existing"}


def tee(command: Command) -> Status:
    flags, operands = command.options()
    stream, effects = command.stdin, command.effects
    for path in filter(None, map(command.path, operands)):
        if flags.keys() & {"a", "append"}:
            effects.append(path, stream)
        elif path in stream.inputs:
            effects.write(path, stream, IN_PLACE)
        else:
            effects.write(path, stream, OTHER_WRITE if stream.computed else REPLACE)
    command.stdout.add(stream)
    return True


def truncate(command: Command) -> Status:
    flags, operands = command.options("sr", "size reference")
    grows = flags.get("s", flags.get("size", "")).startswith(("+", ">", "%"))
    return _rewrite(command, operands, OTHER_WRITE if grows else REPLACE)


def dd(command: Command) -> Status:
    settings = dict(word.partition("=")[::2] for word in command.arguments)
    computed = command.stdin.computed and "if" not in settings
    partly = "notrunc" in settings.get("conv", "")
    kind = OTHER_WRITE if computed or "append" in settings.get("oflag", "") else REPLACE
    return _rewrite(command, [settings.get("of", "")], IN_PLACE if partly else kind)


def copy(command: Command) -> Status:
    """cp, mv, install, ln and rsync."""
    name, effects = command.name, command.effects
    flags, operands = command.options(_VALUED.get(name, "tS"), _LONG)
    folder_flag = name != "rsync" and flags.get("t", flags.get("target-directory"))
    target = folder_flag or (operands.pop() if len(operands) > 1 else "")
    destination = command.path(target)
    if not destination or flags.keys() & {"help", "version", "dry-run"}:
        return detours.disturb(command, operands) if name == "mv" else None
    if (name == "install" and "d" in flags) or (name == "rsync" and "n" in flags):
        return None
    kind = effects.kind(destination)
    into = bool(folder_flag) or len(operands) > 1 or target.endswith(("/", "/.")) or kind == FOLDER
    into &= not flags.keys() & {"T", "no-target-directory"}
    if into and kind == FILE:
        return False
    status: Status = True if kind != UNKNOWN else None
    for word in operands:
        for source in command.paths(word) or (None,):
            contents = word.endswith("/.") or (name == "rsync" and word.endswith("/"))
            leaf = basename(word if is_plain(word) else source or UNRESOLVED)
            if into and not contents and leaf == UNRESOLVED:
                continue
            path = join(destination, leaf) if into and not contents else target
            status = (
                _copy_one(command, flags, source, path, is_plain(word) or not source) and status
            )
    return status


def _copy_one(
    command: Command, flags: dict[str, str], source: str | None, word: str, named: bool
) -> Status:
    name, effects = command.name, command.effects
    path = command.path(word)
    if path is None or path == source or (source and name != "ln" and effects.absent(source)):
        return False
    recursive = name == "mv" or flags.keys() & {"r", "R", "a", "recursive", "archive"}
    if source and effects.kind(source) == FOLDER and (not recursive or effects.kind(path) == FILE):
        return False
    if name != "cp" and command.is_link(word):  # the link is replaced, and its file stays
        return None
    if effects.kind(path) != MISSING and not _clobbers(name, flags):
        return None
    if name == "ln":
        effects.change(REPLACE if named else OTHER_WRITE, path)
    else:
        judged = named and not flags.keys() & _KEEPS_OLD_TEXT
        effects.copy(source, path, judged, move=name == "mv")
    return True


def _clobbers(name: str, flags: dict[str, str]) -> bool:
    """With `-i`, the question finds no one to answer it."""
    force, keep = ("f", "force"), ("n", "no-clobber", "i", "interactive")
    if name == "ln":
        return any(flag in force for flag in flags)
    given = [flag for flag in flags if flag in keep or (flag in force and name == "mv")]
    return name in _VALUED or not given or given[-1] in force


def git(command: Command) -> Status:
    """Git passes, as it keeps what it replaces. Views follow `git mv`."""
    words, scope = command.arguments, command.scope.fork()
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            scope.cwd = command.path(words[1])
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    inner = replace(command, words=words or ["status"], scope=scope)
    if inner.name == "mv":
        inner.words = ["mv", "--backup", *words[1:]]
        taken = command.effects.kind(inner.path(words[-1]) or "") == FILE
        return False if taken and not {"-f", "--force"} & {*words} else copy(inner)
    if inner.name == "apply" and not {"--check", "--stat"} & {*words}:
        return detours.editor(inner)
    if inner.name in ("rm", "checkout", "restore") and not {"--cached", "--staged"} & {*words}:
        detours.disturb(inner, inner.options()[1])
    return detours.run_program(command)


def sed(command: Command) -> Status:
    # The letters after -i are a suffix for the backup, and BSD sed takes that as a word.
    words = [re.sub(r"^(-[nErsuz]*i).+", r"\1", word) for word in command.words if word]
    flags, operands = replace(command, words=words).options("efl", "expression file")
    if not flags.keys() & {"i", "in-place"}:
        return detours.run_program(command)
    scripted = flags.keys() & {"e", "f", "expression", "file"}
    return _rewrite(command, operands if scripted else operands[1:], IN_PLACE)


def perl(command: Command) -> Status:
    """perl and ruby. Their flags end at the first operand."""
    words, in_place, scripted = command.arguments, False, False
    while words and words[0].startswith("-"):
        flag = words.pop(0)
        if match := re.fullmatch(r"-[\dalnpstTuUwWX]*(?:(i).*|([eE])(.*))", flag, re.DOTALL):
            in_place |= bool(match[1])
            scripted |= bool(match[2])
            del words[: bool(match[2] and not match[3])]
    if not in_place:
        return detours.interpreter(command)
    return _rewrite(command, words if scripted else words[1:], IN_PLACE)


def awk(command: Command) -> Status:
    flags, operands = command.options("ifvF", "include file")
    if flags.get("i", flags.get("include")) != "inplace":
        detours.disturb(
            command, re.findall(r'print[^;}]{0,200}> ?"([^"]+)"', " ".join(operands[:1]))
        )
        return detours.run_program(command)
    return _rewrite(command, operands if "f" in flags else operands[1:], IN_PLACE)


def yq(command: Command) -> Status:
    flags, operands = command.options()
    if not flags.keys() & {"i", "inplace", "in-place"}:
        return detours.run_program(command)
    return _rewrite(command, operands[-1:], IN_PLACE)


def sort(command: Command) -> Status:
    flags, operands = command.options("oktST", "output")
    if path := command.path(flags.get("o", flags.get("output", ""))):
        own = path in map(command.path, operands)
        command.effects.write(path, Stream(computed=True), IN_PLACE if own else OTHER_WRITE)
    return detours.run_program(command)


def mkdir(command: Command) -> Status:
    for path in filter(None, map(command.path, command.options("m")[1])):
        command.effects.make_folder(path)
    return None


def _rewrite(command: Command, words: Iterable[str], kind: str) -> Status:
    for word in words:
        for path in command.paths(word):
            command.effects.change(kind if is_plain(word) else OTHER_WRITE, path)
    return None


WRITERS: dict[str, Callable[[Command], Status]] = {
    **dict.fromkeys(("cp", "mv", "install", "ln", "rsync"), copy),
    **dict.fromkeys(("tee", "sponge"), tee),
    **dict.fromkeys(("sed", "gsed"), sed),
    **dict.fromkeys(("perl", "ruby"), perl),
    **dict.fromkeys(("awk", "gawk"), awk),
    "truncate": truncate,
    "dd": dd,
    "git": git,
    "yq": yq,
    "sort": sort,
    "mkdir": mkdir,
}
