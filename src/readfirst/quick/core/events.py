"""What can happen between an agent and its files. Payloads and transcripts both become these.

They are plain classes because importing `dataclasses` would cost more than a whole hook call.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.quick.core.edits import Replacement


class Shown:
    """The model is sent these lines of a file, in this order."""

    def __init__(
        self,
        path: str,
        lines: Sequence[str],
        span: tuple[int, int] | None = None,
        whole: bool = False,
    ) -> None:
        self.path, self.lines, self.whole = path, lines, whole
        self.span = span  # the first and last line number, where the view had any
        self.file_length: int | None = None  # in lines, where a transcript tells it


class Quoted:
    """The model is sent, or has typed, a text that may quote any file."""

    def __init__(
        self, text: str, about: str = "", printed: bool = False, relayed: bool = False
    ) -> None:
        self.text = text
        self.about = about  # the arguments of the call that it belongs to
        self.printed = printed  # it is the output of a command or a search
        self.relayed = relayed  # it is the output of a command that `about` does not hold


class Wrote:
    """The agent typed this text into the file. With `whole`, the file then held nothing else."""

    def __init__(self, path: str, text: str, whole: bool = False) -> None:
        self.path, self.text, self.whole = path, text, whole

    def unconfirmed(self) -> Wrote:
        """The same for a command that may not have run: its lines count if the file holds them."""
        return Wrote(self.path, self.text)


class Edited:
    """The agent made these edits to `before`: the file's text or, unless `whole`, an excerpt."""

    def __init__(self, path: str, edits: Sequence[Replacement], before: str, whole: bool) -> None:
        self.path, self.edits, self.before, self.whole = path, edits, before, whole


class Copied:
    """A file or folder was copied or moved to `path`. Unless `whole`, other text came with it."""

    def __init__(self, path: str, source: str, whole: bool = True, folder: bool = False) -> None:
        self.path, self.source, self.whole, self.folder = path, source, whole, folder

    def unconfirmed(self) -> Copied:
        """The same for a command that may not have run."""
        return Copied(self.path, self.source, False, self.folder)


class Made:
    """A past command of the agent's produced the file."""

    def __init__(self, path: str) -> None:
        self.path = path


class Delivered:
    """The model has received all that was sent to it so far."""


class Compacted:
    """The conversation was replaced by a summary."""


FileEvent = Shown | Wrote | Edited | Copied | Made
Event = FileEvent | Quoted | Delivered | Compacted
