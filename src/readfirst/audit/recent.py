"""An agent's latest commands and searches, kept for the change that they may excuse.

What an output showed of a file can be told only once a change reveals the file's text. So outputs
wait here, end to end in a few buffers, where a file's name is quickly found.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from readfirst.client.transcript import PastCall
from readfirst.shell.prefilter import without_middle

# Older ones go once either is reached. The bytes are more than a model's context holds.
KEPT, KEPT_BYTES = 1000, 8 * 1024 * 1024
_BATCHES = 8
_BETWEEN_NAMES = re.compile(r"""[\s/\\"'`;|&()<>=:,]+""")
# Where an output ascribes lines to a file: after its name and a colon, or under a heading.
_ASCRIBED = re.compile(
    rb"\n((?:\+\+\+|[=#-]{2,}+>?|File:) [^\n\0]{,300}|(?![\d./T-]*+:)[^\s:]++(?=:))"
)


class Command(NamedTuple):
    call: PastCall
    words: str  # the command, or the path that Grep searched
    compactions: int  # how many came before it


class Commands:
    def __init__(self) -> None:
        # What dropped commands named, each with the compactions before its last use.
        self._old_names: dict[str, int] = {}
        self._batches = deque([_Batch()])

    def add(self, call: PastCall, compactions: int) -> None:
        """Takes the call's output away from it."""
        batch = self._batches[-1]
        batch.add(call, compactions)
        if len(batch.calls) * _BATCHES >= KEPT or len(batch.text) * _BATCHES >= KEPT_BYTES:
            self._batches.append(_Batch())
            if len(self._batches) > _BATCHES + 1:
                self._drop_oldest()

    def forget(self) -> None:
        self._batches.append(_Batch())
        while len(self._batches) > 1:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        batch = self._batches.popleft()
        typed = " ".join(map(without_middle, {*batch.words}))
        shown = b" ".join({*_ASCRIBED.findall(batch.text)}).decode(errors="replace")
        names = _BETWEEN_NAMES.split(f"{typed} {shown}")
        self._old_names.update(dict.fromkeys(names, max(batch.compactions, default=0)))

    def once_named(self, name: str, since: int = 0) -> bool:
        """Whether a dropped command named the file, after `since` compactions."""
        parts = filter(None, _BETWEEN_NAMES.split(name))
        return all(self._old_names.get(part, -1) >= since for part in parts)

    def naming(self, name: str) -> Iterator[Command]:
        """Those with the name in their words or output, the latest first."""
        needle = _encoded(name)
        for batch in reversed(self._batches):
            yield from map(batch.command, reversed([*batch.holding(needle)]))

    def typing(self, name: str) -> Iterator[Command]:
        """Those with the name in their own words."""
        for batch in self._batches:
            yield from (batch.command(i) for i, words in enumerate(batch.words) if name in words)


class _Batch:
    def __init__(self) -> None:
        self.calls: list[PastCall] = []
        self.words: list[str] = []
        self.compactions: list[int] = []
        self.text = bytearray()
        self._starts = [0]

    def add(self, call: PastCall, compactions: int) -> None:
        words = call.text("command") or call.text("path")
        self.text += _encoded(f"{words}\n{call.output}\0")
        call.output = ""
        self._starts.append(len(self.text))
        self.calls.append(call)
        self.words.append(words)
        self.compactions.append(compactions)

    def holding(self, needle: bytes) -> Iterator[int]:
        following = 0
        while 0 <= (at := self.text.find(needle, self._starts[following])) < len(self.text):
            following = bisect_right(self._starts, at)
            yield following - 1

    def command(self, index: int) -> Command:
        call, words = copy(self.calls[index]), self.words[index]
        text = self.text[self._starts[index] : self._starts[index + 1] - 1]
        call.output = text.decode(errors="surrogatepass")[len(words) + 1 :]
        return Command(call, words, self.compactions[index])


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
