"""What an agent can ask to do to a file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.core.edits import Edit

REPLACE = "replace"  # the whole text goes
EDIT = "edit"  # given strings are replaced
CELL = "cell"  # one notebook cell is replaced or deleted
IN_PLACE = "in place"  # a program rewrites the file from its own text
DISTURB = "disturb"  # anything else: appends, removals, a program's output


class Change:
    __slots__ = ("by_shell", "cell", "edits", "kind", "path")

    def __init__(
        self,
        kind: str,
        path: str,
        *,
        edits: Sequence[Edit] = (),
        cell: str = "",
        by_shell: bool = False,
    ) -> None:
        self.kind, self.path, self.by_shell = kind, path, by_shell
        self.edits, self.cell = edits, cell
