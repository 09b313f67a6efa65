"""Puts a past change to the rule, and says how sure the transcript lets us be."""

from collections import Counter
from typing import Literal, NamedTuple

from readfirst.audit.history import History, edited_lines
from readfirst.audit.recent import Command
from readfirst.audit.recorded import OneFile
from readfirst.audit.witness import Witness
from readfirst.client import patches, tools, writes
from readfirst.client.transcript import PastCall
from readfirst.core.changes import CELL, IN_PLACE, REPLACE, Change
from readfirst.core.edits import matches
from readfirst.core.files import basename
from readfirst.core.rule import lines_to_read
from readfirst.core.seen import Seen, learn
from readfirst.core.text import Text, split_lines
from readfirst.guard import feed

_UNSEEN = "a line that nobody has seen\0"
_ANY_TEXT, _ONCE_FULL = Text(_UNSEEN), Seen()
_ONCE_FULL.was_full = True


class Verdict(NamedTuple):
    verdict: Literal["blind", "unknown"]
    reason: str
    lines_lost: int | None = None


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
    if not lines_to_read(change, text, history[path]) or _shell_showed(change, call, text, witness):
        return None
    lost = _lines_lost(change, call, text)
    if doubt := witness.doubt(change, call):
        return Verdict("unknown", doubt, lost)
    if change.kind != REPLACE and witness.printed_whole(path):
        return Verdict("unknown", "the file may have changed since the shell showed it", lost)
    return Verdict("blind", _how_much(history[path]), lost)


def _shell_showed(change: Change, call: PastCall, text: Text, witness: Witness) -> bool:
    """Whether the change passes once the outputs of commands and searches count as views."""
    history, path = witness.history, change.path

    def learn_from(command: Command, name: str, held: str, is_whole: bool) -> bool:
        views = feed.shown(command.call, OneFile(name, held, witness.files.home))
        for view in views:
            view.path, view.whole = path, view.whole and is_whole
            learn(view, history, compacted=command.compactions < history.compactions)
        return bool(views)

    def passes() -> bool:
        return not lines_to_read(change, text, history[path])

    is_whole = writes.original(call) is not None or change.kind == REPLACE
    asked = False
    for command, name in witness.may_have_shown(path):
        asked = True
        if learn_from(command, name, text.raw, is_whole) and passes():
            return True
    # An Edit of part of a line makes the new line seen only if the old one was, which has gone.
    if not (asked and (edits := history.retrace(path))):
        return False
    earlier = "\n".join({line for edit, _ in edits for line in split_lines(edit.before)})
    for command, name in witness.may_have_shown(path):
        learn_from(command, name, earlier, is_whole=False)
    for edit, compacted in edits:
        learn(edit, history, compacted)
    return passes()


def _judge_without_text(change: Change, call: PastCall, witness: Witness) -> Verdict | None:
    """Shell commands and subagents leave no record of the old text, so a stand-in is judged."""
    history, path = witness.history, change.path
    length = history.extents.length(path)
    lost = _lines_lost(change, call, None) if change.edits else length and max(length - 1, 1)
    if "readfirst: " in call.notes and basename(path) in call.notes:
        return Verdict("blind", "the guard warned of it", lost)
    seen = history[path]
    if change.kind == CELL:
        change = Change(IN_PLACE, path)
    passes = not lines_to_read(change, _stand_in(change, seen, history), seen)
    if passes and (seen.was_full or not any(edit.everywhere for edit in change.edits)):
        return None
    if witness.printed_whole(path, since_compaction=change.kind == REPLACE):
        return None
    doubt = witness.doubt(change, call)
    if passes:
        doubt = doubt or "the other matches are not on record"
    if change.by_shell and not witness.exists(path):
        doubt = doubt or "the file may have been new"
    if not doubt and witness.came_up(path):
        doubt = "an earlier command may have shown or made the file"
    if change.kind == REPLACE:
        doubt = doubt or _doubt_of_reads(path, seen, history)
    return Verdict("unknown" if doubt else "blind", doubt or _how_much(seen), lost)


def _doubt_of_reads(path: str, seen: Seen, history: History) -> str:
    if history.extents.moved(path) and not history.extents.far_from_all(path):
        return "the file changed between its reads"
    if seen.current and history.extents.may_be_all(path):
        return "the lines that were read may have been all"
    return "the file may have been empty" if path in history.whole and not seen.ever else ""


def _how_much(seen: Seen) -> str:
    if seen.current:
        return "partly seen"
    return "not read since the last compaction" if seen.ever else "never read"


def _stand_in(change: Change, seen: Seen, history: History) -> Text:
    if change.edits:
        return Text(edited_lines(change, seen))
    if history.sees_whole(change.path) and not history.extents.moved(change.path):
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


def _lines_lost(change: Change, call: PastCall, text: Text | None) -> int:
    if text and any(edit.everywhere for edit in change.edits):
        return len({row for e in change.edits for rows in matches(text.raw, e) for row in rows})
    if change.edits or text is None:
        old = [line for edit in change.edits for line in split_lines(edit.old)]
        new = [line for edit in change.edits for line in split_lines(edit.new)]
    elif change.kind == CELL:
        old = [text.lines[row] for row in text.cell(change.cell)]
        new = split_lines(call.text("new_source"))
    else:
        old, new = text.lines, tools.as_text(change.path, call.text("content")).lines
    return (Counter(old) - Counter(new)).total()
