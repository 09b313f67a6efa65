"""Handlers for the commands that steer the shell, or that print typed or copied text."""

import re

from readfirst.quick.core.files import FILE, FOLDER
from readfirst.quick.shell.programs import ZSH
from readfirst.shell.bash.expansion import unescape
from readfirst.shell.command import Command, Status, by_name
from readfirst.shell.stream import Listing, Stream
from readfirst.shell.words import MAX_WORD, UNRESOLVED, as_typed, is_plain


def cd(command: Command) -> Status:
    home = command.scope.variables.get("HOME", UNRESOLVED)
    return command.change_folder(next(iter(command.operands), home))


def pushd(command: Command) -> Status:
    return command.change_folder(next(iter(command.operands), UNRESOLVED), push=True)


def popd(command: Command) -> Status:
    return command.scope.pop_folder()


def leave(command: Command) -> Status:
    """End the script. If that hangs on a test, nothing that follows is sure to run."""
    command.scope.exited = True
    command.sketch.rest_is_unsure |= command.sketch.statement_is_unsure
    return None


def trap(command: Command) -> Status:
    code, *signals = command.operands or [""]
    if "EXIT" in signals or "0" in signals:
        command.scope.exit_trap = "" if code == "-" else as_typed(code)
    return True


def succeed(command: Command) -> Status:
    return True


def fail(command: Command) -> Status:
    return False


def forget(command: Command) -> Status:
    """`read`, `unset` and their kin leave variables with values that are not known."""
    for name in list(command.scope.variables):
        if name in command.arguments or (command.called.name == "shift" and name.isdigit()):
            del command.scope.variables[name]
    return None


def test(command: Command) -> Status:
    """A test is not followed, so `[ -f .env ] || cp .env.example .env` passes."""
    command.sketch.statement_is_unsure = True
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
        return command.run_unknown()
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
            command.stdout.add(command.sketch.read(path))
    command.stdout.inexact |= bool(command.flags)
    return _all_exist(command)


def ls(command: Command) -> Status:
    command.run_unknown()
    here, operands = command.fork(), command.operands

    def files() -> list[str]:
        paths = [path for word in operands for path in here.matches(word)]
        return [path for path in paths if command.has("-d") or here.sketch.kind(path) == FILE]

    command.stdout.listings.append(Listing(files, by_name=True))
    return _all_exist(command)


def _all_exist(command: Command) -> Status:
    """Succeed where every operand is there, for `ls .env || cp .env.example .env`."""
    paths = [command.path(word) for word in command.operands]
    if paths and all(path and command.sketch.kind(path) in (FILE, FOLDER) for path in paths):
        return True
    return None


def pwd(command: Command) -> Status:
    command.stdout.add(Stream(f"{command.scope.cwd or UNRESOLVED}\n"))
    return True


def mktemp(command: Command) -> Status:
    kind = FOLDER if command.has("-d", "--directory") else FILE
    command.stdout.add(Stream(command.sketch.make_temporary(kind) + "\n", inexact=True))
    return True


HANDLERS = by_name(
    *(cd, pushd, popd, leave, trap, succeed, fail, forget, test),
    *(echo, zsh_print, shopt, printf, cat, ls, pwd, mktemp),
)
