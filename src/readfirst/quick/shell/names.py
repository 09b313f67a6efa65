"""The files that a command names. Naming one too many is harmless: the output decides."""

from __future__ import annotations

from readfirst.quick.core.files import MISSING, Files, basename, expand_home, join, normalize_path
from readfirst.quick.shell.arguments import Invocation, identify, is_assignment, unwrap
from readfirst.quick.shell.line import CommandLine
from readfirst.quick.shell.programs import POWERSHELL, UNKNOWN_PROGRAM
from readfirst.quick.shell.scanner import NESTED, SimpleCommand

MAX_NAMES = 300
_MAX_WORD = 4000  # of a longer one, such as inline code, only the start is searched
_MAX_PATH = 1024
_MAX_CODE = 50_000  # characters of a heredoc that are searched
_NOT_IN_PATH = frozenset(" \n\\(){}<>=,:;*")
_INSIDE_WORD = str.maketrans(dict.fromkeys("\"'`;|&()<>=:,", " "))


def named(line: CommandLine, cwd: str, files: Files) -> tuple[list[str], list[str]]:
    """List the paths and globs that the command's words could be, and the folders it works in."""
    found = _Names(cwd, files, line.dialect)
    found.follow(line.script, cwd)
    return list(found.paths | found.in_code)[:MAX_NAMES], found.folders


def script_paths(
    command: SimpleCommand, called: Invocation, line: CommandLine, cwd: str, files: Files
) -> list[str]:
    """List the real paths that may be the script which one of a line's commands runs."""
    if called.program is UNKNOWN_PROGRAM:
        word = unwrap(command.words)[0][0]
        if "/" not in word and "." not in word:
            return []
    else:
        word = called.script
    if not word:
        return []
    paths, folders = named(line, cwd, files)
    found = [join(folder, word) for folder in folders]
    if word.startswith(("$", "~")):
        found = [path for path in paths if basename(path) == basename(word)]
    return list(map(files.real, found))


class _Names:
    def __init__(self, cwd: str, files: Files, dialect: str) -> None:
        self.files, self.dialect = files, dialect
        self.variables = {"HOME": files.home, "PWD": cwd}
        self.paths: dict[str, None] = {}
        self.in_code: dict[str, None] = {}  # apart, so that they crowd out no word
        self.folders = [cwd]

    def follow(self, commands: list[SimpleCommand], cwd: str) -> None:
        """Go through the commands of one shell, and follow it from folder to folder."""
        earlier: list[str] = []  # for `cd -` and `popd`
        for command in commands:
            if len(self.paths) >= MAX_NAMES:
                return
            for script in command.nested:
                self.follow(script, cwd)
            words = [self.resolve(word) for word in command.words]
            program = unwrap(words)[0]
            called = identify(program, self.dialect) if program else None
            handler = called.program.handler if called else ""
            if called and command.has_input and called.takes_code(has_input=True):
                self.add_strings(command.typed_input, cwd)
            if handler == "popd" or (handler == "cd" and words[-1] == "-"):
                cwd = earlier.pop() if earlier else cwd
            elif handler in ("cd", "pushd"):
                earlier.append(cwd)
                operands = [word for word in program[1:] if not word.startswith("-")]
                cwd = self.enter(operands[0] if operands else self.files.home, cwd)
            else:
                self.add(words, cwd)
            self.add([self.resolve(word) for word in command.reads + command.writes], cwd)

    def resolve(self, word: str) -> str:
        """Fill in a word's variables, and remember the one that it sets."""
        word = word[:_MAX_WORD]
        if self.dialect == POWERSHELL and not word.startswith("\\\\"):
            word = word.replace("\\", "/")
        word = expand_home(_substitute(word, self.variables), self.files.home)
        if is_assignment(word):
            name, _, value = word.partition("=")
            self.variables[name] = expand_home(value, self.files.home)
        return word

    def enter(self, word: str, cwd: str) -> str:
        folder = normalize_path(join(cwd, word))
        if len(self.folders) >= MAX_NAMES or self.files.kind(folder) == MISSING:
            return cwd
        self.folders.append(folder)
        return folder

    def add_strings(self, code: str, cwd: str) -> None:
        """Add what stands between quotes in an interpreter's code, where that could be a path."""
        for part in code[:_MAX_CODE].replace('"', "'").split("'"):
            if 0 < len(part) < _MAX_PATH and _NOT_IN_PATH.isdisjoint(part):
                self.in_code[join(cwd, part)] = None

    def add(self, words: list[str], cwd: str) -> None:
        before = ""
        for word in words:
            if before == "-C":  # as for git, make and tar
                cwd = self.enter(word, cwd)
            else:
                # In "$(git rev-parse --show-toplevel)/a.py", the folder is mostly this one.
                tail = word.rpartition(f"{NESTED}/")[2]
                for part in (word, tail, *word.translate(_INSIDE_WORD).split()):
                    if 0 < len(part) < _MAX_PATH and part[0] not in "-$":
                        self.paths[join(cwd, part)] = None
            before = word


def likely_matches(pattern: str, files: Files) -> list[str]:
    """List the paths that an absolute glob may match.

    A name need only hold the glob's plain parts. To import `glob` would double the call's time.
    """
    for opening, closing in ("[]", "{}"):
        while 0 <= (start := pattern.find(opening)) < (end := pattern.find(closing, start)):
            pattern = f"{pattern[:start]}*{pattern[end + 1 :]}"
    pattern = pattern.replace("?", "*")
    if "*" not in pattern:
        return []
    plain_start = pattern.partition("*")[0]
    cut = max(plain_start.rfind("/"), plain_start.rfind("\\")) + 1
    found = [pattern[:cut]]
    for part in pattern[cut:].split("/"):
        found = [path for folder in found for path in _in_folder(folder, part, files)][:MAX_NAMES]
    return found


def _in_folder(folder: str, part: str, files: Files) -> list[str]:
    if "*" not in part:
        return [join(folder, part)] if files.kind(join(folder, part)) != MISSING else []
    first, *middle, last = part.split("*")
    names = [name for name in files.names(folder) if name.startswith(first) and name.endswith(last)]
    return [
        join(folder, name)
        for name in names
        if (first or not name.startswith(".")) and all(piece in name for piece in middle)
    ]


def _substitute(word: str, variables: dict[str, str]) -> str:
    """Fill in variables. An unknown one becomes `*`, as long as the word still says something."""
    result, *parts = word.split("$")
    if not parts:
        return word
    for part in parts:
        if part.startswith("{"):
            name, _, rest = part[1:].partition("}")
        else:
            end = next((i for i, c in enumerate(part) if not (c.isalnum() or c == "_")), len(part))
            name, rest = part[:end], part[end:]
        result += (variables.get(name, "*") if name else "$") + rest
    return result[:_MAX_WORD] if result.strip("*/") else ""
