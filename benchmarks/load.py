"""Sessions that are built to make a hook call slow, each at two sizes and under a memory cap.

python -m benchmarks.load
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.caller import Caller
from benchmarks.timing import Run, Table, in_turn
from tests.harness.sandbox import Sandbox
from tests.harness.steps import bash, edit, read, write

ROUNDS = 15
MB = 2**20
MEMORY_CAP = 512  # MB of address space
TEXT = "".join(f"    total_{n} = add(total_{n - 1}, weight * {n})\n" for n in range(1, 501))
COMMIT = 'git commit -m "Fix it\n\nCo-Authored-By: Claude <noreply@example.com>"'


def add_tables(sandbox: Sandbox, count: int) -> list[str]:
    """Make CSV files of 11 MB. They are links to one, which the hook cannot tell."""
    rows = "".join(f"{number:08},x,{number * 7:020}\n" for number in range(11 * MB // 32))
    names = [f"data/{number}.csv" for number in range(count)]
    first = sandbox.put(names[0], rows)
    for name in names[1:]:
        (sandbox / name).hardlink_to(first)
    return names


def denial_after(caller: Caller, command: str, output: str, times: int) -> Run:
    """Time the first denial, which has to catch up on all the commands."""
    for _ in range(times):
        caller.session.do(bash(command), output)
    return caller.before(write("unread.py"), "deny")


def greps_of_tables(caller: Caller, scale: int) -> Run:
    output = "\n".join(f"{name}:360448" for name in add_tables(caller.sandbox, 10))
    return denial_after(caller, "grep -c x data/*.csv", output, 60 * scale)


def one_line_about_many_tables(caller: Caller, scale: int) -> Run:
    add_tables(caller.sandbox, 40 * scale)
    command = bash("du -ch data/*.csv | tail -1")
    return in_turn(ROUNDS, partial(caller.after, command, "440M\ttotal"))[0]


def greps_of_a_lock_file(caller: Caller, scale: int) -> Run:
    caller.sandbox.put("uv.lock", "".join(f"package-{n:023}\n" for n in range(MB // 32)))
    output = f"package-{7:023}"
    return denial_after(caller, f"grep {output} uv.lock", output, 500 * scale)


def edits_of_one_file(caller: Caller, scale: int) -> Run:
    caller.session.keeps_transcript = False
    caller.session.all(read(), edit("weight * 250)", "step 0)"))
    count = 400 * scale
    for number in range(count):
        caller.session.do(edit(f"step {number})", f"step {number + 1})"))
    return in_turn(ROUNDS, partial(caller.before, edit(f"step {count})")))[0]


def commit_with_an_address(caller: Caller, scale: int) -> Run:
    return in_turn(ROUNDS, partial(caller.before, bash(" && ".join([COMMIT] * scale))))[0]


def fresh_denial(caller: Caller, scale: int) -> Run:
    return denial_after(caller, "ls", "a.py", scale)


CASES = {
    "a denial in a fresh session": fresh_denial,
    "a denial after 60 greps of ten 11 MB files": greps_of_tables,
    "one line of output about 40 such files": one_line_about_many_tables,
    "a denial after 500 greps of a 1 MB file": greps_of_a_lock_file,
    "an Edit after 400 Edits of its file": edits_of_one_file,
    "`git commit` with an e-mail address": commit_with_an_address,
}


def main() -> int:
    table = Table()
    for name, case in CASES.items():
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                sandbox = Sandbox(Path(folder))
                sandbox.put("a.py", TEXT)
                sandbox.put("unread.py", TEXT)
                caller = Caller(sandbox, "load")
                caller.cap_memory(MEMORY_CAP)
                done = case(caller, scale)
                [bare] = in_turn(ROUNDS, caller.bare)
            note = f"{done.seconds * 1000:.0f} ms"
            table.row(f"{name}, x{scale}", done.seconds / bare.seconds, "x", note=note)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
