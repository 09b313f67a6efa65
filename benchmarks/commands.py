"""What the hook costs before a shell command, with and without typed Python in it.

    python -m benchmarks.commands [--rounds N]

This checkout and a released commit are installed by pip. Each figure is the median time of the
PreToolUse process in a small repository, taken in turn with its baseline: the released commit for
a command with no inline code, and `python -c pass` for typed Python. Every command must pass.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.builds import RELEASED, install_checkout, install_commit
from benchmarks.caller import Caller
from benchmarks.timing import Run, Table, in_turn, run
from tests.harness.sandbox import Sandbox
from tests.harness.steps import bash, lines, read

SAME_COST = 1.1  # leaves room for noise
TYPED_PYTHON = 6
PLAIN = ("git status", "grep -rn line . | head", "python -m pytest -q", "echo done > new.txt")
NEW_FILE = "open('new.py', 'w').write('x')\n"
IN_PLACE = """from pathlib import Path
path = Path("a.py")
path.write_text(path.read_text().replace("line 7 ", "row 7 "))
"""
SCRIPTS = {
    "that only prints": "print(6 * 7)\n",
    "that writes a new file": NEW_FILE,
    "that changes a file in place": IN_PLACE,
    "that overwrites a seen file": "open('a.py', 'w').write('x')\n",
}
HARD_SCRIPTS = {
    "of 1 MB": "value = 1\n" * 105_000 + NEW_FILE,
    "nested 1,000 deep": f"value = {'[' * 1000}{']' * 1000}\n{NEW_FILE}",
    "that does not parse": f"def (:\n{NEW_FILE}",
}


def start_session(folder: Path, commands: Path) -> Caller:
    """Start a session that has read a.py."""
    sandbox = Sandbox(Path(tempfile.mkdtemp(dir=folder)))
    sandbox.put("a.py", lines(100))
    sandbox.shell("git init -q && git add -A")
    sandbox.shell("git -c user.name=Dev -c user.email=dev@example.com commit -qm start")
    caller = Caller(sandbox, "commands", str(commands / "readfirst-hook"))
    numbered = enumerate(lines(100).split("\n"), 1)
    caller.after(read("a.py"), "\n".join(f"{number}\t{line}" for number, line in numbered))
    return caller


def before(caller: Caller, command: str) -> Run:
    """Time the hook before a command. The call is then ended, so that none pile up."""
    done = caller.before(bash(command))
    caller.after(bash(command))
    if done.output:
        raise SystemExit(f"expected silence, but got {done.output!r}")
    return done


def heredoc(script: str) -> str:
    return f"python3 - <<'PY'\n{script}PY"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--released", default=RELEASED, metavar="COMMIT")
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    table = Table()

    def compare(name: str, command: str, baseline: Callable[[], Run], target: float = 0) -> None:
        base, own = in_turn(options.rounds, baseline, partial(before, checkout, command))
        note = f"{own.seconds * 1000:.1f} ms against {base.seconds * 1000:.1f} ms"
        table.row(name, own.seconds / base.seconds, "x", target, note)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = install_checkout()
        checkout = start_session(folder, commands)
        released = start_session(folder, install_commit(options.released))
        print(f"No inline code, against {options.released}")
        for command in PLAIN:
            compare(f"`{command}`", command, partial(before, released, command), SAME_COST)
        print("\nTyped Python, against `python -c pass`")
        bare = partial(run, [str(commands / "python"), "-c", "pass"], env=checkout.env)
        for title, script in SCRIPTS.items():
            compare(f"a script {title}", heredoc(script), bare, TYPED_PYTHON)
        for title, script in HARD_SCRIPTS.items():
            compare(f"a script {title}", heredoc(script), bare)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
