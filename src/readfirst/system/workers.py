"""Jobs in other processes, which send their results as they go.

The standard pools return one result for each job, and outlive a parent that is killed.
"""

import os
import signal
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe, Process
from multiprocessing.connection import wait
from typing import Any

_BUFFER = 2 * 1024 * 1024
Send = Callable[[Any], None]  # takes anything but None, and waits while the receiver lags


class Failed(Exception):
    """A process did not start, or did not finish. Doing its job here will tell why."""


def cores() -> int:
    """Those that this process may use."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextmanager
def started(jobs: Iterable[Callable[[Send], None]]) -> Iterator[Iterator[Any]]:
    """What the jobs send, as it comes. They and their results must pickle."""
    with ExitStack() as stack:
        try:
            sources = [_start(job, stack) for job in jobs]
        except OSError as error:  # some sandboxes allow no new process
            raise Failed from error
        yield _receive(sources)


def _start(job: Callable[[Send], None], stack: ExitStack) -> Any:
    source, sink = Pipe()
    stack.enter_context(source)
    with sink, _uninterrupted():
        _widen(sink)
        child = Process(target=_work, args=(job, source, sink))
        child.start()
        stack.callback(child.join)
        stack.callback(child.kill)
    return source


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A child inherits the mask, so Ctrl-C cannot make it print a traceback as it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _widen(sink: Any) -> None:
    """With the usual buffer, each side waits whenever the other has a slow moment."""
    if sys.platform != "win32":
        family, kind = socket.AF_UNIX, socket.SOCK_STREAM
        with suppress(OSError), socket.fromfd(sink.fileno(), family, kind) as same:
            same.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)


def _work(job: Callable[[Send], None], source: Any, sink: Any) -> None:
    def send(result: Any) -> None:
        try:
            sink.send(result)
        except OSError:  # the parent is gone
            raise SystemExit from None

    source.close()  # or a send would wait for ever in that case
    with suppress(Exception, KeyboardInterrupt):  # the parent reports either
        job(send)
        send(None)


def _receive(sources: list[Any]) -> Iterator[Any]:
    while sources:
        ready: list[Any] = wait(sources) if len(sources) > 1 else sources
        try:
            result = ready[0].recv()
        except (EOFError, OSError) as error:
            raise Failed from error
        if result is None:
            sources.remove(ready[0])
        else:
            yield result
