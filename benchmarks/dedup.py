"""Time and peak memory of `readfirst dedup` on generated memory.

    python benchmarks/dedup.py [--rounds N]

Runs the command that is installed beside this interpreter, in turn with `python -c pass`, and
prints medians. Exits 1 if a target is missed.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

CANDIDATES = 200
SIZES = (2_000, 20_000)
TRACKS = {"tacit": "tacit", "correction": "corrections", "preference": "preferences"}
COMMON = "the to a of and in is for not with use before when on it be never from"


class Writer:
    """Sentences whose words follow Zipf's law: 70% Latin, 20% Korean and 10% Chinese."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        latin = [a + b for a in "bcdfghklmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er")]
        hangul = [chr(code) for code in range(0xAC00, 0xD7A4, 14)]
        han = [chr(code) for code in range(0x4E00, 0x4E00 + 2_500)]
        self.languages = [
            (COMMON.split() + self._words(latin, 30_000, 4), " ", ". "),
            (self._words(hangul, 15_000, 4), " ", ". "),
            (self._words(han, 10_000, 2), "", "。"),
        ]
        self.ranks = list(itertools.accumulate(1 / rank for rank in range(1, 31_000)))

    def _words(self, syllables: list[str], count: int, longest: int) -> list[str]:
        sizes = (self.random.randint(2, longest) for _ in range(count))
        return ["".join(self.random.choices(syllables, k=size)) for size in sizes]

    def sentences(self, count: int) -> list[str]:
        words, space, stop = self.random.choices(self.languages, (7, 2, 1))[0]
        ranks = self.ranks[: len(words)]
        sizes = (self.random.randint(8, 18) for _ in range(count))
        return [
            space.join(self.random.choices(words, cum_weights=ranks, k=size)) + stop
            for size in sizes
        ]


def generate(folder: Path, size: int) -> None:
    """Notes of 1 to 12 sentences. Of the candidates, a quarter each are copies, changed notes,
    one sentence of a note, and new."""
    writer = Writer()
    notes = []
    for name in TRACKS.values():
        (folder / name).mkdir(parents=True)
    for number in range(size):
        track = writer.random.choice(list(TRACKS))
        summary, *body = writer.sentences(1 + writer.random.choice((1, 1, 2, 3, 4, 6, 12)))
        text = f"---\nname: note-{number}\ndescription: {summary}\ntype: {track}\n---\n\n"
        (folder / TRACKS[track] / f"{number}.md").write_text(text + "".join(body), "utf-8")
        notes.append((track, body))
    candidates = []
    for number, (track, body) in enumerate(writer.random.sample(notes, CANDIDATES)):
        content = (body, ["Never ", *body], body[-1:], writer.sentences(2))[number % 4]
        candidates.append(
            {"candidate_id": f"c{number}", "track_hint": track, "content": "".join(content)}
        )
    (folder / "candidates.json").write_text(json.dumps(candidates), "utf-8")


def arguments(folder: Path) -> list[str]:
    return ["dedup", str(folder / "candidates.json"), "--memory", str(folder)]


def run(command: list[str], output: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes where the system reports them."""
    with output.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=file)
        megabytes = float("nan")
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        if process.wait():
            raise SystemExit(f"{command[0]} exited with {process.returncode}")
        return time.perf_counter() - start, megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description="Time and peak memory of `readfirst dedup`.")
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    readfirst = shutil.which("readfirst", path=sysconfig.get_path("scripts"))
    if not readfirst:
        raise SystemExit(f"readfirst is not installed beside {sys.executable}")

    bare: list[float] = []
    runs: dict[int, list[tuple[float, float]]] = {size: [] for size in SIZES}
    bands = {}
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "output.json")
        # An installed package runs from bytecode, so let a first run compile it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        for size in SIZES:
            generate(Path(scratch, str(size)), size)
        run([readfirst, *arguments(Path(scratch, str(SIZES[0])))], output)
        for _, size in itertools.product(range(rounds), SIZES):
            bare += [run([sys.executable, "-c", "pass"], output)[0] for _ in range(5)]
            runs[size].append(run([readfirst, *arguments(Path(scratch, str(size)))], output))
            bands[size] = Counter(item["overlap_band"] for item in json.loads(output.read_bytes()))

    baseline = statistics.median(bare)
    seconds = {size: statistics.median(each for each, _ in runs[size]) for size in SIZES}
    peak = {size: max(each for _, each in runs[size]) for size in SIZES}
    print(f"python -c pass: {baseline * 1000:.1f} ms")
    for size in SIZES:
        tally = ", ".join(f"{count} {band}" for band, count in sorted(bands[size].items()))
        print(
            f"{CANDIDATES} candidates, {size:,} notes: {seconds[size]:.2f} s, "
            f"{seconds[size] / baseline:.0f} x python -c pass, {peak[size]:.0f} MB ({tally})"
        )
    small, large = SIZES
    growth = seconds[large] / seconds[small]
    print(f"ten times the notes: {growth:.1f} x the time")
    print("targets: 200 x python -c pass; then 12 x the time and 500 MB")
    return int(seconds[small] > 200 * baseline or growth > 12 or peak[large] > 500)


if __name__ == "__main__":
    sys.exit(main())
