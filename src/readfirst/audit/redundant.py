"""Reads that told the agent nothing new: the same call, the same output, no compaction between."""

import hashlib

from readfirst.audit.history import Place, call_at
from readfirst.audit.reader import Look
from readfirst.client import reads
from readfirst.client.transcript import PastCall

_BYTES_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1500


class Reads:
    """One agent's reads since its last compaction."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, int], tuple[Place, str] | None] = {}
        self._digests: set[tuple[str, str, bytes]] = set()

    def waste(self, look: Look, place: Place) -> tuple[PastCall, int] | None:
        """A redundant read's call and its tokens."""
        key = look.path, look.size
        if key not in self._first:
            self._first[key] = place, look.id
            return None  # nothing to compare it with, so it is not hashed yet
        if first := self._first[key]:
            self._first[key] = None
            self._digests.add(_digest(call_at(*first), look.path))
        call = call_at(place, look.id)
        if (digest := _digest(call, look.path)) not in self._digests:
            self._digests.add(digest)
            return None
        blocks = call.content if isinstance(call.content, list) else []
        images = sum(block.get("type") != "text" for block in blocks)
        if not images and reads.is_notice(call):
            return None
        size = len(call.output.encode(errors="replace"))
        return call, -(-size // _BYTES_PER_TOKEN) + images * _TOKENS_PER_IMAGE


def _digest(call: PastCall, path: str) -> tuple[str, str, bytes]:
    content = call.content if isinstance(call.content, str) else ascii(call.content)
    arguments = ascii(sorted(call.arguments.items()))
    return path, arguments, hashlib.sha256(content.encode(errors="surrogatepass")).digest()
