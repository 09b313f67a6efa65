"""Runs a generator in another process, while this one works on what it has yielded."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, Process
from typing import Any, TypeVar

_Item = TypeVar("_Item")


class Failed(Exception):
    """The process did not start, or did not finish. Doing its work here will tell why."""


def cores() -> int:
    """Those that this process may use."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextmanager
def ahead(produce: Callable[[], Iterator[_Item]]) -> Iterator[Iterator[_Item]]:
    """`produce` and its items must pickle. It waits while the connection's buffer is full."""
    try:
        source, sink = Pipe()
        with sink:
            child = Process(target=_send, args=(produce, source, sink), daemon=True)
            child.start()
    except OSError as error:  # some sandboxes allow no new process
        raise Failed from error
    try:
        yield _receive(source)
    finally:
        child.kill()
        child.join()
        source.close()


def _send(produce: Callable[[], Iterator[Any]], source: Any, sink: Any) -> None:
    source.close()  # or a send would wait for ever once the parent is gone
    with suppress(Exception, KeyboardInterrupt):
        for item in produce():
            sink.send([item])
        sink.send([])


def _receive(source: Any) -> Iterator[Any]:
    try:
        while items := source.recv():
            yield from items
    except (EOFError, OSError) as error:
        raise Failed from error
