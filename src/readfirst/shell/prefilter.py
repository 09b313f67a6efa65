"""What can be told about a command without the parser. This runs for every shell call.

Each answer comes from the scanner and the registry, and errs on the side of a closer look.
"""

from __future__ import annotations

from readfirst.shell.arguments import identify, is_assignment, may_give, split_options, unwrap
from readfirst.shell.programs import BASH
from readfirst.shell.scanner import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.shell.arguments import Invocation
    from readfirst.shell.scanner import SimpleCommand

_NOT_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "$null")
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
# Variables that change which code a program runs, or where it logs.
_STEERING = ("PATH", "GIT_", "GH_", "LD_", "DYLD_", "PAGER", "BASH_", "RIPGREP_")
_SED_FLAGS = {"-n", "-E", "-r"}
_HARMLESS_GLOBAL_FLAGS = {"-C", "--no-pager", "-R", "--repo"}


def scan(text: str, dialect: str = BASH) -> list[SimpleCommand]:
    """List the simple commands of a command line, in the order in which they stand."""
    if dialect == BASH:
        from readfirst.shell.bash.scanner import BashScanner

        return BashScanner(text).scan()
    from readfirst.shell.powershell.scanner import PowerShellScanner

    return PowerShellScanner(text).scan()


def is_read_only(command: str, dialect: str = BASH) -> bool:
    """Whether the command provably changes no file."""
    return all(_is_read_only(each, dialect) for each in flatten(scan(command, dialect)))


def could_write(command: str, dialect: str = BASH) -> bool:
    """Whether the command may write to a file that it names. If not, nothing is typed or copied."""
    commands = flatten(scan(command, dialect))
    if any(map(_redirects_to_file, commands)):
        return True
    return any(may_give(each.arguments, each.program.writes) for each in _called(commands, dialect))


def could_remove(command: str, dialect: str = BASH) -> bool:
    """Whether the command may remove, or move away, something that it names."""
    called = _called(flatten(scan(command, dialect)), dialect)
    return any(may_give(each.arguments, each.program.removes) for each in called)


def brings_foreign_text(command: str, dialect: str = BASH) -> bool:
    """Whether the command may fill a file with text that is not the agent's own work."""
    commands = flatten(scan(command, dialect))
    called = _called(commands, dialect)
    if any(each.program.foreign for each in called):
        return True
    prints_from_git = any(each.name in ("git show", "git cat-file") for each in called)
    return prints_from_git and could_write(command, dialect)


def changes_folder(command: str, dialect: str = BASH) -> bool:
    """Whether the command has a `cd` or its like."""
    called = _called(scan(command, dialect), dialect)
    return any(each.program.handler in ("cd", "pushd", "popd") for each in called)


def programs_called(command: str, dialect: str = BASH) -> set[str]:
    """The names of the programs that the command runs, such as `rm` or `git stash`."""
    return {each.name for each in _called(scan(command, dialect), dialect)}


def could_touch(command: str, name: str, dialect: str = BASH) -> bool:
    """Whether the command might change or remove a file with this base name."""
    if is_read_only(command, dialect):
        return False
    if name.lower() in command.lower() or any(mark in command for mark in ("*", "find ")):
        return True
    return could_write(command, dialect) or could_remove(command, dialect)


def first_writer(command: str, dialect: str = BASH) -> str:
    """The name of the first program in the command that may change a file, as in "git reset"."""
    called = _called(flatten(scan(command, dialect)), dialect)
    return next((each.name for each in called if not only_reads(each)), "")


def _called(commands: list[SimpleCommand], dialect: str) -> list[Invocation]:
    unwrapped = (unwrap(command.words)[0] for command in commands)
    return [identify(words, dialect) for words in unwrapped if words]


def _redirects_to_file(command: SimpleCommand) -> bool:
    return any(target.lower() not in _NOT_FILES for target in command.writes)


def _is_read_only(command: SimpleCommand, dialect: str) -> bool:
    if _redirects_to_file(command):
        return False
    words = command.words
    while words and is_assignment(words[0]) and not words[0].startswith(_STEERING):
        words = words[1:]
    if not words:
        return True
    if is_assignment(words[0]) or words[0].rpartition("/")[0] not in _SYSTEM_FOLDERS:
        return False
    if words[0] == "command":
        return words[1:2] == ["-v"]
    return only_reads(identify(words, dialect), command.expands)


def only_reads(called: Invocation, expands: bool = False) -> bool:
    """Whether a program changes no file. With `expands`, any argument could be a flag."""
    program = called.program
    if not program.read_only or called.global_flags.keys() - _HARMLESS_GLOBAL_FLAGS:
        return False
    risky = (program.unless, program.writes, program.removes)
    if not any(risky) and program.max_operands is None:
        return True
    if expands or any(may_give(called.arguments, flags) for flags in risky):
        return False
    flags, operands = split_options(called.arguments, program.valued)
    if program.handler == "sed":
        return not flags.keys() - _SED_FLAGS and _sed_only_prints("".join(operands[:1]))
    if program.handler == "awk":
        return _awk_only_prints(" ".join(called.arguments))
    return program.max_operands is None or len(operands) <= program.max_operands


def _sed_only_prints(script: str) -> bool:
    """Whether a script has only commands that print or substitute. `w` and `e` do more."""
    rest = script.replace("\\\\", "")
    while rest:
        letter, rest = rest[0], rest[1:]
        if letter == "/":
            *patterns, rest = rest.replace("\\/", "").split("/", 1)
        elif letter == "s" and rest:
            *patterns, rest = rest[1:].replace(f"\\{rest[0]}", "").split(rest[0], 2)
        elif letter in "0123456789,;$!~+{}=pdqgI ":
            continue
        else:
            return False
        if not patterns or patterns[0].count("[") != patterns[0].count("]"):
            return False  # the delimiter may have stood in a class, as in [/]
    return True


def _awk_only_prints(script: str) -> bool:
    """Whether a script neither runs a command nor redirects what it prints."""
    printed = script.partition("print")[2]
    runs = any(word in script for word in ("system", "getline", "@"))
    return not (runs or ">" in printed or "|" in printed)
