"""The cost of a call to `readfirst-hook`: in a fresh session, in a long one, and at the limits.

python -m benchmarks.hook
"""

import itertools
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import BARE, Run, Table, in_turn, installed, run
from benchmarks.transcripts import Generator
from tests.harness.sandbox import Sandbox
from tests.harness.session import Session
from tests.harness.steps import Use, bash, edit, read, write

ROUNDS = 200
TEXT = "".join(f"    total_{n} = add(total_{n - 1}, weight * {n})\n" for n in range(1, 501))
EVERYDAY = ("ls", "git status", "grep -rn total src 2>&1 | tail", "sed -n 1,60p a.py")
MEMORY_CAP = 512  # MB of address space


class Caller:
    """Sends one session's payloads to the installed command, and checks each answer."""

    def __init__(self, sandbox: Sandbox, name: str) -> None:
        self.sandbox, self.session = sandbox, Session(sandbox, name)
        self.env = sandbox.env | self.session.env
        self.command = [installed("readfirst-hook")]
        self.numbers = itertools.count()

    def cap_memory(self, megabytes: int) -> None:
        self.command = ["sh", "-c", f'ulimit -v {megabytes << 10}; exec "$0"', *self.command]

    def bare(self) -> Run:
        return run(BARE, env=self.env)

    def before(self, use: Use, expect: str = "") -> Run:
        call = self._call(use)
        if expect:  # a denial waits until the transcript has the call
            block = {"type": "tool_use", "id": call["tool_use_id"], "name": use.tool, "input": {}}
            self.session.log("assistant", message={"id": block["id"], "content": [block]})
        return self.send("PreToolUse", expect, **call)

    def after(self, use: Use, output: str) -> Run:
        return self.send("PostToolBatch", tool_calls=[{**self._call(use), "tool_response": output}])

    def read_new_file(self) -> Run:
        name = f"{self.session.name}-{next(self.numbers)}.py"
        self.sandbox.put(name, TEXT)
        lines = enumerate(TEXT.split("\n"), 1)
        return self.after(read(name), "\n".join(f"{n}\t{line}" for n, line in lines))

    def after_edit(self) -> Run:
        return self.after(edit("weight * 250)", f"{next(self.numbers)})"), "Done.")

    def send(self, event: str, expect: str = "", **fields: object) -> Run:
        done = run(self.command, self.session.payload(event, **fields), self.env)
        answer = json.loads(done.output or "{}").get("hookSpecificOutput", {})
        if answer.get("permissionDecision", "") != expect:
            raise SystemExit(f"expected {expect or 'a pass'}, but got {done.output!r}")
        return done

    def _call(self, use: Use) -> dict:
        arguments = dict(use.arguments)
        if "file_path" in arguments:
            arguments["file_path"] = str(self.sandbox / arguments["file_path"])
        call_id = f"toolu_bench_{next(self.numbers)}"
        return {"tool_name": use.tool, "tool_input": arguments, "tool_use_id": call_id}


def compare(table: Table, name: str, job, baseline, target: float = 0) -> None:
    job()  # lets an installer that compiled no bytecode catch up
    base, own = in_turn(ROUNDS, baseline, job)
    note = f"{own.seconds * 1000:.1f} ms against {base.seconds * 1000:.1f} ms"
    table.row(name, own.seconds / base.seconds, "x", target, note)


def passes(table: Table, caller: Caller) -> None:
    caller.session.do(read())
    compare(table, "record a Read of 500 lines", caller.read_new_file, caller.bare, 1.3)
    jobs = {
        "pass an Edit of 500 lines": partial(caller.before, edit("weight * 250)")),
        "pass a Write of 500 lines": partial(caller.before, write(content=TEXT)),
        "record an Edit": caller.after_edit,
    }
    for name, job in jobs.items():
        compare(table, name, job, caller.bare, 1.5)


def checks(table: Table, caller: Caller) -> None:
    """Writes that the checks for dropped tests and placeholders look at, and a turn's end."""
    commented = TEXT + "".join(f"# The rest of step {n} is unchanged by this.\n" for n in range(50))
    tests = "".join(f"def test_{n}():\n    assert add({n}, 0) == {n}\n\n" for n in range(150))
    for name, text in {"tests/helpers.py": TEXT, "tests/test_a.py": tests}.items():
        caller.session.do(read(caller.sandbox.put(name, text)))
    no_tests = partial(caller.before, write("tests/helpers.py", commented))
    compare(table, "pass a Write with no tests and 50 new comments", no_tests, caller.bare, 1.5)
    with_tests = partial(caller.before, write("tests/test_a.py", tests + "# done\n"))
    compare(table, "pass a Write of 150 tests", with_tests, caller.bare)
    compare(
        table, "end a turn that changed nothing", partial(caller.send, "Stop"), caller.bare, 1.3
    )


def commands(table: Table, caller: Caller) -> None:
    for command in EVERYDAY:
        compare(table, f"pass `{command}`", partial(caller.before, bash(command)), caller.bare, 1.3)
    status = "On branch main\nChanges not staged for commit:\n\tmodified:   a.py\n"
    record = partial(caller.after, bash("git status"), status)
    compare(table, "record the output of `git status`", record, caller.bare, 1.3)
    parsed = partial(caller.before, bash("cd . && echo done > a.py"))
    compare(table, "pass a command that needs the parser", parsed, caller.bare)
    typed = partial(caller.before, bash("python3 -c \"open('new.py', 'w').write('x')\""))
    compare(table, "pass typed Python that writes a file", typed, caller.bare, 6)
    for event in ("SessionStart", "SessionEnd"):
        compare(table, f"{event} with nothing to do", partial(caller.send, event), caller.bare)


def long_session(table: Table, sandbox: Sandbox, fresh: Caller) -> None:
    caller = Caller(sandbox, "long")
    caller.session.keeps_transcript = False
    for number in range(10_000):
        caller.session.do(read(sandbox.put(f"old/{number}.py", f"number = {number}\n" * 20)))
    caller.session.keeps_transcript = True
    Generator(str(sandbox.project)).write(caller.session.transcript, 200 * 2**20)
    deny = partial(caller.before, write("unread.py"), "deny")
    first = deny()
    table.row("first catch-up", first.seconds, "s", note=f"{first.megabytes:.0f} MB")
    in_fresh = partial(fresh.before, write("unread.py"), "deny")
    compare(table, "a later denial, against one in a fresh session", deny, in_fresh, 1.2)
    passes(table, caller)


def limits(table: Table, sandbox: Sandbox) -> None:
    caller = Caller(sandbox, "limits")
    caller.cap_memory(MEMORY_CAP)
    sandbox.put("within.txt", "".join(f"{n:>31}\n" for n in range(499_999)))
    with sandbox.put("huge.txt", TEXT).open("r+b") as file:
        file.truncate(2 << 30)
    cases = {
        "a file just within the limits": (write("within.txt"), "ask"),
        "a file of 2 GB": (write("huge.txt"), "ask"),
        "a payload of 30 MB": (write("new.txt", "x" * (30 << 20)), ""),
        "a payload of 200 MB": (write("new.txt", "x" * (200 << 20)), "ask"),
        "a command of 1 MB": (bash("echo x > new.txt; " * 60_000), ""),
        "a command nested 1,000 deep": (bash("( " * 1000 + "echo > new.txt" + " )" * 1000), ""),
    }
    for name, (use, expect) in cases.items():
        [done] = in_turn(5, partial(caller.before, use, expect))
        table.row(name, done.seconds, "s", note=f"answer: {expect or 'pass'}")


def main() -> int:
    table = Table()
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder))
        sandbox.put("a.py", TEXT)
        sandbox.put("unread.py", TEXT)
        fresh = Caller(sandbox, "fresh")
        print("A fresh session, against `python -c pass`")
        passes(table, fresh)
        checks(table, fresh)
        commands(table, fresh)
        compare(table, "a denial", partial(fresh.before, write("unread.py"), "deny"), fresh.bare)
        print("\n10,000 files in the ledger, and a transcript of 200 MB")
        long_session(table, sandbox, Caller(sandbox, "also-fresh"))
        if sys.platform == "linux":
            print(f"\nAt and past the limits, with {MEMORY_CAP} MB of address space")
            limits(table, sandbox)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
