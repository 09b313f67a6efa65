"""What the model is told when it saves a note."""

import json
import sys

import pytest

from tests.harness import client
from tests.harness.session import Session
from tests.harness.steps import Story, bash, edit, read, write

NOTE = "---\nname: note\ntype: project\n---\n{}\n"
LIMIT = "The proxy rejects uploads larger than 25 MB."
OLD, NEW = ".claude/memory/old.md", ".claude/memory/new.md"


@pytest.fixture
def session(sandbox):
    sandbox.put(OLD, NOTE.format(LIMIT))
    return Session(sandbox)


def told(session, use):
    """What the hook adds to the model's context after a call, which must go through."""
    heard, send = [], session.send

    def listen(event, **fields):
        answer = send(event, **fields)
        heard.append(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))
        return answer

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "send", listen)
        assert session.do(use) == "passes"
    return "".join(heard)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (LIMIT.upper(), "is a copy of"),
        (LIMIT.replace("25", "100"), "may contradict"),
        ("Uploads beyond 25 MB get refused at the proxy.", "may restate or change"),
    ],
)
def test_the_model_hears_which_note_it_repeats_or_contradicts(session, text, advice):
    assert f"{advice} {OLD}:5 ('{LIMIT}')" in told(session, write(NEW, NOTE.format(text)))


def test_a_new_fact_an_index_entry_and_a_page_of_docs_get_no_word(session):
    assert told(session, write(NEW, NOTE.format("Icons come from Figma."))) == ""
    assert told(session, write(".claude/memory/MEMORY.md", f"- [Limit](old.md): {LIMIT}")) == ""
    assert told(session, write("docs/proxy.md", LIMIT)) == ""


def test_the_model_is_told_once_while_it_works_on_the_note(session):
    assert told(session, write(NEW, NOTE.format(LIMIT.replace("25", "100"))))
    assert told(session, edit("100", "200", NEW)) == ""
    session.send("SessionEnd")
    assert "1 likely contradiction" in session.send("SessionStart")["systemMessage"]


def test_an_edit_brings_up_nothing_that_was_there_before(session, sandbox):
    sandbox.put("CLAUDE.md", f"- {LIMIT}\n- Use tabs.\n")
    session.do(read("CLAUDE.md"))
    assert told(session, edit("tabs", "spaces", "CLAUDE.md")) == ""
    session.send("SessionEnd")
    assert session.send("SessionStart") == {}


def test_a_rule_from_an_earlier_edit_is_still_checked_at_the_end(session, sandbox):
    sandbox.put("CLAUDE.md", "- Use tabs.\n- Be brief.\n")
    session.do(read("CLAUDE.md"))
    assert told(session, edit("Be brief.", LIMIT.replace("25", "100"), "CLAUDE.md"))
    assert told(session, edit("tabs", "spaces", "CLAUDE.md")) == ""
    session.send("SessionEnd")
    assert "1 likely contradiction" in session.send("SessionStart")["systemMessage"]


@pytest.mark.posix
def test_a_command_hears_of_the_overlap_that_it_wrote_and_of_no_older_one(session, sandbox):
    sandbox.put("CLAUDE.md", "- Uploads beyond 25 MB get refused at the proxy.\n")
    assert told(session, bash("echo '- Use tabs.' >> CLAUDE.md")) == ""
    reworded = "echo '- Our proxy will reject an upload that is over 25 MB.' >> CLAUDE.md"
    assert told(session, bash(reworded)).startswith("readfirst: CLAUDE.md:3 ")


@pytest.mark.posix
@pytest.mark.parametrize("name", ["CLAUDE.md", NEW])
@pytest.mark.parametrize("append", ["echo '- Use tabs.' >>", "cat extra.txt >>"])
def test_an_unrelated_append_repeats_no_old_finding(session, sandbox, name, append):
    sandbox.put(name, f"- {LIMIT.replace('25', '100')}\n")
    sandbox.put("extra.txt", "- Use tabs.\n")
    assert told(session, bash(f"{append} {name}")) == ""
    session.send("SessionEnd")
    assert session.send("SessionStart") == {}


@pytest.mark.posix
def test_a_note_that_a_command_copies_is_a_copy(session, sandbox):
    sandbox.put(OLD, NOTE.format(f"# Memory\n{LIMIT}"))
    assert "is a copy of" in told(session, bash(f"cp {OLD} {NEW}"))


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude/memory/MEMORY.md"])
@pytest.mark.parametrize(
    ("again", "advice"),
    [
        ("Always run the full test suite before you push to main.", "is a copy of"),
        ("Run the tests before you push.", "may restate or change"),
    ],
)
def test_the_model_hears_of_a_rule_that_its_file_has_already(session, sandbox, name, again, advice):
    sandbox.put(name, "- Always run the full test suite before you push to main.\n- Use tabs.\n")
    session.do(read(name))
    heard = told(session, edit("- Use tabs.", f"- Use tabs.\n- {again}", name))
    assert heard.startswith(f"readfirst: {name}:3 ('{again}') {advice} {name}:1 ")


@pytest.mark.parametrize("text", [LIMIT, LIMIT.replace("25", "100")])
def test_saving_a_mirror_of_a_note_gets_no_word(session, sandbox, text):
    sandbox.put(".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    assert told(session, write(sandbox.home / "notes/old.md", NOTE.format(text))) == ""
    assert "old.md" in told(session, write(sandbox.home / "notes/other.md", NOTE.format(text)))


def test_a_finding_is_logged_once_and_without_the_notes_text(session, sandbox):
    session.do(write(NEW, NOTE.format(LIMIT)))
    session.send("SessionEnd")
    [log] = (sandbox.state / "activity").iterdir()
    [entry] = [json.loads(line) for line in log.read_text().split("\n") if '"memory"' in line]
    assert (entry["finding"], entry["paths"]) == ("duplicate", [NEW, OLD])
    assert "proxy" not in log.read_text()


def test_an_ordinary_file_stays_on_the_fast_path(session, sandbox):
    sandbox.put("CLAUDE.md", "See @docs/rules.md\n")
    sandbox.put("docs/rules.md", "- Be brief.\n")
    sandbox.put(".claude/settings.json", '{"claudeMdExcludes": ["**/old.md"]}')
    code = (
        "import os, sys; before = set(sys.modules)\n"
        "from readfirst.quick.client.payload import Payload\n"
        "from readfirst.quick.memory.hooks import after_changes\n"
        "from readfirst.quick.context import Context\n"
        "paths = [os.path.abspath(name) for name in ('a.py', 'docs/memory/guide.md')]\n"
        "assert not after_changes(Context(Payload(sys.stdin.buffer.read())), paths, [])\n"
        "print(*(name for name in set(sys.modules) - before if name[:9] != 'readfirst'))"
    )
    done = sandbox.run(sys.executable, "-c", code, stdin=session.payload("PostToolUse"))
    assert (done.err, set(done.out.split()) - {"__future__", "_json", "_blake2", "_sha1"}) == (
        "",
        set(),
    )


@pytest.mark.client
def test_the_real_client_passes_on_a_copy_and_a_changed_number_and_no_more(sandbox, requests):
    sandbox.readfirst("install")
    client.play(sandbox, Story("", []))
    memory = next(sandbox.home.glob(".claude/projects/*")) / "memory"
    sandbox.put(memory / "limit.md", NOTE.format(LIMIT))
    sandbox.put(memory / "pool.md", NOTE.format("The database pool holds 20 connections."))
    saved = {
        "icons.md": "Icons come from Figma.",
        "copy.md": LIMIT,
        "size.md": "The database pool holds 50 connections.",
    }
    steps = [write(memory / name, NOTE.format(text)) for name, text in saved.items()]
    requests.clear()
    client.play(sandbox, Story("", steps))
    assert [request.count("readfirst: ") for request in requests] == [0, 0, 1, 2]
    assert f"is a copy of {memory}/limit.md" in requests[2]
    assert f"may contradict {memory}/pool.md" in requests[3]
    # Another headless run leaves the notice for a person.
    assert "readfirst: " not in client.play(sandbox, Story("", [])).output
    notice = Session(sandbox).send("SessionStart")["systemMessage"]
    assert "1 likely contradiction, 1 duplicate" in notice
