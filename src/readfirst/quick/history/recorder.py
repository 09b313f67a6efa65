"""What the hook does for the history at each event. It records, and `readfirst.history` judges."""

from __future__ import annotations

import os
import time

from readfirst.quick.client import tools
from readfirst.quick.history import changes, refs, running
from readfirst.quick.history.changes import same
from readfirst.quick.history.keeper import Keeper
from readfirst.quick.history.records import BETWEEN, BROUGHT, CALL, TURN, CallRecord, short_id
from readfirst.quick.history.refs import STASH
from readfirst.quick.history.snapshot import RunningCall, Snapshot
from readfirst.quick.history.store import MARKS, Store, location, project_of, repository_of
from readfirst.quick.history.sweep import Sweep
from readfirst.quick.system import state
from readfirst.quick.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.quick.client.tools import Call
    from readfirst.quick.context import Context
    from readfirst.quick.history.records import FileChange

_MAX_REPOSITORIES = 8
_REVERTING = {f"git {verb}" for verb in ("reset", "checkout", "restore", "stash", "branch")}
_ARCHIVES = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".zip")


class Recorder:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.payload = context.payload
        self.store = Store(project_of(self.payload.project))
        self.keeper = Keeper(self.store, context.config)
        if os.path.isdir(os.path.join(location(), "v1")):
            from readfirst.history.migration import migrate

            migrate()

    def ensure_store(self) -> bool:
        """Make the store or mend its label. Return whether it was missing."""
        is_missing = not os.path.exists(self.store.path("project"))
        if is_missing or not self.store.load("project"):
            self.store.write_label(set())
        return is_missing

    def turn(self) -> str:
        """Get the present turn's short id. With an older client, a Stop ends a turn."""
        if self.payload.turn:
            return short_id(self.payload.turn)
        notes = state.records(self.notes_file(self.payload.session))
        if notes:
            return str(notes[0]["turn"])
        return short_id(f"{self.payload.session} {self.store.position()}")

    def before_call(self, call: Call) -> str | None:
        """Keep what a call may destroy. Return a reason to deny it, if too much would go."""
        record = self._new_record(call)
        own = running.of_agent(record.session, record.agent)
        for earlier in running.claim(self.store, own, but=running.name_of(record)):
            self._settle(earlier)  # one agent's calls run in turn, so that one is over
            running.save(self.store, earlier)
        if call.kind == tools.SHELL or call.removes_worktree:
            return self._before_command(call, record)
        if named := self._named_files(call):
            self._before_tool(named, record)
        return None

    def finish(
        self, prefix: str, calls: Sequence[Call] = ()
    ) -> list[tuple[Call, list[CallRecord]]]:
        """Log the running calls of an agent or a session.

        `calls` are known to have run to their end. Return those that changed something, each with
        its records.
        """
        ended = {call.id: call for call in calls}
        call_without_id, logged = ended.get(""), []
        for each in running.claim(self.store, prefix):
            self._settle(each)
            call = ended.get(each.call.id, call_without_id)
            was_interrupted = call is None and not tools.is_inline_command(each.call.id)
            was_refused = call is not None and call.was_refused
            if was_interrupted or was_refused:
                others = running.disown(self.store, each, was_refused)
                self._log_between(f"unended-{each.call.id}", others)
            if (records := self._log(each, call)) and call:
                logged.append((call, records))
            running.forget(self.store, each)
            if call and call.in_background and not was_refused:
                self.store.save(self.background, each.call.beside(CALL, each.call.id).to_json())
        return logged

    def end_turn(self) -> None:
        """Log what the main agent left unfinished, and what background commands have destroyed."""
        has_tasks = self.payload.has_background_tasks
        if has_tasks is False:  # so no subagent is at work either
            self.finish(running.of_session(self.payload.session))
        else:
            self.finish(running.of_agent(self.payload.session, ""))
        if os.path.exists(self.store.path(self.background)) and (latest := self._latest()):
            now = running.look_again(self.keeper, self.context.deadline, latest, latest.call)
            self._replace_latest(latest, now)
            if not has_tasks:
                self.store.remove(self.background)

    def notes_file(self, session: str) -> str:
        """The log of a session's calls whose losses the user has not been told of yet."""
        return self.store.path(f"untold/{fingerprint(session)}")

    def has_earlier_turn(self) -> bool:
        """Whether a new turn has begun after one that was interrupted, and so not summed up."""
        if self.payload.agent or not self.payload.turn:
            return False
        session, turn = self.payload.session, short_id(self.payload.turn)
        turns = {note.get("turn") for note in state.records(self.notes_file(session))}
        turns |= {
            each.call.turn for each in running.look(self.store, running.of_agent(session, ""))
        }
        return bool(turns) and turn not in turns

    def record_growth(self) -> int:
        """Add what this process has stored to the bytes added since tidying, and return those."""
        if not self.store.added:
            return 0
        try:
            with open(self.store.path("growth"), "rb") as file:
                grown = int(file.read()) + self.store.added
        except (OSError, ValueError):
            grown = self.store.added
        self.store.added = 0
        state.write(self.store.path("growth"), b"%d" % grown, 0)
        return grown

    def _new_record(self, call: Call) -> CallRecord:
        payload, started = self.payload, time.time_ns()
        program = call.line.first_writer if call.kind == tools.SHELL else ""
        record = CallRecord(CALL, call.id or f"call-{started}", started, program or call.tool)
        record.session, record.agent = payload.session, payload.agent
        record.prompt, record.transcript = payload.turn, payload.transcript
        record.turn = self.turn()
        return record

    def _named_files(self, call: Call) -> list[str]:
        """List the files that a file tool, or a tool of an MCP server, may change."""
        disk = self.context.disk
        if call.kind in tools.FILE_CHANGES:
            return [call.path(disk)]
        if call.kind != tools.MCP:
            return []
        # Any argument could be a path. One that names nothing may be a secret, so it is not stored.
        return [disk.real(path) for path in call.named_paths() if os.path.isfile(path)]

    def _before_tool(self, paths: list[str], record: CallRecord) -> None:
        sweep = Sweep(self.keeper, self.context.deadline, record.id, None)
        for path in paths:
            sweep.add_named(path)
            while not os.path.lexists(path := os.path.dirname(path)):
                sweep.add_named(path)  # the tool will make this folder
        begun = RunningCall(record, sweep.finish(required=paths))
        begun.client = self.payload.client
        running.save(self.store, begun)

    def _before_command(self, call: Call, record: CallRecord) -> str | None:
        latest = self._latest()
        sweep = Sweep(self.keeper, self.context.deadline, record.id, latest)
        _note_runs(call, record, sweep.snapshot)
        for root in self._roots(call):
            sweep.add_root(root)
        if {"tar", "zip"} & set(call.line.programs):  # what is packed and then removed lives on
            for word in call.line.words:
                if word.endswith(_ARCHIVES):
                    sweep.add_named(tools.resolve(word, call.cwd, self.context.disk))
        begun = RunningCall(record, sweep.snapshot)
        begun.client = self.payload.client
        begun.reverts = not _REVERTING.isdisjoint(call.line.programs)
        begun.pushed = refs.named_remote_branches(begun.before, call.line.words)
        if call.effects or call.removes_worktree or call.line.could_remove or call.line.could_write:
            from readfirst.history.removals import keep_named

            if unkept := keep_named(self.context, call, sweep, begun):
                from readfirst.history.notices import too_much

                return too_much(unkept, self.store.project, self.context.config)
        else:
            sweep.finish()
        running.save(self.store, begun)
        self._replace_latest(latest, begun.before)
        return None

    def _roots(self, call: Call) -> list[str]:
        """List the project, and the repositories that the command starts in or enters."""
        disk = self.context.disk
        folders, current = [self.payload.project, call.cwd], call.cwd
        for word in call.line.folders:
            current = tools.resolve(word, current, disk)
            # After a subshell or a `git -C`, the next one starts where the command did.
            folders += [current, tools.resolve(word, call.cwd, disk)]
        entered = filter(None, (repository_of(disk.real(folder)) for folder in folders))
        return list(dict.fromkeys([self.store.project, *entered]))[:_MAX_REPOSITORIES]

    def _settle(self, begun: RunningCall) -> None:
        if begun.call.ended:
            return
        after = running.settle(self.keeper, self.context.deadline, begun)
        if after.roots and (begun.call.changes or begun.call.moves):
            self._save_latest(after)

    def _log(self, begun: RunningCall, call: Call | None) -> list[CallRecord]:
        record = begun.call
        has_lost_staged = any(repo.staged for repo in begun.before.repos.values())
        if not (record.changes or record.moves or record.removed_repos or has_lost_staged):
            return []
        from readfirst.quick.history import authorship

        records, deadline = [record], self.context.deadline
        if call and call.kind in tools.FILE_CHANGES:
            authorship.explain_file_tool(record.changes, call, deadline)
        else:
            authorship.explain(self.store, begun, call, deadline)
        if call and "readfirst" in call.command and {"undo", "redo"} & set(call.line.words):
            from readfirst.history.undone import split_off_undo

            records = split_off_undo(self.store, record, is_redo="redo" in call.line.words)
        elif (call and has_lost_staged) or (any(move.name == STASH for move in record.moves)):
            from readfirst.history import shelved

            records += shelved.records(self.keeper, begun, deadline)
        records = [each for each in records if each.changes or each.moves or each.removed_repos]
        for each in records:
            self._append(each, begun.client)
        return records

    def _append(self, record: CallRecord, client: int) -> None:
        """Log a call. The first of a turn also marks where that begins."""
        store, notes = self.store, self.notes_file(record.session)
        start = {"turn": record.turn, "prompt": record.prompt, "at": store.position()}
        store.add_call(record)
        if not any(note["turn"] == record.turn for note in state.records(notes)):
            store.append({"kind": TURN, **start}, MARKS)
            state.append(notes, {**start, "session": record.session, "client": client})

    @property
    def background(self) -> str:
        """The name of the record of a session's latest background command."""
        return f"background/{fingerprint(self.payload.session)}"

    def _latest(self) -> Snapshot | None:
        record = self.store.load("latest")
        return Snapshot.from_json(record) if record else None

    def _save_latest(self, snapshot: Snapshot) -> None:
        self.store.remove("latest")  # a rename over a file makes ext4 wait for the disk
        self.store.save("latest", snapshot.to_json())

    def _replace_latest(self, latest: Snapshot | None, now: Snapshot) -> None:
        """Save a new snapshot, and log what has happened since the last one outside any call."""
        if latest and (found := changes.superseded(self.store, latest, now.files)):
            others = running.meanwhile(self.store, latest, running.look(self.store))
            found = changes.without_others(self.store, found, others)
            self._log_between(f"after-{latest.call}", self._blame_background(found, latest, now))
        self._save_latest(now)

    def _blame_background(
        self, found: list[FileChange], latest: Snapshot, now: Snapshot
    ) -> list[FileChange]:
        """Log removals and reverts as a background command's, if one runs. Return the rest."""
        if not (saved := self.store.load(self.background)):
            return found
        command = CallRecord.from_json(saved)
        record = command.beside(CALL, f"{command.id}-{now.taken}")
        record.started, record.ended = latest.taken, now.taken
        for change in found:
            change.restored = bool(change.base) and same(self.store, change.base, change.after)
            if change.after is None or change.restored:
                change.author = BROUGHT
                record.changes.append(change)
        if record.changes:
            self._append(record, self.payload.client)
        return [change for change in found if change.author != BROUGHT]

    def _log_between(self, record_id: str, found: list[FileChange]) -> None:
        record = CallRecord(BETWEEN, record_id, time.time_ns())
        record.changes = [each for each in found if each.before and each.before.is_stored]
        if record.changes:
            self.store.add_call(record)


def _note_runs(call: Call, record: CallRecord, snapshot: Snapshot) -> None:
    """Note when code last ran before a command's own changes, and when it will have after them."""
    runs = call.line.code_runs
    record.last_run = record.started if runs and runs[0] else snapshot.last_run
    if any(runs):
        snapshot.last_run = record.started + 1 if runs[-1] else record.started
