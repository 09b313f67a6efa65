"""What the history costs beside many ignored files, with a long log, and for a large removal.

    python -m benchmarks.history [--rounds N] [--only ignored|log|removal]

Every hook call and command is a new process of this checkout, installed by pip. Times are medians,
and memory is the highest peak of a process or of a child of it. Linux gives no peak below that of
the benchmark itself, about 25 MB.

- Ignored files: both hooks of a command that may write, the first time and later.
- A long log: one turn of ten calls is recorded through the hook, and its records are repeated with
  new ids and earlier times. Each round adds such a turn, which loses a file, and then times `log`,
  `diff`, `undo`, and the end of a turn that changed nothing. The two lengths take turns.
- A removal: `rm -r` of an ignored folder, once. The undo has to bring every file back.
"""

import argparse
import hashlib
import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from benchmarks.builds import install_checkout
from benchmarks.caller import Caller
from benchmarks.timing import Run, Table, median, run
from tests.harness.sandbox import Sandbox
from tests.harness.steps import bash
from tests.history.agent import commit_files, prose

HOOK_MB, COMMAND_MB = 200, 100
COMMAND_TIMES = 15  # `python -c pass`
UNDO_GROWTH = 2
IGNORED = ((100, 1), (100, 100), (100_000, 1), (100_000, 1000))  # files, and their folders
SHORT_LOG, LONG_LOG = 1_000, 100_000
CALLS_IN_TURN, TURNS_IN_SESSION = 10, 20
REMOVED = 30_000
DAY = 24 * 60 * 60  # seconds


class Project(Caller):
    """A small repository in which data/ is ignored, and a session in it."""

    def __init__(self, folder: Path, commands: Path) -> None:
        super().__init__(Sandbox(folder), "history", str(commands / "readfirst-hook"))
        self.commands = commands
        sources = {f"{number}.py": prose(f"code{number}x") for number in range(CALLS_IN_TURN)}
        commit_files(self.sandbox, {".gitignore": "data/\n", **sources})

    def bare(self) -> Run:
        return run([str(self.commands / "python"), "-c", "pass"], env=self.env)

    def readfirst(self, *arguments: str) -> Run:
        with chdir(self.sandbox.project):
            return run([str(self.commands / "readfirst"), *arguments], env=self.env)

    def add_ignored(self, files: int, folders: int) -> None:
        for number in range(files):
            self.sandbox.put(f"data/{number % folders}/{number}.csv", f"{number},{number * 7}\n")

    def shell(self, command: str) -> tuple[Run, Run]:
        """Run a command between its two hooks, and time those."""
        before = self.before(bash(command))
        self.sandbox.shell(command)
        return before, self.after(bash(command))

    def play_turn(self) -> None:
        """Add a line to some files, and remove a note of the user's."""
        self.sandbox.put("notes.md", prose(f"note{self.turn}x"))
        for number in range(CALLS_IN_TURN - 1):
            self.shell(f"echo turn_{self.turn} = 1 >> {number}.py")
        self.shell("rm notes.md")
        expect(self.stop(), "discarded notes.md")


@contextmanager
def new_project(commands: Path) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), commands)
        yield project
        project.sandbox.shell("rm -rf data")  # in this process, it would raise every later peak


def expect(done: Run, text: str) -> Run:
    if text.encode() not in done.output:
        raise SystemExit(f"expected {text!r}, but got {done.output[:500]!r}")
    return done


def hook_row(table: Table, name: str, *hooks: Run) -> None:
    note = " + ".join(f"{each.seconds * 1000:,.0f}" for each in hooks)
    table.row(name, max(each.megabytes for each in hooks), "MB", HOOK_MB, f"{note} ms")


def ignored(table: Table, commands: Path, rounds: int) -> None:
    print("\nThe hooks before and after a command that may write")
    for files, folders in IGNORED:
        with new_project(commands) as project:
            project.add_ignored(files, folders)
            first, *later = (project.shell("sh -c true") for _ in range(rounds + 1))
        name = f"{files:,} ignored files, {files // folders:,} to a folder"
        hook_row(table, f"{name}: first", *first)
        hook_row(table, f"{name}: later", *map(median, zip(*later, strict=True)))


def repeated(records: list[dict], turn: int, start: int) -> Iterator[dict]:
    """Copy one turn's records as those of another, which began `turn` seconds after `start`."""
    text = json.dumps(records).replace('"toolu_', f'"toolu_{turn}_')
    for index, record in enumerate(json.loads(text)):
        short, turn_id = f"c{turn * len(records) + index:06x}", f"a{turn:06x}"
        moment = (start + turn) * 10**9 + index * 10**6
        ids = {"turn": turn_id, "prompt": f"earlier-{turn}"}
        session = {"session": f"session-{turn // TURNS_IN_SESSION}"}
        if record["kind"] == "turn":
            yield record | ids | {"at": ""}
        elif record["kind"] == "loss":
            yield record | session | {"id": short, "turns": [turn_id], "time": moment}
        else:
            yield record | session | ids | {"short": short, "started": moment, "ended": moment + 1}


def lengthen_log(project: Project, calls: int) -> None:
    """Write yesterday's log and marks, in the format of docs/formats.md."""
    project.play_turn()
    yesterday = int(time.time() // DAY - 1) * DAY
    for name in ("log", "marks"):
        [today] = project.sandbox.state.glob(f"backups/*/*/{name}/*")
        lines = filter(None, today.read_text().split("\n"))
        records = [json.loads(line.partition(" ")[2]) for line in lines]
        with today.with_name(time.strftime("%Y-%m-%d", time.gmtime(yesterday))).open("wb") as log:
            for turn in range(calls // CALLS_IN_TURN):
                for record in repeated(records, turn, yesterday):
                    data = json.dumps(record, separators=(",", ":")).encode()
                    checksum = hashlib.blake2b(data, digest_size=16).hexdigest().encode()
                    log.write(b"\n" + checksum + b" " + data)
    expect(project.readfirst("log", "--turn", "a000000"), "notes.md")


def time_commands(project: Project) -> dict[str, Run]:
    project.play_turn()
    runs = {
        "bare": project.bare(),
        "log": expect(project.readfirst("log"), "notes.md"),
        "log --turn last": expect(project.readfirst("log", "--turn", "last"), "notes.md"),
        "diff": expect(project.readfirst("diff"), "notes.md"),
        "undo": expect(project.readfirst("undo"), "notes.md"),
    }
    project.shell("ls")
    return runs | {"Stop after `ls`": project.stop()}


def long_log(table: Table, commands: Path, rounds: int) -> None:
    runs = {SHORT_LOG: defaultdict(list), LONG_LOG: defaultdict(list)}
    with new_project(commands) as short, new_project(commands) as long:
        projects = {SHORT_LOG: short, LONG_LOG: long}
        for calls, project in projects.items():
            lengthen_log(project, calls)
        for _ in range(rounds):
            for calls, project in projects.items():
                for name, done in time_commands(project).items():
                    runs[calls][name].append(done)
    for calls, by_name in runs.items():
        print(f"\n{calls:,} recorded calls, against `python -c pass`")
        bare = median(by_name.pop("bare"))
        for name, each in by_name.items():
            done = median(each)
            times, note = done.seconds / bare.seconds, f"{done.seconds * 1000:.0f} ms"
            if name.startswith(("log", "diff")):
                table.row(name, times, "x", COMMAND_TIMES, note)
                table.row("  its peak", done.megabytes, "MB", COMMAND_MB)
            else:
                table.row(name, times, "x", note=note)
    growth = median(runs[LONG_LOG]["undo"]).seconds / median(runs[SHORT_LOG]["undo"]).seconds
    table.row(f"undo, against that with {SHORT_LOG:,} calls", growth, "x", UNDO_GROWTH)


def removal(table: Table, commands: Path, _rounds: int) -> None:
    print(f"\n`rm -r` of {REMOVED:,} ignored files")
    with new_project(commands) as project:
        project.add_ignored(REMOVED, folders=300)
        before, after = project.shell("rm -r data")
        stop = expect(project.stop(), "discarded")
        undo = project.readfirst("undo")
        back = sum(1 for _ in project.sandbox.project.glob("data/*/*"))
    for name, done in {"before": before, "after": after, "Stop": stop, "undo": undo}.items():
        table.row(name, done.seconds, "s", note=f"{done.megabytes:.0f} MB")
    if back != REMOVED:
        raise SystemExit(f"the undo brought back only {back:,} files")


PARTS = {"ignored": ignored, "log": long_log, "removal": removal}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    table, commands = Table(), install_checkout()
    for name in [options.only] if options.only else PARTS:
        PARTS[name](table, commands, options.rounds)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
