"""Which lines of a file the agent has met under another name, or in another form.

A diff, `git blame`, a copy in another worktree, saved output and an MCP tool all show a file's
lines with no Read of it. One rule covers them: the text holds the line, and names the file.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from readfirst.quick.core.changes import IN_PLACE, Change
from readfirst.quick.core.edits import touched_rows
from readfirst.quick.core.events import Quoted
from readfirst.quick.core.files import basename, composed
from readfirst.quick.core.seen import Seen
from readfirst.quick.core.text import LONG_LINE, Text, blur, lines_at, normalize_text

_TELLING = 5  # characters, under which a command may hold a line by chance
_MAX_PREFIXES = 12
# What ends a prefix: a line number with its separator, or the colon after a file's name.
_PREFIX_END = re.compile(r"\d(?: ?[|│]|[-→) ])|:")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_GLOB = re.compile(r"""(?<![^\s/\\"'])[^\s/\\"';|&()<>]*[*?[{$][^\s/\\"';|&()<>]*(?![^\s"';|&)])""")
_CHOICE = re.compile(r"\$\w+|\$?\{[^}]*}")


def credit_quotes(quotes: Sequence[Quoted], change: Change, text: Text, seen: Seen) -> None:
    """Count quoted lines as seen for an Edit. A Write still needs a view of the file itself."""
    lines = lines_in_question(change, text)
    relevant = list(naming(reversed(quotes), change.path))
    found = quoted_lines(relevant, lines)
    commands = [quote.about for quote in relevant if quote.printed]
    if len(change.edits) == 1:  # the agent may have typed the line into a script
        typed = [line for line in lines if len(line.strip()) >= _TELLING]
        found.update(line for line in typed if any(line.strip() in text for text in commands))
    found.update(_cited_lines(relevant, change.path, text))
    seen.allow_edit(seen.marks(found))


def _cited_lines(quotes: list[Quoted], path: str, text: Text) -> Iterator[str]:
    """Yield the lines that a message gives by number and holds, as in `a.go:5:2: "os" unused`."""
    citation = re.compile(rf"(?<![\w.-]){re.escape(basename(path))}[:(](\d{{1,9}})\b(.*)")
    for quote in quotes:
        for number, message in citation.findall(quote.text):
            line = text.lines[int(number) - 1] if 0 < int(number) <= len(text.lines) else ""
            if len(line.strip()) >= _TELLING and line.strip() in message:
                yield line


def was_searched(quotes: Sequence[Quoted], change: Change, lines: Iterable[str]) -> bool:
    """Whether a search found what is replaced in a long line. No more shows of minified code."""
    if not any(len(line) > LONG_LINE for line in lines):
        return False
    relevant = list(naming(reversed(quotes), change.path))
    if change.kind == IN_PLACE:
        return any(quote.printed and quote.text for quote in relevant)
    patterns = (quote.about.replace("\\", "") for quote in relevant if quote.printed)
    texts = (*patterns, *(quote.text for quote in relevant))
    found = [not e.everywhere and any(e.old in text for text in texts) for e in change.edits]
    return bool(found) and all(found)


def lines_in_question(change: Change, text: Text) -> list[str]:
    """List the lines that a single Edit touches. For any other change, list them all."""
    if len(change.edits) != 1:
        return text.lines
    return list(lines_at(text.raw, touched_rows(text.raw, change.edits[0])).values())


def naming(quotes: Iterable[Quoted], path: str) -> Iterator[Quoted]:
    """Yield the texts that name the file, or whose call does, if only by a glob."""
    name = composed(basename(path))
    as_word = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
    for quote in quotes:
        texts = [quote.about, quote.text]
        if not name.isascii():
            texts = list(map(composed, texts))
        spelled = any(name in text and as_word.search(_COLOUR.sub("", text)) for text in texts)
        if spelled or quote.relayed or (quote.printed and _has_glob_for(quote.about, name)):
            yield quote


def quoted_lines(quotes: Iterable[Quoted], lines: Iterable[str]) -> set[str]:
    """Find the lines that the texts hold, whatever prefix or indentation they have there."""
    wanted: dict[str, list[str]] = {}
    for line in filter(None, lines):
        wanted.setdefault(blur(line).strip(), []).append(line)
    found: set[str] = set()
    for quote in quotes:
        text = blur(normalize_text(_COLOUR.sub("", quote.text)))
        if len(wanted) < 20 and not any(key in text for key in wanted):
            continue  # much quicker than taking the text apart
        for key in wanted.keys() & _without_prefixes(text):
            found.update(wanted.pop(key))
        if not wanted:
            break
    return found


def _without_prefixes(text: str) -> Iterator[str]:
    """Yield each line as it stands, and from each point at which a prefix may end."""
    for line in text.split("\n"):
        ends = [match.end() for match in _PREFIX_END.finditer(line, 0, 400)][:_MAX_PREFIXES]
        for start in (0, *ends):
            rest = line[start:].strip()
            yield rest
            if rest.startswith(("+", "-", ">", "<")):  # as in a diff
                yield rest[1:].lstrip()


def _has_glob_for(command: str, name: str) -> bool:
    if not any(mark in command for mark in "*?[{$"):
        return False
    words = [word for word in _GLOB.findall(command[:2000]) if word.count("*") < 4]
    globs = (_CHOICE.sub("*", word) for word in words if not _CHOICE.fullmatch(word))
    return any(fnmatchcase(name, glob) for glob in globs)
