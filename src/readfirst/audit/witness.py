"""All that one agent's transcript has told so far, and what it leaves in doubt."""

import re
from collections.abc import Iterator
from itertools import chain

from readfirst.audit.history import History
from readfirst.audit.moves import Moves
from readfirst.audit.patterns import Patterns
from readfirst.audit.recent import Command, Commands
from readfirst.audit.recorded import Recorded, is_named
from readfirst.client import memory
from readfirst.client.transcript import PastCall
from readfirst.core.changes import REPLACE, Change
from readfirst.core.files import FILE, basename, normalize_path
from readfirst.shell.names import named

_PLAIN_CAT = re.compile(r"(?:^|[;&(\s])(?:cat|nl) [^|>]*$")
_LOADED_BY_CLIENT = (*memory.RULE_NAMES, memory.INDEX_NAME)


class Witness:
    def __init__(self, history: History, files: Recorded) -> None:
        self.history, self.files = history, files
        self.commands, self.patterns, self.moves = Commands(), Patterns(files.home), Moves(files)
        self.mentions: set[str] = set()  # with no record of what they showed
        # Calls whose results are missing. The reader, which may be another process, tells of each
        # in the next Reply, and a result that comes late takes it out again.
        self.unanswered: dict[str, PastCall] = {}
        self.lacks_start = self.records_attachments = False

    def mentioned(self, path: str) -> bool:
        return is_named(path, self.mentions)

    def may_have_shown(self, path: str) -> Iterator[tuple[Command, str]]:
        """The likeliest first, each with the path that the file then had."""
        for name, until in self.moves.names(path):
            latest: dict[int, int] = {}  # a repeat adds nothing to a later one
            for command in chain(
                self.commands.naming(basename(name)), self.patterns.reaching(name)
            ):
                call, words, compactions = command
                mark = hash((words, call.cwd, call.output))
                if call.offsets[0] < until and latest.get(mark, -1) < compactions:
                    latest[mark] = compactions
                    yield command, name

    def came_up(self, path: str) -> bool:
        for (call, words, _), name in self.may_have_shown(path):
            text, base = f"{words}\n{call.output}", basename(name)
            if base not in text or re.search(rf"(?<![\w.-]){re.escape(base)}(?![\w-]|\.\w)", text):
                return True
        return False

    def printed_whole(self, path: str, since_compaction: bool = False) -> bool:
        name = basename(path)
        return any(
            path in map(normalize_path, named(words, call.cwd, self.files)[0])
            and not (since_compaction and compactions < self.history.compactions)
            and not (call.failed or call.output.startswith("<persisted-output>"))
            and any(name in p and _PLAIN_CAT.search(p) for p in re.split("[;\n]|&&", words))
            for call, words, compactions in self.commands.typing(name)
        )

    def exists(self, path: str) -> bool:
        """Whether it was there once, and no command since is likely to have taken it away."""
        gone = self.moves.may_be_gone(path, since=self.history.last_offset(path))
        return self.files.kind(path) == FILE and not gone

    def doubt(self, change: Change, call: PastCall) -> str:
        """Why the agent may have seen more than is on record."""
        name, compactions = basename(change.path), self.history.compactions
        if self.mentioned(change.path):
            return "the user @-mentioned the file, and what that showed is not on record"
        if self.lacks_start and not (change.kind == REPLACE and compactions):
            return "the transcript lacks the session's start"
        if name in _LOADED_BY_CLIENT and not self.records_attachments:
            return "the client may have loaded the file by itself"
        earlier = (c for c in self.unanswered.values() if c.offsets[0] < call.offsets[0])
        if any(c.message != call.message and name in str(c.arguments) for c in earlier):
            return "the result of an earlier call on the file is missing"
        needs_new_view = change.kind == REPLACE and not change.by_shell
        names = (basename(path) for path, _ in self.moves.names(change.path))
        if any(self.commands.once_named(n, compactions if needs_new_view else 0) for n in names):
            return "an earlier command may have shown the file"
        return ""
