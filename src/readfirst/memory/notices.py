"""Checks of what a session writes to memory, and the lines that tell of their findings."""

from collections import Counter
from pathlib import Path

from readfirst.client.memory_files import text_typed, texts_before
from readfirst.history.contents import Contents
from readfirst.memory import marks
from readfirst.memory.marks import Mark
from readfirst.memory.notes import mirrors, parse, places
from readfirst.memory.notes.files import ignore
from readfirst.memory.notes.model import Note
from readfirst.memory.review import pairs
from readfirst.memory.review.judge import PairKind
from readfirst.memory.review.pairs import Pair
from readfirst.memory.text.diff import quote
from readfirst.memory.text.words import tokens
from readfirst.quick.client.payload import Payload
from readfirst.quick.history.records import FileChange
from readfirst.quick.history.store import Store, project_of
from readfirst.quick.memory.storage import notice_log
from readfirst.quick.system import state
from readfirst.quick.system.shims import fingerprint
from readfirst.system import activity
from readfirst.system.terminal import printable

_MOST_LINES = 3
_SHORTEST_TYPED = 3  # A title of fewer words may be in a command by chance, as the file's name.
# Only a copy is a fact. The others are guesses from words, so they order no change.
_ADVICE = {
    PairKind.CONTRADICTION: "{ours} may contradict {theirs}. This is a guess from their words, and "
    "both may be right. Read that one, and if they do conflict, tell the user.",
    PairKind.DUPLICATE: "{ours} is a copy of {theirs}. Keep only that one, unless you are "
    "moving it.",
    PairKind.OVERLAP: "{ours} may restate or change {theirs}. Read that one. If it is the same "
    "lesson, one place is enough for it; if not, leave both.",
}


def for_model(
    payload: Payload, written: list[str], changes: list[FileChange], queue: str
) -> list[str]:
    """Describe the pairs that a write brought about. The queue remembers those told."""
    project = Path(payload.project)
    notes, ours = _load(project, written)
    new_sentences = _new_sentences(payload, ours, _texts_before(payload, written, changes))
    # Comparing every rule of a long CLAUDE.md would take seconds, here and at the session's end.
    changed, kept = [], []
    for note in ours:
        if new_sentences is None or not new_sentences.isdisjoint(_sentences(note)):
            changed.append(note)
        else:
            kept.append(note)
    state.append(queue, {"kept": list(map(_key, kept)), "changed": list(map(_key, changed))})

    new, old = [], []
    for pair in _untold(_pairs(project, notes, changed), queue):
        if _is_new(pair, new_sentences):
            new.append(pair)
        else:
            old.append(pair)
    # What was there before the write is no news to the user either.
    marks.add(project, Mark.TOLD, (pair.id for pair in old))
    state.append(queue, {"told": list(map(_subject, new))})
    _record(project, new)
    return [_advice(pair) for pair in new[:_MOST_LINES]]


def for_user(project: Path, written: list[str], queue: str) -> None:
    """Leave a notice of the pairs that a session's writes made, and the user has not heard of."""
    notes, ours = _load(project, written)
    never_changed = _listed(queue, "kept") - _listed(queue, "changed")
    changed = [note for note in ours if _key(note) not in never_changed]
    told = marks.marked(project, Mark.TOLD)
    new = [pair for pair in _pairs(project, notes, changed) if pair.id not in told]
    if new:
        text = f"readfirst: new memory has {', '.join(pairs.summary(new))}. See `readfirst memory`."
        state.append(notice_log(str(project)), {"text": text})
    marks.add(project, Mark.TOLD, (pair.id for pair in new))
    _record(project, _untold(new, queue))


def _load(project: Path, written: list[str]) -> tuple[list[Note], list[Note]]:
    """Return all notes, and those in the written files."""
    files = places.find(project)
    identities = set(map(places.identity, written))
    ours = {file for file in files if places.identity(file.path) in identities}
    notes = parse.load(mirrors.fold(project, files, prefer=ours), ignore) if ours else []
    return notes, [note for note in notes if note.file in ours]


def _texts_before(
    payload: Payload, written: list[str], changes: list[FileChange]
) -> dict[str, str] | None:
    """Get what the files held before, from the history or, with backups off, from the Edits."""
    firsts = {change.path: change.before for change in reversed(changes)}
    contents = Contents(Store(project_of(payload.project)))
    texts = {path: contents.text(firsts[path]) for path in written if path in firsts}
    known = {path: text for path, text in texts.items() if text is not None}
    return known if len(known) == len(written) else texts_before(payload)


def _new_sentences(
    payload: Payload, ours: list[Note], befores: dict[str, str] | None
) -> set[str] | None:
    """Find the sentences that the write brought, or return None where that cannot be told."""
    now = Counter(text for note in ours for text in _sentences(note))
    if befores is not None:
        files = {places.identity(note.file.path): note.file for note in ours}
        for path, text in befores.items():
            if file := files.get(places.identity(path)):
                for note in parse.notes_in(text, file, ignore):
                    now.subtract(_sentences(note))
        return {text for text, times in now.items() if times > 0}
    typed = text_typed(payload)
    typed_words = tokens(typed) | tokens(typed.replace("\\n", " "))  # As `printf` reads it.
    found = {text for text in now if tokens(text) <= typed_words}
    # An append leaves the old text as it was, but `cp` or `sed` may have changed any of it.
    if ">>" in typed or any(len(tokens(text)) >= _SHORTEST_TYPED for text in found):
        return found
    return None


def _is_new(pair: Pair, new_sentences: set[str] | None) -> bool:
    if new_sentences is None:
        return pair.kind is not PairKind.OVERLAP  # Most long files have older overlaps.
    return pair.left.text in new_sentences


def _sentences(note: Note) -> list[str]:
    return [sentence.text for sentence in note.lesson.sentences(note.line)]


def _pairs(project: Path, notes: list[Note], among: list[Note]) -> list[Pair]:
    # Of two rules in one file the later is taken for the new one, which goes on the left.
    found = pairs.find(notes, reversed(among), pairs.WORTH_A_NOTICE) if among else []
    dismissed = marks.marked(project, Mark.DISMISSED)
    return [pair for pair in found if pair.id not in dismissed]


def _key(note: Note) -> str:
    return fingerprint(f"{note.file.name}\n{note.lesson.full_text()}")


def _listed(queue: str, name: str) -> set[str]:
    return {key for record in state.records(queue) for key in record.get(name, ())}


def _untold(found: list[Pair], queue: str) -> list[Pair]:
    """Keep the pairs that this session's model has not heard of."""
    told = _listed(queue, "told")
    return [pair for pair in found if _subject(pair) not in told]


def _subject(pair: Pair) -> str:
    """Return a key that stays the same while the agent goes on editing its own note."""
    return fingerprint(f"{pair.kind} {pair.left.path} {pair.right.text}")


def _advice(pair: Pair) -> str:
    left, right = pair.left, pair.right
    ours = f"{left.path}:{left.line} ({quote(left.text, 160)})"
    theirs = f"{right.path}:{right.line} ({quote(right.text, 160)})"
    return printable("readfirst: " + _ADVICE[pair.kind].format(ours=ours, theirs=theirs))


def _record(project: Path, found: list[Pair]) -> None:
    for pair in found:
        paths = [pair.left.path, pair.right.path]
        activity.record(str(project), "memory", finding=pair.kind.value, paths=paths)
