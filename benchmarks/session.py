"""What the hooks add to each call of a session in the real client, beside a release and jj.

    python -m benchmarks.session [--jj PATH] [--rounds N] [--files N ...]

A scripted model answers at once, with equal shares of Reads, Edits, read-only commands and other
commands. Half of the others change a file, and half, like a test run, change none. Each arm has its
own HOME and its own copy of a repository with 20 modified files:

- no hooks;
- this checkout and a released commit, each installed by pip and then by its `readfirst install`;
- a hook that runs `jj status` before each Edit and each command.

The arms play the session in turn, after a short one that is not timed. A call lasts from the
model's answer to the client's next request. Each call counts with its median over the rounds, as
do the client's start and its end, which holds the Stop hook. "A call" is the whole session divided
by its calls, so work that moves to the start or the end still counts. The target is for that.
"""

import argparse
import json
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.builds import RELEASED, install_checkout, install_commit
from benchmarks.timing import Table
from tests.harness import client
from tests.harness.model import Model
from tests.harness.sandbox import SYSTEM_PATH, Sandbox
from tests.harness.steps import Use, bash, edit, read

TARGET = 0.85  # of what the released commit adds
MODIFIED = 20
CYCLES = 4  # of eight calls
KINDS = ("Read", "Edit", "read-only", "test run", "writes", "start", "end")
NO_HOOKS, CHECKOUT, JJ = "no hooks", "this checkout", "jj status"
COMMIT = "git -c user.name=Dev -c user.email=dev@example.com commit -qm start"


def file_name(number: int) -> str:
    return f"src/package{number // 1000}/module{number // 25}/file{number}.py"


def make_repository(sandbox: Sandbox, files: int) -> None:
    for number in range(files):
        sums = "".join(f"total_{n} = add(total_{n - 1}, weight * {number})\n" for n in range(100))
        sandbox.put(file_name(number), f"{sums}round = 0\n")
    sandbox.put("tools/test.sh", "echo 12 passed\n")
    sandbox.put("tools/generate.sh", 'echo "entry_$1 = $2" >> src/table.py\n')
    sandbox.put("src/table.py", "entry = 0\n")
    sandbox.shell(f"git init -q && git config gc.auto 0 && git add -A && {COMMIT} && git gc -q")


def copy_repository(origin: Sandbox, sandbox: Sandbox, files: int) -> None:
    sandbox.shell(f"git clone -q -c gc.auto=0 {shlex.quote(str(origin.project))} .")
    for number in range(files - MODIFIED, files):
        with (sandbox / file_name(number)).open("a") as file:
            file.write("modified = True\n")


def script(round_number: int, cycles: int) -> list[tuple[str, Use]]:
    """The calls of one session, each with its kind. Every round edits the same files."""
    calls = []
    for number in range(2 * cycles):
        name = file_name(number)
        calls.append(("Read", read(name)))
        calls.append(("Edit", edit("\nround = ", f"\nround = {round_number} + ", name)))
        if number % 2:
            calls.append(("read-only", bash(f"ls {Path(name).parent}")))
            calls.append(("writes", bash(f"sh tools/generate.sh {round_number} {number}")))
        else:
            calls.append(("read-only", bash(f"grep -n total_50 {name} | head")))
            calls.append(("test run", bash("sh tools/test.sh 2>&1 | tail")))
    return calls


class TimedModel(Model):
    """Notes when it answers, and does not read the project's files as the tests' model does."""

    def __init__(self, sandbox: Sandbox, steps: list[Use]) -> None:
        super().__init__(sandbox, steps)
        self.times: list[float] = []

    def reply(self, request: dict) -> tuple:
        if request.get("tools"):  # the client's side requests have none
            self.times.append(time.perf_counter())
        return super().reply(request)

    def _files(self) -> dict:
        return {}


def play(sandbox: Sandbox, calls: list[tuple[str, Use]]) -> list[float]:
    """Play one session. Returns the seconds of its start, of each call and of its end."""
    options = ("--model", "claude-opus-5", *client.FLAGS, "--allowedTools", client.TOOLS)
    with TimedModel(sandbox, [use for _, use in calls]) as model:
        start = time.perf_counter()
        done = client.command(sandbox, "-p", "go", *options, env={"ANTHROPIC_BASE_URL": model.url})
        end = time.perf_counter()
    failures = [outcome.text for outcome in model.outcomes.values() if outcome.failed]
    if done.returncode or failures or len(model.times) != len(calls) + 1:
        raise SystemExit(f"the session did not go as scripted: {failures or done.out[-2000:]}")
    if "readfirst:" in done.out:
        raise SystemExit(f"expected silence, but got {done.out.partition('readfirst:')[2][:500]}")
    return [later - earlier for earlier, later in pairwise([start, *model.times, end])]


def add_readfirst(sandbox: Sandbox, commands: Path) -> None:
    sandbox.env["PATH"] = f"{commands}:{SYSTEM_PATH}"
    sandbox.shell("readfirst install")


def add_jj(sandbox: Sandbox, jj: str) -> None:
    sandbox.shell(f"{shlex.quote(jj)} git init --colocate")
    hook = {"type": "command", "command": f"{shlex.quote(jj)} status >/dev/null 2>&1"}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Edit|Write|Bash", "hooks": [hook]}]}}
    sandbox.put(sandbox.home / ".claude" / "settings.json", json.dumps(settings))


def make_arms(folder: Path, files: int, builds: dict[str, Path], jj: str) -> dict[str, Sandbox]:
    origin = Sandbox(Path(tempfile.mkdtemp(dir=folder)))
    make_repository(origin, files)
    names = [NO_HOOKS, *builds, JJ] if jj else [NO_HOOKS, *builds]
    arms = {name: Sandbox(Path(tempfile.mkdtemp(dir=folder))) for name in names}
    for sandbox in arms.values():
        copy_repository(origin, sandbox, files)
    time.sleep(2)  # git reads a file again for as long as it is as new as the index
    for sandbox in arms.values():
        sandbox.shell("git status")
    for name, commands in builds.items():
        add_readfirst(arms[name], commands)
    if jj:
        add_jj(arms[JJ], jj)
    return arms


def measure(arms: dict[str, Sandbox], rounds: int) -> dict[str, dict[str, float]]:
    """For each arm, the milliseconds of a call and of each kind of call."""
    for sandbox in arms.values():
        play(sandbox, script(0, cycles=1))
    sessions = {name: [] for name in arms}
    for number in range(1, rounds + 1):
        for name, sandbox in arms.items():
            sessions[name].append(play(sandbox, script(number, CYCLES)))
    return {name: summarise(played) for name, played in sessions.items()}


def summarise(sessions: list[list[float]]) -> dict[str, float]:
    calls = [kind for kind, _ in script(0, CYCLES)]
    medians = [1000 * statistics.median(step) for step in zip(*sessions, strict=True)]
    by_kind = {kind: [] for kind in KINDS}
    for kind, median in zip(["start", *calls, "end"], medians, strict=True):
        by_kind[kind].append(median)
    means = {kind: statistics.mean(each) for kind, each in by_kind.items()}
    return {"a call": sum(medians) / len(calls), **means}


def report(table: Table, times: dict[str, dict[str, float]], released: str) -> None:
    base = times[NO_HOOKS]
    print(f"{'ms':<16}" + "".join(f"{column:>10}" for column in base))
    print(f"{NO_HOOKS:<16}" + "".join(f"{value:>10.0f}" for value in base.values()))
    added = {}
    for name, own in times.items():
        if name != NO_HOOKS:
            print(f"{name:<16}" + "".join(f"{own[kind] - base[kind]:>+10.0f}" for kind in base))
            added[name] = own["a call"] - base["a call"]
    table.row(
        f"added to a call, against {released}", added[CHECKOUT] / added[released], "x", TARGET
    )
    if JJ in added:
        table.row("added to a call, against jj", added[CHECKOUT] / added[JJ], "x")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--jj", default=shutil.which("jj"), help="without it, jj is left out")
    parser.add_argument("--released", default=RELEASED, metavar="COMMIT")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--files", type=int, nargs="+", default=[5_000, 50_000])
    options = parser.parse_args()
    if reason := client.missing():
        raise SystemExit(reason)
    table = Table()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        builds = {
            CHECKOUT: install_checkout(),
            options.released: install_commit(options.released),
        }
        for files in options.files:
            print(f"\n{files:,} files, {8 * CYCLES} calls, {options.rounds} rounds", flush=True)
            arms = make_arms(folder, files, builds, options.jj)
            times = measure(arms, options.rounds)
            for build in builds:
                if not any(arms[build].state.glob("backups/*")):
                    raise SystemExit(f"the hooks of {build} kept nothing, so they did not run")
            report(table, times, options.released)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
