"""The time that one hook call may spend, in total.

The client lets a call through when a hook times out, so loops over files or history end here.
"""

import time

SECONDS = 5.0


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._end = time.monotonic() + (SECONDS if seconds is None else seconds)

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return self._end - time.monotonic()

    @property
    def passed(self) -> bool:
        return self.left <= 0
