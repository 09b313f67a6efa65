"""What flows from one command to the next, or into a file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from readfirst.shell.words import UNRESOLVED


class Listing(NamedTuple):
    """Paths that a command such as `find` prints. They are looked up only if they are acted on."""

    paths: Callable[[], list[str]]
    by_name: bool  # they were picked by name, and so are worth keeping track of through a filter


@dataclass
class Stream:
    typed: str = ""
    copied: list[str] = field(default_factory=list)  # files that are passed on whole
    inputs: set[str] = field(default_factory=set)  # every file that it may derive from
    listings: list[Listing] = field(default_factory=list)
    computed: bool = False  # some of it is a program's output
    inexact: bool = False  # the real text may have more or less than `typed`

    def add(self, other: "Stream") -> None:
        self.typed += other.typed
        self.copied += other.copied
        self.inputs |= other.inputs
        self.listings += other.listings
        self.computed |= other.computed
        self.inexact |= other.inexact

    @property
    def text(self) -> str | None:
        """All of it, where all of it was typed."""
        if self.copied or self.computed or self.inexact or UNRESOLVED in self.typed:
            return None
        return self.typed

    @property
    def source(self) -> str | None:
        """The file, where it is one whole file and nothing else."""
        if len(self.copied) != 1 or self.typed or self.computed:
            return None
        return self.copied[0]
