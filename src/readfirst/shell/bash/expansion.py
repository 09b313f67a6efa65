"""Words as bash would expand them, as far as the command itself tells."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from readfirst.quick.shell.programs import ZSH
from readfirst.shell.command import Context, text
from readfirst.shell.sketch import limit_word
from readfirst.shell.words import BRACKETS, UNRESOLVED, WILDCARDS, as_typed

# Noncharacters for an unquoted space, `{`, `,` and `}`, until the word is split at them.
_BREAK, _OPEN, _COMMA, _CLOSE = "\ufdd3\ufdd4\ufdd5\ufdd6"
_UNQUOTED = str.maketrans("{,}*?[]", _OPEN + _COMMA + _CLOSE + WILDCARDS)
_SPLIT = str.maketrans(" \t\n", _BREAK * 3)
_SPLIT_AND_GLOBBED = _SPLIT | str.maketrans("*?[]", WILDCARDS)
_LITERAL_BRACES = str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_BRACES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}{_COMMA}]*{_COMMA}[^{_OPEN}{_CLOSE}]*){_CLOSE}")
_RANGE = re.compile(
    rf"{_OPEN}(?:(-?\d{{1,9}})\.\.(-?\d{{1,9}})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{{1,9}}))?{_CLOSE}"
)
_MAX_BRACE_WORDS = 100_000
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_IN_HEREDOC = re.compile(r"\\([\\$`\n])|\$\{?(\w+)\}?|\$[({]|`")


def unescape(word: str) -> str:
    """Decode the backslash escapes of `printf`, `echo -e` and `$'...'`."""
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], UNRESOLVED), word)


@dataclass
class Expander:
    context: Context
    substitute: Callable[[Node], str]  # what `$(...)` prints

    @property
    def variables(self) -> dict[str, str]:
        return self.context.scope.variables

    def words(self, nodes: list[Node]) -> list[str]:
        found = []
        for node in nodes:
            for word in _expand_braces(self._expand(node, split=True)):
                pieces = word.split(_BREAK)
                found += [p for p in pieces if p or node.type in ("string", "raw_string")]
        return [self._name_or_glob(word) for word in found]

    def _name_or_glob(self, word: str) -> str:
        """Take brackets for part of a name where they match nothing, as in app/[id]/page.tsx."""
        name = word.translate(str.maketrans(BRACKETS, "[]"))
        if name == word or (set(BRACKETS) <= set(word) and self.context.matches(word)):
            return word
        return name

    def value(self, node: Node) -> str:
        """One word, not split and not globbed, as in an assignment."""
        return as_typed(self._expand(node, split=False).translate(_LITERAL_BRACES))

    def heredoc(self, body: str) -> str:
        def replace(match: re.Match[str]) -> str:
            return match[1].strip("\n") if match[1] else self.variables.get(match[2], UNRESOLVED)

        return _IN_HEREDOC.sub(replace, body)

    def _expand(self, node: Node, split: bool) -> str:
        kind = node.type
        if kind in ("concatenation", "command_name"):
            return _joined([self._expand(child, split) for child in node.children])
        if kind == "string":
            return self._string(node)
        if kind == "raw_string":
            return text(node)[1:-1]
        if kind == "ansi_c_string":
            return unescape(text(node)[2:-1])
        if (
            kind in ("word", "number", "test_operator", "extglob_pattern", "brace_expression")
            or not node.is_named
        ):
            parts = re.split(r"\\(.)", text(node))
            return "".join(p if i % 2 else p.translate(_UNQUOTED) for i, p in enumerate(parts))
        if kind in ("command_substitution", "process_substitution"):
            printed = self.substitute(node)
            value = printed.rstrip("\n") if kind == "command_substitution" else UNRESOLVED
        else:
            value = self._variable(node)
        if not split:
            return value
        if self.context.scope.dialect != ZSH:
            return value.translate(_SPLIT_AND_GLOBBED)
        return value.translate(_SPLIT) if kind == "command_substitution" else value

    def _variable(self, node: Node) -> str:
        match = re.fullmatch(r"\s*\$(?:(\w+)|\{(\w+)(:?[-=?].*)?\})", text(node))
        if not match:
            return UNRESOLVED
        value = self.variables.get(match[1] or match[2], UNRESOLVED)
        return UNRESOLVED if match[3] and not value else value  # the default is not followed

    def _string(self, node: Node) -> str:
        """The tree leaves out a string's newlines, so its text is taken from the source."""
        source, position = node.text or b"", 1
        parts: list[str] = []
        for child in node.named_children:
            if child.type != "string_content":
                start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
                parts += (_in_quotes(source[position:start]), self._expand(child, split=False))
                position = child.end_byte - node.start_byte
        return _joined([*parts, _in_quotes(source[position:-1])])


def _in_quotes(source: bytes) -> str:
    typed = source.decode("utf-8", "replace")
    return re.sub(r'\\([\\$`"\n])', lambda match: match[1].strip("\n"), typed)


def _joined(parts: list[str]) -> str:
    limit_word(sum(map(len, parts)))
    return "".join(parts)


def _expand_braces(word: str) -> list[str]:
    done: list[str] = []
    pending = [word]
    while pending:
        word = pending.pop()
        if match := _RANGE.search(word):
            choices = _range(match)
        elif match := _BRACES.search(word):
            choices = match[1].split(_COMMA)
        else:
            done.append(word.translate(_LITERAL_BRACES))
            continue
        if len(done) + len(pending) + len(choices) > _MAX_BRACE_WORDS:
            return [UNRESOLVED]
        limit_word(len(word) * len(choices))
        head, tail = word[: match.start()], word[match.end() :]
        pending += [head + choice + tail for choice in reversed(choices)]
    return done


def _range(match: re.Match[str]) -> list[str]:
    """List the words of `{1..3}`, `{01..10..2}` or `{a..c}`."""
    first, last, first_letter, last_letter, step = match.groups()
    start, end = (int(first), int(last)) if first else (ord(first_letter), ord(last_letter))
    direction = 1 if start <= end else -1
    numbers = range(start, end + direction, direction * (int(step or 1) or 1))
    if not first:
        return [chr(number) for number in numbers]
    is_padded = any(re.match(r"-?0\d", bound) for bound in (first, last))
    width = max(len(first), len(last)) if is_padded else 0
    return [str(number).zfill(width) for number in numbers[: _MAX_BRACE_WORDS + 1]]
