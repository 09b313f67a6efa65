"""What can happen between an agent and a file. Hook payloads and transcripts both become these.

They are plain classes because importing `dataclasses` would cost more than a whole hook call.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.core.edits import Edit


class Shown:
    """The model received these lines. `span` holds their numbers, where they had any."""

    def __init__(
        self,
        path: str,
        lines: Sequence[str],
        span: tuple[int, int] | None = None,
        whole: bool = False,
    ) -> None:
        self.path, self.lines, self.span, self.whole = path, lines, span, whole


class Wrote:
    """The agent typed this text into the file. With `whole`, the file then held nothing else."""

    def __init__(self, path: str, text: str, whole: bool = False) -> None:
        self.path, self.text, self.whole = path, text, whole

    def unconfirmed(self) -> Wrote:
        """For a command that may not have run: its lines count only if the file holds them."""
        return Wrote(self.path, self.text)


class Edited:
    """The agent made these edits to `before`: the file's text or, unless `whole`, an excerpt."""

    stamps: Sequence[str] = ()  # lines that the client wrote along with them

    def __init__(self, path: str, edits: Sequence[Edit], before: str, whole: bool) -> None:
        self.path, self.edits, self.before, self.whole = path, edits, before, whole


class Copied:
    """A file or folder was copied or moved to `path`. Unless `whole`, other text came with it."""

    def __init__(self, path: str, source: str, whole: bool = True, folder: bool = False) -> None:
        self.path, self.source, self.whole, self.folder = path, source, whole, folder

    def unconfirmed(self) -> Copied:
        return Copied(self.path, self.source, False, self.folder)


class Made:
    """A past command of the agent's produced the file."""

    def __init__(self, path: str) -> None:
        self.path = path


Event = Shown | Wrote | Edited | Copied | Made
