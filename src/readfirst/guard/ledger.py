"""One agent's read state on disk. docs/formats.md describes the layout.

Each file has a log of its own, so the cost of a call does not grow with the session. A record
holds only what it adds, so hooks that run at once cannot undo each other's work.
"""

from __future__ import annotations

import os

from readfirst.core.seen import Seen
from readfirst.system import state
from readfirst.system.disk import stamp
from readfirst.system.shims import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Payload
    from readfirst.system.state import Record

MAIN = "main"
_MARKS = ("ever", "current", "own", "wanted", "withheld")
_FLAGS = ("was_full", "made")


def sessions_folder() -> str:
    return os.path.join(state.state_folder(), "sessions")


class Ledger:
    """Never raises for a fault of its own: it notes it in `fault`, and works on in memory."""

    def __init__(self, folder: str, read_only: bool = False) -> None:
        self.folder = folder
        self.read_only = read_only
        self.fault = ""
        self.damaged: set[str] = set()  # files with a record that could not be read
        self._usable = True
        self._open: dict[str, tuple[Seen, Record]] = {}
        self._paths: set[str] | None = None
        self.context = self._first_context()

    @classmethod
    def open(cls, payload: Payload) -> Ledger:
        """Starts the ledger if it is new, and marks the session as live."""
        try:
            parent = os.path.join(sessions_folder(), state.file_name(payload.session))
            agent = f"agent-{payload.agent}" if payload.agent else MAIN
            ledger = cls(os.path.join(parent, state.file_name(agent)))
            if not ledger.context:
                state.append(ledger.log("context"), _new_context(payload))
                ledger.context = ledger._first_context()
            if not (ledger.context and os.access(ledger.log("context"), os.W_OK)):
                raise PermissionError(f"{ledger.folder} is read-only")
            os.utime(parent)
        except OSError as error:
            # A ledger that cannot be written may have missed a compaction, so it is not read.
            ledger = cls(os.devnull, read_only=True)
            ledger.fault, ledger._usable = str(error), False
        return ledger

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

    def note_written(self, path: str) -> None:
        if path.lower().endswith(".md"):  # it may be memory, which is checked at the session's end
            self.note("written", {"path": path})

    def compact(self, payload: Payload) -> None:
        """Views count as current only under the context's id, so a new id retires them all."""
        offset = (stamp(payload.transcript) or [0])[0]
        self.note("context", {**_new_context(payload), "offset": offset}, restart=True)

    def __getitem__(self, path: str) -> Seen:
        if path not in self._open:
            seen = Seen(fingerprint)
            for record in state.read(self.log(_name(path))) if self._usable else ():
                try:
                    self._restore(seen, path, record or {})
                except (KeyError, AttributeError, TypeError, ValueError):
                    self.damaged.add(path)
            self._open[path] = seen, _snapshot(seen)
        return self._open[path][0]

    def paths(self) -> set[str]:
        if self._paths is None:
            folder = os.path.join(self.folder, "files")
            logs = os.listdir(folder) if os.path.isdir(folder) else []
            records = (r for log in logs for r in state.records(os.path.join(folder, log)))
            self._paths = {str(record.get("path")) for record in records}
        self._paths.update(self._open)
        return self._paths

    def save(self) -> None:
        """Appends what has been learned, and frees the memory if it could."""
        for path, (seen, before) in self._open.items():
            if added := _difference(seen, before):
                self.note(_name(path), {"path": path, "context": self.context.get("id"), **added})
        if self.fault or self.read_only:
            self._open = {path: (seen, _snapshot(seen)) for path, (seen, _) in self._open.items()}
        else:
            if self._paths is not None:
                self._paths.update(self._open)
            self._open = {}

    def mend(self) -> None:
        """The transcript has been read again, so the damage need not be reported any more."""
        for path in self.damaged:
            self.note(_name(path), {"path": path, "mended": True})

    def _first_context(self) -> Record:
        """Hooks that start a ledger at once each append a context. All of them use the first."""
        for record in self.notes("context"):
            if isinstance(record.get("id"), str) and isinstance(record.get("offset", 0), int):
                return record
        return {}

    def _restore(self, seen: Seen, path: str, record: Record) -> None:
        if record["path"] != path and not _same_file(record["path"], path):
            return
        if "mended" in record:
            self.damaged.discard(path)
            return
        is_current = record["context"] == self.context.get("id")
        if marks := record.get("current"):
            lines = set(marks.split())
            seen.add(lines, compacted=not is_current)
            seen.wanted -= lines  # a denial that was answered stays answered
        if is_current:
            seen.spans.update((int(first), int(last)) for first, last in record.get("spans", ()))
        for name in record.keys() & ("ever", "own", "wanted", "withheld"):
            getattr(seen, name).update(record[name].split())
        for name in record.keys() & _FLAGS:
            setattr(seen, name, True)


def _new_context(payload: Payload) -> Record:
    about = {"session": payload.session, "agent": payload.agent, "project": payload.project}
    return {"id": os.urandom(6).hex(), **about, "transcript": payload.transcript}


def _name(path: str) -> str:
    """Spellings that some file system takes for one file share a log. Records tell them apart."""
    if not path.isascii():
        import unicodedata

        path = unicodedata.normalize("NFC", path)
    return os.path.join("files", fingerprint(path.casefold()))


def _same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def _snapshot(seen: Seen) -> Record:
    copies = {name: set(getattr(seen, name)) for name in (*_MARKS, "spans")}
    return {**copies, **{name: getattr(seen, name) for name in _FLAGS}}


def _difference(seen: Seen, before: Record) -> Record:
    marks = {name: getattr(seen, name) - before[name] for name in _MARKS}
    marks["ever"] -= marks["current"]
    added: Record = {name: " ".join(new) for name, new in marks.items()}
    added["spans"] = list(seen.spans - before["spans"])
    added |= {name: getattr(seen, name) and not before[name] for name in _FLAGS}
    return {name: value for name, value in added.items() if value}
