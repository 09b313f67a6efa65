"""A session's end, and the notice that the next one starts with."""

import json
import shlex
import sys
from unittest import mock

import pytest

from readfirst.memory.candidates.wrap import ANALYSERS
from tests.harness import client
from tests.harness.session import Session
from tests.harness.steps import Story, bash, write
from tests.memory.helpers import candidate, snapshot

SESSIONS = ".claude/state/sessions"
MERGED = f"{SESSIONS}/s1/candidates.merged.json"
BATCH = json.dumps([candidate("Logs rotate daily."), candidate("Icons come from Figma.")])
LIMIT = "The proxy rejects uploads larger than {} MB.\n"
CONTRADICTION = "readfirst: new memory has 1 likely contradiction. See `readfirst memory`."


@pytest.fixture
def session(sandbox):
    sandbox.put(".claude/memory/old.md", LIMIT.format(25))
    return Session(sandbox, "s1")


def next_notice(sandbox, source="startup", **env):
    later = Session(sandbox, "later")
    later.env |= env
    return later.send("SessionStart", source=source).get("systemMessage")


def notice_after(session):
    assert session.send("SessionEnd") == {}
    return next_notice(session.sandbox)


@pytest.mark.parametrize(
    "name",
    ["s1/candidates.raw.json", "s1.candidates.raw.json", *map("s1/{}.json".format, ANALYSERS)],
)
def test_wrap_output_is_merged_and_the_notice_names_a_command_for_it(session, sandbox, name):
    sandbox.put(".claude/memory/logs.md", "Logs rotate daily.")
    raw = sandbox.put(f"{SESSIONS}/{name}", BATCH)
    notice = notice_after(session)
    assert "2 memory candidates (1 skip, 1 add)" in notice
    assert raw.read_text() == BATCH
    shown = sandbox.readfirst(*shlex.split(notice.split("`")[1])[1:])
    assert json.loads(shown.out) == json.loads((sandbox / MERGED).read_bytes())


def test_all_places_are_read_and_what_they_repeat_counts_once(session, sandbox):
    sandbox.put(f"{SESSIONS}/s1/candidates.raw.json", BATCH)
    sandbox.put(f"{SESSIONS}/s1/tacit-extractor.json", BATCH)
    sandbox.put(f"{SESSIONS}/s1/pattern-detector.json", json.dumps([candidate("Use tabs.")]))
    session.send("SessionEnd")
    results = json.loads((sandbox / MERGED).read_bytes())
    assert ["merged_from" in each for each in results] == [False] * 3


def test_a_notice_is_given_once_though_the_session_is_resumed(session, sandbox):
    sandbox.put(f"{SESSIONS}/s1/candidates.raw.json", BATCH)
    session.do(write(".claude/memory/new.md", LIMIT.format(100)))
    notice = notice_after(session)
    assert ("wrap left 2" in notice, CONTRADICTION in notice, "\n" in notice) == (True, True, False)
    assert next_notice(sandbox) is None
    session.do(write(".claude/memory/new.md", LIMIT.format(100)))
    assert notice_after(session) is None


def test_no_candidates_is_no_news(session, sandbox):
    sandbox.put(f"{SESSIONS}/s1/candidates.raw.json", "[]")
    assert notice_after(session) is None
    assert (sandbox / MERGED).read_text() == "[]\n"


def test_broken_wrap_output_is_reported_in_one_safe_line(session, sandbox):
    sandbox.put(f"{SESSIONS}/s1/tacit-extractor.json", '[{"\\u001b\\n": NaN}]')
    notice = notice_after(session)
    assert "tacit-extractor.json: item 1" in notice
    assert notice.isprintable()
    assert not (sandbox / MERGED).exists()


def test_a_result_that_cannot_be_written_is_reported(session, sandbox):
    sandbox.put(f"{SESSIONS}/s1.candidates.raw.json", BATCH)
    sandbox.put(f"{SESSIONS}/s1", "a file, not a folder")
    assert "could not be written" in notice_after(session)


@pytest.mark.parametrize("name", ["other", "..", "../sessions/s1", "", ".", "s1\0"])
def test_another_sessions_output_is_left_alone(sandbox, name):
    for folder in (".claude/state", SESSIONS, f"{SESSIONS}/s1"):
        sandbox.put(f"{folder}/candidates.raw.json", BATCH)
    before = snapshot(sandbox.project)
    assert notice_after(Session(sandbox, name, keeps_transcript=False)) is None
    assert snapshot(sandbox.project) == before


def test_only_memory_that_the_session_wrote_is_checked(session, sandbox):
    sandbox.put(".claude/memory/twin.md", LIMIT.format(25))
    session.do(write("docs/proxy.md", LIMIT.format(70)))
    session.do(write(".claude/memory/icons.md", "Icons come from Figma."))
    assert notice_after(session) is None


@pytest.mark.posix
@pytest.mark.parametrize("name", ["CLAUDE.md", "docs/inner.md", ".claude/memory/new.md"])
def test_memory_that_the_shell_wrote_is_checked(session, sandbox, name):
    sandbox.put("CLAUDE.md", "@docs/outer.md\n\n")
    sandbox.put("docs/outer.md", "@inner.md\n")
    sandbox.put("docs/inner.md", "- Be brief.\n")
    session.do(bash(f"echo '- {LIMIT.format(100).strip()}' >> {name}"))
    assert notice_after(session) == CONTRADICTION


def test_a_check_that_the_client_cuts_off_is_finished_by_the_next_session(session, sandbox):
    sandbox.put(f"{SESSIONS}/s1/candidates.raw.json", BATCH)
    session.do(write(".claude/memory/new.md", LIMIT.format(100)))
    cancelled = mock.patch("readfirst.memory.notes.parse.load", side_effect=KeyboardInterrupt)
    with cancelled, pytest.raises(KeyboardInterrupt):
        session.send("SessionEnd")
    notice = next_notice(sandbox)
    assert (CONTRADICTION in notice, "wrap left 2" in notice) == (True, True)
    assert (sandbox / MERGED).exists()


@pytest.mark.client
def test_the_real_client_cuts_a_slow_check_off_and_a_headless_run_finishes_it(session, sandbox):
    sandbox.readfirst("install")
    settings = next(sandbox.project.glob(".claude/settings*.json"))
    registered = json.loads(settings.read_text())
    slow = (
        "import time, readfirst.hook, readfirst.memory.notes.parse as parse; "
        "parse.load = lambda *_: time.sleep(60); readfirst.hook.main()"
    )
    hook = {"type": "command", "command": shlex.join([sys.executable, "-c", slow])}
    registered["hooks"]["SessionEnd"] = [{"hooks": [hook]}]  # With no timeout, as in a plugin.
    settings.write_text(json.dumps(registered))

    client.play(sandbox, Story("", [bash(f"echo '{LIMIT.format(100)}' > CLAUDE.md")]))
    assert not (sandbox.state / "notices").exists()
    assert "new memory has" not in client.play(sandbox, Story("", [])).output
    assert (sandbox.state / "notices").exists()
    assert next_notice(sandbox) == CONTRADICTION


def test_a_session_that_never_ends_is_checked_too(session, sandbox):
    session.do(write(".claude/memory/new.md", LIMIT.format(100)))
    assert next_notice(sandbox) == CONTRADICTION


def test_the_notice_waits_for_a_person(session, sandbox):
    session.do(write(".claude/memory/new.md", LIMIT.format(100)))
    session.send("SessionEnd")
    assert next_notice(sandbox, CLAUDE_CODE_SESSION_ATTENDED="0") is None
    assert next_notice(sandbox, CLAUDE_CODE_ENTRYPOINT="sdk-cli") is None
    assert next_notice(sandbox, source="compact") is None
    assert next_notice(sandbox, CLAUDE_CODE_ENTRYPOINT="cli") == CONTRADICTION


def test_memory_that_cannot_be_checked_is_reported(session, sandbox):
    sandbox.put(".claude/agent-memory", "a file, not a folder")
    session.do(write(".claude/memory/new.md", LIMIT.format(100)))
    assert "not checked (memory cannot be scanned" in notice_after(session)


def test_notes_that_the_previous_release_logged_are_checked(session, sandbox):
    note = sandbox.put(".claude/memory/new.md", LIMIT.format(100))
    log = sandbox.state / "sessions/s1/main/written.jsonl"
    sandbox.put(log, "\n" + json.dumps({"v": 1, "path": str(note)}))
    assert notice_after(session) == CONTRADICTION
