"""All that one agent's transcript has told so far."""

from collections import deque
from collections.abc import Iterator

from readfirst.audit.guarded import Guarded
from readfirst.audit.printed import printed_from
from readfirst.audit.recorded import Recorded, is_named
from readfirst.client.attachments import Attached, Mention
from readfirst.client.conversation import Conversation, PastCall, Step
from readfirst.core.timeline import Timeline
from readfirst.quick.client import interpret, tools
from readfirst.quick.core.events import Copied, Edited, Quoted, Shown
from readfirst.quick.core.files import FILE, FOLDER, basename
from readfirst.quick.core.seen import Store, Views
from readfirst.quick.core.text import blur, split_lines
from readfirst.quick.shell.names import named
from readfirst.shell.effects import Effects

KEPT = 2000  # outputs, and commands, that a verdict can look back on


def _mark(text: str) -> str:
    """Keep a line as a transcript's patch would have it, and a whole text as its hash."""
    return hex(hash(text)) if "\n" in text else blur(text)


class Agent(Timeline):
    """A timeline with no disk to look at.

    What a command showed of a file can be told only once a change reveals the file's text, so
    outputs wait as quotes.
    """

    def __init__(self, conversation: Conversation, home: str, guarded: Guarded) -> None:
        super().__init__(Store(_mark))
        self.conversation = conversation
        self.guarded = guarded
        self.files = Recorded(home)
        self.files.add(conversation.project, FOLDER)
        self.clock = 0  # counts calls
        self.first_record: dict[str, int] = {}  # when each file was first read or changed
        self.last_record: dict[str, int] = {}
        self.lengths: dict[str, int] = {}  # as the last Read gave them
        self.copies: set[str] = set()  # files and folders that commands copied or moved to
        self.maybe_empty: set[str] = set()  # a Read showed nothing of them
        self.records_rule_files = False
        self.forgot_outputs = False
        self._mentions: set[str] = set()  # with no record of what they showed
        self._commands: deque[tuple[int, PastCall]] = deque(maxlen=KEPT)
        self._searches: deque[PastCall] = deque(maxlen=KEPT)
        self._compacted_quotes = 0

    def take(self, step: Step) -> None:
        """Learn a step that is not a call."""
        if isinstance(step, Attached):
            view = step.resolved(self.files)
            self._saw(view)
            self.records_rule_files |= step.at_start
            self._mentions -= {m for m in self._mentions if basename(m) == basename(view.path)}
        elif isinstance(step, Mention):
            name = step.name.replace("\\", "/")
            if name.startswith(("./", "../", "~", "/")):
                name = tools.resolve(name, step.cwd, self.files).replace("\\", "/")
            self._mentions.add(name)
        elif not isinstance(step, PastCall):
            self.add([step])

    def take_call(self, call: PastCall, effects: Effects | None) -> None:
        """Learn what a call that ran wrote and showed."""
        self.clock += 1
        written = interpret.written(call, self.files, effects)
        for event in written:
            if isinstance(event, Edited) and not call.result:  # as in a subagent's transcript
                event.before = self.whole_lines(event.path, event.before)
        self.add([*written, interpret.quoted(call)])
        self.copies.update(event.path for event in written if isinstance(event, Copied))
        if call.kind == tools.SHELL:
            self._commands.append((self.clock, call))
        elif call.kind == tools.SEARCH:
            self._searches.append(call)
        elif call.kind in (tools.READ, *tools.FILE_CHANGES):
            path = call.path(self.files)
            views = interpret.shown(call, self.files, past=True)
            if call.kind == tools.READ and not any(any(view.lines) for view in views):
                self.maybe_empty.add(path)
            self._saw(views[0] if views else Shown(path, []))
        if len(self.quotes) > KEPT:
            self._forget(KEPT // 4)

    def compact(self) -> None:
        super().compact()
        self._compacted_quotes = len(self.quotes)
        for path in self.store.paths():
            self.store[path].views = Views()

    @property
    def has_compacted(self) -> bool:
        """Whether the outputs that are kept reach back to a compaction."""
        return self._compacted_quotes > 0

    def outputs(self, current: bool) -> Iterator[Quoted]:
        """Yield what commands and searches printed, the latest first.

        With `current`, only that since the last compaction.
        """
        quotes = self.quotes[self._compacted_quotes :] if current else self.quotes
        return (quote for quote in reversed(quotes) if quote.printed)

    def commands_since(self, clock: int) -> Iterator[PastCall]:
        for ran_at, call in reversed(self._commands):
            if ran_at < clock:
                return
            yield call

    def whole_lines(self, path: str, text: str) -> str:
        """Grow the pieces of lines in an Edit's old text to the seen lines that hold them."""
        seen = self.store[path]

        def grown(piece: str) -> str:
            if seen.was_seen(piece):
                return piece
            return min((line for line in seen.editable.lines if blur(piece) in line), default=piece)

        return "".join(f"{grown(piece)}\n" for piece in split_lines(text))

    def has_met(self, path: str) -> bool:
        """Whether something shows that the file existed, such as a command that printed from it."""
        if self.files.kind(path) == FILE:
            return True
        return any(
            path in named(call.line, call.cwd, self.files)[0] and call.is_read_only
            for call in self.commands_since(0)
            if basename(path) in call.command and call.output and not call.failed
        )

    def has_printed(self, path: str, message: object) -> bool:
        """Whether a command or a search, in another message than this, printed from the file."""
        name = basename(path)
        return any(
            printed_from(call, path)
            for call in (*self.commands_since(0), *self._searches)
            if call.message != message and (name in call.output or name in str(call.arguments))
        )

    def was_mentioned(self, path: str) -> bool:
        return is_named(path, self._mentions)

    def _saw(self, view: Shown) -> None:
        self.add([view])
        self.files.add(view.path)
        self.first_record.setdefault(view.path, self.clock)
        self.last_record[view.path] = self.clock
        if view.file_length:
            self.lengths[view.path] = view.file_length

    def _forget(self, count: int) -> None:
        self.forgot_outputs |= any(quote.printed for quote in self.quotes[:count])
        del self.quotes[:count]
        self._compacted_quotes = max(self._compacted_quotes - count, 0)
