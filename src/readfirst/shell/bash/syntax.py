"""A command's syntax tree, from tree-sitter-bash.

The grammar misreads some common forms: a heredoc with `;` after it or a body line that starts
like its delimiter, a here-string after a redirect, `~` in a test, and the line after a three-part
pipeline. It also nests `&&`, `|` and `>` in ways that bash does not. This module works around all
of those.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser

from readfirst.quick.shell.programs import ZSH
from readfirst.shell.words import MAX_WORDS

# Unicode noncharacters, which no real command holds.
HEREDOC, HERESTRING = "\ufdd0", "\ufdd1"


def _grammar() -> Language:
    """Load just the compiled grammar. Its package's own imports take a tenth of a hook call."""
    package = find_spec("tree_sitter_bash")
    folders = package.submodule_search_locations if package else None
    binding = PathFinder.find_spec("tree_sitter_bash._binding", folders) if folders else None
    module = module_from_spec(binding) if binding else import_module("tree_sitter_bash")
    return Language(module.language())


_PARSER = Parser(_grammar())
_IN_CODE = re.compile(
    r"""(?P<quoted>\$\{[^{}()\n"'`]*+\}|\$'(?:[^'\\]|\\.)*+'|'[^']*'|\$?\(\((?:[^()\n]|\([^()\n]*\))*+\)\))
      | (?P<continued>\\\n) | \\.
      | (?P<comment>(?<![^\s;&|(])\#[^\n]*)
      | (?P<home>(?<![^\s;&|(<>])~(?![^/\s;&|)]) | (?<=\w=)~(?=/))
      | (?P<herestring><<<[ \t]*)
      | <<(?P<dash>-?)[ \t]*(?P<delimiter>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])++)
      | (?P<forced>>>?&?[!|])
      | \|\| | [|;"()\n]""",
    re.VERBOSE | re.DOTALL,
)
_IN_STRING = re.compile(r'\\.|"|\$\((?!\()', re.DOTALL)
# Forms that the grammar may refuse, each with a plainer one that writes to the same files.
_STAND_INS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"""\b(?:echo|printf) [^;&|\n'"]*""", lambda words: words[0].replace(" =", " \\=")),
    (r"(?<!\S)\[\[ [^\n]{0,500}? \]\]", "test $UNKNOWN_"),
    (r"(?<!\S)\[ ", "test "),
    (r"(?<!\S)(?==[=~])", r"\\"),
    (r"\$\{(?!\w+\})[^{}\n]{0,500}\}", "${UNKNOWN_}"),
)


@dataclass
class Heredoc:
    body: str = ""
    expands: bool = False


@dataclass
class Stage:
    """One command of a pipeline. `body` is None for a bare redirect."""

    body: Node | None
    redirects: list[Node] = field(default_factory=list)


def parse(command: str, heredocs: list[Heredoc], dialect: str) -> tuple[Node, bool]:
    """Parse a command. Return its tree, and whether that is of all of it and not just its start.

    Each heredoc is added to `heredocs`, and stands in the tree as `<` HEREDOC index.
    """
    source, complete = _simplify(command, heredocs, dialect)
    tree = _PARSER.parse(source.encode("utf-8", "replace")).root_node
    for form, stand_in in _STAND_INS:
        if tree.has_error and (plainer := re.sub(form, stand_in, source)) != source:
            source = plainer
            tree = _PARSER.parse(source.encode("utf-8", "replace")).root_node
    return tree, complete


def pipelines(node: Node) -> list[tuple[str, list[Stage]]]:
    """A list's pipelines from left to right, each with the `&&` or `||` before it."""
    found: list[tuple[str, list[Stage]]] = [("", [])]
    pending = [node]
    while pending:
        node = pending.pop()
        stages = found[-1][1]
        if node.type in ("list", "pipeline", "redirected_statement"):
            if node.type == "redirected_statement" and not node.child_by_field_name("body"):
                stages.append(Stage(None))
            pending += reversed(node.children)
        elif node.type in ("&&", "||"):
            found.append((node.type, []))
        elif node.type == "file_redirect":
            if not stages:  # as in $(< file)
                stages.append(Stage(None))
            stages[-1].redirects.append(node)
        elif node.is_named and node.type != "comment":
            stages.append(Stage(node))
    return found


def _simplify(command: str, heredocs: list[Heredoc], dialect: str) -> tuple[str, bool]:
    """Rewrite what the grammar misreads. Past MAX_WORDS, keep only the whole commands so far."""
    parts: list[str] = []
    nesting: list[str] = []
    waiting: list[tuple[Heredoc, str, bool]] = []
    position = size = last_end = 0
    piped = False  # this line has a pipe, so the grammar needs a `;` at its end
    last = ";"  # the latest character that is no space
    while True:
        in_string = nesting[-1:] == ['"']
        match = (_IN_STRING if in_string else _IN_CODE).search(command, position)
        between = command[position : match.start() if match else None]
        size += 1 + sum(map(between.count, "$`" if in_string else "$` \t&<>{="))
        if size > MAX_WORDS:
            return "".join(parts[:last_end]), False
        if not match:
            return "".join(parts) + between, True
        if between:
            parts.append(between)
            last = between.rstrip()[-1:] or last
        token, position = match[0], match.end()
        if token == '"' and in_string:
            nesting.pop()
        elif token in ('"', "(", "$("):
            nesting.append(token)
        elif token == ")":
            piped &= bool(nesting and nesting.pop())  # or it ends a pattern of `case`
        elif token in ("|", ";"):
            piped = token == "|"
        elif token == "\n":
            token = ";\n " if piped and last not in "|&;({" else "\n "
            piped &= last in "|&"
            while waiting:
                position = _take_body(command, position, *waiting.pop(0))
        elif match.lastgroup in ("continued", "comment"):
            token = ""
        elif match.lastgroup == "forced" and dialect == ZSH:
            token = token[:-1]
        elif match.lastgroup == "home":
            token = '"$HOME"'
        elif match.lastgroup == "herestring":
            token = f"<{HERESTRING}"
        elif match.lastgroup == "delimiter":
            delimiter = re.sub(r"""['"\\]""", "", match["delimiter"])
            heredocs.append(Heredoc(expands=delimiter == match["delimiter"]))
            waiting.append((heredocs[-1], delimiter, bool(match["dash"])))
            token = f"<{HEREDOC}{len(heredocs) - 1}"
        parts.append(token)
        last = token.rstrip()[-1:] or last
        if match[0] in (";", "\n") and not nesting:
            last_end = len(parts)


def _take_body(command: str, start: int, heredoc: Heredoc, delimiter: str, dash: bool) -> int:
    indent = "\t*" if dash else ""
    end = re.compile(f"^{indent}{re.escape(delimiter)}$", re.MULTILINE).search(command, start)
    body = command[start : end.start() if end else None]
    heredoc.body = re.sub(r"(?m)^\t+", "", body) if dash else body
    return end.end() + 1 if end else len(command)
