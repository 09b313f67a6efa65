"""Programs that pass, except as a way around a denial."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from itertools import dropwhile

from readfirst.core.changes import OTHER_WRITE
from readfirst.core.files import MISSING, basename, inside
from readfirst.shell.effects import Stream
from readfirst.shell.expansion import as_typed, is_plain
from readfirst.shell.find import reached
from readfirst.shell.scope import Command, Status

_CHANGING_CODE = re.compile(
    r"""[,(=]\s*["'](?:[wax][bt+]{0,2}|r[bt]?\+[bt]?)["']|["']\+?>|O_(?:WRONLY|RDWR|TRUNC)
      | write_(?:text|bytes)|(?:write|append|copy)(?:Text)?File|File\.(?:write|delete)
      | file_put_contents|createWriteStream|inplace|unlink|rename|truncate|\brm(?:Sync|tree)?\b
      | (?:os|Deno)\.(?:remove|replace)|shutil\.(?:copy|move)""",
    re.VERBOSE,
)
_CHANGING_PROGRAMS = re.compile(r"\b(?:rm|unlink|shred|mv|truncate|tee|(?:sed|perl) -\w*i)\b")
_MAKE_NO_FILES = frozenset(
    ("cut", "date", "diff", "grep", "head", "jq", "ls", "rg", "sed", "seq", "sleep", "sort")
) | {"tail", "tr", "uniq", "wc"}
_BEFORE_PROGRAM = re.compile(r"-.*|\d+|\W+|\w+=.*|env|nice|sudo|time|timeout|command", re.DOTALL)
_INTERPRETER = re.compile(r"python[\d.]*|py|node|deno|bun|php")


def run_program(command: Command) -> Status:
    """A program that we know nothing about. It may have read any file that it was given."""
    effects = command.effects
    inputs = set(command.stdin.inputs)
    for path in filter(None, map(command.path, command.arguments[-50:])):
        inputs |= effects.inputs(path)
    command.stdout.add(Stream(inputs=inputs, computed=True))
    effects.ran_program |= command.name not in _MAKE_NO_FILES
    return None


def disturb(command: Command, words: Iterable[str]) -> Status:
    for word in words if command.effects.held else ():
        for path in command.paths(word):
            command.effects.change(OTHER_WRITE, path)
    return None


def rm(command: Command) -> Status:
    for word in command.options()[1]:
        if not (is_plain(word) and command.is_link(word)):
            for path in command.paths(word):
                command.effects.remove(path)
                if "[" in word:  # it may be a glob after all
                    disturb(command, [h for h in command.effects.held if fnmatchcase(h, path)])
    return None


def editor(command: Command) -> Status:
    """Editors, `patch` and `git apply`."""
    patched = re.findall(r"^(?:---|\+\+\+) (?:[ab]/)?([^\t\n]+)", command.stdin.typed, re.MULTILINE)
    disturb(command, [*command.options("ic")[1], *patched])
    return run_program(command)


def download(command: Command) -> Status:
    letter = "o" if command.name == "curl" else "O"
    flags = command.options(letter, "output output-document")[0]
    disturb(command, [flags.get(name, "") for name in (letter, "output", "output-document")])
    return run_program(command)


def interpreter(command: Command) -> Status:
    """Code on the command line or on stdin that names a denied file and changes some file."""
    effects = command.effects
    words = [as_typed(word) for word in command.arguments]
    if "-m" in words[:2]:
        return run_program(command)
    code = " ".join(f"'{word}'" for word in words) + "\n" + command.stdin.typed
    for held in effects.held if effects.held and _CHANGING_CODE.search(code) else ():
        name = re.escape(basename(held))
        for word in set(
            re.findall(rf"""(?<![^\s"'`(>])[^\s"'`(>]{{0,1024}}?{name}(?=["'`;]| &&)""", code)
        ):
            path = command.path(word)
            # A bare name may be the last part of a path that the code puts together.
            if path == held or (word == basename(held) and effects.kind(path or held) == MISSING):
                effects.change(OTHER_WRITE, held)
    return run_program(command)


def find(command: Command) -> Status:
    words = [as_typed(word) for word in command.arguments]
    count = next((i for i, word in enumerate(words) if word[:1] in "-(!"), len(words))
    found = set()
    for held in command.effects.held:
        for word in words[:count] or ["."]:
            if (root := command.path(word)) and (held == root or inside(held, root)):
                printed = word.rstrip("/") + held[len(root) :].replace("\\", "/")
                actions = reached(words[count:], printed)
                found |= {held} if actions else set()
                disturb(command, [held] * any(map(_changes_files, actions)))
    command.stdout.add(Stream(inputs=found, computed=True))
    return None


def _changes_files(words: list[str]) -> bool:
    words = list(dropwhile(_BEFORE_PROGRAM.fullmatch, words))
    line = " ".join([basename(words[0]), *words[1:]]) if words else ""
    wrapped = line.startswith(("sh ", "bash ", "git "))
    return bool((_CHANGING_PROGRAMS.search if wrapped else _CHANGING_PROGRAMS.match)(line))


def xargs(command: Command) -> Status:
    if _changes_files(command.arguments):
        given = command.stdin.inputs & {*command.effects.held}
        disturb(command, [*given, *command.stdin.typed.split()])
    return run_program(command)


_DETOURS: dict[str, Callable[[Command], Status]] = {
    **dict.fromkeys(("rm", "unlink", "shred"), rm),
    **dict.fromkeys(("ed", "ex", "vi", "vim", "nvim", "patch"), editor),
    **dict.fromkeys(("curl", "wget"), download),
    "find": find,
    "xargs": xargs,
}


def handler(name: str) -> Callable[[Command], Status]:
    return interpreter if _INTERPRETER.fullmatch(name) else _DETOURS.get(name, run_program)
