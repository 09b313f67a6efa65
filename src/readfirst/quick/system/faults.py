"""The log of faults that were swallowed so that a call could go on. `doctor` points to it."""

from __future__ import annotations

import os
import time

from readfirst.quick.system import state

_MAX_BYTES = 1 << 20


def location() -> str:
    return os.path.join(state.state_folder(), "faults.log")


def log(error: BaseException) -> None:
    """Add an error and its traceback to the log, which starts afresh once it is large."""
    import traceback

    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {''.join(traceback.format_exception(error))}\n"
    try:
        path = location()
        state.make_folder(os.path.dirname(path))
        is_full = os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES
        flags = os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if is_full else os.O_APPEND)
        with open(os.open(path, flags, 0o600), "wb") as file:
            file.write(entry.encode(errors="backslashreplace"))
    except OSError:  # there is nowhere left to say it
        return
