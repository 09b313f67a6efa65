"""The parts of a transcript that `/rewind` has taken out of the conversation.

Their records stay in the file. What follows names an earlier record as its parent.
"""

from dataclasses import dataclass

from readfirst.client import jsonl
from readfirst.client.jsonl import Record


@dataclass(frozen=True)
class Branches:
    abandoned: list[range]  # of offsets
    last_prompt: int  # an offset, from which a later look can start


def branches(path: str, start: int = 0) -> Branches:
    """Find the rewinds since the prompt at an offset.

    A rewind goes back past a prompt. The calls of one message branch too, but never that far.
    """
    offsets: dict[str, int] = {}
    abandoned, last_prompt = [], None
    with jsonl.opened(path) as file:
        for offset, record in jsonl.read(file, start):
            if not record or "parentUuid" not in record or record.get("isSidechain"):
                continue
            if str(record.get("uuid")) in offsets:  # a resumed session may repeat its records
                continue
            offsets[str(record.get("uuid"))] = offset
            if last_prompt is not None:
                parent = record["parentUuid"] or record.get("logicalParentUuid")
                if parent and str(parent) not in offsets and start:
                    return branches(path)
                parent_offset = offsets.get(str(parent), offset) if parent else -1
                if parent_offset < last_prompt and record.get("subtype") != "compact_boundary":
                    abandoned.append(range(parent_offset + 1, offset))
                    last_prompt = offset
            if _is_prompt(record):
                last_prompt = offset
    return Branches(abandoned, last_prompt or start)


def _is_prompt(record: Record) -> bool:
    message = record.get("message")
    if record.get("type") != "user" or record.get("isMeta") or not isinstance(message, dict):
        return False
    content = message.get("content")
    blocks = content if isinstance(content, list) else []
    return not any(isinstance(block, dict) and "tool_use_id" in block for block in blocks)
