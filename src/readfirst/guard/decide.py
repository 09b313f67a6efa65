"""The slow path, once a check has objected: apply the config, catch up, and word the answer."""

import os
import time
from typing import NamedTuple

from readfirst.client.payload import Payload
from readfirst.client.response import ASK, DENY, Response
from readfirst.client.tools import Call
from readfirst.config import Config
from readfirst.core.changes import Change
from readfirst.core.files import short_name
from readfirst.guard import checks, history, own_files
from readfirst.guard.checks import unseen_lines
from readfirst.guard.checks.base import Explanation, Objection
from readfirst.guard.ledger import Ledger
from readfirst.system import activity
from readfirst.system.budget import Budget
from readfirst.system.disk import Disk
from readfirst.system.shims import fingerprint
from readfirst.system.terminal import printable

MAX_FILES = 25
WARN = "warn"
_WAY_OUT = (
    "In a headless run the user must decide beforehand, by adding the file to `exempt` in "
    ".claude/readfirst.toml."
)


class Finding(NamedTuple):
    objection: Objection
    words: Explanation

    @property
    def path(self) -> str:
        return self.objection.target.change.path


def decide(
    payload: Payload,
    call: Call,
    changes: list[Change],
    config: Config,
    ledger: Ledger,
    budget: Budget,
) -> Response:
    """Answer a call to which some check has objected."""
    response = Response()
    response.to_user += [f"readfirst: {problem}" for problem in config.problems]
    changes = [change for change in changes if not config.matches(config.exempt, change.path)]
    findings = _findings(payload, call, changes, config, ledger, budget)
    if not findings:
        return response
    decision = _decision(findings, payload, config, ledger)
    if decision == DENY:  # a denial that is made once must not be spent on a file that is unread
        findings = [finding for finding in findings if not finding.objection.once] or findings
    if not _log(findings, decision, payload, call, ledger):
        return Response()
    _word(response, findings, decision, config, ledger)
    if ledger.fault:
        response.to_user.append(ledger.complaint)
    return response


def _findings(
    payload: Payload,
    call: Call,
    changes: list[Change],
    config: Config,
    ledger: Ledger,
    budget: Budget,
) -> list[Finding]:
    """Run the checks on all that is known, and explain the objections that stand."""
    own_files.credit_running([change.path for change in changes], ledger)
    base = Disk().real(payload.project) if payload.cwd == payload.project else ""
    past = history.History(ledger, payload.transcript, bool(payload.agent), call.id, budget)
    findings: dict[tuple[str, str], Finding] = {}
    for first in checks.objections(changes, call, config, ledger, budget):
        objection: Objection | None = first
        if first.needs_history:
            past.look_up(first.target)
            objection = first.reconsider()
        path = first.target.change.path
        if objection and (words := objection.explain(printable(short_name(path, base)))):
            findings.setdefault((path, objection.check), Finding(objection, words))
        if len(findings) == MAX_FILES or (findings and budget.spent):
            break
    return list(findings.values())


def _decision(findings: list[Finding], payload: Payload, config: Config, ledger: Ledger) -> str:
    if config.mode == WARN or all(_was_sent_before(finding, ledger) for finding in findings):
        return WARN
    if config.mode == DENY and ledger.fault and all(each.objection.once for each in findings):
        return WARN  # the second try could not be told from the first
    # With neither a ledger nor a transcript, nothing that the model does could lift a denial.
    forgetful = ledger.fault and not os.path.isfile(payload.transcript)
    if forgetful or any(finding.words.hopeless for finding in findings):
        return ASK
    return config.mode


def _was_sent_before(finding: Finding, ledger: Ledger) -> bool:
    """Whether an objection that is made only once has just stopped much the same change."""
    objection = finding.objection
    if not objection.once:
        return False
    call_id = objection.target.call.id
    earlier = [
        note
        for note in ledger.notes("denials")
        if (note.get("path"), note.get("check")) == (finding.path, objection.check)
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
    findings: list[Finding], decision: str, payload: Payload, call: Call, ledger: Ledger
) -> bool:
    """Log the findings. Where the plugin and the settings both run us, say if we came first."""
    by = "plugin" if os.environ.get("CLAUDE_PLUGIN_ROOT") else "settings"
    for finding in findings:
        entry = {"call": call.id, "tool": call.tool, "decision": decision, "path": finding.path}
        entry["check"] = finding.objection.check
        activity.record(payload.project, "objection", **entry)
        details = {} if decision == WARN else finding.objection.uphold(finding.words)
        if finding.objection.once:
            details["grounds"] = " ".join(_grounds(finding.objection))
        ledger.note("denials", {**entry, **details, "by": by, "time": int(time.time())})
    answers = (note.get("by") for note in ledger.notes("denials") if note.get("call") == call.id)
    return not call.id or next(answers, by) == by


def _word(
    response: Response, findings: list[Finding], decision: str, config: Config, ledger: Ledger
) -> None:
    """Tell the model what to do, and the user what would be lost."""
    explanations = [finding.words for finding in findings]
    to_model = "\n".join(f"readfirst: {each.problem}\n{each.advice}" for each in explanations)
    to_user = [f"readfirst: {each.loss}" for each in explanations]
    if decision == DENY:
        response.decision, response.reason = DENY, to_model
    elif decision == ASK:
        obstacles = dict.fromkeys(each.advice for each in explanations if each.hopeless)
        way_out = [*obstacles, _WAY_OUT] if obstacles else []
        response.decision, response.reason = ASK, "\n".join(to_user + way_out)
        response.to_model.append(to_model)
    else:
        why = "readfirst cannot keep its ledger" if ledger.fault else "it was sent again"
        why = "readfirst is set to warn only" if config.mode == WARN else why
        goes_ahead = f"It goes ahead, because {why}."
        response.to_model += [*(f"readfirst: {each.problem}" for each in explanations), goes_ahead]
        response.to_user[:0] = [*to_user[:-1], f"{to_user[-1]} {goes_ahead}"]
        response.unseen = [
            each.path for each in findings if each.objection.check == unseen_lines.NAME
        ]
