"""Handlers for `find` and `xargs`, which reach files through a list. The rule judges neither."""

import os
import re
import subprocess
from functools import partial
from itertools import dropwhile, takewhile

from readfirst.quick.core.changes import OTHER_WRITE, REMOVE
from readfirst.quick.core.files import basename
from readfirst.shell.command import Command, Context, Status
from readfirst.shell.sketch import OUT_OF_TIME, TooComplex
from readfirst.shell.stream import Listing
from readfirst.shell.words import UNRESOLVED, as_typed

_CHANGING_PROGRAM = re.compile(
    r"\b(?:(?P<removes>rm|rmdir|unlink|mv)|shred|truncate|tee|(?:sed|perl) -\w*i)\b"
)
_BEFORE_PROGRAM = re.compile(r"-.*|\d+|\W+|\w+=.*|env|nice|sudo|time|timeout|command", re.DOTALL)
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-print", "-print0", "-ls")
# The parts of an expression that only select, without a value and with one.
_SELECTORS = "( ) ! -not -a -and -o -or -prune -empty -depth -xdev -mount -true -false"
_VALUED_SELECTORS = """-name -iname -path -ipath -wholename -regex -iregex -regextype -type -size
    -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -user -group -perm"""


def find(command: Command) -> Status:
    words = [as_typed(word) for word in command.arguments]
    words = list(dropwhile(lambda word: word in ("-H", "-L", "-P"), words))
    count = len(list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words)))
    skipped = len(command.arguments) - len(words)
    roots = command.arguments[skipped : skipped + count] or ["."]
    command.stdout.computed = True
    selection, kind = _selection(words[count:])
    if selection is None or UNRESOLVED in "".join(selection):
        return None
    paths = partial(_ask_find, command.fork(), command.arguments[:skipped], roots, selection)
    if kind:
        command.change_listed(kind, paths())
    else:
        command.stdout.listings.append(Listing(paths, "-name" in words or "-iname" in words))
    return None


def _selection(expression: list[str]) -> tuple[list[str] | None, str | None]:
    """Make an expression print what it would change, or else what it would list.

    Return that, or None if it has a part that is not known to be harmless, and the kind of change.
    """
    parts: list[str] = []
    prints: list[int] = []
    kind = None
    words = iter(expression)
    for word in words:
        if word in _SELECTORS.split():
            parts.append(word)
        elif word in _VALUED_SELECTORS.split():
            parts += [word, next(words, "")]
        elif word in _PRINTS:
            prints.append(len(parts))
            parts.append("-true")
        elif word == "-delete":
            kind = kind or REMOVE
            parts.append("-print0")
        elif word in _RUNS:
            change = _change_by(list(takewhile(lambda word: word not in (";", "+"), words)))
            kind = OTHER_WRITE if kind == OTHER_WRITE else change or kind
            parts.append("-print0" if change else "-true")
        else:
            return None, None
    if not kind:
        for index in prints:
            parts[index] = "-print0"
    return parts if kind or prints else ["(", *(parts or ["-true"]), ")", "-print0"], kind


def _ask_find(
    context: Context, options: list[str], roots: list[str], selection: list[str]
) -> list[str]:
    """Let the system's `find` list the paths. It gets only words that select and print."""
    cwd = context.path(".")
    if not (cwd and context.sketch.is_on_disk):
        return []
    starts = []  # as they were typed, since `-path` sees them so
    for word in roots:
        for path in context.matches(word):
            starts.append(
                path if os.path.isabs(word) else path.removeprefix(f"{context.scope.cwd}/")
            )
    if not starts or any(start.startswith("-") for start in starts):
        return []
    arguments = ["/usr/bin/find", *options, *starts, *selection]
    seconds = context.sketch.deadline.left
    try:
        done = subprocess.run(arguments, cwd=cwd, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        raise TooComplex(OUT_OF_TIME) from error
    except (OSError, ValueError):  # the system has no `find`, or the folder is yet to be made
        return []
    return [os.path.join(cwd, os.fsdecode(name)) for name in done.stdout.split(b"\0") if name]


def xargs(command: Command) -> Status:
    if "worktree remove" in " ".join(command.arguments):
        command.sketch.effects.removes_some_worktree = True
    elif kind := _change_by(command.arguments):
        stdin = command.stdin
        texts = [stdin.typed, *(command.sketch.files.read(path) or "" for path in stdin.copied)]
        words = " ".join(texts).split()
        command.change_listed(kind, [path for word in words for path in command.matches(word)])
        for listing in stdin.listings:
            command.change_listed(kind, listing.paths())
    return command.run_unknown()


def _change_by(words: list[str]) -> str | None:
    """The kind of change that a command of `xargs` or `find -exec` makes to its files."""
    words = list(dropwhile(_BEFORE_PROGRAM.fullmatch, words))
    if not words:
        return None
    line = " ".join([basename(words[0]), *words[1:]])
    wrapped = line.startswith(("sh ", "bash ", "git "))
    match = _CHANGING_PROGRAM.search(line) if wrapped else _CHANGING_PROGRAM.match(line)
    if not match:
        return None
    return REMOVE if match["removes"] else OTHER_WRITE
