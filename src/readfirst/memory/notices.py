"""Checks of what a session writes to memory, and the lines that tell of their findings."""

from pathlib import Path

from readfirst.client.memory import text_before, text_typed
from readfirst.client.payload import Payload
from readfirst.memory import history
from readfirst.memory.notes import parse, places
from readfirst.memory.notes.files import ignore
from readfirst.memory.notes.model import Note
from readfirst.memory.review import pairs
from readfirst.memory.review.pairs import Finding, Kind
from readfirst.memory.text.diff import quote
from readfirst.memory.text.words import sentences, tokens
from readfirst.system import activity, state
from readfirst.system.shims import fingerprint
from readfirst.system.terminal import printable

_MOST_LINES = 3
_ADVICE: dict[Kind, str] = {
    "contradiction": "{ours} may contradict {theirs}. If both cannot hold, correct the one that "
    "is wrong, or ask the user which is right.",
    "duplicate": "{ours} is a copy of {theirs}. Keep only that one, unless you are moving it.",
    "overlap": "{ours} may restate or change {theirs}. Read that one. If it is the same lesson, "
    "keep it in one place: update that one and remove the new text.",
}


def for_model(payload: Payload, written: list[str], queue: str) -> list[str]:
    """Describe the findings that a write brought about. The queue remembers those told."""
    project, before = Path(payload.project), text_before(payload)
    notes, ours = _load(project, written)
    # Comparing every rule of a long CLAUDE.md would take seconds, here and at the session's end.
    kept = set()
    if ours and before:
        kept = {_key(note) for note in parse.notes_in(before, ours[0].file, ignore)}
    changed = [note for note in ours if _key(note) not in kept]
    state.append(queue, {"kept": sorted(kept), "changed": list(map(_key, changed))})

    untold = _untold(_findings(project, notes, changed), queue)
    typed = text_typed(payload)
    new = [finding for finding in untold if _is_new(finding, before, typed)]
    # What was there before the write is no news to the user either.
    history.add(project, "told", (finding.id for finding in untold if finding not in new))
    state.append(queue, {"told": list(map(_subject, new))})
    _record(project, new)
    return [_advice(finding) for finding in new[:_MOST_LINES]]


def for_user(project: Path, written: list[str], queue: str, notice_log: str) -> None:
    """Leave a notice of the findings in these files that the user has not heard of."""
    notes, ours = _load(project, written)
    never_changed = _listed(queue, "kept") - _listed(queue, "changed")
    changed = [note for note in ours if _key(note) not in never_changed]
    told = history.marked(project, "told")
    new = [finding for finding in _findings(project, notes, changed) if finding.id not in told]
    if new:
        text = f"readfirst: new memory has {pairs.summary(new)}. See `readfirst memory`."
        state.append(notice_log, {"text": text})
    history.add(project, "told", (finding.id for finding in new))
    _record(project, _untold(new, queue))


def _load(project: Path, written: list[str]) -> tuple[list[Note], list[Note]]:
    """All notes, and those in the written files."""
    files = places.find(project)
    identities = set(map(places.identity, written))
    ours = {file for file in files if places.identity(file.path) in identities}
    notes = parse.load(files, ignore) if ours else []
    return notes, [note for note in notes if note.file in ours]


def _findings(project: Path, notes: list[Note], among: list[Note]) -> list[Finding]:
    found = pairs.find(notes, among, pairs.WORTH_A_NOTICE) if among else []
    dismissed = history.marked(project, "dismissed")
    return [finding for finding in found if finding.id not in dismissed]


def _key(note: Note) -> str:
    return fingerprint(f"{note.file.name}\n{note.lesson.full_text()}")


def _listed(queue: str, name: str) -> set[str]:
    return {key for record in state.records(queue) for key in record.get(name, ())}


def _is_new(finding: Finding, before: str | None, typed: str) -> bool:
    """Whether the write brought the passage. Most long files have older overlaps."""
    passage = finding.left.text
    if before is not None:
        return passage not in {sentence.text for sentence in sentences(before)}
    return finding.kind != "overlap" or tokens(passage) <= tokens(typed)


def _untold(findings: list[Finding], queue: str) -> list[Finding]:
    """The findings that this session's model has not heard of."""
    told = _listed(queue, "told")
    return [finding for finding in findings if _subject(finding) not in told]


def _subject(finding: Finding) -> str:
    """A key that stays the same while the agent goes on editing its own note."""
    return fingerprint(f"{finding.kind} {finding.left.path} {finding.right.text}")


def _advice(finding: Finding) -> str:
    left, right = finding.left, finding.right
    ours = f"{left.path}:{left.line} ({quote(left.text, 160)})"
    theirs = f"{right.path}:{right.line} ({quote(right.text, 160)})"
    return printable("readfirst: " + _ADVICE[finding.kind].format(ours=ours, theirs=theirs))


def _record(project: Path, findings: list[Finding]) -> None:
    for each in findings:
        paths = [each.left.path, each.right.path]
        activity.record(str(project), "memory", finding=each.kind, paths=paths)
