"""Who made each line of a file, as far as the history tells."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import groupby, islice

from readfirst.history import lines, log
from readfirst.history.contents import Contents
from readfirst.quick.history.changes import same
from readfirst.quick.history.records import CALL, PROGRAM, TYPED, UNDO, CallRecord, FileChange

_RECENT_CALLS = 1000
Step = tuple[CallRecord, FileChange]


class Author(IntEnum):
    """Ordered by how much a line's loss would hurt."""

    PROGRAM = 0
    SESSION = 1  # an agent of this session typed it
    USER = 2  # or anyone else, such as an earlier session


@dataclass(frozen=True)
class Copy:
    source: str
    moment: int  # when the call that made it ended


class Provenance:
    """Answers from the project's latest calls, which it reads when first asked."""

    def __init__(self, contents: Contents, session: str) -> None:
        self._contents, self._store, self._session = contents, contents.store, session

    @cached_property
    def by_path(self) -> dict[str, list[Step]]:
        """Each path's changes, the earliest first."""
        calls = (call for call in log.calls(self._store) if call.kind in (CALL, UNDO))
        found = defaultdict(list)
        for call, change in log.steps(log.in_order(islice(calls, _RECENT_CALLS))):
            found[change.path].append((call, change))
        return dict(found)

    @cached_property
    def moves(self) -> dict[tuple[str, int], FileChange]:
        """The changes that made a file from another, by that file's path and the call's end."""
        steps = (step for own in self.by_path.values() for step in own)
        return {(change.source, call.ended): change for call, change in steps if change.source}

    def earlier(self, path: str, moment: int) -> list[Step]:
        return [step for step in self.by_path.get(path, ()) if step[0].ended < moment]

    def later(self, path: str, moment: int) -> list[Step]:
        return [step for step in self.by_path.get(path, ()) if step[0].ended > moment]

    def made_by_session(self, path: str, moment: int) -> bool:
        """Whether this session created what lay at a path then. An undo creates nothing."""
        steps = self.earlier(path, moment)
        creators = [call for call, change in steps if change.before is None and call.kind == CALL]
        return bool(creators) and creators[-1].session == self._session

    def copied(self, path: str, moment: int) -> Copy | None:
        """Find how the file was made as a copy of another, if it was."""
        for call, change in reversed(self.earlier(path, moment)):
            if change.source:
                return Copy(change.source, call.ended)
            if change.before is None:
                break
        return None

    def authors(self, path: str, moment: int) -> dict[str, Author]:
        """Name the first author of each line that the file has had, by the line's key."""
        authors: dict[str, Author] = {}
        for run in self._runs(path, moment):
            change, call = run.change, run.calls[0]
            old, new = self._contents.text(change.before), self._contents.text(change.after)
            if old is None or new is None:
                continue
            committed = lines.keys(self._contents.text(change.base) or "")
            for key in lines.keys(old):
                # Git holds a committed line, so what a program makes of it is the program's.
                authors[key] = Author.PROGRAM if key in committed else authors.get(key, Author.USER)
            if change.source:
                of_source = self.authors(change.source, call.ended)
                authors = {**of_source, **authors}
            elif change.author == PROGRAM and call.kind == CALL:
                _credit_program(authors, old, new)
            is_own = change.author == TYPED and call.session == self._session
            for key in lines.keys(new):
                authors.setdefault(key, Author.SESSION if is_own else Author.USER)
        return authors

    def is_program_made(self, change: FileChange, moment: int) -> bool:
        """Whether only programs have changed a file since it was new, committed or made anew."""
        version = change.before
        for call, step in reversed(self.earlier(change.path, moment)):
            if call.kind != CALL or not same(self._store, step.after, version):
                return False
            if step.source:
                return self.is_program_made(FileChange(step.source, step.after, None), call.ended)
            if step.author != PROGRAM:
                return False
            if step.before is None or step.before.repo:
                return True
            old, new = self._contents.data(step.before), self._contents.data(step.after)
            if old and new and b"\0" in new and not lines.is_mostly_in(old, new):
                return True
            version = step.before
        return False

    def is_changed_by_session_alone(self, change: FileChange, moment: int) -> bool:
        """Whether only this session's calls have changed a file since it was committed."""
        version = change.before
        for call, step in reversed(self.earlier(change.path, moment)):
            is_own = call.kind == CALL and call.session == self._session and step.author == TYPED
            if not (is_own and same(self._store, step.after, version)):
                return False
            if step.base and same(self._store, step.base, step.before):
                return True
            version = step.before
        return False

    def _runs(self, path: str, moment: int) -> list[log.Run]:
        """Join the changes of one author, so that few versions have to be read."""
        found: list[log.Run] = []
        for _, steps in groupby(self.earlier(path, moment), key=_hand):
            found += log.runs(self._store, steps)
        return found


def _hand(step: Step) -> tuple[str, ...]:
    call, change = step
    return call.kind, call.session, change.author, change.source


def _credit_program(authors: dict[str, Author], old: str, new: str) -> None:
    """Note a program's lines. One that only restyles someone's line stays that person's."""
    had = lines.keys(old)
    for hunk in lines.text_hunks(old, new):
        owned = [line for line in hunk.removed if authors[lines.key(line)] > Author.PROGRAM]
        owner = max((authors[lines.key(line)] for line in owned), default=Author.PROGRAM)
        their_words = lines.words(owned)
        for number, line in enumerate(hunk.added):
            restyles = lines.words([line]) <= their_words or lines.has_similar(line, owned, number)
            if lines.key(line) not in had:
                authors[lines.key(line)] = owner if restyles else Author.PROGRAM
