"""The guard's work once the history knows that a message's commands have rewritten files."""

from readfirst.guard import own_rewrites, scripts
from readfirst.history.losses import Judge
from readfirst.quick.client.response import Response
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.guard.after import after_message
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.history.records import CallRecord
from readfirst.quick.history.store import Store, project_of
from readfirst.quick.system import faults


def record_with_rewrites(
    context: Context,
    calls: list[Call],
    commands: list[tuple[Call, CallRecord]],
    ledger: Ledger,
    response: Response,
) -> list[str]:
    """Judge the commands' scripts, record the message's views, and carry views over the rewrites.

    Return the files that the calls wrote by name.
    """
    store = Store(project_of(context.payload.project))
    judge = Judge(store, context.payload.session, context.disk, context.deadline)
    try:
        for call, record in commands:  # first, as the message's own views came too late
            judge.contents.expect(record.changes)
            response.to_model += scripts.unseen_rewrites(context, call, record, judge, ledger)
    except Exception as error:  # the views must still be recorded
        faults.log(error)
    written = after_message(context, calls, ledger)
    for call, record in commands:
        own_rewrites.credit(context, call, record, judge.contents, ledger)
    ledger.save()
    return written
