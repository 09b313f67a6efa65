"""The quick scan of a PowerShell command line.

An expression is reported as a call of `Write-Output`, and a method call as a command of its own.
"""

from __future__ import annotations

from readfirst.quick.shell.scanner import NESTED, Scanner, SimpleCommand

_EXPRESSION = "Write-Output"
_KEYWORDS = frozenset(
    ("if", "elseif", "else", "foreach", "while", "do", "until", "try", "catch", "finally", "return")
)
_NAME_CHARACTERS = "$_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_CURLY_QUOTES = "‘’‚‛“”„"  # PowerShell takes them for straight ones
_RUN_CODE = ("iex", "invoke-expression", "pwsh", "powershell")


class PowerShellScanner(Scanner):
    separators = ";|&\n)}"

    def __init__(self, text: str) -> None:
        super().__init__(text.replace("\r\n", "\n").replace("\r", "\n"))

    def scan(self) -> list[SimpleCommand]:
        commands = super().scan()
        if any(quote in self.text for quote in _CURLY_QUOTES):
            commands[-1].may_run_anything()
        return commands

    def is_call(self, before: SimpleCommand) -> bool:
        return not before.words

    def redirect(self, command: SimpleCommand, closer: str) -> None:
        if self.take("<#"):
            self.take_through("#>")
        else:
            super().redirect(command, closer)

    def argument(self, command: SimpleCommand, closer: str) -> None:
        if self.take("`\n") or (not command.words and self.take_assignment()):
            return
        is_expression = not command.words and self.peek() in "$@'\"([{!-"
        word = self.word(command, closer)
        if not command.words and word.partition(NESTED)[0].lower() in _KEYWORDS:
            return
        if is_expression or (not command.words and word.isdigit()):
            command.words.append(_EXPRESSION)
        if not self.is_descriptor(word):
            command.words.append(word)
        ends_block = self.text[self.position - 1] == "}"
        if command.words[:1] == [_EXPRESSION] and (ends_block or word.lower() == "in"):
            self.end_command(command, "")
            command.words = []  # a statement may follow

    def take_assignment(self) -> bool:
        """Take `$name =`, so that what follows is scanned as a command."""
        start = self.position
        name = self.take_while(_NAME_CHARACTERS)
        self.take_while(" \t")
        if name.startswith("$") and (self.take("=") or self.take("+=")):
            return True
        self.position = start
        return False

    def word(self, command: SimpleCommand, closer: str) -> str:
        word = ""
        while self.peek() not in f" \t<>{self.separators}":
            is_call = self.peek() == "(" and word[-1:] not in "$@,!"
            if is_call and word.lower() not in _KEYWORDS:
                command.nested.append([SimpleCommand([word.rpartition("$")[2]])])
            word += self.piece(command)
        return word

    def piece(self, command: SimpleCommand) -> str:
        if plain := self.take_until(" \t\n<>;|&(){}'\"$`@"):
            return plain
        if self.take("'"):
            return self.take_through("'")
        if self.take('"'):
            return self.quoted(command)
        if self.take("@'"):
            self.take_through("\n'@")
            return ""
        if self.take('@"'):
            if "$(" in self.take_through('\n"@'):
                command.may_run_anything()
            return ""
        if self.take("(") or self.take("@("):
            return self.nested(command, ")")
        if self.take("{"):
            return self.nested(command, "}")
        return self.expansion(command)

    def quoted(self, command: SimpleCommand) -> str:
        text = self.take_until('"$`')
        while not self.take('"'):
            text += self.expansion(command) + self.take_until('"$`')
        return text

    def expansion(self, command: SimpleCommand) -> str:
        if self.take("`"):
            return self.take_one()
        if self.take("$("):
            return self.nested(command, ")")
        command.expands = True
        return f"${{{self.take_through('}')}}}" if self.take("${") else self.take_one()

    def end_command(self, command: SimpleCommand, separator: str) -> None:
        if separator == "&":
            self.take_while(" \t")
            if self.peek() in ("$", "(", "'", '"'):  # what follows is called, and is no value
                command.may_run_anything()
        name = command.words[0] if command.words else ""
        if name == "." or name.lower().removesuffix(".exe") in _RUN_CODE:
            command.may_run_anything()
        elif name == _EXPRESSION and any("=" in word for word in command.words):
            command.may_run_anything()  # it may set a property, from any command
        elif name == _EXPRESSION and any("[" in word for word in command.words):
            command.nested.append([SimpleCommand(["["])])  # a cast can open a file
