"""Commands that steer the shell, or that print typed or copied text."""

import re
from collections.abc import Callable

from readfirst.core.files import FILE, FOLDER, MISSING, UNKNOWN, normalize_path
from readfirst.shell import detours
from readfirst.shell.effects import Stream
from readfirst.shell.expansion import MAX_WORD, UNRESOLVED, as_typed, is_plain, unescape
from readfirst.shell.scope import Command, Status

_FILE_TESTS = {
    "-d": (FOLDER,),
    "-f": (FILE,),
    **dict.fromkeys(("-e", "-r", "-s", "-w"), (FILE, FOLDER)),
}


def cd(command: Command) -> Status:
    scope, effects = command.scope, command.effects
    word = next(iter(command.options()[1]), scope.variables.get("HOME", UNRESOLVED))
    word = scope.variables.get("OLDPWD", UNRESOLVED) if word == "-" else word
    folder = command.spelled(word) if is_plain(word) else None
    real = folder and effects.files.real(normalize_path(folder))
    if real and (effects.absent(real) or effects.kind(real) == FILE):
        return False
    if command.name == "pushd":
        scope.pushed += (scope.cwd,)
    scope.enter(folder and normalize_path(folder))
    return True if real and effects.kind(real) == FOLDER else None


def popd(command: Command) -> Status:
    scope = command.scope
    if not scope.pushed:
        return False
    scope.enter(scope.pushed[-1])
    scope.pushed = scope.pushed[:-1]
    return True


def jump(command: Command) -> Status:
    command.scope.jump = command.name
    return None


def set_options(command: Command) -> Status:
    for switch in re.findall(r"([-+])(?:\w*C|\w*o noclobber)", " ".join(command.arguments)):
        command.scope.noclobber = switch == "-"
    for switch in re.findall(r"(?<!\S)([-+])(?:[a-z]*e|\w*o errexit)", " ".join(command.arguments)):
        command.scope.errexit = switch == "-"
    return True


def forget(command: Command) -> Status:
    """`read`, `unset` and their kin leave variables with values that are not known."""
    for name in list(command.scope.variables):
        if name in command.arguments or (command.name == "shift" and name.isdigit()):
            del command.scope.variables[name]
    return None


def test(command: Command) -> Status:
    """Enough of it for `[ -f .env ] || cp .env.example .env` to pass."""
    words = [as_typed(word) for word in command.arguments if word not in ("]", "]]")]
    return _condition(words, command)


def _condition(words: list[str], command: Command) -> Status:
    for operators, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        if at := next((i for i, word in enumerate(words) if i and word in operators), 0):
            sides = {_condition(side, command) for side in (words[:at], words[at + 1 :])}
            return decisive if decisive in sides else None if None in sides else not decisive
    negated = words[:1] == ["!"]
    result = None
    match words[negated:]:
        case _ if any(UNRESOLVED in word for word in words):
            pass
        case [flag, word] if flag in _FILE_TESTS and (path := command.path(word)):
            kind = command.effects.kind(path)
            if kind != MISSING or command.effects.absent(path):
                # Only a file that exists can be overwritten, so that is the case to follow.
                result = kind == UNKNOWN or kind in _FILE_TESTS[flag]
        case ["-n" | "-z" as flag, word]:
            result = bool(word) == (flag == "-n")
        case [left, "=" | "==" | "!=" as operator, right] if "*" not in right:
            result = (left == right) == (operator != "!=")
    return None if result is None else result != negated


def echo(command: Command) -> Status:
    words, flags = command.arguments, ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    typed = as_typed(" ".join(words)) + ("" if "n" in flags else "\n")
    command.stdout.add(Stream(unescape(typed) if "e" in flags else typed))
    return True


def printf(command: Command) -> Status:
    if command.arguments[:1] == ["-v"]:
        return forget(command)
    template, *values = [as_typed(word) for word in command.arguments if word != "--"] or [""]
    values.reverse()

    def fill(match: re.Match[str]) -> str:
        value = "%" if match[0] == "%%" else values.pop() if values else ""
        return value if match[0] in ("%%", "%s", "%d") else UNRESOLVED

    left = None
    while len(values) != left and (left is None or values):
        left = len(values)
        command.stdout.typed += re.sub(r"%[-\d.]*.", fill, unescape(template))
        values *= len(command.stdout.typed) < MAX_WORD
    return True


def cat(command: Command) -> Status:
    for word in command.options()[1] or ["-"]:
        if word == "-":
            command.stdout.add(command.stdin)
        for path in command.paths(word) if word != "-" else ():
            command.stdout.add(Stream(copied=[path], inputs=command.effects.inputs(path)))
    return _all_exist(command)


def ls(command: Command) -> Status:
    detours.run_program(command)
    return _all_exist(command)


def _all_exist(command: Command) -> Status:
    """For `ls .env || cp .env.example .env`."""
    paths = list(map(command.path, command.options()[1]))
    known = (path and command.effects.kind(path) in (FILE, FOLDER) for path in paths)
    return (bool(paths) and all(known)) or None


def pwd(command: Command) -> Status:
    command.stdout.add(Stream(f"{command.scope.cwd or UNRESOLVED}\n"))
    return True


def mktemp(command: Command) -> Status:
    kind = FOLDER if command.options("p")[0].keys() & {"d", "directory"} else FILE
    command.stdout.add(Stream(command.effects.temporary(kind) + "\n"))
    return True


BUILTINS: dict[str, Callable[[Command], Status]] = {
    **dict.fromkeys(("cd", "pushd"), cd),
    **dict.fromkeys(("exit", "return", "break", "continue"), jump),
    **dict.fromkeys(("read", "unset", "mapfile", "readarray", "getopts", "shift"), forget),
    **dict.fromkeys(("test", "[", "[["), test),
    **dict.fromkeys((":", "true"), lambda _: True),
    "false": lambda _: False,
    "popd": popd,
    "set": set_options,
    "echo": echo,
    "printf": printf,
    "cat": cat,
    "ls": ls,
    "pwd": pwd,
    "mktemp": mktemp,
}
