"""Looking up prompts and commands in a transcript, since the history stores no word of them."""

import json
import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from readfirst.quick.client.tools import flatten
from readfirst.quick.system.disk import blocks_backwards

_PROMPT_ID = re.compile(rb'"promptId": ?"([^"]+)"')
_TAGS = re.compile(r"<command-message>.*?</command-message>|</?command-[a-z]+>", re.DOTALL)


def prompts(transcript: str, ids: Collection[str]) -> dict[str, str]:
    """Find the text of some prompts. Any agent's transcript leads to its session's."""
    session, is_subagents, _ = transcript.partition(f"{os.sep}subagents{os.sep}")
    found: dict[str, str] = {}
    for line in _lines_backwards(f"{session}.jsonl" if is_subagents else transcript):
        if b'"tool_use_id"' in line or not (match := _PROMPT_ID.search(line)):
            continue
        prompt_id = match[1].decode(errors="replace")
        if prompt_id not in ids:
            if len(found) == len(ids):
                break
            continue
        record = _parsed(line)
        text = flatten(_content(record))
        if text and not (record.get("isMeta") or record.get("isCompactSummary")):
            # The prompt is its turn's first such record, and so the last that is read here.
            found[prompt_id] = " ".join(_TAGS.sub("", text).split()) if _TAGS.match(text) else text
    return found


def commands(transcript: str, ids: Collection[str]) -> dict[str, str]:
    """Find the commands of some calls."""
    found: dict[str, str] = {}
    for line in _lines_backwards(transcript):
        content = _content(_parsed(line)) if b'"tool_use"' in line else None
        for block in content if isinstance(content, list) else ():
            if isinstance(block, dict) and block.get("id") in ids:
                arguments = block.get("input")
                command = arguments.get("command") if isinstance(arguments, dict) else ""
                found[block["id"]] = command if isinstance(command, str) else ""
        if len(found) == len(ids):
            break
    return found


def _lines_backwards(path: str) -> Iterator[bytes]:
    """Read a transcript from its end, where what people ask about mostly is."""
    for block in blocks_backwards(path) if os.path.isfile(path) else ():
        yield from reversed(block.split(b"\n"))


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _content(record: dict[str, Any]) -> object:
    message = record.get("message")
    return message.get("content") if isinstance(message, dict) else None
