"""Why the agent may have seen more than a transcript proves. Any doubt makes a verdict `unknown`.

A transcript does not say what a command did to a file. So where a command may have shown, changed
or removed the file, no attempt is made to work out whether it did.
"""

from readfirst.audit.agent import Agent
from readfirst.client.conversation import PastCall
from readfirst.core.quotes import naming, quoted_lines
from readfirst.quick.client import file_tools, memory
from readfirst.quick.core.changes import REPLACE, Change
from readfirst.quick.core.files import basename, inside
from readfirst.quick.core.text import Text

_COMMAND = "an earlier command may have shown or changed the file"


def with_text(change: Change, call: PastCall, agent: Agent, text: Text, rows: list[int]) -> str:
    """Find a doubt about a change whose old text is on record, and whose `rows` seem unseen."""
    if doubt := _gap_in_record(change, call, agent):
        return doubt
    path, seen, replaces = change.path, agent.store[change.path], change.kind == REPLACE
    unseen = {text.lines[row] for row in rows}
    printed = quoted_lines(agent.outputs(current=replaces), unseen)
    if printed == unseen or (printed and not replaces):  # perhaps under an earlier name
        return _COMMAND
    lines_printed = sum(q.text.count("\n") + 1 for q in naming(agent.outputs(replaces), path))
    is_whole = replaces or file_tools.original(call) is not None
    may_have_been_full = 2 * lines_printed > (len(text.lines) if is_whole else 0)
    may_have_been_full |= _is_copy(path, agent) or bool(seen.views.full_versions)
    if not replaces and may_have_been_full:
        return _COMMAND
    if may_have_been_full or (not replaces and (seen.editable.lines or lines_printed)):
        since = 0 if lines_printed else agent.first_record.get(path, 0)
        if not all(command.is_read_only for command in agent.commands_since(since)):
            return _COMMAND
    return ""


def without_text(change: Change, call: PastCall, agent: Agent) -> str:
    """Find a doubt about a change by the shell or a subagent, whose old text is not on record."""
    if doubt := _gap_in_record(change, call, agent):
        return doubt
    path, seen = change.path, agent.store[change.path]
    if _is_copy(path, agent) or any(naming(agent.outputs(current=False), path)):
        return _COMMAND
    for command in agent.commands_since(agent.last_record.get(path, agent.clock + 1)):
        if command.line.could_remove or command.line.brings_foreign_text:
            return "the file may have been new"
    if path in agent.maybe_empty and not seen.editable.lines:
        return "the file may have been empty"
    numbered = {number for first, last in seen.views.spans for number in range(first, last + 1)}
    lines_read = max(len(numbered), len(seen.views.lines))
    if seen.views.lines and 2 * lines_read >= agent.lengths.get(path, 0):
        return "the lines that were read may have been all"
    return ""


def _is_copy(path: str, agent: Agent) -> bool:
    return any(path == copy or inside(path, copy) for copy in agent.copies)


def _gap_in_record(change: Change, call: PastCall, agent: Agent) -> str:
    name = basename(change.path)
    needs_older_views = not (change.kind == REPLACE and agent.has_compacted)
    if agent.was_mentioned(change.path):
        return "the user @-mentioned the file, and what that showed is not on record"
    if agent.conversation.lacks_start and needs_older_views:
        return "the transcript lacks the session's start"
    if agent.forgot_outputs and needs_older_views:
        return _COMMAND
    if name in (*memory.RULE_NAMES, memory.INDEX_NAME) and not agent.records_rule_files:
        return "the client may have loaded the file by itself"
    for other in agent.conversation.unanswered.values():
        if other.message != call.message and name in str(other.arguments):
            return "the result of an earlier call on the file is missing"
    return ""
