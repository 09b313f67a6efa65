"""The guard before a call runs. It passes the usual call itself, and hands the rest to `decide`."""

from __future__ import annotations

from readfirst.quick.client import interpret, tools
from readfirst.quick.client.response import ASK, DENY, Response
from readfirst.quick.core.changes import IN_PLACE, OTHER_WRITE, REPLACE, Change
from readfirst.quick.core.files import basename, composed, is_temporary
from readfirst.quick.guard import running
from readfirst.quick.system.disk import Unreadable, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.context import Context
    from readfirst.quick.guard.ledger import Ledger
    from readfirst.shell.effects import Effects


def before_call(context: Context, call: Call, ledger: Ledger) -> Response:
    """Judge each change that the call asks for, and note what to credit it with if it runs."""
    if call.kind == tools.SHELL:
        return _before_command(context, call, ledger)
    response = _judge(context, call, interpret.changes(call, context.disk, None), ledger)
    if response.decision != DENY:
        running.watch_file_tool(call, context.disk, ledger, may_be_refused=response.decision == ASK)
    return response


def _before_command(context: Context, call: Call, ledger: Ledger) -> Response:
    if call.is_read_only:
        running.note_folder(call, ledger)
        return Response()
    effects = interpret.effects(call, context.disk, context.deadline)
    response = Response()
    if effects and context.config.shell:
        response = _judge(context, call, _changes_to_judge(context, call, effects, ledger), ledger)
        if effects.gave_up and not response.decision:
            notice = f"readfirst: this command was not fully checked, as {effects.gave_up}."
            response.to_user.append(notice)
    if response.decision != DENY:
        running.watch_command(call, effects, context.disk, ledger)
    return response


def _changes_to_judge(
    context: Context, call: Call, effects: Effects, ledger: Ledger
) -> list[Change]:
    """Pick a command's changes that the rule covers, and its other changes to a held file."""
    disk, payload = context.disk, context.payload
    changes = interpret.changes(call, disk, effects)
    judged = [
        change
        for change in changes
        if change.kind in (REPLACE, IN_PLACE)
        and not is_temporary(change.path, payload.project, disk)
    ]
    others = {composed(change.path) for change in changes}
    others -= {composed(change.path) for change in judged}
    for path in sorted(ledger.holds(payload.turn)) if others else ():
        if composed(path) in others and composed(basename(path)) in composed(call.command):
            judged.append(Change(OTHER_WRITE, path, by_shell=True))
    return judged


def _judge(context: Context, call: Call, changes: list[Change], ledger: Ledger) -> Response:
    for change in changes:
        if context.deadline.passed or not _is_plainly_fine(change, call, context, ledger):
            from readfirst.guard.decide import decide

            return decide(context, call, changes, ledger)
    return Response()


def _is_plainly_fine(change: Change, call: Call, context: Context, ledger: Ledger) -> bool:
    """Whether no check could object."""
    try:
        content = read_text(change.path)
    except Unreadable:
        return False
    if not content:
        return True
    if change.kind == OTHER_WRITE:
        return False
    from readfirst.quick.core.placeholders import may_add_placeholder
    from readfirst.quick.core.rule import lines_to_read

    text = tools.visible_text(change.path, content)
    if lines_to_read(change, text, ledger[change.path], context.config.edit == "full"):
        return False
    if may_add_placeholder(change.path, text.raw, change.typed_text):
        return False
    if change.kind == REPLACE:
        from readfirst.guard.overwrites import is_harmless

        return is_harmless(context, call, change, text, ledger)
    return True
