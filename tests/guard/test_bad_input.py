import json
import os
import random

import pytest

from readfirst.quick.client.payload import BadPayload
from tests.harness.session import Session
from tests.harness.steps import edit, read, write


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b'{"hook_event_name": "PreTo', "not JSON"),
        (b"\xff\x00garbage\n\x1b", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "no hook_event_name"),
        (b'{"hook_event_name": 3}', "no hook_event_name"),
        (b'{"hook_event_name": "PostToolBatch"}', "tool_calls"),
        (
            b'{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 1}',
            "names no file",
        ),
    ],
    ids=range(8),
)
def test_a_payload_that_makes_no_sense_gets_one_line_and_exit_1(session, data, cause):
    done = session.hook(data)
    assert (done.returncode, done.out, done.err.count("\n")) == (1, "", 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("NewEvent", {}),
        ("PreToolUse", {"tool_name": "NewTool", "tool_input": {"file_path": "a.py"}}),
        ("PostToolUse", {"tool_name": "NewTool"}),
        ("PostToolBatch", {"tool_calls": [None, {"tool_name": "Read", "tool_response": 3}]}),
        ("SessionEnd", {"new_field": [1]}),
    ],
)
def test_what_is_unknown_is_ignored(session, event, fields):
    done = session.hook(session.payload(event, **fields))
    assert (done.returncode, done.out, done.err) == (0, "", "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_may_have_a_byte_order_mark(session, encoding):
    session.keeps_transcript = False
    data = session.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
    assert '"deny"' in session.hook(data.decode().encode(encoding)).out


@pytest.mark.parametrize(
    "name", ["../../../escape", "/tmp/x/..", "..", "", "a\0b", "x" * 5000, "\ud800"], ids=ascii
)
def test_any_session_id_stays_inside_the_state_folder(sandbox, name):
    sandbox.put("a.py", "text\n")
    session = Session(sandbox, keeps_transcript=False)
    session.name = name
    assert session.all(write(), read(), write()) == ["deny", "passes", "passes"]
    session.send("SessionStart", agent_id=name)
    session.send("SessionEnd")
    files = {path for path in sandbox.base.rglob("*") if path.is_file()} - {sandbox / "a.py"}
    assert files
    assert all(path.is_relative_to(sandbox.state) for path in files)


@pytest.mark.posix
@pytest.mark.parametrize(
    "path", ["folder", "fifo", "/dev/zero", "/dev/null", "loop", "a\0b", "x" * 9000], ids=range(7)
)
def test_a_path_with_no_text_to_lose_passes_and_never_hangs(session, sandbox, path):
    sandbox.shell("mkdir folder; mkfifo fifo; ln -s loop loop")
    session.in_process = False
    for tool, arguments in (
        ("Write", {"file_path": path}),
        ("Bash", {"command": f"echo > {path}"}),
    ):
        assert session.send("PreToolUse", tool_name=tool, tool_input=arguments) == {}
    calls = [
        {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": "1\tx"},
        {
            "tool_name": "Bash",
            "tool_input": {"command": f"cat {path}"},
            "tool_response": f"{path}:1:x",
        },
    ]
    assert session.send("PostToolBatch", tool_calls=calls) == {}


@pytest.mark.posix
def test_a_fifo_for_a_transcript_or_a_config_is_not_opened(session, sandbox):
    (sandbox / ".claude").mkdir()
    os.mkfifo(session.transcript)
    os.mkfifo(sandbox / ".claude/readfirst.toml")
    data = session.payload(
        "PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"}, tool_use_id="t"
    )
    assert '"deny"' in session.hook(data).out


def test_a_payload_past_the_limit_asks_the_user(session):
    arguments = {"file_path": "a.py", "content": "x" * (33 << 20)}
    done = session.hook(session.payload("PreToolUse", tool_name="Write", tool_input=arguments))
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert answer["permissionDecision"] == "ask"
    assert "larger than 32 MB" in answer["permissionDecisionReason"]


def test_no_field_of_the_wrong_type_lets_a_blind_edit_through(session):
    rng = random.Random(1)
    session.keeps_transcript = False
    for _ in range(200):
        arguments = dict(edit("line 3 ").arguments, edits=[{"old_string": "line"}])
        arguments[rng.choice([*arguments, "replace_all"])] = rng.choice(
            [None, 7, [], [3], {}, "\ud800"]
        )
        tool = rng.choice(["Edit", "MultiEdit"])
        try:
            answer = session.send("PreToolUse", tool_name=tool, tool_input=arguments)
        except BadPayload:
            continue
        harmless = arguments["file_path"] != "a.py" or (
            tool == "MultiEdit" and not arguments["edits"]
        )
        assert harmless or answer["hookSpecificOutput"]["permissionDecision"] in ("deny", "ask")
