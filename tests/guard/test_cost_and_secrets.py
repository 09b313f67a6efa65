"""A call's work is bounded, its answer is safe when the budget ends, and no secret is stored."""

import json

import pytest

from readfirst.quick.system import deadline
from tests.harness.steps import bash, edit, lines, read, write

pytestmark = pytest.mark.posix


def test_with_no_time_left_a_blind_write_is_denied_and_one_read_lifts_that(session, monkeypatch):
    session.guarded = False
    session.do(read())
    session.guarded = True
    monkeypatch.setattr(deadline, "SECONDS", 0)
    assert session.do(write()) == "deny"
    assert session.all(read(), write(), write("new.py")) == ["passes"] * 3


def test_a_view_of_a_file_too_large_to_compare_at_once_still_counts(session, sandbox):
    sandbox.put("big.lock", lines(60_000))
    session.do(bash("grep 'line 7 ends' big.lock"))
    edits = (edit(f"line {number} ends", path="big.lock") for number in (7, 8))
    assert session.all(*edits) == ["passes", "deny"]


@pytest.mark.parametrize("first_view", [read(), read(limit=5)])
def test_a_file_that_is_edited_very_often_keeps_its_state(session, first_view):
    session.all(first_view, edit("line 3 ends", "count 0;"))
    steps = [edit(f"count {number};", f"count {number + 1};") for number in range(200)]
    assert set(session.all(*steps)) == {"passes"}
    expected = "deny" if first_view.arguments.get("limit") else "passes"
    assert session.all(edit("line 30 ends"), write()) == [expected] * 2


@pytest.mark.parametrize(
    "command",
    [
        "API_TOKEN=hunter2 ./deploy",
        "cat > .env <<E\nKEY=hunter2\nE",
        "python3 - <<E\nlogin('hunter2')\nE",
        "echo hunter2 > a.py",
        "./deploy --token hunter2",
        "curl -H 'Authorization: Bearer hunter2' localhost",
    ],
)
def test_no_word_of_a_command_is_stored_even_if_it_never_ends(session, sandbox, command):
    session.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t")
    stored = [path for path in sandbox.state.rglob("*") if path.is_file()]
    assert stored
    assert [path for path in stored if b"hunter2" in path.read_bytes()] == []


def test_a_usage_error_prints_no_terminal_escape(sandbox):
    for arguments in (["\x1b[2J"], ["audit", "--\x1b[2J"], ["status", "a\x1b]0;b\x07"]):
        error = sandbox.readfirst(*arguments, status=2).err
        assert "\x1b" not in error
        assert "\\x1b" in error


@pytest.mark.parametrize("folder", ["", "workflows/run-1"])
def test_a_subagent_s_transcript_is_found(session, sandbox, folder):
    shown = {"type": "nested_memory", "path": str(sandbox / "a.py"), "content": {}}
    shown["content"]["content"] = lines(40)
    record = {"type": "attachment", "attachment": shown, "isSidechain": True, "agentId": "w1"}
    subagents = session.transcript.with_suffix("") / "subagents"
    sandbox.put(subagents / folder / "agent-w1.jsonl", json.dumps(record) + "\n")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(sandbox / "a.py")}}
    assert session.send("PreToolUse", agent_id="w1", **call) == {}
    assert session.send("PreToolUse", agent_id="w2", **call) != {}
