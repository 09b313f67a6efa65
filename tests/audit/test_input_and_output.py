"""What is unusable is skipped and counted, and a transcript's text stays text."""

import json

import pytest

from readfirst.client.folders import transcripts_dir
from tests.harness.steps import bash, read, write


@pytest.mark.parametrize(
    "line",
    [
        pytest.param(b'{"type": "user", "mess', id="torn"),
        pytest.param(b"\xff\x00 not JSON", id="not JSON"),
        pytest.param(b"[1, 2]", id="no record"),
        pytest.param(b'{"type": "hologram"}', id="unknown type"),
        pytest.param(b'{"type": ["user"]}', id="odd type"),
        pytest.param(b'{"type": "assistant", "message": 7}', id="odd shape"),
        pytest.param(b"[" * 100_000, id="deep"),
        pytest.param(b'{"type": "user", "x": "%s"}' % (b"x" * 50_000_000), id="50 MB"),
    ],
)
def test_an_unusable_line_is_counted_wherever_it_stands(past, audit, line):
    past.all(read(), read(), write())
    first, *rest = past.transcript.read_bytes().splitlines()
    past.transcript.write_bytes(b"\n".join([first, line, *rest, line]))
    totals = audit()["totals"]
    assert [totals[n] for n in ("skipped_lines", "redundant_reads", "blind_changes")] == [2, 1, 0]


def test_repeated_records_count_once(past, audit):
    past.do(read())
    past.transcript.write_bytes(past.transcript.read_bytes() * 2)
    totals = audit()["totals"]
    assert [totals[n] for n in ("repeated_records", "reads", "redundant_reads")] == [2, 1, 0]


def test_empty_and_foreign_files_are_counted(past, sandbox):
    past.do(write())
    sandbox.put("../home/empty.jsonl", "")
    sandbox.put("../home/log.jsonl", '{"level": "info"}\n{"type": "system", "msg": "boot"}\n')
    said = sandbox.readfirst("audit", sandbox.home, sandbox.put("a.png", b"\x89PNG\0")).out
    assert "Blind changes: 1" in said
    assert "3 empty or foreign files" in said


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_as_people_save_it(past, audit, encoding, newline):
    past.all(read(limit=2), read(limit=2), write())
    clean = audit()
    past.transcript.write_text(past.transcript.read_text(), encoding=encoding, newline=newline)
    assert audit() == clean


def test_a_path_that_does_not_exist_is_an_error(sandbox):
    assert "nowhere does not exist" in sandbox.readfirst("audit", "nowhere", status=1).err


def test_by_default_it_reads_this_project_s_transcripts(past, sandbox, monkeypatch):
    assert "No transcripts were found" in sandbox.readfirst("audit").out
    past.do(write())
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(sandbox.home / ".claude"))
    for project in (sandbox.project, sandbox.base / "another"):
        sandbox.put(transcripts_dir(project) / "s.jsonl", past.transcript.read_bytes())
    assert sandbox.json("audit")["totals"]["transcripts"] == 1


def test_control_characters_are_shown_as_text(past, sandbox):
    past.do(write())
    hostile = json.dumps("\x1b[2J[bold]\n\u202e\ud800")[1:-1]
    text = past.transcript.read_text().replace("a.py", f"{hostile}.py")
    past.transcript.write_text(text.replace("claude-opus", hostile))
    said = sandbox.readfirst("audit", past.transcript).out
    assert said.count(r"\x1b[2J[bold]\n\u202e\ud800") == 2
    assert said.replace("\n", "").isprintable()


@pytest.mark.posix
@pytest.mark.parametrize("length", ["41.5", '"41"', "null"])
def test_an_odd_length_of_a_file_is_left_out(past, audit, length):
    past.all(read(limit=5), bash("echo x > a.py"))
    text = past.transcript.read_text().replace('"totalLines": 41', f'"totalLines": {length}')
    past.transcript.write_text(text)
    assert [change["lines_lost"] for change in audit()["blind_changes"]] == [None]


def test_sessions_from_a_subfolder_count_and_a_neighbour_s_do_not(sandbox, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(sandbox.home / ".claude"))
    for folder in (sandbox / "web", sandbox.base / "project-old"):
        record = {"type": "user", "cwd": str(folder), "message": {"content": "go"}}
        sandbox.put(transcripts_dir(folder) / "s.jsonl", json.dumps(record))
    assert sandbox.json("audit")["totals"]["transcripts"] == 1
