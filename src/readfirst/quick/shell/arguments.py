"""From a command's words to its program, flags and operands."""

from __future__ import annotations

from readfirst.quick.shell.programs import (
    ANY_PROGRAM,
    BASH,
    POWERSHELL,
    PROGRAMS,
    UNKNOWN_PROGRAM,
    WRAPPERS,
    Program,
)

_SED_FLAGS = {"-n", "-E", "-r"}
_OTHER_FOLDER = ("--directory", "--cwd", "--chdir")  # a wrapper then runs its command elsewhere
_HARMLESS_GLOBAL_FLAGS = {"-C", "--no-pager", "-R", "--repo"}


class Invocation:
    """A program as one command calls it."""

    def __init__(self, name: str, program: Program, arguments: list[str]) -> None:
        self.name = name  # with its subcommands, as in "git worktree remove"
        self.program = program
        self.arguments = arguments
        self.global_flags: dict[str, str] = {}  # those before a subcommand, as in `git -C lib rm`

    @property
    def folder(self) -> str:
        """The word that names the folder which it enters or works in, or "" if there is none."""
        if self.program.handler in ("cd", "pushd"):
            return next((word for word in self.arguments if not word.startswith("-")), "")
        flags = self.global_flags or split_options(self.arguments, self.program.valued)[0]
        if self.global_flags or self.name in ("git", "make"):
            return flags.get("-C") or flags.get("--directory", "")
        return ""

    def only_reads(self, expands: bool = False) -> bool:
        """Whether it changes no file. With `expands`, any argument could be a flag."""
        program = self.program
        if not program.read_only or self.global_flags.keys() - _HARMLESS_GLOBAL_FLAGS:
            return False
        risky = (program.unless, program.writes, program.removes)
        if not any(risky) and program.max_operands is None:
            return True
        if expands or any(may_give(self.arguments, flags) for flags in risky):
            return False
        flags, operands = split_options(self.arguments, program.valued)
        if program.handler == "sed":
            return not flags.keys() - _SED_FLAGS and _sed_only_prints("".join(operands[:1]))
        if program.handler == "awk":
            return _awk_only_prints(" ".join(self.arguments))
        if program.max_operands is None:
            return True
        may_be_many = any(mark in word for word in operands for mark in "*?[")
        return len(operands) <= program.max_operands and not may_be_many

    def could_write(self, expands: bool = False) -> bool:
        """Whether it may write over a file that it names."""
        if self.program.handler == "uniq":  # a second operand is its output
            return not self.only_reads(expands)
        if self.name == "git checkout":  # mostly of a branch, which is not worth the parser
            return any("." in word or word == "--" for word in self.arguments)
        return may_give(self.arguments, self.program.writes)

    def could_remove(self) -> bool:
        """Whether it may remove, or move away, a file that it names."""
        return may_give(self.arguments, self.program.removes)

    def takes_code(self, has_input: bool) -> bool:
        """Whether it is an interpreter whose code is an argument or its input, and not a file."""
        if not self.program.code_flags:
            return False
        flags, rest = leading_flags(self.arguments, self.program.valued)
        if "-m" in flags:
            return False
        if may_give([*flags, *rest[:1]], self.program.code_flags):
            return True
        return has_input and ("-" in flags or rest[:1] in ([], ["/dev/stdin"]))

    @property
    def script(self) -> str:
        """The word that names the file which an interpreter or a shell runs, or "" for none."""
        program = self.program
        if not (program.code_flags or program.handler == "shell" or self.name in ("source", ".")):
            return ""
        flags, rest = leading_flags(self.arguments, program.valued)
        if program.handler == "python" and "-m" in flags:
            return flags["-m"].replace(".", "/") + ".py"
        if "-" in flags or may_give(list(flags), program.code_flags or "-c"):
            return ""
        return rest[0] if rest else ""


def identify(words: list[str], dialect: str = BASH) -> Invocation:
    """Look up the program that the words call, or its subcommand where the registry has that."""
    programs = PROGRAMS[dialect]
    name = _program_name(words[0].lower() if dialect == POWERSHELL else words[0])
    if "$" in name:
        return Invocation(name, ANY_PROGRAM, words[1:])
    found = Invocation(name, programs.get(name, UNKNOWN_PROGRAM), words[1:])
    flags, rest = leading_flags(words[1:], found.program.valued)
    for count in (2, 1):
        subcommand = " ".join([name, *rest[:count]])
        if len(rest) >= count and subcommand in programs:
            found = Invocation(subcommand, programs[subcommand], rest[count:])
            found.global_flags = flags
            break
    return found


def unwrap(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Drop `A=1`, `sudo`, `timeout 5` and the like. Return the rest, and the variables set."""
    variables: dict[str, str] = {}
    while words:
        name = _program_name(words[0])
        wrapper = name if name in WRAPPERS else " ".join([name, *words[1:2]])
        if is_assignment(words[0]):
            variable, _, value = words[0].partition("=")
            variables[variable] = value
            words = words[1:]
        elif wrapper in WRAPPERS and words[1:2] not in (["-v"], ["-V"], ["-C"], []):
            flags, rest = leading_flags(words[len(wrapper.split()) :], WRAPPERS[wrapper])
            if any(flag.startswith(_OTHER_FOLDER) for flag in flags):
                break
            words = rest[1:] if wrapper == "timeout" else rest
            if wrapper == "uv run" and "-" in flags:
                words = ["python", "-", *rest]
        else:
            break
    return words, variables


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def leading_flags(words: list[str], valued: str) -> tuple[dict[str, str], list[str]]:
    """Split the flags before the first operand from the rest."""
    flags: dict[str, str] = {}
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            return flags, [word, *rest]
        flags[word] = next(rest, "") if word in valued.split() else ""
    return flags, []


def split_options(arguments: list[str], valued: str) -> tuple[dict[str, str], list[str]]:
    """Split arguments into flags, in the order last given, and operands, as getopt does."""
    takes_value = valued.split()
    flags: dict[str, str] = {}
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("--"):
            flag, equals, value = word.partition("=")
            flags[flag] = next(words, "") if flag in takes_value and not equals else value
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                flag = f"-{letter}"
                flags.pop(flag, None)
                if flag in takes_value:
                    flags[flag] = word[end:] or next(words, "")
                    break
                flags[flag] = ""
        else:
            operands.append(word)
    return flags, operands


def may_give(arguments: list[str], wanted: bool | str) -> bool:
    """Whether any argument could be one of the `wanted`. True and False stand for themselves."""
    if isinstance(wanted, bool):
        return wanted
    return any(_may_be(argument, word) for word in wanted.split() for argument in arguments)


def _may_be(argument: str, word: str) -> bool:
    if word == "--":
        return argument == word
    if word.startswith("--"):  # a long flag may be cut short
        given = argument.partition("=")[0]
        return len(given) > 2 and word.startswith(given)
    if word.startswith("-") and len(word) == 2:  # a letter may stand among others
        return argument.startswith("-") and not argument.startswith("--") and word[1] in argument
    return argument.rpartition("/")[2] == word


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


def _program_name(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe").replace("[system.", "[")
    return "python" if name.rstrip("0123456789.") == "python" else name
