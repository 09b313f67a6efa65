"""The end of a session."""

import json
import shlex

import pytest

from readfirst.client.memory import memory_dir
from readfirst.memory.session import ANALYSERS, wrap_up
from tests.memory.helpers import candidate, snapshot

SESSIONS = ".claude/state/sessions"
MERGED = f"{SESSIONS}/s1/candidates.merged.json"
BATCH = json.dumps([candidate("Logs rotate daily."), candidate("Icons come from Figma.")])


@pytest.mark.parametrize(
    "name",
    ["s1/candidates.raw.json", "s1.candidates.raw.json", *map("s1/{}.json".format, ANALYSERS)],
)
def test_wrap_output_is_merged_and_the_notice_names_a_command_for_it(project, readfirst, name):
    project.remember("Logs rotate daily.")
    raw = project.put(f"{SESSIONS}/{name}", BATCH)
    notice = wrap_up(project.root, "s1", [])
    assert "2 memory candidates (1 skip, 1 add)" in notice
    assert raw.read_text() == BATCH
    shown = readfirst(*shlex.split(notice.split("`")[1])[1:])
    assert shown.json == json.loads((project.root / MERGED).read_bytes())


def test_all_places_are_read_and_what_they_repeat_counts_once(project):
    project.put(f"{SESSIONS}/s1/candidates.raw.json", BATCH)
    project.put(f"{SESSIONS}/s1/tacit-extractor.json", BATCH)
    project.put(f"{SESSIONS}/s1/pattern-detector.json", json.dumps([candidate("Use tabs.")]))
    wrap_up(project.root, "s1", [])
    results = json.loads((project.root / MERGED).read_bytes())
    assert ["merged_from" in each for each in results] == [False] * 3


def test_a_resumed_session_does_not_repeat_the_notice(project):
    project.put(f"{SESSIONS}/s1/candidates.raw.json", BATCH)
    assert wrap_up(project.root, "s1", [])
    assert wrap_up(project.root, "s1", []) is None


def test_no_candidates_is_no_news(project):
    project.put(f"{SESSIONS}/s1/candidates.raw.json", "[]")
    assert wrap_up(project.root, "s1", []) is None
    assert (project.root / MERGED).read_text() == "[]\n"


def test_broken_wrap_output_is_reported_in_one_safe_line(project):
    project.put(f"{SESSIONS}/s1/tacit-extractor.json", '[{"\\u001b\\n": NaN}]')
    notice = wrap_up(project.root, "s1", [])
    assert "tacit-extractor.json: item 1" in notice
    assert notice.isprintable()
    assert not (project.root / MERGED).exists()


def test_a_result_that_cannot_be_written_is_reported(project):
    project.put(f"{SESSIONS}/s1.candidates.raw.json", BATCH)
    project.put(f"{SESSIONS}/s1", "a file, not a folder")
    assert "could not be written" in wrap_up(project.root, "s1", [])


@pytest.mark.parametrize("session_id", ["other", "..", "../sessions/s1", "", ".", "s1\0"])
def test_another_sessions_output_is_left_alone(project, session_id):
    for folder in (".claude/state", SESSIONS, f"{SESSIONS}/s1"):
        project.put(f"{folder}/candidates.raw.json", BATCH)
    before = snapshot(project.root)
    assert wrap_up(project.root, session_id, []) is None
    assert snapshot(project.root) == before


def test_only_memory_that_the_session_wrote_is_checked(project):
    project.remember("The cache holds 20 builds.", name="old")
    project.remember("Logs rotate daily.", name="a")
    project.remember("Logs rotate daily.", name="b")
    docs = project.put("docs/cache.md", "The cache holds 70 builds.")
    unique = project.root / project.remember("Icons come from Figma.", name="icons")
    assert wrap_up(project.root, "s1", [docs, unique, project.root / "gone.md"]) is None

    note = "---\ntype: project\n---\nThe cache holds 50 builds."
    new = project.put(memory_dir(project.root) / "new.md", note)
    assert wrap_up(project.root, "s1", [new]) == (
        "readfirst: new memory has 1 likely contradiction. See `readfirst memory`."
    )
