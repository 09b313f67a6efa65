"""Reads that told the agent nothing new: the same call, the same output, no compaction between."""

import math

from readfirst.client.conversation import PastCall
from readfirst.quick.client import reads

_BYTES_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1500


class Reads:
    """One agent's reads since its last compaction."""

    def __init__(self) -> None:
        self._earlier: set[tuple[str, str, int]] = set()

    def wasted_tokens(self, call: PastCall, path: str) -> int:
        """Note a Read, and estimate its cost if it repeats an earlier one."""
        content = call.content if isinstance(call.content, str) else repr(call.content)
        read = path, repr(sorted(call.arguments.items())), hash(content)
        if read not in self._earlier:
            self._earlier.add(read)
            return 0
        blocks = call.content if isinstance(call.content, list) else []
        images = sum(block.get("type") != "text" for block in blocks)
        if not images and reads.is_notice(call):
            return 0
        size = len(call.output.encode(errors="replace"))
        return math.ceil(size / _BYTES_PER_TOKEN) + images * _TOKENS_PER_IMAGE
