"""Which lines of which files a command's output, or Grep's, really showed.

No command is known here by name. A line counts when the output holds it, the file holds it,
and the command or the output names the file.
"""

from __future__ import annotations

from readfirst.core.events import Shown
from readfirst.core.files import FILE, join
from readfirst.core.text import normalize_text, split_lines
from readfirst.shell.names import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from readfirst.core.files import Files

MAX_LOOKUPS = 1000
_DECORATION = " =<>-+#*:─━═"


def views(output: str, names: Iterable[str], folders: list[str], files: Files) -> list[Shown]:
    """`names` are absolute paths or globs. Paths in the output start from one of `folders`."""
    if "\x1b[" in output:
        import re

        output += "\n" + re.sub(r"\x1b\[[\d;]*[mK]", "", output)  # the colours may be the file's
    lines = split_lines(output)
    held = _Held(files)
    found = _of_named_files(normalize_text(output), lines, names, held)
    explained = {"", *(line for shown in found.values() for line in shown)}
    of_named = explained | set().union(*held.values()) & set(lines)
    for path, section in _sections(lines, explained, folders, files).items():
        shown = held[path] & _readings(section)
        if shown == held[path] or shown - of_named:  # or else the heading was a mere mention
            found.setdefault(path, set()).update(shown)
    return [
        Shown(path, list(shown), whole=shown == held[path])
        for path, shown in found.items()
        if shown
    ]


class _Held(dict[str, set[str]]):
    """The non-blank lines of each file, read on demand."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.texts: dict[str, str] = {}

    def copies(self, line: str) -> int:
        return sum(text.count(line.strip()) or line in self[p] for p, text in self.texts.items())

    def __missing__(self, path: str) -> set[str]:
        self.texts[path] = text = self.files.read(path) or ""
        self[path] = set(split_lines(text)) - {""}
        return self[path]


def _of_named_files(
    output: str, lines: list[str], names: Iterable[str], held: _Held
) -> dict[str, set[str]]:
    files = held.files
    paths = {
        files.real(path)
        for name in names
        for path in (name, *expand(name, files))
        if files.kind(path) == FILE
    }
    readings = _readings(lines) if paths else set()
    found = {path: held[path] & readings for path in paths}
    holders: dict[str, int] = {}
    for path, shown in found.items():
        # `cat a b` joins two lines into one where `a` has no final newline.
        if shown != held[path] and (text := normalize_text(held.texts[path]).strip()):
            joined = "\n" in text or output.startswith(text) or output.endswith(text)
            if joined and text in output:
                shown |= held[path]
        for line in shown:
            holders[line] = holders.get(line, 0) + 1
    # A line that several of the files share says which was shown only if every copy came.
    return {
        path: shown
        for path, shown in found.items()
        if shown == held[path]
        or any(holders[line] == 1 for line in shown)
        or all(output.count(line) >= held.copies(line) for line in list(shown)[:20])
    }


def _sections(
    lines: list[str], explained: set[str], folders: list[str], files: Files
) -> dict[str, list[str]]:
    """The lines that the output itself ascribes to a file, by a prefix or under a heading."""
    known: dict[str, str | None] = {}

    def lookup(name: str) -> str | None:
        if name not in known and len(known) < MAX_LOOKUPS and 0 < len(name) < 1024:
            paths = (join(folder, name) for folder in reversed(folders))
            known[name] = next((path for path in paths if files.kind(path) == FILE), None)
        return known.get(name)

    sections: dict[str, list[str]] = {}
    prefixes: dict[str, str] = {}
    heading, in_diff = None, False
    for line in lines:
        if line not in explained:
            prefix = line[: max(line.find(":", 2 if line[2:3] in "/\\" else 0), 0)]
            if len(line) > len(prefix) + 1 and line[0] != " " and (path := lookup(prefix)):
                prefixes[prefix] = path
                sections.setdefault(path, []).append(line[len(prefix) + 1 :])
                continue
            if path := _heading(line, lookup):
                heading, in_diff = path, line.startswith("+++ ")
                continue
        if heading and line:
            sections.setdefault(heading, []).append(line[1:] if in_diff else line)
    for line in lines if prefixes else ():  # grep's context lines: path-12-text
        dash = line.find("-")
        while 0 <= dash < 1024 and line[:dash] not in prefixes:
            dash = line.find("-", dash + 1)
        if dash > 0 and line[:dash] in prefixes:
            sections[prefixes[line[:dash]]].append(line[dash + 1 :])
    real: dict[str, list[str]] = {}
    for path, section in sections.items():
        real.setdefault(files.real(path), []).extend(section)
    return real


def _heading(line: str, lookup: Callable[[str], str | None]) -> str | None:
    """`src/a.py`, `==> src/a.py <==`, `File: src/a.py` or `+++ b/src/a.py`."""
    name = line.strip(_DECORATION).removeprefix("b/" if line.startswith("+++ ") else "")
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1]
    if name.endswith(" lines)"):
        name = name.rpartition(" (")[0]
    last = name.rpartition(" ")[2]
    if last == name:
        return lookup(name)
    return (lookup(last) or lookup(name)) if "." in last or "/" in last else None


def _readings(lines: list[str]) -> set[str]:
    """Each line as it stands, and without a line number or a line and column number."""
    readings = set(lines)
    for line in lines:
        for _ in ("line", "column"):
            bare = line.lstrip(" ")
            line = bare.lstrip("0123456789")
            if len(line) == len(bare) or not line or line[0] not in " :-|→":
                break
            if line.startswith(" | "):
                readings.add(line[3:])
            # A tab has become two spaces by now.
            readings.update((line[1:], line[2:]) if line[1:2] == " " else (line[1:],))
            line = line[1:]
    return readings
