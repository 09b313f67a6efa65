"""Keeps a file seen when the agent's own script or formatter changes it.

No parser can tell which files those change, but the history can.
"""

from readfirst.history.contents import Contents
from readfirst.quick.client.tools import Call, visible_text
from readfirst.quick.context import Context
from readfirst.quick.core.rewrites import carry_over
from readfirst.quick.core.text import blur, has_substance, split_lines
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history.records import CallRecord, FileChange, Version
from readfirst.quick.history.refs import HEAD
from readfirst.quick.history.store import Store, project_of
from readfirst.quick.shell.names import named

_MAX_SOURCE = 1024 * 1024  # bytes of a file that a command may have copied lines from


def credit(
    context: Context, call: Call, record: CallRecord, followed: list[FileChange], ledger: Ledger
) -> None:
    """Carry views over those of a command's changes that are to `followed` files.

    Text that came through git, or from a file that the agent has not seen, is not its own.
    """
    has_moved = any(move.name == HEAD for move in record.moves)
    if call.line.brings_foreign_text or (has_moved and "git commit" not in call.line.programs):
        return
    contents = Contents(Store(project_of(context.payload.project)), followed)
    unseen = _unseen_input(context, call, record, contents, ledger)
    for change in followed:
        old, new = (_lines(contents, change.path, v) for v in (change.before, change.after))
        if not (old and new) or context.deadline.passed:
            continue
        seen, foreign = ledger[change.path], unseen.intersection(new).difference(old)
        if not seen.own.lines:
            carry_over(seen, seen.version(old), old, new, foreign)
        elif all(map(seen.command_may_overwrite, filter(None, old))):  # its own, but not seen
            seen.own.lines |= seen.marks(blur(line) for line in new if line not in foreign)


def _unseen_input(
    context: Context, call: Call, record: CallRecord, contents: Contents, ledger: Ledger
) -> set[str]:
    """Collect the unseen lines of the files that a command named, and left alone or removed."""
    disk, unseen = context.disk, set[str]()
    changes = {change.path: change for change in record.changes}
    for path in map(disk.real, named(call.line, call.cwd, disk)[0]):
        if path in changes:
            lines = [] if changes[path].after else _lines(contents, path, changes[path].before)
        else:
            lines = split_lines(disk.read(path) or "") if disk.size(path) <= _MAX_SOURCE else []
        seen = ledger[path]
        unseen.update(line for line in lines if has_substance(line) and not seen.was_seen(line))
    return unseen


def _lines(contents: Contents, path: str, version: Version | None) -> list[str]:
    text = contents.text(version) if version and version.is_file else None
    return visible_text(path, text).lines if text else []
