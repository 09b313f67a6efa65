"""The CPU time of `readfirst audit`, against parsing the same lines and nothing more.

python -m benchmarks.audit [FOLDER]

FOLDER holds real transcripts. Generated ones show how the time grows with the input.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import Run, Table, in_turn, installed, run
from benchmarks.transcripts import Generator

MB = 2**20
ROUNDS = 5
PARSE = """
import contextlib, orjson, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with open(path, "rb", buffering=65536) as file:
        for line in file:
            with contextlib.suppress(ValueError):
                orjson.loads(line)
"""


def audit(folder: str) -> Run:
    return run([installed("readfirst"), "audit", folder, "--json"])


def real(table: Table, folder: str) -> None:
    parse = partial(run, [sys.executable, "-c", PARSE, folder])
    bare, own = in_turn(ROUNDS, parse, partial(audit, folder))
    note = f"{own.cpu_seconds:.1f} s against {bare.cpu_seconds:.1f} s, {own.megabytes:.0f} MB"
    table.row("CPU time, against orjson.loads", own.cpu_seconds / bare.cpu_seconds, "x", 5, note)
    table.row("elapsed", own.seconds, "s")
    print(json.loads(own.output)["totals"])


def generated(sessions: int, size: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        generator = Generator("/home/user/project")
        for number in range(sessions):
            generator.write(Path(folder, f"session-{number}.jsonl"), size)
        return in_turn(3, partial(audit, folder))[0]


def main() -> int:
    table = Table()
    for folder in sys.argv[1:]:
        real(table, folder)
    growth = {
        "100 sessions of 5 MB, against 10": ((10, 5 * MB), (100, 5 * MB)),
        "one session of 500 MB, against 50 MB": ((1, 50 * MB), (1, 500 * MB)),
    }
    for name, shapes in growth.items():
        small, large = (generated(*shape) for shape in shapes)
        note = f"{large.cpu_seconds:.1f} s of CPU, {large.megabytes:.0f} MB"
        table.row(name, large.cpu_seconds / small.cpu_seconds, "x", 12, note)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
