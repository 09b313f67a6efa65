"""Handlers for the commands that steer the shell, or that print typed or copied text."""

import re

from readfirst.core.files import FILE, FOLDER
from readfirst.shell.bash.expansion import unescape
from readfirst.shell.command import Command, Status, by_name, negate
from readfirst.shell.effects import Stream
from readfirst.shell.indirect_writes import run_program
from readfirst.shell.programs import ZSH
from readfirst.shell.words import MAX_WORD, UNRESOLVED, as_typed, is_plain

_FILE_TESTS = {
    "-d": (FOLDER,),
    "-f": (FILE,),
    **dict.fromkeys(("-e", "-r", "-s", "-w"), (FILE, FOLDER)),
}


def cd(command: Command) -> Status:
    home = command.scope.variables.get("HOME", UNRESOLVED)
    return command.change_folder(next(iter(command.operands), home))


def pushd(command: Command) -> Status:
    return command.change_folder(next(iter(command.operands), UNRESOLVED), push=True)


def popd(command: Command) -> Status:
    return command.scope.pop_folder()


def jump(command: Command) -> Status:
    command.scope.jump = command.called.name
    return None


def succeed(command: Command) -> Status:
    return True


def fail(command: Command) -> Status:
    return False


def set_options(command: Command) -> Status:
    line = " ".join(command.arguments)
    for switch in re.findall(r"([-+])(?:\w*C|\w*o noclobber)", line):
        command.scope.noclobber = switch == "-"
    for switch in re.findall(r"(?<!\S)([-+])(?:[a-z]*e|\w*o errexit)", line):
        command.scope.errexit = switch == "-"
    return True


def forget(command: Command) -> Status:
    """`read`, `unset` and their kin leave variables with values that are not known."""
    for name in list(command.scope.variables):
        if name in command.arguments or (command.called.name == "shift" and name.isdigit()):
            del command.scope.variables[name]
    return None


def test(command: Command) -> Status:
    """Evaluate enough of a test for `[ -f .env ] || cp .env.example .env` to pass."""
    words = [as_typed(word) for word in command.arguments if word not in ("]", "]]")]
    return _condition(words, command)


def _condition(words: list[str], command: Command) -> Status:
    for operators, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        for at, word in enumerate(words[1:], 1):
            if word in operators:
                sides = {_condition(words[:at], command), _condition(words[at + 1 :], command)}
                if decisive in sides:
                    return decisive
                return None if None in sides else not decisive
    if words[:1] == ["!"]:
        return negate(_condition(words[1:], command))
    return None if UNRESOLVED in "".join(words) else _comparison(words, command)


def _comparison(words: list[str], command: Command) -> Status:
    match words:
        case [flag, word] if flag in _FILE_TESTS:
            return command.exists(word, _FILE_TESTS[flag])
        case ["-n" | "-z" as flag, word]:
            return bool(word) == (flag == "-n")
        case [left, "=" | "==" | "!=" as operator, right] if "*" not in right:
            return (left == right) == (operator != "!=")
    return None


def echo(command: Command) -> Status:
    words, flags = list(command.arguments), ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    line = " ".join(words)
    escapes = "e" in flags or (command.scope.dialect == ZSH and "E" not in flags)
    return _print(command, line, escapes, newline="n" not in flags)


def zsh_print(command: Command) -> Status:
    if command.flags.keys() - {"-r", "-n", "-l"}:
        return run_program(command)
    line = ("\n" if command.has("-l") else " ").join(command.operands)
    return _print(command, line, escapes=not command.has("-r"), newline=not command.has("-n"))


def _print(command: Command, line: str, escapes: bool, newline: bool) -> Status:
    typed = unescape(as_typed(line)) if escapes else as_typed(line)
    command.stdout.add(Stream(typed + "\n" if newline else typed, inexact=not is_plain(line)))
    return True


def shopt(command: Command) -> Status:
    """`shopt -s` and zsh's `setopt`, as far as they widen a glob."""
    options = {word.lower().replace("_", "") for word in command.operands}
    if not command.has("-u"):
        command.scope.globs_recurse |= "globstar" in options
        command.scope.globs_hidden |= bool(options & {"dotglob", "globdots"})
    return True


def printf(command: Command) -> Status:
    if command.arguments[:1] == ["-v"]:
        return forget(command)
    template, *values = [as_typed(word) for word in command.arguments if word != "--"] or [""]
    values.reverse()

    def fill(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        value = values.pop() if values else ""
        return value if match[0] in ("%s", "%d") else UNRESOLVED

    while len(command.stdout.typed) < MAX_WORD:  # the template is used again while values last
        before = len(values)
        command.stdout.typed += re.sub(r"%[-\d.]*.", fill, unescape(template))
        if len(values) in (0, before):
            break
    command.stdout.inexact |= bool(values) or not all(map(is_plain, command.arguments))
    return True


def cat(command: Command) -> Status:
    for word in command.operands or ["-"]:
        if word == "-":
            command.stdout.add(command.stdin)
            continue
        command.stdout.inexact |= word != "/dev/null"
        for path in command.paths(word):
            command.stdout.add(command.effects.read(path))
    command.stdout.inexact |= bool(command.flags)
    return _all_exist(command)


def ls(command: Command) -> Status:
    run_program(command)
    return _all_exist(command)


def _all_exist(command: Command) -> Status:
    """Succeed where every operand is there, for `ls .env || cp .env.example .env`."""
    paths = [command.path(word) for word in command.operands]
    if paths and all(path and command.effects.kind(path) in (FILE, FOLDER) for path in paths):
        return True
    return None


def pwd(command: Command) -> Status:
    command.stdout.add(Stream(f"{command.scope.cwd or UNRESOLVED}\n"))
    return True


def mktemp(command: Command) -> Status:
    kind = FOLDER if command.has("-d", "--directory") else FILE
    command.stdout.add(Stream(command.effects.make_temporary(kind) + "\n", inexact=True))
    return True


HANDLERS = by_name(
    *(cd, pushd, popd, jump, succeed, fail, set_options, forget, test),
    *(echo, zsh_print, shopt, printf, cat, ls, pwd, mktemp),
)
