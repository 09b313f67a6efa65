"""One agent's read state on disk. docs/formats.md describes the layout.

Each file has a log of its own, so the cost of a call does not grow with the session. A record
holds only what it adds, so hooks that run at once cannot undo each other's work.
"""

from __future__ import annotations

import os

from readfirst.quick.client.tools import text_of
from readfirst.quick.core.files import composed
from readfirst.quick.core.seen import Seen, Store
from readfirst.quick.guard import records
from readfirst.quick.system import state
from readfirst.quick.system.disk import Disk
from readfirst.quick.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Payload
    from readfirst.quick.system.state import Record

MAIN = "main"
_RECORDS_PER_SUMMARY = 64


class _OpenFile:
    """What the ledger has loaded of one file's log."""

    def __init__(self, seen: Seen, records_read: int, end: int) -> None:
        self.seen = seen
        self.saved = records.snapshot(seen)
        self.records_read = records_read  # since the last summary
        self.end = end


class Ledger(Store):
    """A store of `Seen`. It raises no error of its own, but notes `fault` and works in memory."""

    def __init__(self, folder: str, read_only: bool = False) -> None:
        super().__init__(fingerprint)
        self.folder = folder
        self.read_only = read_only
        self.fault = ""
        self.damaged: set[str] = set()  # files with a record that could not be read
        self._disk = Disk()
        self._open: dict[str, _OpenFile] = {}
        self._paths: set[str] | None = None
        self.context = self._first_context()
        self.is_subagent = bool(self.context.get("agent"))

    @classmethod
    def open(cls, payload: Payload) -> Ledger:
        """Open the agent's ledger, starting it if it is new, and mark the session as live."""
        try:
            session = state.session_folder(payload.session)
            agent = f"agent-{payload.agent}" if payload.agent else MAIN
            ledger = cls(os.path.join(session, state.file_name(agent)))
            if not ledger.context:
                state.append(ledger.log("context"), _new_context(payload))
                ledger.context = ledger._first_context()
            if not (ledger.context and os.access(ledger.log("context"), os.W_OK)):
                raise PermissionError(f"{ledger.folder} is read-only")
            os.utime(session)
        except OSError as error:
            # A ledger that cannot be written may have missed a compaction, so it is not read.
            ledger = cls(os.devnull, read_only=True)
            ledger.fault = str(error)
        ledger.is_subagent = bool(payload.agent)
        return ledger

    @property
    def complaint(self) -> str:
        """The line that tells the user of a fault."""
        from readfirst.system.terminal import printable

        return (
            f"readfirst: cannot keep its ledger ({printable(self.fault)}), so it relies on the "
            "transcript. Run `readfirst doctor`."
        )

    def log(self, name: str) -> str:
        return os.path.join(self.folder, f"{name}.jsonl")

    def note(self, name: str, record: Record, restart: bool = False) -> None:
        try:
            if not self.read_only:
                state.append(self.log(name), record, restart)
        except OSError as error:
            self.fault = str(error)

    def notes(self, name: str) -> list[Record]:
        return state.records(self.log(name))

    def compact(self, payload: Payload) -> None:
        """Retire all views, which count as current only under the context's id."""
        offset = self._disk.size(payload.transcript)
        self.note("context", {**_new_context(payload), "offset": offset}, restart=True)

    def rewind(self, parts: list[list[int]]) -> None:
        """Retire all views, and note the stretches of the transcript that no longer count."""
        self.save()
        self._open.clear()
        self.context = {**self.context, "id": _new_id(), "rewound": parts}
        self.note("context", self.context, restart=True)

    def holds(self, turn: str) -> dict[str, Record]:
        """Map each file that is held in a turn to the denial that holds it."""
        denials = (note for note in self.notes("denials") if note.get("turn") == turn)
        return {str(denial.get("path")): denial for denial in denials if "hold" in denial}

    def __getitem__(self, path: str) -> Seen:
        if path not in self._open:
            self._open[path] = self._load(path)
        return self._open[path].seen

    def paths(self) -> set[str]:
        """List the files that have a log."""
        if self._paths is None:
            folder = os.path.join(self.folder, "files")
            logs = [os.path.join(folder, name) for name in self._disk.names(folder)]
            self._paths = {str(record.get("path")) for log in logs for record in state.records(log)}
        self._paths.update(self._open)
        return self._paths

    def save(self) -> None:
        """Append what has been learned."""
        for path, file in self._open.items():
            if added := records.difference(file.seen, file.saved):
                self.note(f"files/{_log_name(path)}", self._about(path) | added)
                if file.records_read >= _RECORDS_PER_SUMMARY and path not in self.damaged:
                    self._summarise(path, file)
                file.saved = records.snapshot(file.seen)

    def mark_repaired(self) -> None:
        """Note that the transcript has made up for the damage, which need not be reported again."""
        for path in self.damaged:
            self.note(f"files/{_log_name(path)}", {"path": path, "mended": True})

    def _about(self, path: str) -> Record:
        return {"path": path, "context": self.context.get("id")}

    def _load(self, path: str) -> _OpenFile:
        seen = Seen(self._mark)
        if self.folder == os.devnull:
            return _OpenFile(seen, 0, 0)
        summaries = self.notes(f"summaries/{_log_name(path)}")
        summaries = [s for s in summaries[:1] if type(s.get("end")) is int]
        start = summaries[0]["end"] if summaries else 0
        later, end = state.read_from(self.log(f"files/{_log_name(path)}"), start)
        for record in (*summaries, *later):
            try:
                self._restore(seen, path, record or {})
            except (KeyError, AttributeError, TypeError, ValueError):
                self.damaged.add(path)
        return _OpenFile(seen, len(later), end)

    def _restore(self, seen: Seen, path: str, record: Record) -> None:
        if record["path"] != path and not _same_file(record["path"], path):
            return
        if "mended" in record:
            self.damaged.discard(path)
        elif record["context"] == self.context.get("id"):
            records.restore(seen, record)
        else:
            records.restore(seen.out_of_context(), record)

    def _summarise(self, path: str, file: _OpenFile) -> None:
        """Store what still bears on the file, so that later calls can skip the log up to here."""
        if text := text_of(path, self._disk):
            summary = self._about(path) | records.summary(file.seen, text.lines)
            self.note(f"summaries/{_log_name(path)}", summary | {"end": file.end}, restart=True)

    def _first_context(self) -> Record:
        """Get the context. Hooks that start a ledger at once each add one, and use the first."""
        for record in self.notes("context"):
            if isinstance(record.get("id"), str) and isinstance(record.get("offset", 0), int):
                return record
        return {}


def _new_id() -> str:
    return os.urandom(6).hex()


def _new_context(payload: Payload) -> Record:
    return {
        "id": _new_id(),
        "session": payload.session,
        "agent": payload.agent,
        "project": payload.project,
        "transcript": payload.transcript,
    }


def _log_name(path: str) -> str:
    """Name a file's log. Spellings that some file system takes for one file share it."""
    return fingerprint(composed(path).casefold())


def _same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False
