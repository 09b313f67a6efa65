"""Checks of what a session writes to memory, and the lines that tell of their findings."""

from pathlib import Path

from readfirst.memory.notes import parse, places
from readfirst.memory.notes.files import ignore
from readfirst.memory.review import history, pairs
from readfirst.memory.review.pairs import Finding, Kind
from readfirst.memory.text.diff import quote
from readfirst.memory.text.words import sentences
from readfirst.system import activity, state
from readfirst.system.shims import fingerprint
from readfirst.system.terminal import printable

_CLOSE = 0.38  # Nobody asked for a notice, so its notes must be more than just related.
_MOST_LINES = 3
_ADVICE: dict[Kind, str] = {
    "contradiction": "{ours} may contradict {theirs}. If both cannot hold, correct the one that "
    "is wrong, or ask the user which is right.",
    "duplicate": "{ours} is a copy of {theirs}. Keep that one, and remove what you just saved.",
    "overlap": "{ours} may restate or change {theirs}. Read that one. If it is the same lesson, "
    "update it and remove what you just saved.",
}


def for_model(project: Path, written: list[str], text_before: str, queue: str) -> list[str]:
    """Describe the findings that a write brought about. The queue remembers those told."""
    told = {record.get("told") for record in state.records(queue)}
    old_sentences = {sentence.text for sentence in sentences(text_before)}
    untold = [each for each in _findings(project, written) if _subject(each) not in told]
    new = [finding for finding in untold if finding.left.text not in old_sentences]
    # What was there before the write is no news to the user either.
    history.add(project, "told", (finding.id for finding in untold if finding not in new))
    for finding in new:
        state.append(queue, {"told": _subject(finding)})
    _record(project, new, "save")
    return [_advice(finding) for finding in new[:_MOST_LINES]]


def for_user(project: Path, written: list[str], notice_log: str) -> None:
    """Leave a notice of the findings in these files that the user has not heard of."""
    told = history.marked(project, "told")
    new = [finding for finding in _findings(project, written) if finding.id not in told]
    if new:
        text = f"readfirst: new memory has {pairs.summary(new)}. See `readfirst memory`."
        state.append(notice_log, {"text": text})
    history.add(project, "told", (finding.id for finding in new))
    _record(project, new, "session_end")


def _findings(project: Path, written: list[str]) -> list[Finding]:
    files = places.find(project)
    identities = set(map(places.identity, written))
    ours = {file for file in files if places.identity(file.path) in identities}
    if not ours:
        return []
    notes = parse.load(files, ignore)
    found = pairs.find(notes, among=[note for note in notes if note.file in ours], least=_CLOSE)
    dismissed = history.marked(project, "dismissed")
    return [finding for finding in found if finding.id not in dismissed]


def _subject(finding: Finding) -> str:
    """A key that stays the same while the agent goes on editing its own note."""
    return fingerprint(f"{finding.kind} {finding.left.path} {finding.right.text}")


def _advice(finding: Finding) -> str:
    left, right = finding.left, finding.right
    ours = f"{left.path}:{left.line} ({quote(left.text, 160)})"
    theirs = f"{right.path}:{right.line} ({quote(right.text, 160)})"
    return printable("readfirst: " + _ADVICE[finding.kind].format(ours=ours, theirs=theirs))


def _record(project: Path, findings: list[Finding], when: str) -> None:
    for each in findings:
        paths = [each.left.path, each.right.path]
        activity.record(str(project), "memory", finding=each.kind, paths=paths, when=when)
