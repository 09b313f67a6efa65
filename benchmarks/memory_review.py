"""What a long history adds to `readfirst memory` on 200 notes.

    python -m benchmarks.memory_review [--commits N] [FOLDER ...]

The notes come from these memory folders, or else are generated. Each names a file that one of the
commits then moves. The baseline is the same notes with no repository.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.memory_save import NOTES, environment, notes
from benchmarks.timing import Run, Table, in_turn, installed, run

FILES = 2_000


def source(number: int) -> str:
    return f"src/part{number % 40}/module{number}.py"


def history(texts: dict[str, bytes], commits: int) -> bytes:
    """Write a stream for `git fast-import`: the notes and sources, edits, and then the moves."""
    chance = random.Random(0)

    def put(name: str, data: bytes) -> bytes:
        return b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(data), data)

    def code(number: int) -> bytes:
        lines = (f"value{number}_{line} = {chance.random()}\n" for line in range(10))
        return put(source(number), "".join(lines).encode())

    first = [put(name, text) for name, text in texts.items()] + list(map(code, range(FILES)))
    changes = [b"".join(first)]
    changes += [code(chance.randrange(FILES)) for _ in range(commits - NOTES - 1)]
    changes += [f"R {source(number)} lib/{number}.py\n".encode() for number in range(NOTES)]
    header = b"commit refs/heads/main\ncommitter a <a@example.com> %d +0000\ndata 0\n"
    return b"".join(header % (1_700_000_000 + at) + each for at, each in enumerate(changes))


def review(project: Path) -> Run:
    return run([installed("readfirst"), "memory", "--json"], env=environment(project))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("folders", nargs="*", metavar="FOLDER")
    args = parser.parse_args()
    texts = {
        f".claude/memory/{number}.md": text + f"\n\nSee `{source(number)}`.\n".encode()
        for number, text in enumerate(notes(args.folders))
    }
    with tempfile.TemporaryDirectory() as scratch:
        plain, repository = Path(scratch, "plain"), Path(scratch, "repository")
        (plain / ".claude" / "memory").mkdir(parents=True)
        for name, text in texts.items():
            (plain / name).write_bytes(text)
        subprocess.run(["git", "init", "-q", "-b", "main", repository], check=True)
        git = partial(subprocess.run, cwd=repository, check=True)
        git(["git", "fast-import", "--quiet"], input=history(texts, args.commits))
        git(["git", "checkout", "-q", "main"])
        alone, with_history = in_turn(5, partial(review, plain), partial(review, repository))
    problems = json.loads(with_history.output)["problems"]
    if sum(problem["kind"] == "stale_path" for problem in problems) != NOTES:
        raise SystemExit("not every note was found to be stale")
    table = Table()
    name = f"{NOTES} notes and {args.commits:,} commits, against none"
    times = f"{with_history.seconds:.2f} s against {alone.seconds:.2f} s"
    table.row(name, with_history.seconds / alone.seconds, "x", 2, times)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
