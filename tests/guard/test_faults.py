"""No fault lets a blind Write through in silence, or locks the agent out for good."""

import errno
import json
import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from readfirst.guard import checks
from readfirst.quick.system.shims import fingerprint
from tests.harness.sandbox import ROOT, SCRIPTS
from tests.harness.session import Session
from tests.harness.steps import bash, edit, lines, read, write

DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbled": lambda data: random.Random(0).randbytes(len(data)),
    "of the wrong shape": lambda data: b'\n{"v":1,"path":7,"id":[],"offset":"x","watch":3}\n[1]',
    "from a newer version": lambda data: data.replace(b'"v":1', b'"v":2'),
}


def view(session, path, first, last):
    output = "\n".join(f"{n}\tline {n} ends here" for n in range(first, last + 1))
    call = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": output}
    return session.payload("PostToolBatch", tool_calls=[call])


def test_32_hooks_at_once_lose_no_view(session, sandbox):
    session.keeps_transcript = False
    sandbox.put("a.py", lines(32 * 500))
    chunks = [view(session, "a.py", n * 500 + 1, n * 500 + 500) for n in range(32)]
    with ThreadPoolExecutor(32) as pool:
        assert {(done.returncode, done.err) for done in pool.map(session.hook, chunks)} == {(0, "")}
    assert session.do(write()) == "passes"


def test_a_hook_killed_at_any_moment_spoils_nothing(session, sandbox):
    rng = random.Random(0)
    sandbox.put("b.py", lines(3000))
    session.do(read())
    blind = session.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "b.py"})
    for _ in range(40):
        data = rng.choice([view(session, "b.py", 1, rng.randint(1, 2999)), blind])
        env = sandbox.env | session.env
        with subprocess.Popen(
            SCRIPTS / "readfirst-hook", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=env
        ) as hook:
            hook.stdin.write(data)
            hook.stdin.close()
            time.sleep(rng.uniform(0, 0.004 if data is not blind else 0.08))
            hook.kill()
    outcomes = session.all(write(), write("b.py"), read("b.py"), write("b.py"))
    assert outcomes == ["passes", "deny", "passes", "passes"]


def test_a_write_torn_at_any_byte_spoils_only_itself(sandbox):
    sandbox.put("a.py", "one\ntwo\n")
    session = Session(sandbox, keeps_transcript=False)
    session.do(read(limit=1))
    [log] = sandbox.state.glob("sessions/*/main/files/*")
    record = log.read_bytes()
    for length in range(len(record)):
        sandbox.put("a.py", "one\ntwo\n")
        log.write_bytes(record + record[:length])
        assert session.all(write(), read(offset=2), write()) == ["deny", "passes", "passes"]


@pytest.mark.parametrize("which", ["*.jsonl", "files/*", "context.jsonl", "cursor.jsonl"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ledger_falls_back_to_the_transcript(session, sandbox, damage, which):
    sandbox.put("b.py", "b\n")
    assert session.all(read(), write("b.py"), write("b.py")) == ["passes", "deny", "deny"]
    for log in sandbox.state.rglob(which):
        log.write_bytes(DAMAGE[damage](log.read_bytes()))
    assert sandbox.json("status")["version"] == 1
    assert session.all(write("b.py"), write()) == ["deny", "passes"]
    assert session.all(read("b.py"), write("b.py")) == ["passes"] * 2


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ledger_and_no_transcript_cost_one_read(session, sandbox, damage):
    session.keeps_transcript = False
    session.do(read())
    for log in sandbox.state.rglob("*.jsonl"):
        log.write_bytes(DAMAGE[damage](log.read_bytes()))
    assert session.all(write(), read(), write()) == ["deny", "passes", "passes"]


@pytest.fixture(params=[errno.EROFS, errno.ENOSPC, "in the way"])
def break_state(request, sandbox, monkeypatch):
    """Root may write anywhere, so the errors are raised where the system would raise them."""

    def refuse(*_):
        raise OSError(request.param, os.strerror(request.param))

    def now():
        if request.param == "in the way":
            shutil.rmtree(sandbox.state.parent, ignore_errors=True)
            sandbox.state.parent.touch()
        else:
            for name in ("write",) if request.param == errno.ENOSPC else ("open", "mkdir", "utime"):
                monkeypatch.setattr(os, name, refuse)

    yield now
    monkeypatch.undo()


def test_an_unwritable_ledger_falls_back_to_the_transcript_and_says_so(session, break_state):
    break_state()
    assert "cannot keep its ledger" in session.send("SessionStart")["systemMessage"]
    assert session.do(write()) == "deny"
    assert "cannot keep its ledger" in session.answer["systemMessage"]
    assert session.all(read(), write()) == ["passes"] * 2


def test_an_unwritable_ledger_does_not_miss_a_compaction(session, break_state):
    session.do(read())
    break_state()
    session.compact()
    assert session.all(write(), edit("line 3 ")) == ["deny", "passes"]


def test_with_neither_ledger_nor_transcript_the_user_is_asked(session, break_state):
    session.keeps_transcript = False
    break_state()
    assert session.all(read(), write(), write("new.py")) == ["passes", "ask", "passes"]


@pytest.mark.posix
def test_without_a_home_the_ledger_goes_to_a_private_temp_folder(session, sandbox):
    session.in_process = session.keeps_transcript = False
    session.env |= {"HOME": None, "XDG_STATE_HOME": None, "TMPDIR": str(sandbox.base)}
    assert session.all(write(), bash(": > a.py"), read(), write()) == ["deny"] * 2 + ["passes"] * 2
    assert (sandbox.base / f"readfirst-{os.getuid()}").stat().st_mode & 0o077 == 0


def test_a_transcript_that_never_appears_still_gets_an_answer(session, sandbox):
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "tool_use_id": "t"}
    assert session.send("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_fault_while_judging_asks_the_user(session, monkeypatch):
    monkeypatch.setattr(checks, "CHECKS", [lambda _: 1 / 0])
    assert session.do(write()) == "ask"
    assert "ZeroDivisionError" in session.reason


def test_a_catch_up_resumes_where_the_last_one_ended(session, sandbox):
    sandbox.put("b.py", "b\n")
    session.log("system", padding=" " * 400)
    session.all(read(limit=1), write(), write())
    shown = {"type": "edited_text_file", "filename": str(sandbox / "b.py"), "snippet": "1\tb"}
    with session.transcript.open("r+") as file:  # a second scan from the start would find this
        file.write(json.dumps({"type": "attachment", "attachment": shown}) + "\n")
    assert session.do(write("b.py")) == "deny"
    next(sandbox.state.rglob("cursor.jsonl")).unlink()
    assert session.do(write("b.py")) == "passes"


@pytest.mark.posix
def test_state_in_format_1_is_read(sandbox):
    """Every later release must open this as it stands."""
    path = sandbox.put("a.py", "one\ntwo\nthree\n")
    shutil.copytree(ROOT / "tests/guard/format-1", folder := sandbox.state / "sessions/old/main")
    record = (folder / "files/a.jsonl").read_text().replace("PATH", str(path))
    (folder / f"files/{fingerprint(str(path).casefold())}.jsonl").write_text(record)
    session = Session(sandbox, "old", keeps_transcript=False)
    [file] = sandbox.json("status", "--session", "old")["files"]
    assert (file["state"], file["seen"]) == ("partial", [[1, 1]])
    assert session.all(edit("two"), edit("three")) == ["passes", "deny"]


def test_a_compaction_that_cannot_be_recorded_is_reported(session, break_state):
    break_state()
    assert "cannot keep" in session.send("SessionStart", source="compact")["systemMessage"]


def test_lost_views_are_rebuilt_although_the_cursor_survives(session, sandbox):
    sandbox.put("b.py", "b\n")
    session.all(read(), write("b.py"), write("b.py"))
    shutil.rmtree(next(sandbox.state.rglob("files")))
    assert session.do(write()) == "passes"
