"""How every benchmark times a command: as a new process, in turn with its baseline."""

import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

BARE = [sys.executable, "-c", "pass"]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak, where the system reports it
    output: bytes
    cpu_seconds: float = float("nan")  # with that of its children


def installed(name: str) -> str:
    if not (path := shutil.which(name, path=sysconfig.get_path("scripts"))):
        raise SystemExit(f"{name} is not installed beside {sys.executable}")
    return path


def run(command: list[str], stdin: bytes = b"", env: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        source.write(stdin)
        source.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=source, stdout=output, env=env)
        megabytes = cpu_seconds = float("nan")
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            cpu_seconds = usage.ru_utime + usage.ru_stime
        if process.wait():
            raise SystemExit(f"{command[0]} exited with {process.returncode}")
        seconds = time.perf_counter() - start
        output.seek(0)
        return Run(seconds, megabytes, output.read(), cpu_seconds)


def median(runs: Sequence[Run]) -> Run:
    """The median time, the highest peak and the last output."""
    return Run(
        statistics.median(run.seconds for run in runs),
        max(run.megabytes for run in runs),
        runs[-1].output,
        statistics.median(run.cpu_seconds for run in runs),
    )


def in_turn(rounds: int, *jobs: Callable[[], Run]) -> list[Run]:
    """Run the jobs one after the other, some rounds over, and give the median of each."""
    runs = zip(*([job() for job in jobs] for _ in range(rounds)), strict=True)
    return [median(each) for each in runs]


class Table:
    """Prints each figure beside its target, and remembers a miss."""

    missed = False

    def row(self, name: str, value: float, unit: str, target: float = 0, note: str = "") -> None:
        miss = bool(target) and value > target
        self.missed |= miss
        verdict = f"{'MISSES' if miss else 'within'} {target:g}" if target else ""
        print(f"{name:<52} {value:7.2f} {unit:<3} {verdict:<11} {note}".rstrip(), flush=True)
