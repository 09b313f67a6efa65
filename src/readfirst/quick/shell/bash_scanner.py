"""The quick scan of a bash command line."""

from __future__ import annotations

from readfirst.quick.shell.arguments import identify, split_options, unwrap
from readfirst.quick.shell.programs import ZSH
from readfirst.quick.shell.scanner import MAX_DEPTH, NESTED, Scanner, SimpleCommand, Unsure

_KEYWORDS = frozenset(
    ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!")
)


class BashScanner(Scanner):
    def __init__(self, text: str, dialect: str, depth: int = 0) -> None:
        super().__init__(text + "\n", depth)
        self.dialect = dialect
        if dialect == ZSH:
            self.redirect_suffixes = "&|!"
        # Those whose body is to come: its command, its delimiter, is indented, is quoted.
        self.heredocs: list[tuple[SimpleCommand, str, bool, bool]] = []

    def redirect(self, command: SimpleCommand, closer: str) -> None:
        if self.take("<(") or self.take(">("):
            command.words.append(self.nested(command, ")"))
        elif self.take("<<<"):
            self.take_while(" \t")
            command.heredoc = self.word(command, closer)
        elif self.take("<<"):
            indented = self.take("-")
            self.take_while(" \t")
            start = self.position
            delimiter = self.word(command, closer)
            quoted = self.position - start > len(delimiter)
            self.heredocs.append((command, delimiter, indented, quoted))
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
            word = self.word(command, closer)
            is_keyword = not command.words and word in ("", *_KEYWORDS)
            if word == "do" and len(command.words) == 2 and command.words[0] == "for":
                command.words.clear()  # `for name do ...` needs no separator
            elif not is_keyword and not self.is_descriptor(word):
                command.words.append(word)

    def word(self, command: SimpleCommand, closer: str) -> str:
        word, ends = "", f" \t<>({self.separators}{closer}"
        while self.peek() not in ends:  # the empty string, at the text's end, is in any string
            word += self.piece(command)
        return word

    def piece(self, command: SimpleCommand) -> str:
        if plain := self.take_until(" \t\n<>;|&()'\"\\$`"):
            command.expands |= "{" in plain and ("," in plain or ".." in plain)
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
            raise Unsure
        return f"${{{inside}}}"

    def end_command(self, command: SimpleCommand, separator: str) -> None:
        while separator == "\n" and self.heredocs:
            owner, delimiter, indented, quoted = self.heredocs.pop(0)
            body = owner.heredoc = self.heredoc_body(delimiter, indented)
            if not quoted and ("$(" in body or "`" in body or "\\\n" in body):
                command.may_run_anything()
        if command.words[:1] == ["case"] and self.depth:
            raise Unsure  # its patterns end in a ")" that closes nothing
        if command.words[:1] == ["function"]:
            command.words = command.words[3:]
        if code := _inline_script(command.words):
            if self.depth >= MAX_DEPTH:
                raise Unsure
            command.nested.append(BashScanner(code, self.dialect, self.depth + 1).scan())

    def heredoc_body(self, delimiter: str, indented: bool) -> str:
        start = self.position
        while True:
            indent = self.take_through(f"{delimiter}\n").rpartition("\n")[2]
            if not indent or (indented and not indent.strip("\t")):
                return self.text[start : self.position]
            self.peek()  # each false end counts towards the limit


def _inline_script(words: list[str]) -> str:
    """The code that `eval`, `trap` or a shell gets. What a shell reads from stdin could be any."""
    words = unwrap(words)[0]
    if not words:
        return ""
    called = identify(words)
    if called.program.handler == "eval":
        return " ".join(called.arguments)
    if called.program.handler == "trap":
        return "".join(called.arguments[:1])
    if called.program.handler != "shell":
        return ""
    flags, operands = split_options(called.arguments, called.program.valued)
    if not operands:
        return NESTED
    return operands[0] if "-c" in flags else ""
