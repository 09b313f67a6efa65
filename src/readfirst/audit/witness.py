"""All that one agent's transcript has told so far, and what it leaves in doubt."""

import re
from collections.abc import Iterator
from itertools import chain

from readfirst.audit.history import History
from readfirst.audit.patterns import Patterns
from readfirst.audit.recent import Command, Commands
from readfirst.audit.recorded import Recorded, is_named
from readfirst.client import memory
from readfirst.client.transcript import PastCall
from readfirst.core.changes import REPLACE, Change
from readfirst.core.files import FILE, basename, inside, tidy
from readfirst.shell.names import named

_PLAIN_CAT = re.compile(r"(?:^|[;&(\s])(?:cat|nl) [^|>]*$")
_REMOVES = re.compile(r"\b(?:rm|mv|rimraf|trash) |-delete\b")
_SWEEPS = re.compile(r"\bgit (?:checkout|clean|reset|stash|switch)\b")
_LOADED_BY_CLIENT = (*memory.RULE_NAMES, memory.INDEX_NAME)


class Witness:
    def __init__(self, history: History, files: Recorded) -> None:
        self.history, self.files = history, files
        self.commands, self.patterns = Commands(), Patterns(files)
        self.mentions: set[str] = set()  # with no record of what they showed
        # Calls whose results are missing. The reader, which may be another process, tells of each
        # in the next Reply, and a result that comes late takes it out again.
        self.unanswered: dict[str, PastCall] = {}
        self.lacks_start = self.records_attachments = False

    def mentioned(self, path: str) -> bool:
        return is_named(path, self.mentions)

    def may_have_shown(self, path: str) -> Iterator[Command]:
        """The likeliest first."""
        return chain(self.commands.naming(basename(path)), self.patterns.reaching(path))

    def came_up(self, path: str) -> bool:
        name = basename(path)
        alone = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
        earlier = self.commands.naming(name)
        spelt = (alone.search(words) or alone.search(call.output) for call, words, _ in earlier)
        return any(spelt) or any(self.patterns.reaching(path))

    def printed_whole(self, path: str, since_compaction: bool = False) -> bool:
        name = basename(path)
        return any(
            path in map(tidy, named(words, call.cwd, self.files)[0])
            and not (since_compaction and compactions < self.history.compactions)
            and not (call.failed or call.output.startswith("<persisted-output>"))
            and any(name in p and _PLAIN_CAT.search(p) for p in re.split("[;\n]|&&", words))
            for call, words, compactions in self.commands.typing(name)
        )

    def exists(self, path: str) -> bool:
        """Whether it was there once, and no command since is likely to have taken it away."""
        if self.files.kind(path) != FILE:
            return False
        for words, cwd in self.commands.after(self.history.last_offset(path)):
            folders = named(words, cwd, self.files)[0] if _REMOVES.search(words) else []
            if _SWEEPS.search(words) or any(inside(path, tidy(f.rstrip("*"))) for f in folders):
                return False
        return True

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
        if self.commands.once_named(name, compactions if needs_new_view else 0):
            return "an earlier command may have shown the file"
        return ""
