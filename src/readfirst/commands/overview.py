"""What one session has seen, for people to look at."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from readfirst.commands.summary import Loss
from readfirst.core.coverage import seen_ranges
from readfirst.guard.catch_up import CatchUp
from readfirst.quick.client.tools import text_of
from readfirst.quick.guard.ledger import MAIN, Ledger
from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk
from readfirst.quick.system.state import file_name, sessions_folder
from readfirst.system.errors import UserError


class FileState(BaseModel):
    path: str
    agent: str
    state: Literal["full", "partial"]
    lines: int
    seen: list[tuple[int, int]]


class Denial(BaseModel):
    time: datetime
    agent: str
    tool: str
    path: str
    decision: str


class Overview(BaseModel):
    version: Literal[1] = 1
    session: str | None = None
    files: list[FileState] = []
    denials: list[Denial] = []
    losses: list[Loss] = []  # of the whole project


def overview(project: Path, session: str | None) -> Overview:
    """Describe the named session, or else the latest in this project."""
    folder = _named(session) if session else _latest(project)
    result = Overview(session=folder.name if folder else None)
    for ledger in _ledgers(folder) if folder else ():
        agent = str(ledger.context.get("agent") or MAIN)
        result.session = str(ledger.context.get("session", result.session))
        transcript = str(ledger.context.get("transcript", ""))
        CatchUp(ledger, transcript, Disk(), Deadline()).run()
        result.files += _files(ledger, agent)
        result.denials += _denials(ledger, agent)
    result.denials.sort(key=lambda denial: denial.time)
    return result


def _files(ledger: Ledger, agent: str) -> Iterator[FileState]:
    for path in sorted(ledger.paths()):
        text = text_of(path, Disk())
        if text and text.raw and (ranges := seen_ranges(text, ledger[path])):
            yield FileState(
                path=path,
                agent=agent,
                state="partial" if ledger[path].unseen_rows(text.lines) else "full",
                lines=len(text.lines),
                seen=ranges,
            )


def _denials(ledger: Ledger, agent: str) -> list[Denial]:
    """List each denial once, though a hook that is registered twice logs it twice."""
    denials = {}
    for number, note in enumerate(ledger.notes("denials")):
        with suppress(ValidationError):
            denial = Denial.model_validate({**note, "agent": agent})
            denials[str(note.get("call") or number), denial.path] = denial
    return list(denials.values())


def _sessions() -> list[Path]:
    folders = [folder for folder in Path(sessions_folder()).glob("*") if folder.is_dir()]
    return sorted(folders, key=os.path.getmtime, reverse=True)


def _ledgers(session: Path) -> list[Ledger]:
    folders = sorted(session.glob("*/"), key=lambda folder: (folder.name != MAIN, folder.name))
    return [Ledger(str(folder), read_only=True) for folder in folders]


def _named(session: str) -> Path:
    sessions = _sessions()
    exact = [folder for folder in sessions if folder.name == file_name(session)]
    found = exact or [folder for folder in sessions if folder.name.startswith(session)]
    if len(found) != 1:
        raise UserError(f"{len(found) or 'no'} sessions have an id that starts with {session}")
    return found[0]


def _latest(project: Path) -> Path | None:
    for session in _sessions():
        roots = (ledger.context.get("project") for ledger in _ledgers(session))
        if any(root and Path(root).resolve().is_relative_to(project.resolve()) for root in roots):
            return session
    return None
