"""Time and peak memory of `readfirst dedup` on generated memory.

python -m benchmarks.dedup
"""

import itertools
import json
import random
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.timing import BARE, Run, Table, in_turn, installed, run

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


def dedup(folder: Path) -> Run:
    candidates = str(folder / "candidates.json")
    return run([installed("readfirst"), "dedup", candidates, "--memory", str(folder)])


def bands(done: Run) -> str:
    found = Counter(item["overlap_band"] for item in json.loads(done.output))
    return ", ".join(f"{count} {band}" for band, count in sorted(found.items()))


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            generate(folder, size)
        dedup(folders[0])  # lets an installer that compiled no bytecode catch up
        jobs = (partial(dedup, folder) for folder in folders)
        bare, small, large = in_turn(7, partial(run, BARE), *jobs)
    table = Table()
    name = f"{CANDIDATES} candidates, {SIZES[0]:,} notes, against `python -c pass`"
    table.row(name, small.seconds / bare.seconds, "x", 200, f"{small.seconds:.2f} s")
    table.row("its memory", small.megabytes, "MB", note=bands(small))
    name = f"{SIZES[1]:,} notes, against {SIZES[0]:,}"
    table.row(name, large.seconds / small.seconds, "x", 12, f"{large.seconds:.2f} s")
    table.row("its memory", large.megabytes, "MB", 500, bands(large))
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
