"""One agent's steps, replayed in order."""

from functools import lru_cache
from typing import Any, BinaryIO

from readfirst.audit.history import History, Place, call_at
from readfirst.audit.reader import Look, Touch
from readfirst.audit.recorded import Recorded
from readfirst.audit.redundant import Reads
from readfirst.audit.report import Totals
from readfirst.audit.verdict import Verdict, judge, passes_anyway
from readfirst.audit.witness import Witness
from readfirst.client import tools, writes
from readfirst.client.attachments import Attached, Mention
from readfirst.client.transcript import Compaction, PastCall, Reply
from readfirst.core.changes import EDIT, Change
from readfirst.core.events import Copied, Wrote
from readfirst.core.files import FOLDER, basename
from readfirst.core.seen import copies
from readfirst.guard import feed
from readfirst.guard.check import is_scratch
from readfirst.shell.prefilter import could_write

# A blind change with its verdict, or a redundant read with its tokens.
Finding = tuple[PastCall, str, Verdict | int]

_could_write = lru_cache(maxsize=256)(could_write)  # agents repeat their commands


class Agent:
    def __init__(self, project: str, home: str) -> None:
        self.project = project
        self.files = Recorded()
        self.files.home = home
        self.files.add(project, FOLDER)
        self.history = History(self.files)
        self.witness = Witness(self.history, self.files)
        self.findings: list[Finding] = []
        self.totals = Totals()
        self._reads = Reads()
        self._on_the_way: list[tuple[PastCall | Look, Place]] = []

    def take(self, step: Any, file: BinaryIO, offset: int) -> None:
        kind = type(step)
        if kind is Reply:
            self.receive()
            for call in step.unanswered:
                self.witness.unanswered[call.id] = call
        elif kind is PastCall or kind is Look or kind is Touch:
            self.witness.unanswered.pop(step.id, None)
            place = file, step.offsets, step.cwd
            if kind is Look:
                self._look(step, place)
            elif kind is Touch:
                self._touch(step, place)
            else:
                self._call(step, place)
        elif kind is Attached:
            path = tools.resolve(step.view.path, step.cwd, self.files)
            self.history.add(path, (file, (offset,), step.cwd), step.view.whole)
            self.files.add(path)
            self.witness.records_attachments = True
            self.witness.mentions -= {
                m for m in self.witness.mentions if basename(m) == basename(path)
            }
        elif kind is Mention:
            name = step.name.replace("\\", "/")
            plain = not name.startswith(("./", "../", "~", "/"))
            path = name if plain else tools.resolve(name, step.cwd, self.files)
            self.witness.mentions.add(path.replace("\\", "/"))
        elif kind is Compaction:
            self.receive()
            self.history.compact()
            self._reads = Reads()

    def receive(self) -> None:
        """The model now has the results of its last message."""
        arrived, self._on_the_way = self._on_the_way, []
        for step, place in arrived:
            if isinstance(step, PastCall):
                self.witness.commands.add(step, self.history.compactions)
                self.witness.patterns.add(step, place, self.history.compactions)
            elif step.extent:
                was_whole = self.history.sees_whole(step.path)
                whole = self.history.extents.read(step.path, step.extent, was_whole)
                self.history.add(step.path, place, whole)
            else:
                self.history.add(step.path, place, step.empty)

    def rest(self) -> None:
        """Lets go of its text, as it has probably finished."""
        self.history.trim(keep=False)
        self.witness.commands.forget()

    def _look(self, look: Look, place: Place) -> None:
        self.totals.reads += 1
        self._on_the_way.append((look, place))
        self.files.add(look.path)
        if waste := self._reads.waste(look, place):
            self.findings.append((waste[0], look.path, waste[1]))

    def _touch(self, touch: Touch, place: Place) -> None:
        if passes_anyway(Change(EDIT, touch.path), self.history):
            self.totals.changes += 1
            self.history.wrote(touch.path, place)
        else:  # the Read was in the same message, so the model had not received it
            self._call(call_at(place, touch.id), place)

    def _call(self, call: PastCall, place: Place) -> None:
        if call.tool in ("Bash", "Grep"):
            if call.ran:
                if call.tool == "Bash" and _could_write(call.text("command")):
                    self._command(call, place)
                self.witness.moves.ran(call)
                self._on_the_way.append((call, place))
        elif not call.failed:
            path = call.path(self.files)
            if change := writes.change(call, path):
                self._judge(change, call)
            creates = call.tool == "Edit" and not call.text("old_string")
            self.history.wrote(path, place, whole=call.tool == "Write" or creates)
            self.files.add(path)

    def _command(self, call: PastCall, place: Place) -> None:
        if not (effects := feed.effects(call, self.files)):
            return
        for change in {change.path: change for change in effects.changes}.values():
            if not is_scratch(change, self.project, self.files):
                self._judge(change, call)
        for event in feed.typed_or_made(effects, call.failed):
            if isinstance(event, Copied):
                self.witness.moves.copied(event, call)
                for source, path in copies(event, self.history.paths):
                    self._copy(source, path, event.whole)
            elif isinstance(event, Wrote):
                self.history.wrote(event.path, place, event.whole)
            else:
                self.history.add(event.path, event)

    def _copy(self, source: str, path: str, whole: bool) -> None:
        self.history.copy(source, path, whole)
        if self.witness.mentioned(source):
            self.witness.mentions.add(path.replace("\\", "/"))

    def _judge(self, change: Change, call: PastCall) -> None:
        self.totals.changes += 1
        if verdict := judge(change, call, self.witness):
            self.findings.append((call, change.path, verdict))
        self.history.trim()
