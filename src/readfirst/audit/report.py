"""What the audit finds. These models are the format of `readfirst audit --json`."""

from typing import Literal

from pydantic import BaseModel, Field


class Item(BaseModel):
    session: str
    agent: str
    time: str
    path: str
    transcript: str
    call: str


class BlindChange(Item):
    tool: str
    model: str
    verdict: Literal["blind", "unknown"]
    reason: str
    lines_lost: int | None
    recover: str | None


class RedundantRead(Item):
    tokens: int


class Totals(BaseModel):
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


class Report(BaseModel):
    version: Literal[1] = 1
    redundant_reads: list[RedundantRead] = []
    blind_changes: list[BlindChange] = []
    totals: Totals = Field(default_factory=Totals)
