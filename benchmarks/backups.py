"""The cost of backups in a large repository, beside `git status` and jj.

python -m benchmarks.backups [PATH_TO_JJ]
"""

import itertools
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.timing import BARE, Run, Table, in_turn, installed, run
from tests.harness.sandbox import Sandbox
from tests.harness.session import Session
from tests.harness.steps import read
from tests.history.agent import commit_files

SIZES = (5_000, 50_000)
CHANGED = 20
ROUNDS, FIRST_ROUNDS = 40, 5
MAKE = {"tool_name": "Bash", "tool_input": {"command": "make test"}}


def text(number: int) -> str:
    return "".join(f"    total_{n} = add(total_{n - 1}, weight * {number})\n" for n in range(100))


def name(number: int) -> str:
    return f"src/package{number // 1000}/module{number // 25}/file{number}.py"


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


class Project:
    """A repository with a few changed files, and the commands that are timed in it."""

    def __init__(self, folder: Path, size: int) -> None:
        self.sandbox = Sandbox(folder)
        self.session = Session(self.sandbox, keeps_transcript=False)
        self.env = self.sandbox.env | self.session.env
        self.store = self.sandbox.state / "backups"
        self.numbers = itertools.count()
        self.call_id = ""
        self.sandbox.shell("git init -q && git config gc.auto 0")  # or it runs in the background
        commit_files(self.sandbox, {name(number): text(number) for number in range(size)})
        time.sleep(2)  # git reads a file again for as long as it is as new as the index
        for number in range(0, size, size // CHANGED):
            self.sandbox.put(name(number), text(number) + "changed = True\n")
        self.sandbox.shell("git gc -q && git status")

    def bare(self) -> Run:
        return run(BARE, env=self.env)

    def status(self) -> Run:
        return run(["git", "-C", str(self.sandbox.project), "status"], env=self.env)

    def hook(self, event: str, **fields: object) -> Run:
        done = run([installed("readfirst-hook")], self.session.payload(event, **fields), self.env)
        if done.output:
            raise SystemExit(f"expected silence, but got {done.output!r}")
        return done

    def before(self, call: dict = MAKE) -> Run:
        self.call_id = f"toolu_{next(self.numbers):024}"
        return self.hook("PreToolUse", **call, tool_use_id=self.call_id)

    def after(self, call: dict = MAKE) -> Run:
        done = {**call, "tool_use_id": self.call_id, "tool_response": "ok"}
        return self.hook("PostToolBatch", tool_calls=[done])

    def first(self) -> Run:
        shutil.rmtree(self.store, ignore_errors=True)
        return self.before()

    def edit(self) -> dict:
        old = {"old_string": "total_50 =", "new_string": "total_50  ="}
        path = str(self.sandbox / name(0))
        return {"tool_name": "Edit", "tool_input": {"file_path": path, **old}}

    def after_edit(self) -> Run:
        """Give the file a version that the store lacks, which the next Edit finds there."""
        self.sandbox.put(name(0), text(0) + f"edits = {next(self.numbers)}\n")
        return self.after(self.edit())


def row(table: Table, title: str, own: Run, base: float, target: float = 0) -> None:
    note = f"{own.seconds * 1000:.1f} ms against {base * 1000:.1f} ms"
    table.row(title, own.seconds / base, "x", target, note)


def beside_baseline(project: Project, rounds: int, *jobs: Callable[[], Run]) -> tuple[float, list]:
    """Time the jobs in turn with `python -c pass` and `git status`, whose sum comes first."""
    bare, status, *runs = in_turn(rounds, project.bare, project.status, *jobs)
    return bare.seconds + status.seconds, runs


def commands(table: Table, project: Project) -> None:
    project.before()  # lets an installer that compiled no bytecode catch up
    base, [first] = beside_baseline(project, FIRST_ROUNDS, project.first)
    row(table, "before the first command that may write", first, base, 4)
    project.after()
    table.row("the store after the first command", megabytes(project.store), "MB")
    base, [before, after] = beside_baseline(project, ROUNDS, project.before, project.after)
    row(table, "before a later one", before, base, 1.3)
    row(table, "after it", after, base, 1.3)
    row(table, "both together", after._replace(seconds=before.seconds + after.seconds), base)


def fast_path(table: Table, project: Project) -> None:
    project.session.do(read(name(0)))
    status = {"tool_name": "Bash", "tool_input": {"command": "git status"}}
    jobs = {
        "before a read-only command": (partial(project.before, status), 1.3),
        "after it": (partial(project.after, status), 1.3),
        "before an Edit": (partial(project.before, project.edit()), 1.5),
        "after the Edit": (project.after_edit, 1.5),
    }
    bare, *runs = in_turn(2 * ROUNDS, project.bare, *(job for job, _ in jobs.values()))
    for (title, (_, target)), own in zip(jobs.items(), runs, strict=True):
        row(table, f"{title}, against `python -c pass`", own, bare.seconds, target)


def growth(table: Table, project: Project) -> None:
    start = megabytes(project.store)
    in_turn(1000, project.before, project.after)
    table.row("1,000 commands that change nothing add", megabytes(project.store) - start, "MB", 1)


def jujutsu(table: Table, project: Project, jj: str) -> None:
    """Time what a hook that runs `jj status` costs. Its first use includes `jj git init`."""
    top = str(project.sandbox.project)
    start = megabytes(project.sandbox / ".git")
    setup = run([jj, "--quiet", "git", "init", "--colocate", top], env=project.env)
    status = partial(run, [jj, "--quiet", "-R", top, "status"], env=project.env)
    first = status()
    added = megabytes(project.sandbox / ".jj") + megabytes(project.sandbox / ".git") - start
    table.row("jj: its store after the first command", added, "MB")
    base, [later] = beside_baseline(project, ROUNDS, status)
    row(table, "jj: the first command", first._replace(seconds=first.seconds + setup.seconds), base)
    row(table, "jj: a later one", later, base)


def main() -> int:
    table = Table()
    jj = sys.argv[1] if sys.argv[1:] else shutil.which("jj")
    for size in SIZES:
        print(f"\n{size:,} files, {CHANGED} changed, against `python -c pass` plus `git status`")
        with tempfile.TemporaryDirectory() as folder:
            project = Project(Path(folder), size)
            commands(table, project)
            if size == SIZES[0]:
                fast_path(table, project)
                growth(table, project)
            if jj:
                jujutsu(table, project, jj)
            else:
                print("jj is not installed, so its figures are left out")
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
