"""Puts a past change to the rule."""

from collections import Counter
from typing import Literal, NamedTuple

from readfirst.audit import doubts
from readfirst.audit.agent import Agent
from readfirst.client import past_changes, patches
from readfirst.client.conversation import PastCall
from readfirst.core.quotes import (
    credit_quotes,
    lines_in_question,
    naming,
    quoted_lines,
    was_searched,
)
from readfirst.quick.client import file_tools, tools
from readfirst.quick.core.changes import CELL, EDIT, REPLACE, Change
from readfirst.quick.core.edits import touched_rows
from readfirst.quick.core.rule import lines_to_read
from readfirst.quick.core.seen import Seen
from readfirst.quick.core.text import Text, split_lines


class Verdict(NamedTuple):
    verdict: Literal["blind", "unknown"]
    reason: str
    lines_lost: int | None


def judge(change: Change, call: PastCall, agent: Agent) -> Verdict | None:
    """Give the verdict on a change that the rule would not pass, or may not have."""
    if not change.by_shell and file_tools.created(call):
        return None
    if unseen := agent.guarded.rewritten.get(call.id, {}).get(change.path):
        return Verdict("blind", "the guard reported it", unseen)
    text = text_before(change, call) or _guess_edited_lines(change, agent)
    if change.path in call.unseen:
        return Verdict("blind", "the guard warned of it", _lines_lost(change, call, text, agent))
    if (call.id, change.path) in agent.guarded.unseen:
        return Verdict("blind", "the guard objected to it", _lines_lost(change, call, text, agent))
    if text is None:
        if _passes_whatever_it_held(change, call, agent):
            return None
        doubt = doubts.without_text(change, call, agent)
    elif rows := _unseen_rows(change, text, agent):
        doubt = doubts.with_text(change, call, agent, text, rows)
    elif _may_match_elsewhere(change, call, agent):
        doubt = "the other matches are not on record"
    else:
        return None
    if doubt and call.id in agent.guarded.checked:  # and it did not object
        return None
    lost = _lines_lost(change, call, text, agent)
    if doubt:
        return Verdict("unknown", doubt, lost)
    return Verdict("blind", _how_much(agent.store[change.path]), lost)


def text_before(change: Change, call: PastCall) -> Text | None:
    """Get the old text or, for an Edit, an excerpt. The shell and subagents leave neither."""
    if change.by_shell:
        return None
    text = file_tools.original(call)
    if text is None and change.kind == REPLACE:
        old = patches.replaced(call)
        text = old.text if old else None
    elif text is None and change.kind == EDIT:
        text = past_changes.excerpt(call)
    return None if text is None else tools.visible_text(change.path, text)


def _guess_edited_lines(change: Change, agent: Agent) -> Text | None:
    old = "\n".join(edit.old for edit in change.edits)
    return Text(agent.whole_lines(change.path, old)) if old else None


def _unseen_rows(change: Change, text: Text, agent: Agent) -> list[int]:
    """Apply the rule, once the outputs that name the file have been counted as views."""
    seen = agent.store[change.path]
    if not lines_to_read(change, text, seen):
        return []
    if change.kind == REPLACE:
        lines = [text.lines[row] for row in seen.unseen_rows(text.lines)]
    else:
        lines = [line for line in lines_in_question(change, text) if not seen.in_view(line)]
    if lines:
        marks = seen.marks(quoted_lines(naming(agent.outputs(current=True), change.path), lines))
        seen.add(marks)
        seen.views.loose_lines |= marks
    if change.kind != REPLACE and lines_to_read(change, text, seen):
        credit_quotes(agent.quotes, change, text, seen)
        if was_searched(agent.quotes, change, lines_in_question(change, text)):
            return []
    return lines_to_read(change, text, seen)


def _passes_whatever_it_held(change: Change, call: PastCall, agent: Agent) -> bool:
    seen = agent.store[change.path]
    if change.by_shell and seen.own.is_output:
        return True
    if change.kind != REPLACE:
        if seen.editable.whole_file or seen.editable.lines:
            return True
        return change.by_shell and agent.has_printed(change.path, call.message)
    may_be_new = change.by_shell and not agent.has_met(change.path)
    return may_be_new or bool(seen.views.full_versions)


def _may_match_elsewhere(change: Change, call: PastCall, agent: Agent) -> bool:
    everywhere = any(edit.everywhere for edit in change.edits)
    return everywhere and not call.result and not agent.store[change.path].editable.whole_file


def _how_much(seen: Seen) -> str:
    if seen.views.lines:
        return "partly seen"
    return "not read since the last compaction" if seen.editable.lines else "never read"


def _lines_lost(change: Change, call: PastCall, text: Text | None, agent: Agent) -> int | None:
    if change.new_text is not None and (kept := agent.guarded.text_before(call.id, change.path)):
        text = tools.visible_text(change.path, kept)
    if text is None:
        length = agent.lengths.get(change.path)  # in which a final newline counts as a line
        return max(length - 1, 1) if length else None
    if any(edit.everywhere for edit in change.edits):
        return len({row for edit in change.edits for row in touched_rows(text.raw, edit)})
    if change.edits:
        old = [line for edit in change.edits for line in split_lines(edit.old)]
        new = [line for edit in change.edits for line in split_lines(edit.new)]
    elif change.kind == CELL:
        old = [text.lines[row] for row in text.rows_of_cell(change.cell)]
        new = split_lines(change.new_text or "")
    else:
        old, new = text.lines, tools.visible_text(change.path, change.new_text or "").lines
    return (Counter(old) - Counter(new)).total()
