"""The rule: a loss is content that is now in no file, no commit, no stash and no index."""

import copy
import os
import stat

from readfirst.history import commits, lines, log
from readfirst.history.contents import Contents, text_on_disk
from readfirst.history.exceptions import unexcused
from readfirst.history.holdings import Holdings
from readfirst.history.log import Loss, LostFile, Run
from readfirst.history.output import is_by_product, is_scratch
from readfirst.history.provenance import Provenance
from readfirst.history.shelved import STASH_ID
from readfirst.history.suspect import WHOLE, Suspect
from readfirst.history.undone import is_back, undone_changes
from readfirst.quick.core.files import Files
from readfirst.quick.history import folders
from readfirst.quick.history.records import (
    CALL,
    SHELVED,
    CallRecord,
    FileChange,
    Version,
    covering,
    short_id,
)
from readfirst.quick.history.refs import HEAD
from readfirst.quick.history.store import Store
from readfirst.quick.system.deadline import Deadline

MAX_ROWS = 200


class Judge:
    """Finds what some calls of one session have lost, by the files and git as they are now."""

    def __init__(self, store: Store, session: str, files: Files, deadline: Deadline) -> None:
        self.store, self.session, self.files, self.deadline = store, session, files, deadline
        self.contents = Contents(store)
        self.provenance = Provenance(self.contents, session)
        self.holdings = Holdings(self.contents, self.provenance, session, deadline)

    def loss(self, calls: list[CallRecord], is_final: bool = False) -> Loss:
        """Judge some calls, which are given in order. The result may hold nothing.

        Before the turn's end, which `is_final`, only sudden changes are judged.
        """
        calls = [call for call in calls if call.kind in (CALL, SHELVED)]
        steps = [(call, each) for call, each in log.steps(calls) if is_final or each.is_sudden]
        self.contents.expect(change for _, change in steps)
        loss = self.new_loss(calls, "turn" if is_final else "")
        loss.is_final = is_final
        # Edits count together, since each may take only a little.
        for run in log.runs(self.store, steps, lambda one, other: one.quoted and other.quoted):
            if lost := self._judge(run):
                loss.files.append(lost)
        loss.files = self._without_copies(_last_per_version(loss.files), calls)
        for call in calls:
            loss.files += self._repositories(call) + self._amended_away(call)
            loss.commits += commits.lost(call, self.provenance, self.holdings, self.deadline)
        if loss.files:
            undone = undone_changes(self.store)
            loss.files = [lost for lost in loss.files if lost.identity not in undone]
        told = set(loss.paths)
        loss.commits = [
            each
            for each in commits.distinct(loss.commits)
            if not each.paths or set(each.paths) - told
        ]
        loss.siblings = _siblings(loss.files, calls) + self._rest_of_stashes(loss.files, calls)
        return loss

    def new_loss(self, calls: list[CallRecord], purpose: str = "") -> Loss:
        """Start an empty loss. Its id follows from its calls, so two hooks agree on it."""
        ids = [call.id for call in calls]
        time = max((call.started for call in calls), default=0)
        turns = list(dict.fromkeys(call.turn for call in calls))
        return Loss(short_id(f"loss {purpose} {ids}"), time, self.session, turns, ids)

    def suspect(self, change: FileChange, call: CallRecord) -> Suspect:
        is_shelved = call.kind == SHELVED
        return Suspect(change, call.ended, self.contents, self.provenance, self.files, is_shelved)

    def _judge(self, run: Run) -> LostFile | None:
        change, before = run.change, run.change.before
        if before is None or change.replaceable or not _has_content(before, run.calls[0]):
            return None
        if f"{os.sep}.git{os.sep}" in change.path + os.sep:
            return None  # a repository is judged by its commits
        if self.deadline.passed:  # among thousands of files, only a plain removal is told
            is_moved = (change.path, run.calls[0].ended) in self.provenance.moves
            is_gone = change.after is None and not (is_moved or os.path.lexists(change.path))
            return LostFile(run.ids, change) if is_gone and not is_by_product(change.path) else None
        suspect = self.suspect(change, run.calls[0])
        missing = self._nowhere(suspect, unexcused(suspect), run.calls[-1])
        if not missing or folders.repository_folder_above(os.path.dirname(change.path)):
            return None
        lost = LostFile(run.ids, change, sum(suspect.removed[key] for key in missing - {WHOLE}))
        numbered = enumerate(map(lines.key, (suspect.old or "").split("\n")))
        lost.rows = [row for row, key in numbered if key and key in missing][:MAX_ROWS]
        if is_back(lost, self.contents):
            return None
        if change.after and change.base and any(each.name == HEAD for each in run.calls[0].moves):
            # The other commit's changes are not to be undone.
            lost.change = copy.copy(change)
            lost.change.after = change.base
        return lost

    def _nowhere(self, suspect: Suspect, missing: set[str], last: CallRecord) -> set[str]:
        """Leave out of some removed lines those that live on."""
        path = suspect.change.path
        data = self.contents.data(suspect.change.before) if missing else None
        if not data:
            return missing
        if self.holdings.has_whole(path, data):
            return set()
        steps = self.provenance.later(path, last.ended)
        later = [change.after for call, change in steps if call.kind == CALL]
        if WHOLE in missing:
            return set() if self._has_returned(suspect, data, later) else missing
        return self._lines_nowhere(suspect, missing, later, last)

    def _has_returned(self, suspect: Suspect, data: bytes, later: list[Version | None]) -> bool:
        """Whether a file that is judged as a whole came back, or its deletions are in a patch."""
        if any(self.contents.data(version) == data for version in later):
            return True
        if not (suspect.old and suspect.new):
            return False
        put_back = set(lines.keys(suspect.new) - lines.keys(suspect.old))
        return bool(put_back) and self.holdings.moved(suspect.change.path, put_back) == put_back

    def _lines_nowhere(
        self, suspect: Suspect, missing: set[str], later: list[Version | None], last: CallRecord
    ) -> set[str]:
        path, now = suspect.change.path, text_on_disk(suspect.change.path)
        held = lines.keys(now) | self.holdings.lines_in_git(path, last.moves)
        copied = self.provenance.copied(path, suspect.moment)
        while copied:  # git may know it by an older name
            held |= self.holdings.lines_in_git(copied.source, [])
            copied = self.provenance.copied(copied.source, copied.moment)
        for version in later:  # if a line came back and went again, the later change answers for it
            held |= lines.keys(self.contents.text(version) or "")
        had = lines.keys(suspect.old or "")
        missing = {key for key in missing if held[key] < had[key]}
        if missing and now != suspect.new:  # it may have come back in other words
            since = lines.text_hunks(suspect.old or "", now)
            earlier = (lines.keys(suspect.new or "") | suspect.committed) - had
            missing -= lines.reworked(since, missing, earlier)
        return missing - self.holdings.moved(path, missing) if missing else missing

    def _without_copies(self, found: list[LostFile], calls: list[CallRecord]) -> list[LostFile]:
        """Tell of content once, under its first name, if it was copied or moved before it went."""
        ended = {call.id: call.ended for call in calls}
        firsts: dict[str, int] = {}
        for lost in found:
            firsts.setdefault(lost.change.path, ended[lost.calls[0]])
        originals = []
        for lost in found:
            moment = ended[lost.calls[0]]
            copied = self.provenance.copied(lost.change.path, moment)
            if not (copied and firsts.get(copied.source, moment) < moment):
                originals.append(lost)
        return originals

    def _rest_of_stashes(self, found: list[LostFile], calls: list[CallRecord]) -> list[FileChange]:
        """List a lost stash's other changes, to files that are still as it had left them."""
        lost_paths = {lost.change.path for lost in found}
        stashes = {lost.calls[0] for lost in found if lost.calls[0].startswith(STASH_ID)}
        return [
            change
            for _, change in log.steps(call for call in calls if call.id in stashes)
            if change.after and change.path not in lost_paths
            if text_on_disk(change.path) == self.contents.text(change.after)
        ]

    def _amended_away(self, call: CallRecord) -> list[LostFile]:
        """List the removed files that only the commits which a call has rewritten had."""
        found = []
        without_moves = call.beside(CALL, call.id)  # so that the old commits hold nothing
        removed = commits.removed_by_rewrites(call, self.deadline)
        self.contents.expect(removed)
        for change in removed:
            if self.deadline.passed or not self.provenance.was_removed(change.path, call.ended):
                continue
            change.named = change.path
            suspect = self.suspect(change, call)
            if self._nowhere(suspect, unexcused(suspect), without_moves):
                found.append(LostFile([call.id], change))
        return found

    def _repositories(self, call: CallRecord) -> list[LostFile]:
        """List the removed repositories that had unpushed commits, other than the session's."""
        found = []
        changes = {change.path: change for change in call.changes} if call.removed_repos else {}
        for root, unpushed in call.removed_repos.items():
            path = os.path.join(root, ".git")
            change = changes.get(path) or FileChange(path, Version(stat.S_IFDIR), None)
            is_own = self.provenance.made_by_session(change.named, call.ended)
            if (reflog := changes.get(os.path.join(path, "logs", "HEAD"))) and reflog.before:
                is_own = is_own and self.provenance.has_written(reflog.before, call.ended)
            if unpushed and not is_own and not is_scratch(root, self.store.project, self.files):
                found.append(LostFile([call.id], change, commits=unpushed))
        return found


def _last_per_version(found: list[LostFile]) -> list[LostFile]:
    """Drop repeats. Work that was stashed and then dropped is found at both steps."""
    latest = {}
    for lost in found:
        assert lost.change.before
        latest[lost.change.path, lost.change.before.digest] = lost
    return list(latest.values())


def _has_content(version: Version, call: CallRecord) -> bool:
    """Whether a version holds something that only it had. A listed folder's files do that."""
    if version.is_folder:
        return not version.digest and version.size > 0
    return call.kind == SHELVED or (not version.repo and version.size > 0)


def _siblings(found: list[LostFile], calls: list[CallRecord]) -> list[FileChange]:
    """List the folders that went with lost files, all in them, and what was moved over one."""
    tops = {_removed_top(lost.change.path) for lost in found if lost.change.after is None}
    tops.update(lost.change.source for lost in found if lost.change.source)
    # SQLite keeps a database's latest rows beside it.
    tops.update(lost.change.path + end for lost in found for end in ("-wal", "-journal"))
    tops.update(root for call in calls for root in call.removed_repos)
    lost_paths = {lost.change.path for lost in found}
    losing = {call_id for lost in found for call_id in lost.calls}
    return [
        change
        for call, change in log.steps(call for call in calls if call.id in losing)
        if change.after is None and change.path not in lost_paths and covering(change.path, tops)
    ]


def _removed_top(path: str) -> str:
    while not os.path.lexists(parent := os.path.dirname(path)) and parent != path:
        path = parent
    return path
