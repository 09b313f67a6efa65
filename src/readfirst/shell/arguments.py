"""From a command's words to its program, flags and operands."""

from __future__ import annotations

from readfirst.shell.programs import ANY_PROGRAM, BASH, PROGRAMS, UNKNOWN_PROGRAM, WRAPPERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.shell.programs import Program


class Invocation:
    """A program as one command calls it."""

    def __init__(self, name: str, program: Program, arguments: list[str]) -> None:
        self.name = name  # with its subcommands, as in "git worktree remove"
        self.program = program
        self.arguments = arguments
        self.global_flags: dict[str, str] = {}  # those before a subcommand, as in `git -C lib rm`


def identify(words: list[str], dialect: str = BASH) -> Invocation:
    """Look up the program that the words call, or its subcommand where the registry has that."""
    programs = PROGRAMS[dialect]
    name = _program_name(words[0] if dialect == BASH else words[0].lower())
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
            words = leading_flags(words[len(wrapper.split()) :], WRAPPERS[wrapper])[1]
            if wrapper == "timeout":
                words = words[1:]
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


def _program_name(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe").replace("[system.", "[")
    return "python" if name.rstrip("0123456789.") == "python" else name
