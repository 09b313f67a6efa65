"""`readfirst-hook`: the one command that the client runs, for every event.

The exit status is never 2, which would block the call whatever the reason.
"""

import gc
import os
import sys

from readfirst.quick.system.shims import complain, dumps

_USAGE = """usage: readfirst-hook < PAYLOAD

Claude Code runs this command for each hook event. `readfirst install` registers it.

example:
  readfirst install"""


def main(plugin_root: str = "") -> None:
    if {"-h", "--help"} & set(sys.argv[1:]) or os.isatty(0):
        print(_USAGE)
        return
    gc.set_threshold(50_000)  # a usual call is over before a collection would pay
    from readfirst.quick.client.payload import BadPayload
    from readfirst.quick.dispatch import MAX_PAYLOAD, respond

    try:
        data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        while len(data) > MAX_PAYLOAD and sys.stdin.buffer.read(1 << 20):
            pass  # the client must be able to finish writing
        if answer := respond(data, plugin_root):
            from readfirst.guard.repeats import is_repeat

            if not is_repeat(answer, data):
                print(dumps(answer))
    except Exception as error:
        complain(f"bad payload: {error}" if isinstance(error, BadPayload) else repr(error))
        _exit_now(1)
    _exit_now(0)


def _exit_now(status: int) -> None:
    """Exit without tearing the interpreter down, which would take a tenth of the call's time."""
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105
            stream.flush()
        except (OSError, AttributeError):  # the client has closed it
            pass
    os._exit(status)
