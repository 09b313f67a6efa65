"""A PowerShell command's syntax tree, from tree-sitter-powershell.

The grammar reads a command's bare arguments as if they were expressions, and so refuses `>f`,
`$dir\\a.py`, `a.txt,b.txt` and `--flag=1`. Before it is parsed, every bare word and string is
therefore set aside, and stands in the tree as its number in quotes.
"""

import re
from dataclasses import dataclass

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

from readfirst.shell.words import MAX_WORDS

_PARSER = Parser(Language(tree_sitter_powershell.language()))

SUBEXPRESSION = r"\$\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
STRING = rf"""'(?:[^']++|'')*+'|"(?:[^"`$]++|`.|""|{SUBEXPRESSION}|\$)*+\""""
_COMMON = rf"""
    (?P<ignored><\#.*?\#>|\#[^\n]*|`\n|[\d*]>&\d)
  | (?P<space>[ \t]+)
  | (?P<here_string>@(?P<quote>['"])[ \t]*\n(?P<body>.*?)\n?^(?P=quote)@)
  | (?P<string>{STRING})
  | (?P<unclosed>(?:<\#|@?['"]).*)
  | (?P<redirect>[\d*]?>>?)
  | (?P<separator>&&|\|\||[;|\n])
  | (?P<open>(?!{SUBEXPRESSION}[\\/])[$@]?\(|@?\{{)
  | (?P<close>[)}}])
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE
_IN_ARGUMENTS = re.compile(
    rf"""{_COMMON}
  | (?P<member>\$[\w:]+(?=[.[])(?:\.\w+|\[[^][]*+])++|(?<=[)'"])(?:\.\w+|\[[^][]*+])++)
  | (?P<bare>-\w+:|(?:`[^\n]|{STRING}|{SUBEXPRESSION}|\$\{{[^{{}}]*+}}|[^\s;|&(){{}},'"`])++)
  | .""",
    _FLAGS,
)
_IN_EXPRESSION = re.compile(rf"{_COMMON} | (?P<assign>=) | \$\{{[^{{}}]*+}} | [$-]?\w+ | .", _FLAGS)
_COMMAND_NAME = re.compile(r"[^\W\d]|[.\\/~%?]|\d+[a-z]")
_KEYWORD = re.compile(
    r"""(?:if|elseif|else|foreach|for|while|do|until|switch|try|catch|finally|function|param
      |break|continue|return|exit|throw)(?![\w.-])""",
    re.VERBOSE | re.IGNORECASE,
)
# What comes next: a statement, a command of a pipeline, arguments, an expression or a file's name.
_STATEMENT, _PIPED, _ARGUMENTS, _EXPRESSION, _TARGET = range(5)


@dataclass
class Literal:
    """A string or a bare word, without the quotes around it."""

    text: str
    quote: str  # "" for a bare word
    is_here_string: bool = False


def parse(command: str, literals: list[Literal]) -> tuple[Node, bool]:
    """Parse a command. Return its tree, and whether that is of all of it and not just its start.

    Its strings and bare words are added to `literals`.
    """
    source, complete = _Simplifier(command.replace("\r\n", "\n"), literals).run()
    source = re.sub(r"(?<! ) +,", ",", source)  # after a space, a comma would start a new argument
    return _PARSER.parse(f"{source}\n".encode("utf-8", "replace")).root_node, complete


class _Simplifier:
    def __init__(self, command: str, literals: list[Literal]) -> None:
        self.command, self.literals = command, literals
        self.position = 0
        self.mode = _STATEMENT
        self.open: list[tuple[str, int]] = []  # each bracket, and the mode outside it

    def run(self) -> tuple[str, bool]:
        """Rewrite the command. Past MAX_WORDS, keep only the whole statements so far."""
        parts: list[str] = []
        last_end = 0
        while self.position < len(self.command):
            if len(parts) > 2 * MAX_WORDS:  # the space between two words is a part too
                return "".join(parts[:last_end]), False
            parts.append(self.start_statement() + self.token())
            if parts[-1] in (";", "\n") and not self.open:
                last_end = len(parts)
        return "".join(parts), True

    def start_statement(self) -> str:
        """Tell a command from an expression. A command's name becomes the argument of `&`."""
        first = self.command[self.position]
        if self.mode not in (_STATEMENT, _PIPED) or first in " \t\n#<`;":
            return ""
        is_keyword = self.mode == _STATEMENT and _KEYWORD.match(self.command, self.position)
        if self.command.startswith(("& ", ". ", "&{", "&$", "&'", '&"'), self.position):
            self.mode = _ARGUMENTS
            self.position += 1
            return "& "
        if _COMMAND_NAME.match(self.command, self.position) and not is_keyword:
            self.mode = _ARGUMENTS
            return "& "
        self.mode = _EXPRESSION
        return ""

    def token(self) -> str:
        pattern = _IN_ARGUMENTS if self.mode in (_ARGUMENTS, _TARGET) else _IN_EXPRESSION
        match = pattern.match(self.command, self.position)
        if not match:
            return ""  # the text has ended
        self.position, token = match.end(), match[0]
        match match.lastgroup:
            case "ignored":
                return " "
            case "unclosed":
                return "'"  # which the grammar refuses too
            case "here_string":
                return self.set_aside(Literal(match["body"], match["quote"], is_here_string=True))
            case "string":
                return self.set_aside(Literal(token[1:-1], token[0]))
            case "bare":
                return f" {self.set_aside(Literal(token, ''))} "
            case "redirect":
                self.mode = _ARGUMENTS if self.mode == _ARGUMENTS else _TARGET
                return f" {token.removeprefix('1')} "
            case "separator":
                self.separate(token)
            case "open":
                self.open.append((token, self.mode))
                self.mode = _EXPRESSION if token == "@{" else _STATEMENT
            case "close" if self.open:
                self.mode = self.open.pop()[1]
            case _ if token.lower() in ("=", "in", "return") and self.mode == _EXPRESSION:
                self.mode = _STATEMENT
        return token

    def separate(self, token: str) -> None:
        if token == "|" or (token == "\n" and self.mode == _PIPED):
            self.mode = _PIPED
        elif self.open and self.open[-1][0] == "@{":
            self.mode = _EXPRESSION  # a key follows
        else:
            self.mode = _STATEMENT

    def set_aside(self, literal: Literal) -> str:
        self.literals.append(literal)
        return f"'{len(self.literals) - 1}'"
