"""A quick scan of a command line into its simple commands, for the hook's fast path.

It knows quotes, heredocs, comments and nesting, and nothing of control flow or values. Where it
cannot be sure, it reports a command whose program could be any.
"""

from __future__ import annotations

from readfirst.shell.arguments import identify, split_options, unwrap
from readfirst.shell.programs import BASH

MAX_CHARACTERS = 50_000  # heredocs and single-quoted text do not count
MAX_DEPTH = 30
NESTED = "$()"  # stands in a word for the output of a nested command
_KEYWORDS = frozenset(
    ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!")
)


class SimpleCommand:
    """Words have lost their quotes, and keep their `$name`."""

    def __init__(self, words: list[str] | None = None) -> None:
        self.words = words or []
        self.reads: list[str] = []  # what `<` takes
        self.writes: list[str] = []  # what `>` and `>>` take
        self.nested: list[list[SimpleCommand]] = []  # subshells, `$(...)` and `bash -c`
        self.expands = False  # some word has a value that only the shell knows


class _Unsure(Exception):
    """The rest of the text cannot be scanned with certainty."""


def scan(text: str, dialect: str = BASH) -> list[SimpleCommand]:
    """The simple commands of a command line, in the order in which they stand."""
    return _BashScanner(text).scan()


def flatten(commands: list[SimpleCommand]) -> list[SimpleCommand]:
    """The commands, and all that are nested in them."""
    found = list(commands)
    for command in found:
        for script in command.nested:
            found += script
    return found


class _Scanner:
    """What the dialects share. Each says how it reads one piece of a word."""

    separators = ";|&\n)"

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.depth = text, depth
        self.position = 0
        self.limit = MAX_CHARACTERS

    def scan(self) -> list[SimpleCommand]:
        commands: list[SimpleCommand] = []
        try:
            self.script(commands, closer="")
        except _Unsure:
            commands.append(SimpleCommand([NESTED]))
        return commands

    def script(self, commands: list[SimpleCommand], closer: str) -> None:
        """Add commands to the list until `closer`, or until the text ends."""
        commands.append(SimpleCommand())
        while (character := self.peek()) != closer:
            if not character:
                raise _Unsure
            if character in " \t":
                self.position += 1
            elif character == "#":
                self.take_until("\n")
            elif character in self.separators:
                self.position += 1
                self.end_command(commands[-1], character)
                commands.append(SimpleCommand())
            elif character in "<>":
                self.redirect(commands[-1], closer)
            else:
                self.argument(commands[-1], closer)
        self.position += len(closer)
        self.end_command(commands[-1], closer)

    def argument(self, command: SimpleCommand, closer: str) -> None:
        word = self.word(command, closer)
        is_descriptor = self.peek() in ("<", ">") and (word.isdigit() or word == "*")
        if not is_descriptor and (command.words or word not in ("", *_KEYWORDS)):
            command.words.append(word)

    def redirect(self, command: SimpleCommand, closer: str) -> None:
        operator = self.take_while("<>") + self.take_while("&|")
        self.take_while(" \t")
        target = self.word(command, closer)
        if operator.endswith("&") and (target.isdigit() or target == "-"):
            return
        (command.writes if ">" in operator else command.reads).append(target)

    def word(self, command: SimpleCommand, closer: str) -> str:
        word, ends = "", f" \t<>{self.separators}{closer}"
        while self.peek() not in ends:  # the empty string, at the text's end, is in any string
            word += self.piece(command)
        return word

    def nested(self, command: SimpleCommand, closer: str) -> str:
        if self.depth >= MAX_DEPTH:
            raise _Unsure
        command.expands = True
        command.nested.append([])
        self.depth += 1
        self.script(command.nested[-1], closer)
        self.depth -= 1
        return NESTED

    def piece(self, command: SimpleCommand) -> str:
        raise NotImplementedError

    def end_command(self, command: SimpleCommand, separator: str) -> None:
        raise NotImplementedError

    def peek(self) -> str:
        if self.position > self.limit:
            raise _Unsure
        return self.text[self.position : self.position + 1]

    def take(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        if found:
            self.position += len(expected)
        return found

    def take_one(self) -> str:
        character = self.peek()
        if not character:
            raise _Unsure
        self.position += 1
        return character

    def take_while(self, characters: str) -> str:
        start = self.position
        while (character := self.peek()) and character in characters:
            self.position += 1
        return self.text[start : self.position]

    def take_until(self, stops: str) -> str:
        text, start, end = self.text, self.position, self.position
        last = min(len(text), self.limit + 1)
        while end < last and text[end] not in stops:
            end += 1
        self.position = end
        return text[start:end]

    def take_through(self, closer: str) -> str:
        """Take the text before `closer` in one step, so that its size costs nothing."""
        start, end = self.position, self.text.find(closer, self.position)
        if end < 0:
            raise _Unsure
        self.position = end + len(closer)
        self.limit += end - start
        return self.text[start:end]


class _BashScanner(_Scanner):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text + "\n", depth)
        self.heredocs: list[tuple[str, bool, bool]] = []  # delimiter, is indented, is quoted

    def redirect(self, command: SimpleCommand, closer: str) -> None:
        if self.take("<(") or self.take(">("):
            command.words.append(self.nested(command, ")"))
        elif self.take("<<<"):
            self.take_while(" \t")
            self.word(command, closer)
        elif self.take("<<"):
            indented = self.take("-")
            self.take_while(" \t")
            start = self.position
            delimiter = self.word(command, closer)
            self.heredocs.append((delimiter, indented, self.position - start > len(delimiter)))
        else:
            super().redirect(command, closer)

    def argument(self, command: SimpleCommand, closer: str) -> None:
        if self.take("\\\n"):
            return
        if self.take("("):
            self.nested(command, ")")
            if not command.nested[-1][0].words and len(command.words) == 1:
                command.words.clear()  # they name a function, whose body follows
        else:
            super().argument(command, closer)
            if command.words[:3:2] == ["for", "do"]:  # `for name do ...` needs no separator
                command.words.clear()

    def word(self, command: SimpleCommand, closer: str) -> str:
        return super().word(command, closer + "(")

    def piece(self, command: SimpleCommand) -> str:
        if plain := self.take_until(" \t\n<>;|&()'\"\\$`"):
            command.expands |= "{" in plain and "," in plain
            return plain
        if self.take("'"):
            return self.take_through("'")
        if self.take("\\"):
            return self.take_one().strip("\n")
        if self.take("$'"):
            command.expands = True  # its escapes are not decoded
            return self.quoted(command, "'", special="\\")
        if self.take('"'):
            return self.quoted(command, '"', special="\\$`")
        return self.expansion(command)

    def quoted(self, command: SimpleCommand, quote: str, special: str) -> str:
        text = self.take_until(quote + special)
        while not self.take(quote):
            if self.take("\\"):
                escaped = self.take_one()
                text += escaped.strip("\n") if escaped in '\\$`"\n' else f"\\{escaped}"
            else:
                text += self.expansion(command)
            text += self.take_until(quote + special)
        return text

    def expansion(self, command: SimpleCommand) -> str:
        if self.take("$("):
            return self.nested(command, ")")
        if self.take("`"):
            return self.nested(command, "`")
        command.expands = True
        if self.take("$$"):
            return "$$"
        if not self.take("${"):
            return self.take_one()
        inside = self.take_through("}")
        if any(mark in inside for mark in "(`'\"{\\"):
            raise _Unsure
        return f"${{{inside}}}"

    def end_command(self, command: SimpleCommand, separator: str) -> None:
        while separator == "\n" and self.heredocs:
            delimiter, indented, quoted = self.heredocs.pop(0)
            body = self.heredoc_body(delimiter, indented)
            if not quoted and ("$(" in body or "`" in body or "\\\n" in body):
                command.nested.append([SimpleCommand([NESTED])])
        if command.words[:1] == ["case"] and self.depth:
            raise _Unsure  # its patterns end in a ")" that closes nothing
        if command.words[:1] == ["function"]:
            command.words = command.words[3:]
        if code := _inline_script(command.words):
            if self.depth >= MAX_DEPTH:
                raise _Unsure
            command.nested.append(_BashScanner(code, self.depth + 1).scan())

    def heredoc_body(self, delimiter: str, indented: bool) -> str:
        start = self.position
        while True:
            indent = self.take_through(f"{delimiter}\n").rpartition("\n")[2]
            if not indent or (indented and not indent.strip("\t")):
                return self.text[start : self.position]
            self.peek()  # each false end counts towards the limit


def _inline_script(words: list[str]) -> str:
    """The code that `eval` or a shell is given. What a shell reads from stdin could be any."""
    words = unwrap(words)[0]
    if not words:
        return ""
    called = identify(words)
    if called.program.handler == "eval":
        return " ".join(called.arguments)
    if called.program.handler != "shell":
        return ""
    flags, operands = split_options(called.arguments, called.program.valued)
    if not operands:
        return NESTED
    return operands[0] if "-c" in flags else ""
