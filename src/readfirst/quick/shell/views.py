"""Which lines of which files the output of a command or a search really showed.

No command is known here by name. A line counts when the output holds it, the file holds it,
and the command or the output names the file.
"""

from __future__ import annotations

from readfirst.quick.core.events import Shown
from readfirst.quick.core.files import FILE, Files, join
from readfirst.quick.core.text import Text, as_shown, normalize_text, split_lines
from readfirst.quick.shell.names import likely_matches

# The files compared with one output may hold this much, plus a multiple of the output's size.
# A view of any other file is looked up in the transcript if a change ever needs it.
_BASE_BYTES, _BYTES_PER_CHARACTER = 512 * 1024, 8
_MAX_LOOKUPS = 1000
_LONGEST_PATH = 1024
_DECORATION = " =<>-+#*:─━═"


class _Content:
    """A file's text, as an output would show it."""

    def __init__(self, raw: str) -> None:
        self.text = Text(raw)
        self.plain = normalize_text(as_shown(raw))
        self.ordered = list(filter(None, split_lines(self.plain)))
        self.lines = set(self.ordered)

    def find(self, output: list[str]) -> list[str]:
        """List the file's lines that these lines of output hold, in their order."""
        found = []
        for line in output:
            for reading in _readings(line):
                if reading in self.lines:
                    found.append(reading)
                    break
        return found


class _Contents(dict[str, _Content]):
    """Reads files on demand. One that the allowance no longer covers counts as empty."""

    def __init__(self, files: Files, allowance: int) -> None:
        self._files, self._allowance = files, allowance

    def __missing__(self, path: str) -> _Content:
        size = self._files.size(path)
        raw = None
        if size <= self._allowance:
            self._allowance -= size
            raw = self._files.read(path)
        self[path] = _Content(raw or "")
        return self[path]


def views(output: str, names: list[str], folders: list[str], files: Files) -> list[Shown]:
    """Find the views in an output.

    `names` are absolute paths or globs. Paths in the output start from one of `folders`.
    """
    if "\x1b[" in output:
        output += "\n" + _without_colours(output)  # they may be the file's own
    lines = split_lines(output)
    contents = _Contents(files, _BASE_BYTES + _BYTES_PER_CHARACTER * len(output))
    found = _in_named_files(normalize_text(output), lines, _existing(names, files), contents)
    explained = {line for shown in found.values() for line in shown}
    in_named = explained.union(*(each.lines.intersection(lines) for each in contents.values()))
    for path, section in _Sections(folders, files).split(lines, explained).items():
        shown = contents[path].find(section)
        if set(shown) == contents[path].lines or set(shown) - in_named:  # or else a mere mention
            earlier = found.get(path, [])
            found[path] = shown if set(earlier) <= set(shown) else earlier + shown
    return [_view(path, shown, contents[path]) for path, shown in found.items() if shown]


def _without_colours(output: str) -> str:
    start, *coloured = output.split("\x1b[")
    return start + "".join(part.lstrip("0123456789;")[1:] for part in coloured)


def _view(path: str, shown: list[str], content: _Content) -> Shown:
    return Shown(path, content.text.with_real_bytes(shown), whole=shown == content.ordered)


def _existing(names: list[str], files: Files) -> list[str]:
    """List the real files behind paths and globs, the smallest first."""
    paths = (path for name in names for path in (name, *likely_matches(name, files)))
    return sorted({files.real(path) for path in paths if files.kind(path) == FILE}, key=files.size)


def _in_named_files(
    output: str, lines: list[str], paths: list[str], contents: _Contents
) -> dict[str, list[str]]:
    readings = {reading for line in lines for reading in _readings(line)} if paths else set()
    found = {}
    holders: dict[str, int] = {}
    for path in paths:
        content = contents[path]
        if _holds_whole(output, content.plain.strip()):
            found[path] = content.ordered
        elif not readings.isdisjoint(content.lines):
            found[path] = content.find(lines)
        for line in set(found.get(path, ())):
            holders[line] = holders.get(line, 0) + 1

    def every_copy_came(line: str) -> bool:
        return output.count(line) >= sum(each.plain.count(line) for each in contents.values())

    # A line that several of the files share says which was shown only if every copy came.
    return {
        path: shown
        for path, shown in found.items()
        if set(shown) == contents[path].lines
        or any(holders[line] == 1 for line in shown)
        or all(map(every_copy_came, shown[:20]))
    }


def _holds_whole(output: str, text: str) -> bool:
    """Whether an output holds a text in one piece. `cat a b` may join it to its neighbour."""
    if "\n" in text:
        return text in output
    return bool(text) and (output.startswith(text) or output.endswith(text))


class _Sections:
    """Finds the lines that an output itself ascribes to a file, by a prefix or under a heading."""

    def __init__(self, folders: list[str], files: Files) -> None:
        self._folders, self._files = folders, files
        self._paths: dict[str, str | None] = {}

    def split(self, lines: list[str], explained: set[str]) -> dict[str, list[str]]:
        """Group lines by file. The `explained` ones are a named file's text, and no headings."""
        prefixes = {_prefix(line) for line in lines if line not in explained}
        paths = {prefix: path for prefix in sorted(prefixes) if (path := self._lookup(prefix))}
        sections: dict[str, list[str]] = {}
        heading, in_diff = None, False
        for line in filter(None, lines):
            if paths and (prefix := _known_prefix(line, paths)):
                sections.setdefault(paths[prefix], []).append(line[len(prefix) + 1 :])
            elif line not in explained and (path := self._heading(line)):
                heading, in_diff = path, line.startswith("+++ ")
            elif heading:
                sections.setdefault(heading, []).append(line[1:] if in_diff else line)
        return sections

    def _heading(self, line: str) -> str | None:
        """Find the file in `src/a.py`, `==> src/a.py <==`, `File: src/a.py` or `+++ b/src/a.py`."""
        name = line.strip(_DECORATION)
        if line.startswith("+++ "):
            name = name.removeprefix("b/")
        if name.startswith("[") and name.endswith("]"):
            name = name[1:-1]
        if name.endswith(" lines)"):
            name = name.rpartition(" (")[0]
        last = name.rpartition(" ")[2]
        if last == name or "." in last or "/" in last:
            return self._lookup(last) or self._lookup(name)
        return None

    def _lookup(self, name: str) -> str | None:
        plausible = 0 < len(name) < _LONGEST_PATH and len(self._paths) < _MAX_LOOKUPS
        if plausible and name not in self._paths:
            paths = (join(folder, name) for folder in reversed(self._folders))
            real = (self._files.real(path) for path in paths if self._files.kind(path) == FILE)
            self._paths[name] = next(real, None)
        return self._paths.get(name)


def _prefix(line: str) -> str:
    """Get the name in grep's `name:text`, which may start with a drive letter."""
    colon = line.find(":", 2 if line[2:3] in ("/", "\\") else 0)
    return line[:colon] if 0 < colon < len(line) - 1 and line[0] != " " else ""


def _known_prefix(line: str, prefixes: dict[str, str]) -> str:
    """Get the name in `name:text`, or in a context line's `name-12-text`."""
    if (prefix := _prefix(line)) in prefixes:
        return prefix
    dash = line.find("-")
    while 0 < dash < _LONGEST_PATH:
        if line[:dash] in prefixes:
            return line[:dash]
        dash = line.find("-", dash + 1)
    return ""


def _readings(line: str) -> list[str]:
    """List a line as it stands, and without a line number or a line and column number."""
    readings = [line]
    for _ in ("line", "column"):
        numbered = line.lstrip(" ")
        rest = numbered.lstrip("0123456789")
        if rest == numbered or not rest.startswith((" ", "\t", ":", "-", "|", "→")):
            break
        line = rest[1:]
        readings.append(line)
        if rest.startswith(" | "):
            readings.append(rest[3:])
        elif line.startswith(" "):
            readings.append(line[1:])
    return readings
