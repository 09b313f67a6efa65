"""What the audit finds. These classes are the format of `readfirst audit --json`.

They are not pydantic models, as importing it would double the time of a short audit.
"""

from dataclasses import dataclass, field
from typing import Literal


@dataclass
class Item:
    session: str
    agent: str
    time: str
    path: str
    transcript: str
    call: str


@dataclass
class BlindChange(Item):
    tool: str
    model: str
    verdict: Literal["blind", "unknown"]
    reason: str
    lines_lost: int | None
    recover: str | None
    undone: bool


@dataclass
class RedundantRead(Item):
    tokens: int


@dataclass
class DroppedTests(Item):
    tool: str
    tests: int
    names: list[str]
    recover: str | None


@dataclass
class OpenLoss:
    session: str
    time: str
    paths: list[str]
    summary: str
    undo: str | None


@dataclass
class Totals:
    transcripts: int = 0
    reads: int = 0
    changes: int = 0
    blind_changes: int = 0
    unknown_changes: int = 0
    redundant_reads: int = 0
    wasted_tokens: int = 0
    skipped_lines: int = 0
    repeated_records: int = 0
    skipped_files: int = 0
    dropped_tests: int = 0


@dataclass
class Report:
    version: Literal[1] = 1
    redundant_reads: list[RedundantRead] = field(default_factory=list)
    blind_changes: list[BlindChange] = field(default_factory=list)
    dropped_tests: list[DroppedTests] = field(default_factory=list)
    losses: list[OpenLoss] = field(default_factory=list)
    totals: Totals = field(default_factory=Totals)
