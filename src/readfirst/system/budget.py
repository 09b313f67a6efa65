"""The time that one hook call may spend on the guard's work, in total.

The client lets a call through when a hook times out, so loops over files or history end here.
"""

import time

SECONDS = 5.0


class Budget:
    def __init__(self) -> None:
        self._deadline = time.monotonic() + SECONDS

    @property
    def spent(self) -> bool:
        return time.monotonic() > self._deadline
