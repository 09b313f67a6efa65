"""A session's start and end, its status, and what the fast path may import."""

import json
import os
import sys
import time

import pytest

from readfirst.quick.system import shims
from tests.harness.session import Session
from tests.harness.steps import bash, read, write

CANDIDATES = json.dumps([{"candidate_id": "c1", "track_hint": "tacit", "content": "Use pnpm."}])
NOTE = "---\nname: note\ntype: feedback\n---\n{}\n"


@pytest.mark.parametrize(
    "place", ["session-1/candidates.raw.json", "session-1.candidates.raw.json"]
)
def test_the_next_session_is_told_once_about_wrap_output(session, sandbox, place):
    sandbox.put(f".claude/state/sessions/{place}", CANDIDATES)
    assert session.send("SessionEnd") == {}
    later = Session(sandbox, "session-2")
    assert later.send("SessionStart", source="compact") == {}
    notice = later.send("SessionStart", source="startup")["systemMessage"]
    assert "`readfirst dedup " in notice
    assert "\n" not in notice
    assert later.send("SessionStart", source="startup") == {}


@pytest.mark.posix
@pytest.mark.parametrize("by_shell", [False, True])
def test_memory_that_the_session_wrote_is_checked(session, sandbox, by_shell):
    sandbox.put(".claude/memory/tacit/old.md", NOTE.format("Never force-push to the main branch."))
    path, text = ".claude/memory/tacit/new.md", NOTE.format("Force-push to the main branch.")
    session.do(bash(f"cat > {path} <<'EOF'\n{text}EOF") if by_shell else write(path, text))
    session.send("SessionEnd")
    assert "`readfirst memory`" in session.send("SessionStart")["systemMessage"]


def test_old_sessions_are_removed_and_live_ones_kept(session, sandbox):
    sessions = {name: Session(sandbox, name) for name in ("old", "recent", "long-lived")}
    for name, days in {"old": 31, "recent": 29, "long-lived": 400}.items():
        sessions[name].do(read())
        os.utime(sandbox.state / "sessions" / name, (time.time() - days * 86400,) * 2)
    sessions["long-lived"].do(read())
    assert (sandbox.state / "sessions/old").exists(), "a tool call must not pay for tidying"
    session.send("SessionEnd")
    assert sorted(os.listdir(sandbox.state / "sessions")) == ["long-lived", "recent"]


def test_status_shows_files_ranges_and_denials(session, sandbox):
    sandbox.put("b.py", "b\n")
    session.all(read(limit=5), read(offset=20, limit=1), read("b.py"), write())
    head, *files, count, denial, _, _ = sandbox.readfirst("status").out.splitlines()
    assert (head, count) == ("Session session-1: 2 files seen", "1 denial")
    assert files == ["  partial  a.py  lines 1-5, 20 of 40", "  full     b.py  lines 1 of 1"]
    assert denial.endswith("deny  Write a.py")
    report = sandbox.json("status")
    assert report["files"][0] == {
        "path": str(sandbox / "a.py"),
        "agent": "main",
        "state": "partial",
        "lines": 40,
        "seen": [[1, 5], [20, 20]],
    }


def test_status_takes_the_latest_session_of_this_project_or_a_named_one(session, sandbox):
    assert "No session has run" in sandbox.readfirst("status").out
    for age, name in enumerate(("elsewhere", "newer", "older")):
        other = Session(sandbox, name)
        other.env = {"CLAUDE_PROJECT_DIR": str(sandbox.home if age == 0 else sandbox.project)}
        other.do(read())
        os.utime(sandbox.state / "sessions" / name, (time.time() - age * 60,) * 2)
    assert sandbox.json("status")["session"] == "newer"
    assert sandbox.json("status", "--session", "old")["session"] == "older"
    assert "no sessions have" in sandbox.readfirst("status", "--session", "../x", status=1).err


@pytest.mark.posix  # on Windows, the free space is known only to shutil
def test_the_fast_path_imports_next_to_nothing(session, sandbox):
    sandbox.put(".claude/readfirst.toml", 'exempt = ["build/"]')
    session.all(read(), write("new.txt"))  # the first change parses the config
    edit = {"file_path": "a.py", "old_string": "line 1 ", "new_string": "x"}
    commands = (
        "ls",
        "git status",
        "pytest -q 2>&1 | tail",
        "make >/dev/null",
        "sed -n 1,5p *.py",
        "npm install x",
    )
    shown = {
        "tool_name": "Bash",
        "tool_input": {"command": "cat *.py"},
        "tool_response": "line 1 ends here",
    }
    payloads = [
        session.payload("PreToolUse", tool_name="Edit", tool_input=edit),
        session.payload("PostToolBatch", tool_calls=[{"tool_name": "Edit", "tool_input": edit}]),
        session.payload("PostToolUse", tool_name="Edit", tool_input=edit),  # from an old install
        *(
            session.payload("PreToolUse", tool_name="Bash", tool_input={"command": c})
            for c in commands
        ),
        session.payload("PostToolBatch", tool_calls=[shown, {**shown, "tool_name": "Read"}]),
    ]
    code = (
        "import os, sys; before = set(sys.modules); from readfirst.quick import dispatch\n"
        "assert not any(dispatch.respond(line) for line in sys.stdin.buffer)\n"
        "os.remove('.claude/readfirst.toml')\n"
        'assert not dispatch.respond(b\'{"hook_event_name": "SessionStart"}\')\n'
        "print(*(name for name in set(sys.modules) - before if name[:9] != 'readfirst'))"
    )
    built_in = {"__future__", "_json", "_blake2", "_heapq", "_sha1", "select", "gc", "posixpath"}
    done = sandbox.run(sys.executable, "-c", code, stdin=b"\n".join(payloads))
    assert (done.err, set(done.out.split()) - built_in) == (
        "",
        set(),
    )


@pytest.mark.parametrize("scanner", [shims._scan, None])
def test_the_json_shim_agrees_with_json(monkeypatch, scanner):
    monkeypatch.setattr(shims, "_scan", scanner)
    value = {"a": [1, -2, None, True, False, (3, 4)], '"\n\ud800é😀': {}, "": "\\"}
    assert shims.loads(f" {shims.dumps(value)}\n") == json.loads(json.dumps(value))
    with pytest.raises(ValueError, match="Extra data"):
        shims.loads("{} x")


@pytest.mark.posix
@pytest.mark.parametrize("name", ["CLAUDE.md", "docs/rules.md"])
def test_a_rule_that_the_shell_appends_is_checked_as_memory(session, sandbox, name):
    sandbox.put(".claude/memory/tacit/a.md", "The proxy rejects uploads larger than 25 MB.")
    sandbox.put("CLAUDE.md", "@docs/rules.md\n\n")
    sandbox.put("docs/rules.md", "- Be brief.\n")
    session.do(bash(f"echo '- The proxy rejects uploads larger than 100 MB.' >> {name}"))
    session.send("SessionEnd")
    assert "1 likely contradiction" in session.send("SessionStart")["systemMessage"]
