"""The closer look at a call: run the checks, apply the config, and word the answer."""

import os
import time
from dataclasses import dataclass

from readfirst.guard import checks
from readfirst.guard.catch_up import CatchUp
from readfirst.guard.checks import unseen_lines
from readfirst.guard.checks.base import Explanation, Objection
from readfirst.guard.copies import credit_copy
from readfirst.quick.client.response import ASK, DENY, Response
from readfirst.quick.client.tools import Call
from readfirst.quick.config import Config
from readfirst.quick.context import Context
from readfirst.quick.core.changes import REPLACE, Change
from readfirst.quick.core.files import short_name
from readfirst.quick.guard import running
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.system.shims import fingerprint
from readfirst.system import activity
from readfirst.system.terminal import printable

MAX_FILES = 25
WARN = "warn"
_WAY_OUT = (
    "In a headless run the user must decide beforehand, by adding the file to `exempt` in "
    ".claude/readfirst.toml."
)


@dataclass(frozen=True)
class _Reason:
    """An objection that stands, with its words."""

    objection: Objection
    words: Explanation

    @property
    def path(self) -> str:
        return self.objection.target.change.path


def decide(context: Context, call: Call, changes: list[Change], ledger: Ledger) -> Response:
    """Answer a call that is not plainly fine."""
    config = context.config
    changes = [change for change in changes if not config.matches(config.exempt, change.path)]
    reasons = _reasons(context, call, changes, ledger)
    if not reasons:
        return Response()
    decision = _decision(reasons, context, ledger)
    if decision == DENY:  # a denial that is made once must not be spent on a file that is unread
        reasons = [reason for reason in reasons if not reason.objection.once] or reasons
    if not _log(reasons, decision, context, call, ledger):
        return Response()
    response = _response(reasons, decision, config, ledger)
    response.to_user += [f"readfirst: {problem}" for problem in config.problems]
    if ledger.fault:
        response.to_user.append(ledger.complaint)
    return response


def _reasons(context: Context, call: Call, changes: list[Change], ledger: Ledger) -> list[_Reason]:
    """Run the checks on all that is known, and explain the objections that stand."""
    payload, disk = context.payload, context.disk
    running.credit_so_far([change.path for change in changes], disk, ledger)
    for change in changes:
        if change.by_shell and not context.deadline.passed:
            credit_copy(change.path, ledger, disk)
    catch_up = CatchUp(ledger, payload.transcript, disk, context.deadline, call.id)
    if any(change.kind == REPLACE for change in changes):
        catch_up.follow_rewinds(payload.turn)
    base = disk.real(payload.project) if payload.cwd == payload.project else ""
    reasons: dict[tuple[str, str], _Reason] = {}
    for first in checks.objections(changes, call, context, ledger):
        objection, path = first.reconsider(catch_up), first.target.change.path
        if objection and (words := objection.explain(printable(short_name(path, base)))):
            reasons.setdefault((path, objection.check), _Reason(objection, words))
        if len(reasons) == MAX_FILES or (reasons and context.deadline.passed):
            break
    return list(reasons.values())


def _decision(reasons: list[_Reason], context: Context, ledger: Ledger) -> str:
    mode = context.config.mode
    if mode == WARN or all(_was_sent_before(reason, ledger) for reason in reasons):
        return WARN
    if mode == DENY and ledger.fault and all(reason.objection.once for reason in reasons):
        return WARN  # the second try could not be told from the first
    # With neither a ledger nor a transcript, nothing that the model does could lift a denial.
    forgetful = ledger.fault and not os.path.isfile(context.payload.transcript)
    if forgetful or any(reason.words.hopeless for reason in reasons):
        return ASK
    return mode


def _was_sent_before(reason: _Reason, ledger: Ledger) -> bool:
    """Whether an objection that is made only once has just stopped much the same change."""
    objection = reason.objection
    if not objection.once:
        return False
    call_id = objection.target.call.id
    earlier = [
        note
        for note in ledger.notes("denials")
        if (note.get("path"), note.get("check")) == (reason.path, objection.check)
        and not (call_id and note.get("call") == call_id)
    ]
    if not earlier or earlier[-1].get("decision") != DENY:
        return False
    return _grounds(objection) <= set(str(earlier[-1].get("grounds")).split())


def _grounds(objection: Objection) -> set[str]:
    """Fingerprint the file as it is, and what the change would do to it."""
    text = objection.target.text
    return set(map(fingerprint, [text.raw if text else "", *objection.grounds]))


def _log(
    reasons: list[_Reason], decision: str, context: Context, call: Call, ledger: Ledger
) -> bool:
    """Log the reasons. Where the plugin and the settings both run us, say if we came first."""
    payload = context.payload
    by = "plugin" if payload.by_plugin else "settings"
    for reason in reasons:
        entry = {"call": call.id, "tool": call.tool, "decision": decision, "path": reason.path}
        entry["check"] = reason.objection.check
        activity.record(payload.project, "objection", **entry)
        details = {} if decision == WARN else reason.objection.details(reason.words)
        if reason.objection.once:
            details["grounds"] = " ".join(_grounds(reason.objection))
        when = {"turn": payload.turn, "time": int(time.time())}
        ledger.note("denials", {**entry, **details, **when, "by": by})
    answers = (note.get("by") for note in ledger.notes("denials") if note.get("call") == call.id)
    return not call.id or next(answers, by) == by


def _response(reasons: list[_Reason], decision: str, config: Config, ledger: Ledger) -> Response:
    """Tell the model what to do, and the user what would be lost."""
    response, words = Response(), [reason.words for reason in reasons]
    losses = [f"readfirst: {each.loss}" for each in words]
    if decision == DENY:
        response.decision = DENY
        response.reason = "\n".join(f"readfirst: {each.problem}\n{each.advice}" for each in words)
    elif decision == ASK:
        # No advice for the model: it would get that even after the user has approved.
        obstacles = dict.fromkeys(each.advice for each in words if each.hopeless)
        way_out = [*obstacles, _WAY_OUT] if obstacles else []
        response.decision, response.reason = ASK, "\n".join(losses + way_out)
    else:
        goes_ahead = f"It goes ahead, because {_why_only_a_warning(config, ledger)}."
        response.to_model = [*(f"readfirst: {each.problem}" for each in words), goes_ahead]
        response.to_user = [*losses[:-1], f"{losses[-1]} {goes_ahead}"]
        response.unseen = [r.path for r in reasons if r.objection.check == unseen_lines.NAME]
    return response


def _why_only_a_warning(config: Config, ledger: Ledger) -> str:
    if config.mode == WARN:
        return "readfirst is set to warn only"
    if ledger.fault:
        return "readfirst cannot keep its ledger"
    return "it was sent again"
