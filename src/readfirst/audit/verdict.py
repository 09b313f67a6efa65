"""Puts a past change to the rule, and says how sure the transcript lets us be."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from readfirst.audit.history import History, edited_lines
from readfirst.audit.recent import Commands
from readfirst.audit.recorded import OneFile, Recorded, is_named
from readfirst.client import memory, patches, tools, writes
from readfirst.client.transcript import PastCall
from readfirst.core.changes import CELL, IN_PLACE, REPLACE, Change
from readfirst.core.edits import matches
from readfirst.core.files import FILE, basename, tidy
from readfirst.core.rule import lines_to_read
from readfirst.core.seen import Seen, learn
from readfirst.core.text import Text, split
from readfirst.guard import feed
from readfirst.shell.names import named

_UNSEEN = "a line that nobody has seen\0"
_ANY_TEXT, _ONCE_FULL = Text(_UNSEEN), Seen()
_ONCE_FULL.was_full = True
_PLAIN_CAT = re.compile(r"(?:^|[;&(\s])(?:cat|nl) [^|>]*$")
_LOADED_BY_CLIENT = (*memory.RULE_NAMES, memory.INDEX_NAME)


class Verdict(NamedTuple):
    verdict: Literal["blind", "unknown"]
    reason: str
    lines_lost: int | None = None


@dataclass
class Witness:
    """All that one agent's transcript has told so far."""

    history: History
    files: Recorded
    commands: Commands = field(default_factory=Commands)
    mentions: set[str] = field(default_factory=set)  # with no record of what they showed
    unanswered: dict[str, PastCall] = field(default_factory=dict)
    lacks_start: bool = False
    records_attachments: bool = False

    def mentioned(self, path: str) -> bool:
        return is_named(path, self.mentions)


def passes_anyway(change: Change, history: History) -> bool:
    """Whatever the file holds, so that nothing need be read again."""
    return change.path in history.whole and not lines_to_read(change, _ANY_TEXT, _ONCE_FULL)


def judge(change: Change, call: PastCall, witness: Witness) -> Verdict | None:
    """None where the rule passes the change."""
    history, path = witness.history, change.path
    if passes_anyway(change, history):
        return None
    if patches.created(call) or (change.edits and not change.edits[0].old):
        return None
    if (text := _text_before(change, call)) is None:
        return _judge_without_text(change, call, witness)
    if change.edits and (seen := history.so_far(path)) and not lines_to_read(change, text, seen):
        return None
    if not lines_to_read(change, text, history[path]):
        return None
    name, world = basename(path), OneFile(path, text.raw, witness.files.home)
    for command, _, compactions in witness.commands.naming(name, or_patterns=True):
        for view in feed.shown(command, world):
            view.whole &= writes.original(call) is not None or change.kind == REPLACE
            learn(view, history, compacted=compactions < history.compactions)
    if not lines_to_read(change, text, history[path]):
        return None
    lost = _lines_lost(change, call, text)
    if doubt := _doubt(change, call, witness):
        return Verdict("unknown", doubt, lost)
    if change.kind != REPLACE and _printed_whole(path, witness):
        return Verdict("unknown", "the file may have changed since the shell showed it", lost)
    return Verdict("blind", _how_much(history[path]), lost)


def _judge_without_text(change: Change, call: PastCall, witness: Witness) -> Verdict | None:
    """Shell commands and subagents leave no record of the old text, so a stand-in is judged."""
    history, path, name = witness.history, change.path, basename(change.path)
    length = history.chunks.length.get(path)  # the client counts a final newline as a line
    lost = _lines_lost(change, call, None) if change.edits else length and max(length - 1, 1)
    if "readfirst: " in call.notes and name in call.notes:
        return Verdict("blind", "the guard warned of it", lost)
    seen = history[path]
    if change.kind == CELL:
        change = Change(IN_PLACE, path)
    passes = not lines_to_read(change, _stand_in(change, seen, history), seen)
    if passes and (seen.was_full or not any(edit.everywhere for edit in change.edits)):
        return None
    if _printed_whole(path, witness, since_compaction=change.kind == REPLACE):
        return None
    doubt = _doubt(change, call, witness)
    if passes:
        doubt = doubt or "the other matches are not on record"
    if change.by_shell and witness.files.kind(path) != FILE:
        doubt = doubt or "the file may have been new"
    if not doubt and _came_up(name, witness):
        doubt = "an earlier command may have shown or made the file"
    if change.kind == REPLACE and seen.current and length is None:
        doubt = doubt or "the lines that were read may have been all"
    return Verdict("unknown" if doubt else "blind", doubt or _how_much(seen), lost)


def _came_up(name: str, witness: Witness) -> bool:
    alone = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
    earlier = witness.commands.naming(name)
    return any(alone.search(words) or alone.search(call.output) for call, words, _ in earlier)


def _how_much(seen: Seen) -> str:
    if seen.current:
        return "partly seen"
    return "not read since the last compaction" if seen.ever else "never read"


def _stand_in(change: Change, seen: Seen, history: History) -> Text:
    if change.edits:
        return Text(edited_lines(change, seen))
    if history.whole.get(change.path) == history.compactions:
        return Text("\n".join(seen.current))
    return Text("\n".join([*seen.ever, _UNSEEN]))


def _text_before(change: Change, call: PastCall) -> Text | None:
    if change.by_shell:
        return None
    if change.kind == REPLACE:
        old = patches.replaced(call)
        text = old.text if old else None
    else:
        text = writes.original(call) or writes.patched_lines(call) or None
    return None if text is None else tools.as_text(change.path, text)


def _printed_whole(path: str, witness: Witness, since_compaction: bool = False) -> bool:
    name = basename(path)
    return any(
        path in map(tidy, named(words, call.cwd, witness.files)[0])
        and not (since_compaction and compactions < witness.history.compactions)
        and not (call.failed or call.output.startswith("<persisted-output>"))
        and any(name in part and _PLAIN_CAT.search(part) for part in re.split("[;\n]|&&", words))
        for call, words, compactions in witness.commands.typing(name)
    )


def _doubt(change: Change, call: PastCall, witness: Witness) -> str:
    name = basename(change.path)
    if witness.mentioned(change.path):
        return "the user @-mentioned the file, and what that showed is not on record"
    if witness.lacks_start and not (change.kind == REPLACE and witness.history.compactions):
        return "the transcript lacks the session's start"
    if name in _LOADED_BY_CLIENT and not witness.records_attachments:
        return "the client may have loaded the file by itself"
    earlier = (c for c in witness.unanswered.values() if c.offsets[0] < call.offsets[0])
    if any(c.message != call.message and name in str(c.arguments) for c in earlier):
        return "the result of an earlier call on the file is missing"
    needs_new_view = change.kind == REPLACE and not change.by_shell
    if witness.commands.once_named(name, witness.history.compactions if needs_new_view else 0):
        return "an earlier command may have shown the file"
    return ""


def _lines_lost(change: Change, call: PastCall, text: Text | None) -> int:
    if text and any(edit.everywhere for edit in change.edits):
        return len({row for e in change.edits for rows in matches(text.raw, e) for row in rows})
    if change.edits or text is None:
        old = [line for edit in change.edits for line in split(edit.old)]
        new = [line for edit in change.edits for line in split(edit.new)]
    elif change.kind == CELL:
        old = [text.lines[row] for row in text.cell(change.cell)]
        new = split(call.text("new_source"))
    else:
        old, new = text.lines, tools.as_text(change.path, call.text("content")).lines
    return (Counter(old) - Counter(new)).total()
