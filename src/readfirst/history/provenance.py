"""Who made each line of a file, as far as the history tells."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import groupby, islice

from readfirst.history import conflicts, lines, log
from readfirst.history.contents import Contents, text_on_disk
from readfirst.history.log import Step
from readfirst.quick.history.changes import same
from readfirst.quick.history.records import (
    CALL,
    PROGRAM,
    TYPED,
    UNDO,
    CallRecord,
    FileChange,
    Version,
)
from readfirst.quick.history.sweep import clock_tick

_RECENT_CALLS, _RECENT_CUTS = 1000, 100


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
        self.contents, self._store, self._session = contents, contents.store, session
        self._cuts_before = cache(self._latest_cuts)

    @cached_property
    def by_path(self) -> dict[str, list[Step]]:
        """Each path's changes, the earliest first."""
        found = defaultdict(list)
        for call, change in log.steps(self._calls):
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
            old, new = self.contents.text(change.before), self.contents.text(change.after)
            if old is None or new is None:
                continue
            for key in lines.keys(old):
                authors.setdefault(key, Author.USER)
            if change.source:
                of_source = self.authors(change.source, call.ended)
                authors = {**of_source, **authors}
            elif change.author == PROGRAM and call.kind == CALL:
                _credit_program(authors, old, new, self.contents.text(change.base) or "")
            elif change.author == TYPED:
                # An Edit that only adds has no `base` on record, so a later change's stands in.
                bases = (each.base for _, each in self.later(path, call.ended - 1) if each.base)
                _credit_renames(authors, old, new, self.contents.text(next(bases, None)) or "")
            is_own = change.author == TYPED and call.session == self._session
            for key in lines.keys(new):
                authors.setdefault(key, Author.SESSION if is_own else Author.USER)
        return authors

    def moved_in(self, path: str, moment: int, wanted: set[str]) -> set[str]:
        """Pick the lines that were the user's, and came here as a block from another file."""
        if path not in self.by_path:
            return set()
        first, found = self.by_path[path][0][0], set[str]()
        for cut in self._cuts_before(moment):
            is_since = cut.call.turn == first.turn or cut.call.ended > first.ended
            if is_since and cut.change.path != path:
                shared = cut.keys & wanted
                if 2 * len(shared) > min(len(cut.keys), len(wanted)):
                    found |= cut.users_keys
        return found

    def program_changes(self, path: str, moment: int) -> list[tuple[str, str]]:
        """List a file's texts before and after each change by a program, such as a formatter."""
        found = []
        for run in self._runs(path, moment):
            change = run.change
            if change.author == PROGRAM and run.calls[0].kind == CALL:
                old, new = (self.contents.text(each) for each in (change.before, change.after))
                found += [(old, new)] if old and new else []
        return found

    def was_removed(self, path: str, moment: int) -> bool:
        """Whether a file's last change by a moment was an agent's removal of it, and no move."""
        for call, change in self.earlier(path, moment + 1)[-1:]:
            is_removal = call.kind == CALL and change.after is None
            return is_removal and (path, call.ended) not in self.moves
        return False

    def typed_over(self, path: str) -> set[str]:
        """List the lines that an agent took from a file by a quote, a rework or a resolution."""
        found: set[str] = set()
        for _, change in self.by_path.get(path, ()):
            if change.quoted:
                found |= _taken_out(change, self.contents)
            elif change.author == TYPED:
                old, new = (self.contents.text(v) or "" for v in (change.before, change.after))
                gone = _taken_out(change, self.contents)
                found |= gone & conflicts.between_marks(old)
                found |= lines.reworked(lines.text_hunks(old, new), gone)
        return found

    def is_as_left(self, path: str) -> bool:
        """Whether a file's text is what the latest call to change it left."""
        steps = self.by_path.get(path, [])
        return bool(steps) and (self.contents.text(steps[-1][1].after) or "") == text_on_disk(path)

    def has_made(self, commit: str) -> bool:
        """Whether an agent's call has moved a ref to a commit."""
        return any(move.new == commit for call in self._calls for move in call.moves)

    def has_written(self, version: Version, moment: int) -> bool:
        """Whether a file's time falls within one of this session's calls before a moment."""
        latest = version.mtime + clock_tick(version.mtime)
        calls = (call for call in self._calls if call.session == self._session)
        return any(
            each.started <= latest and version.mtime <= each.ended < moment for each in calls
        )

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
            old, new = self.contents.data(step.before), self.contents.data(step.after)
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

    def ends_experiment(self, change: FileChange, moment: int) -> bool:
        """Whether a change reverses just one that its turn had typed, and has run code on since."""
        steps = self.earlier(change.path, moment + 1)[-2:]
        if len(steps) < 2:
            return False
        (typing, typed), (reverting, _) = steps
        is_own = typing.kind == CALL and typing.turn == reverting.turn and typed.author == TYPED
        return (
            is_own
            and typing.agent == reverting.agent
            and typing.started < reverting.last_run
            and same(self._store, typed.after, change.before)
            and same(self._store, typed.before, change.after)
        )

    @cached_property
    def _calls(self) -> list[CallRecord]:
        calls = (call for call in log.calls(self._store) if call.kind in (CALL, UNDO))
        return log.in_order(islice(calls, _RECENT_CALLS))

    def _latest_cuts(self, moment: int) -> list["_Cut"]:
        """List the last changes that removed or shortened a file which git did not have."""
        return [
            _Cut(self, call, change)
            for call, change in log.steps(self._calls)
            if call.kind == CALL
            and call.ended < moment
            and change.before
            and change.before.is_stored
            if change.after is None or change.after.size < change.before.size
        ][-_RECENT_CUTS:]

    def _runs(self, path: str, moment: int) -> list[log.Run]:
        """Join one author's changes, up to a removal, so that few versions have to be read."""
        found: list[log.Run] = []
        for _, steps in groupby(self.earlier(path, moment), key=_hand):
            found += log.runs(self._store, steps, lambda _, later: later.after is not None)
        return found


@dataclass
class _Cut:
    """A change that took uncommitted lines out of a file. Its texts are read when first needed."""

    provenance: Provenance
    call: CallRecord
    change: FileChange

    @cached_property
    def keys(self) -> set[str]:
        contents = self.provenance.contents
        committed = lines.keys(contents.text(self.change.base) or "")
        return _taken_out(self.change, contents) - committed.keys()

    @cached_property
    def users_keys(self) -> set[str]:
        """Those that were the user's, and are not back in the file."""
        authors = self.provenance.authors(self.change.path, self.call.ended)
        users = {key for key in self.keys if authors.get(key, Author.USER) == Author.USER}
        return users - lines.keys(text_on_disk(self.change.path)).keys()


def _taken_out(change: FileChange, contents: Contents) -> set[str]:
    old, new = (lines.keys(contents.text(each) or "") for each in (change.before, change.after))
    return old.keys() - new.keys()


def _hand(step: Step) -> tuple[str, ...]:
    call, change = step
    return call.kind, call.session, change.author, change.source


def _credit_renames(authors: dict[str, Author], old: str, new: str, committed: str) -> None:
    """Leave an uncommitted line its author's when a rename passes through it."""
    in_git = lines.keys(committed)
    for new_key, old_key in lines.renames(lines.text_hunks(old, new)).items():
        if old_key not in in_git:
            authors.setdefault(new_key, authors[old_key])


def _credit_program(authors: dict[str, Author], old: str, new: str, committed: str) -> None:
    """Note a program's lines. One that restyles someone's uncommitted line stays that person's."""
    had = lines.keys(old)
    not_in_git = had - lines.keys(committed)
    for hunk in lines.text_hunks(old, new):
        uncommitted = [line for line in hunk.removed if lines.key(line) in not_in_git]
        owned = [line for line in uncommitted if authors[lines.key(line)] > Author.PROGRAM]
        owner = max((authors[lines.key(line)] for line in owned), default=Author.PROGRAM)
        their_words, all_words = lines.words(owned), lines.words(hunk.removed)
        for number, line in enumerate(hunk.added):
            words = lines.words([line])
            joins = words <= all_words and not words.isdisjoint(their_words)
            restyles = joins or lines.has_similar(line, owned, number)
            if lines.key(line) not in had:
                authors[lines.key(line)] = owner if restyles else Author.PROGRAM
