"""What an agent can ask to do to a file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.quick.core.edits import Replacement

REPLACE = "replace"  # the whole text goes
EDIT = "edit"  # given strings are replaced
CELL = "cell"  # one notebook cell is replaced or deleted
IN_PLACE = "in place"  # a program rewrites the file from its own text
REMOVE = "remove"  # the file or folder is deleted, or moved away
OTHER_WRITE = "other write"  # anything else, such as an append or a program's output


class Change:
    """One thing that a call would do to one file."""

    def __init__(
        self,
        kind: str,
        path: str,
        *,
        edits: Sequence[Replacement] = (),
        cell: str = "",
        new_text: str | None = None,
        by_shell: bool = False,
    ) -> None:
        self.kind = kind
        self.path = path
        self.edits = edits
        self.cell = cell
        self.new_text = new_text  # all that the file or cell would hold, where the agent typed it
        self.source = ""  # the file that would be copied or moved over it
        self.parts: Sequence[str] = ()  # the files whose whole text it would then hold
        self.by_shell = by_shell

    @property
    def typed_text(self) -> str:
        """All the new text that the agent typed."""
        return self.new_text or "\n".join(edit.new for edit in self.edits)
