"""The state of one shell, and one simple command as run in it."""

import re
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from readfirst.core.files import basename, join, normalize_path, parent
from readfirst.shell import names
from readfirst.shell.effects import Effects, Stream
from readfirst.shell.expansion import UNRESOLVED, as_typed, is_plain

# True for success and False for failure. None where only running the command would tell.
Status = bool | None
_DEVICE = re.compile(r"/dev/(null|std\w+|tty\w*|zero|u?random|fd/\d+)")


@dataclass
class Scope:
    cwd: str | None
    variables: dict[str, str] = field(default_factory=dict)
    exported: set[str] = field(default_factory=set)
    functions: dict[str, Node] = field(default_factory=dict)
    pushed: tuple[str | None, ...] = ()
    noclobber: bool = False
    errexit: bool = False
    jump: str = ""  # exit, return, break or continue, until something catches it

    def fork(self) -> "Scope":
        return replace(
            self,
            variables=dict(self.variables),
            exported=set(self.exported),
            functions=dict(self.functions),
        )

    def merge(self, branches: list["Scope"]) -> None:
        """One of the branches was taken. What they disagree on is no longer known."""
        first, *rest = [branch for branch in branches if not branch.jump] or branches[:1]
        agreed = {
            name: value
            for name, value in first.variables.items()
            if all(other.variables.get(name) == value for other in rest)
        }
        self.cwd = first.cwd if all(other.cwd == first.cwd for other in rest) else None
        self.variables.clear()
        self.variables.update(agreed)
        self.jump = first.jump

    def enter(self, folder: str | None) -> None:
        self.variables["OLDPWD"] = self.cwd or UNRESOLVED
        self.variables["PWD"] = folder or UNRESOLVED
        self.cwd = folder


@dataclass
class Command:
    words: list[str]
    stdin: Stream
    stdout: Stream
    scope: Scope
    effects: Effects

    @property
    def name(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    def spelled(self, word: str) -> str | None:
        """A word as an absolute path, with its links not yet followed."""
        if not word or UNRESOLVED in word or len(word) > 4096 or _DEVICE.fullmatch(word):
            return None
        path = join(self.scope.cwd or UNRESOLVED, word)
        return None if UNRESOLVED in path else path

    def path(self, word: str) -> str | None:
        path = self.spelled(word) if is_plain(word) else None
        return path and self.effects.files.real(path)

    def paths(self, word: str) -> list[str]:
        """With globs expanded."""
        self.effects.step()
        files, path = self.effects.files, self.spelled(word)
        if path is None:
            return []
        return list(
            map(files.real, [path] if is_plain(word) else names.expand(as_typed(path), files))
        )

    def is_link(self, word: str) -> bool:
        files, path = self.effects.files, normalize_path(self.spelled(word) or "/")
        return files.real(path) != join(files.real(parent(path)), basename(path))

    def options(self, valued: str = "", long: str = "") -> tuple[dict[str, str], list[str]]:
        """Flags, in the order last given, and operands. `valued` and `long` flags take a value."""
        flags: dict[str, str] = {}
        operands: list[str] = []
        words = iter(self.arguments)
        for word in words:
            if word == "--":
                operands += words
            elif word.startswith("--"):
                name, equals, value = word[2:].partition("=")
                flags[name] = next(words, "") if name in long.split() and not equals else value
            elif word.startswith("-") and word != "-":
                for index, letter in enumerate(word[1:], 2):
                    flags.pop(letter, None)
                    flags[letter] = ""
                    if letter in valued:
                        flags[letter] = word[index:] or next(words, "")
                        break
            else:
                operands.append(word)
        return flags, operands
