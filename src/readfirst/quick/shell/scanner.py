"""A quick scan of a command line into its simple commands.

It knows quotes, heredocs, comments and nesting, and nothing of control flow or values. Where it
cannot be sure, it reports a command whose program could be any.
"""

from __future__ import annotations

MAX_CHARACTERS = 50_000  # heredocs and single-quoted text do not count
MAX_DEPTH = 30
NESTED = "$()"  # stands in a word for the output of a nested command


class SimpleCommand:
    """Words have lost their quotes, and keep their `$name`."""

    def __init__(self, words: list[str] | None = None) -> None:
        self.words = words or []
        self.reads: list[str] = []  # what `<` takes
        self.writes: list[str] = []  # what `>` and `>>` take
        self.nested: list[list[SimpleCommand]] = []  # subshells, `$(...)` and `bash -c`
        self.expands = False  # some word has a value that only the shell knows
        self.has_input = False  # from a pipe, a heredoc or a file
        self.heredoc = ""  # or a here-string
        self.piped_from: SimpleCommand | None = None
        self.detached = False  # it ends in `&`

    @property
    def typed_input(self) -> str:
        """The text of its heredoc, or else all that was typed for the command that feeds it."""
        source = self.piped_from
        if self.heredoc or not source:
            return self.heredoc
        return "\n".join([*source.words, source.heredoc])

    def may_run_anything(self) -> None:
        self.nested.append([SimpleCommand([NESTED])])


class Unsure(Exception):
    """The rest of the text cannot be scanned with certainty."""


def flatten(commands: list[SimpleCommand]) -> list[SimpleCommand]:
    """List the commands, and all that are nested in them."""
    found = []
    for command in commands:
        found.append(command)
        for script in command.nested:
            found += flatten(script)
    return found


class Scanner:
    """What the dialects share. Each reads its own words, and has its own keywords."""

    separators = ";|&\n)"
    redirect_suffixes = "&|"

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.depth = text, depth
        self.position = 0
        self.limit = MAX_CHARACTERS

    def scan(self) -> list[SimpleCommand]:
        commands: list[SimpleCommand] = []
        try:
            self.script(commands, closer="")
        except Unsure:
            commands[-1].may_run_anything()
        return commands

    def script(self, commands: list[SimpleCommand], closer: str) -> None:
        """Add commands to the list until `closer`, or until the text ends."""
        commands.append(SimpleCommand())
        while (character := self.peek()) != closer:
            if not character:
                raise Unsure
            if character in " \t":
                self.position += 1
            elif character == "#":
                self.take_until("\n")
            elif character in self.separators:
                self.separate(commands)
            elif character in "<>":
                commands[-1].has_input |= character == "<"
                self.redirect(commands[-1], closer)
            else:
                self.argument(commands[-1], closer)
        self.position += len(closer)
        self.end_command(commands[-1], closer)

    def separate(self, commands: list[SimpleCommand]) -> None:
        """Take a separator, which ends one command and begins the next."""
        ended, following = commands[-1], SimpleCommand()
        if self.take("&&") or self.take("||"):
            separator = ";"
        elif self.take("|&"):
            separator = "|"
        else:
            separator = self.take_one()
        is_empty = not (ended.words or ended.nested)
        ended.detached = separator == "&" and self.peek() != ">" and not self.is_call(ended)
        following.has_input = separator == "|" or (is_empty and ended.has_input)
        if following.has_input:
            following.piped_from = ended.piped_from if is_empty else ended
        self.end_command(ended, separator)
        commands.append(following)

    def is_call(self, before: SimpleCommand) -> bool:
        """Whether an `&` after this command calls what follows, as it can in PowerShell."""
        return False

    def is_descriptor(self, word: str) -> bool:
        return self.peek() in ("<", ">") and (word.isdigit() or word == "*")

    def redirect(self, command: SimpleCommand, closer: str) -> None:
        operator = self.take_while("<>") + self.take_while(self.redirect_suffixes)
        self.take_while(" \t")
        expands = command.expands  # a target is no argument
        target = self.word(command, closer)
        command.expands = expands
        if operator.endswith("&") and (target.isdigit() or target == "-"):
            return
        (command.writes if ">" in operator else command.reads).append(target)

    def nested(self, command: SimpleCommand, closer: str) -> str:
        if self.depth >= MAX_DEPTH:
            raise Unsure
        command.expands = True
        command.nested.append([])
        self.depth += 1
        self.script(command.nested[-1], closer)
        self.depth -= 1
        return NESTED

    def argument(self, command: SimpleCommand, closer: str) -> None:
        raise NotImplementedError

    def word(self, command: SimpleCommand, closer: str) -> str:
        raise NotImplementedError

    def end_command(self, command: SimpleCommand, separator: str) -> None:
        raise NotImplementedError

    def peek(self) -> str:
        if self.position > self.limit:
            raise Unsure
        return self.text[self.position : self.position + 1]

    def take(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        if found:
            self.position += len(expected)
        return found

    def take_one(self) -> str:
        character = self.peek()
        if not character:
            raise Unsure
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
            raise Unsure
        self.position = end + len(closer)
        self.limit += end - start
        return self.text[start:end]
