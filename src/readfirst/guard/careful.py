"""The careful path: before any denial, apply the config and catch up from the transcript."""

import os
import time

from readfirst.client.payload import Answer, Payload, decide, tell_user
from readfirst.client.tools import Call
from readfirst.core.changes import Change
from readfirst.guard import config, explain
from readfirst.guard.catch_up import catch_up
from readfirst.guard.check import Objection, objection
from readfirst.guard.ledger import Ledger
from readfirst.guard.running import settle
from readfirst.system.disk import Disk


def judge(
    payload: Payload, call: Call, changes: list[Change], ledger: Ledger
) -> tuple[Answer, bool]:
    """The answer, and whether the call goes ahead."""
    options, problems = config.load(payload.project)
    notes = [f"readfirst: {problem}" for problem in problems]
    distinct = {(change.kind, change.path): change for change in changes}.values()
    changes = [c for c in distinct if options.mode != "off" and (options.shell or not c.by_shell)]
    changes = [c for c in changes if not options.matches(options.exempt, c.path)]

    def objections() -> list[Objection]:
        found = (objection(change, ledger, options.edit == "full") for change in changes)
        return list({each.change.path: each for each in found if each}.values())

    settle(ledger.notes("running"), ledger)  # earlier commands of this same message
    found, has_transcript = objections(), False
    if any(each.text for each in found):
        has_transcript = catch_up(ledger, payload.transcript, bool(payload.agent), call.id)
        for each in found:
            ledger[each.change.path].compare(each.text.lines if each.text else [])
        found = objections()
    if not found:
        return tell_user(notes), True

    base = Disk().real(payload.project) if payload.cwd == payload.project else ""
    warns = options.mode == "warn"
    reasons = [explain.reason(o, ledger[o.change.path], call.tool, base, warns) for o in found]
    text = "\n".join(reason.text for reason in reasons[: explain.MAX_FILES])
    decision = options.mode
    if not warns:
        _hold(found, ledger)
        # With neither a ledger nor a transcript, no Read could ever lift the denial.
        if any(reason.hopeless for reason in reasons) or (ledger.fault and not has_transcript):
            decision = "ask"
    if not _first_to_answer(found, call, decision, ledger):
        return {}, warns
    if ledger.fault:
        notes.append(explain.unwritable(ledger.fault))
    return decide(decision, text) | tell_user([text, *notes] if warns else notes), warns


def _hold(found: list[Objection], ledger: Ledger) -> None:
    """Until these lines are seen, the shell may not change or remove the file either."""
    for each in found:
        if each.text:
            seen = ledger[each.change.path]
            seen.wanted |= seen.marks(each.text.lines[row] for row in each.rows)
    ledger.save()


def _first_to_answer(found: list[Objection], call: Call, decision: str, ledger: Ledger) -> bool:
    """Logs the denial. Where the plugin and the settings both run the hook, only one answers."""
    by = "plugin" if os.environ.get("CLAUDE_PLUGIN_ROOT") else "settings"
    denial = {"call": call.id, "tool": call.tool, "decision": decision, "by": by}
    for each in found:
        ledger.note("denials", {**denial, "path": each.change.path, "time": int(time.time())})
    answers = (note.get("by") for note in ledger.notes("denials") if note.get("call") == call.id)
    return not call.id or next(answers, by) == by
