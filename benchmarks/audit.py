"""Time and peak memory of `readfirst audit`, against parsing the same lines and nothing more.

python -m benchmarks.audit
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from readfirst.system.workers import cores

from benchmarks.timing import Run, Table, in_turn, installed, run
from benchmarks.transcripts import Generator
from readfirst.audit.survey import MAX_WORKERS

MB = 2**20
ROUNDS = 9
SHAPES = {"200 sessions of 5 MB": (200, 5 * MB), "one session of 1 GB": (1, 1024 * MB)}
PARSE = """
import orjson, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    with open(path, "rb", buffering=65536) as file:
        for line in file:
            orjson.loads(line)
"""


def main() -> int:
    table = Table()
    for name, (sessions, size) in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            generator = Generator("/home/user/project")
            for number in range(sessions):
                generator.write(Path(folder, f"session-{number}.jsonl"), size)
            audit = compare(table, f"{name}: time", folder, target=3)
            totals = json.loads(audit.output)["totals"]
            found = f"{totals['blind_changes']:,} blind, {totals['redundant_reads']:,} redundant"
            # The system reports the peak of the largest process, so this is an upper bound.
            processes = 1 + (min(cores(), MAX_WORKERS) if sessions > 1 else 1)
            table.row(f"{name}: memory", audit.megabytes * processes, "MB", 200, found)
            if hasattr(os, "sched_setaffinity"):
                usable = os.sched_getaffinity(0)
                os.sched_setaffinity(0, {min(usable)})
                compare(table, f"{name}: time on one core", folder)
                os.sched_setaffinity(0, usable)
    return table.missed


def compare(table: Table, name: str, folder: str, target: float = 0) -> Run:
    bare, audit = in_turn(
        ROUNDS,
        partial(run, [sys.executable, "-c", PARSE, folder]),
        partial(run, [installed("readfirst"), "audit", folder, "--json"]),
    )
    times = f"{audit.seconds:.1f} s against {bare.seconds:.1f} s"
    table.row(name, audit.seconds / bare.seconds, "x", target, times)
    return audit


if __name__ == "__main__":
    sys.exit(main())
