"""The guard before a call runs. The fast path can only pass it, or hand it to `decide`."""

from __future__ import annotations

from readfirst.client import interpret, tools
from readfirst.client.response import DENY, Response
from readfirst.core.changes import IN_PLACE, OTHER_WRITE, REPLACE, Change
from readfirst.core.files import is_temporary
from readfirst.system.budget import Budget
from readfirst.system.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Payload
    from readfirst.client.tools import Call
    from readfirst.config import Config
    from readfirst.guard.ledger import Ledger


def before_call(payload: Payload, call: Call, config: Config, ledger: Ledger) -> Response:
    """Put each change that the call asks for to the checks."""
    if call.kind == tools.SHELL:
        return _before_command(payload, call, config, ledger)
    return _judge(payload, call, interpret.changes(call, Disk(), None), config, ledger)


def _before_command(payload: Payload, call: Call, config: Config, ledger: Ledger) -> Response:
    from readfirst.guard import own_files

    if call.is_read_only:
        own_files.note_folder(call, ledger)
        return Response()
    disk = Disk()
    denied = sorted({str(denial.get("path")) for denial in ledger.notes("denials")})
    held = [path for path in denied if ledger[path].wanted]
    effects = interpret.effects(call, disk)
    response = Response()
    if effects and config.shell:
        changes = [
            change
            for change in interpret.changes(call, disk, effects)
            if change.kind in (REPLACE, IN_PLACE)
            and not is_temporary(change.path, payload.project, disk)
        ]
        judged = {change.path for change in changes}
        named = {change.path for change in effects.changes} - judged
        touched = [path for path in held if path in named]
        changes += [Change(OTHER_WRITE, path, by_shell=True) for path in touched]
        response = _judge(payload, call, changes, config, ledger)
        if effects.gave_up and not response.decision:
            notice = f"readfirst: this command was not fully checked, as {effects.gave_up}."
            response.to_user.append(notice)
    if response.decision != DENY:
        own_files.watch(call, effects, ledger)
    return response


def _judge(
    payload: Payload, call: Call, changes: list[Change], config: Config, ledger: Ledger
) -> Response:
    if not changes:
        return Response()
    from readfirst.guard.checks import objections

    budget = Budget()
    if not any(objections(changes, call, config, ledger, budget)):
        return Response()
    from readfirst.guard.decide import decide

    return decide(payload, call, changes, config, ledger, budget)
