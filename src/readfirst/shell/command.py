"""The state of one shell, and one simple command as run in it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

from tree_sitter import Node

from readfirst.quick.core.changes import OTHER_WRITE, REMOVE
from readfirst.quick.core.files import (
    FILE,
    FOLDER,
    basename,
    join,
    normalize_path,
    parent,
)
from readfirst.quick.shell.arguments import Invocation, split_options
from readfirst.quick.shell.programs import ZSH
from readfirst.shell import globs
from readfirst.shell.sketch import Sketch
from readfirst.shell.stream import Stream
from readfirst.shell.words import UNRESOLVED, is_plain

# True for success and False for failure. None where only running the command would tell.
Status = bool | None
_T = TypeVar("_T")
_DEVICE = re.compile(r"/dev/(null|std\w+|tty\w*|zero|u?random|fd/\d+)")


@dataclass
class Scope:
    cwd: str | None  # None once it is not known
    dialect: str
    variables: dict[str, str] = field(default_factory=dict)
    values: dict[str, Stream] = field(default_factory=dict)  # PowerShell's variables
    exported: set[str] = field(default_factory=set)
    pushed: tuple[str | None, ...] = ()
    globs_recurse: bool = False  # `**/` matches any depth, as it always does in zsh
    globs_hidden: bool = False  # `*` matches dot files
    exit_trap: str = ""  # code that runs when this shell ends
    exited: bool = False

    def fork(self) -> "Scope":
        return replace(
            self,
            variables=dict(self.variables),
            values=dict(self.values),
            exported=set(self.exported),
        )

    def merge(self, branches: list["Scope"]) -> None:
        """Go on after one of the branches was taken. What they disagree on is no longer known."""
        first, *rest = [branch for branch in branches if not branch.exited] or branches[:1]
        agreed = _agreed(first.variables, [other.variables for other in rest])
        self.values = _agreed(first.values, [other.values for other in rest])
        self.cwd = first.cwd if all(other.cwd == first.cwd for other in rest) else None
        self.variables.clear()
        self.variables.update(agreed)
        self.exited = first.exited

    def enter(self, folder: str | None) -> None:
        self.variables["OLDPWD"] = self.cwd or UNRESOLVED
        self.variables["PWD"] = folder or UNRESOLVED
        self.cwd = folder

    def pop_folder(self) -> Status:
        if not self.pushed:
            return False
        self.enter(self.pushed[-1])
        self.pushed = self.pushed[:-1]
        return True


@dataclass
class Context:
    """Where a piece of a command runs, and what its words mean as paths there."""

    sketch: Sketch
    scope: Scope
    stdin: Stream
    stdout: Stream

    def fork(self) -> Self:
        return replace(self, scope=self.scope.fork())

    def maybe(self) -> Self:
        """Fork for code that may or may not run."""
        self.stdout.inexact = True
        return self.fork()

    def absolute(self, word: str) -> str | None:
        """Make a word an absolute path, without following links."""
        if not word or len(word) > 4096 or _DEVICE.fullmatch(word):
            return None
        path = join(self.scope.cwd or UNRESOLVED, word)
        return None if UNRESOLVED in path else path

    def path(self, word: str) -> str | None:
        """The real path that a plain word names."""
        path = self.absolute(word) if is_plain(word) else None
        return path and self.sketch.files.real(path)

    def matches(self, word: str) -> list[str]:
        """The absolute paths that a word or a glob names, without following links."""
        self.sketch.check_time()
        path = self.absolute(word)
        if path is None:
            return []
        if is_plain(word):
            return [path]
        if not self.sketch.is_on_disk:
            return []
        recursive = self.scope.globs_recurse or self.scope.dialect == ZSH
        return globs.expand(path, recursive, self.scope.globs_hidden)

    def paths(self, word: str) -> list[str]:
        """The real paths that a word or a glob names."""
        return [self.sketch.files.real(path) for path in self.matches(word)]

    def entries(self, word: str) -> list[str]:
        """The same, but of a link the link itself, which is what `rm` and `mv` act on."""
        return [self.entry(path) for path in self.matches(word)]

    def entry(self, path: str) -> str:
        """Follow an absolute path's links, but for its last part."""
        files = self.sketch.files
        if path.endswith(("/", "/.", "/..")):
            return files.real(path)
        return join(files.real(parent(path)), basename(path))

    def is_link(self, word: str) -> bool:
        path = normalize_path(self.absolute(word) or "/")
        return self.sketch.files.real(path) != self.entry(path)

    def change_folder(self, word: str, push: bool = False) -> Status:
        if word == "-":
            word = self.scope.variables.get("OLDPWD", UNRESOLVED)
        folder = self.absolute(word) if is_plain(word) else None
        folder = folder and normalize_path(folder)
        real = folder and self.sketch.files.real(folder)
        if real and (self.sketch.is_absent(real) or self.sketch.kind(real) == FILE):
            return False
        if push:
            self.scope.pushed += (self.scope.cwd,)
        self.scope.enter(folder)
        return True if real and self.sketch.kind(real) == FOLDER else None

    def write(self, word: str, stream: Stream, append: bool = False) -> None:
        """Write a stream to the file that a word names, or to the matches of a glob."""
        path = self.path(word)
        if not path and append:
            self.change(OTHER_WRITE, [word])
        elif not path:
            self.overwrite(OTHER_WRITE, [word])
        elif append:
            self.sketch.append(path, stream)
        else:
            self.sketch.write(path, stream)

    def change(self, kind: str, words: Iterable[str]) -> None:
        """Report a change to what the words name. The rule judges no match of a glob."""
        for word in words:
            for path in self.paths(word):
                self.sketch.change(kind if is_plain(word) else OTHER_WRITE, path)

    def overwrite(self, kind: str, words: list[str], by_rename: bool = False) -> None:
        """Report a change after which the old text of what the words name may be gone."""
        for word in words:
            for path in self.paths(word):
                if self.sketch.kind(path) == FOLDER:
                    continue
                if by_rename:
                    self.sketch.doomed.unlink(path)
                else:
                    self.sketch.doomed.overwrite(path)
        self.change(kind, words)

    def change_listed(self, kind: str, paths: list[str]) -> None:
        """Report that absolute paths from a list are removed, or else written to."""
        for path in paths:
            self.sketch.check_time()
            if kind == REMOVE:
                self.sketch.remove(self.entry(path))
            else:
                self.overwrite(OTHER_WRITE, [path])


@dataclass
class Command(Context):
    """What a program's handler is given."""

    called: Invocation

    @property
    def arguments(self) -> list[str]:
        return self.called.arguments

    @cached_property
    def flags(self) -> dict[str, str]:
        return split_options(self.arguments, self.called.program.valued)[0]

    @cached_property
    def operands(self) -> list[str]:
        return split_options(self.arguments, self.called.program.valued)[1]

    def has(self, *flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags)

    def value(self, *spellings: str) -> str:
        """The value of a flag, or "" if it was not given."""
        return next((self.flags[flag] for flag in spellings if flag in self.flags), "")

    def run_unknown(self) -> Status:
        """Run it as a program of which nothing is known. It may read any file that it is given."""
        inputs = set(self.stdin.inputs)
        for word in self.arguments[-50:]:
            if path := self.path(word):
                inputs |= self.sketch.inputs(path)
        listings = [listing for listing in self.stdin.listings if listing.by_name]
        self.stdout.add(Stream(inputs=inputs, listings=listings, computed=True))
        self.sketch.ran_program |= not self.called.only_reads()
        return None


def text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def is_skipped(operator: str, status: Status) -> bool:
    """Whether the command after `&&` or `||` is sure not to run."""
    if operator == "||":
        return status is True
    return status is False


def by_name(*handlers: Callable[[_T], Status]) -> dict[str, Callable[[_T], Status]]:
    """Index handlers by the names that the registry knows them by."""
    return {handler.__name__: handler for handler in handlers}


def _agreed(first: dict[str, _T], others: list[dict[str, _T]]) -> dict[str, _T]:
    return {
        name: value
        for name, value in first.items()
        if all(other.get(name) == value for other in others)
    }
