"""One agent's steps, replayed in order."""

from functools import lru_cache
from typing import Any, BinaryIO

from readfirst.audit.history import History, Place
from readfirst.audit.recorded import Recorded
from readfirst.audit.redundant import Reads
from readfirst.audit.verdict import Verdict, Witness, judge
from readfirst.client import reads, tools, writes
from readfirst.client.attachments import Attached, Mention
from readfirst.client.transcript import Compaction, Conversation, PastCall, Reply
from readfirst.core.changes import Change
from readfirst.core.events import Copied, Wrote
from readfirst.core.files import FOLDER, basename
from readfirst.core.seen import copies
from readfirst.guard import feed
from readfirst.guard.check import is_scratch
from readfirst.shell.glance import could_write

# A blind change with its verdict, or a redundant read with its tokens.
Finding = tuple[PastCall, str, Verdict | int]

_could_write = lru_cache(maxsize=256)(could_write)  # agents repeat their commands


class Agent:
    def __init__(self, project: str, home: str) -> None:
        self.project = project
        self.conversation = Conversation()
        self.files = Recorded()
        self.files.home = home
        self.files.add(project, FOLDER)
        self.history = History(self.files)
        self.witness = Witness(self.history, self.files, unanswered=self.conversation.unanswered)
        self.findings: list[Finding] = []
        self.reads = self.changes = 0
        self._reads = Reads()
        self._on_the_way: list[tuple[PastCall, str, Place]] = []

    def take(self, step: Any, file: BinaryIO, offset: int) -> None:
        kind = type(step)
        if kind is Reply:
            self.receive()
        elif kind is PastCall:
            self._call(step, (file, step.offsets, step.cwd))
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
        for call, path, place in arrived:
            if not path:
                self.witness.commands.add(call, self.history.compactions)
                continue
            if extent := reads.extent(call):
                self.history.add(path, place, self.history.chunks.complete(path, *extent))
            else:
                self.history.add(path, place, reads.found_empty(call))

    def _call(self, call: PastCall, place: Place) -> None:
        if call.tool in ("Bash", "Grep"):
            if call.ran:
                if call.tool == "Bash" and _could_write(call.text("command")):
                    self._command(call, place)
                self._on_the_way.append((call, "", place))
            return
        if call.failed:
            return
        path = call.path(self.files)
        if call.tool == "Read":
            self.reads += 1
            self._on_the_way.append((call, path, place))
            if (tokens := self._reads.wasted_tokens(call, path, place)) is not None:
                self.findings.append((call, path, tokens))
        else:
            if change := writes.change(call, path):
                self._judge(change, call)
            creates = call.tool == "Edit" and not call.text("old_string")
            self.history.add(path, place, whole=call.tool == "Write" or creates)
        self.files.add(path)

    def _command(self, call: PastCall, place: Place) -> None:
        if not (effects := feed.effects(call, self.files)):
            return
        for change in {change.path: change for change in effects.changes}.values():
            if not is_scratch(change, self.project, self.files):
                self._judge(change, call)
        for event in feed.typed_or_made(effects, call.failed):
            if isinstance(event, Copied):
                for source, path in copies(event, self.history.paths):
                    self._copy(source, path, event.whole)
            elif isinstance(event, Wrote):
                self.history.add(event.path, place, event.whole)
            else:
                self.history.add(event.path, event)

    def _copy(self, source: str, path: str, whole: bool) -> None:
        self.history.copy(source, path, whole)
        if self.witness.mentioned(source):
            self.witness.mentions.add(path.replace("\\", "/"))
        # The shell may have shown the old file, which is worked out only when a change needs it.
        commands, name = self.witness.commands, basename(source)
        if any(name in command.words for command in commands.naming(name)):
            commands.old_names.add(basename(path))

    def _judge(self, change: Change, call: PastCall) -> None:
        self.changes += 1
        if verdict := judge(change, call, self.witness):
            self.findings.append((call, change.path, verdict))
        self.history.trim()
