"""Where the guard must stand aside, and where it must not lapse."""

import json

import pytest

from tests.harness.client import play
from tests.harness.sandbox import ROOT, SCRIPTS
from tests.harness.steps import FOLLOW, Restart, Story, asked, denied, edit, lines, read, write

FILES = {"a.py": lines(40), "b.py": lines(9, "b")}
# As Copilot CLI 1.0.102 sends them.
COPILOT = [
    {"hook_event_name": "SessionStart", "source": "new"},
    {"tool_name": "Write", "tool_input": {"path": "new.py", "file_text": "x"}},
    {"tool_name": "Edit", "tool_input": {"path": "a.py", "old_str": "line", "new_str": "x"}},
    {"tool_name": "Bash", "tool_input": {"command": "echo x > a.py"}},
    {"hook_event_name": "Stop", "transcript_path": "events.jsonl"},
]


@pytest.mark.posix
@pytest.mark.parametrize("way", ["installed", "plugin", "plugin without Python"])
def test_another_client_s_payload_is_left_alone(sandbox, way):
    sandbox.put("a.py", lines(40))
    hook = SCRIPTS / "readfirst-hook" if way == "installed" else ROOT / "hooks/readfirst-hook"
    env = {"PATH": str(sandbox.home)} if way == "plugin without Python" else {}
    for fields in COPILOT:
        common = {"session_id": "s", "timestamp": "2026-03-04T05:06:07.000Z"}
        payload = json.dumps({"hook_event_name": "PreToolUse", **common, **fields})
        done = sandbox.run(hook, stdin=payload.encode(), env=env)
        assert (done.returncode, done.out, done.err) == (0, "", "")
    assert not sandbox.state.exists()


def test_a_timestamp_alone_does_not_turn_the_guard_off(session, sandbox):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(sandbox / "a.py")}}
    session.keeps_transcript = False
    assert session.send("PreToolUse", **call, tool_use_id="t", timestamp="now") != {}


class EndOfFirstTurn:
    """The id of the first turn's last record, which is looked up once the client needs it."""

    def __init__(self, sandbox):
        self.sandbox = sandbox

    def __str__(self):
        [path] = (self.sandbox.home / ".claude/projects").rglob("*.jsonl")
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        replies = (each for each in records if each["type"] == "assistant")
        return next(each["uuid"] for each in replies if "Done." in str(each["message"]))


@pytest.mark.client
def test_a_rewind_takes_away_the_views_that_left_the_conversation_and_no_others(sandbox):
    sandbox.readfirst("install")
    rewind = Restart(flags=("--resume-session-at", EndOfFirstTurn(sandbox)))
    steps = [
        *(read("b.py"), Restart(), read(), rewind, denied(write(), "not read a.py")),
        *(write("b.py"), FOLLOW, Restart(), write()),
    ]
    play(sandbox, Story("", steps, FILES))


def test_a_rewind_is_noticed_after_an_earlier_look_at_the_branch(session, sandbox):
    def prompt():
        session.log("user", message={"content": "go on"})

    sandbox.put("b.py", "b\n")
    prompt()
    session.all(read("b.py"), write("b.py"))
    fork = session._last
    prompt()
    session.all(read(), write("b.py"))
    session._last = fork
    prompt()
    assert session.all(write(), edit("line 3 ends"), read(), write()) == ["deny", *["passes"] * 3]


@pytest.mark.client
def test_outside_a_repository_install_writes_where_the_client_reads(sandbox):
    above = sandbox.put("../.claude/settings.json", "{}")
    sandbox.readfirst("install")
    play(sandbox, Story("", [denied(write()), FOLLOW, write()], FILES))
    sandbox.readfirst("uninstall")
    assert (above.read_text(), (sandbox / ".claude").exists()) == ("{}", False)


@pytest.mark.client
def test_a_question_gives_the_model_no_advice_that_an_approval_would_make_wrong(sandbox):
    sandbox.readfirst("install")
    steps = [asked(write(), "has not read it"), read(), write()]
    play(sandbox, Story("", steps, FILES, config='mode = "ask"'))
    [transcript] = (sandbox.home / ".claude/projects").rglob("*.jsonl")
    assert "Read it first" not in transcript.read_text()
