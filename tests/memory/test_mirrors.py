"""A copy of the client's folder in `.claude/memory/`."""

import os

import pytest

from readfirst.client.memory_files import memory_dir

NOTES = {
    "MEMORY.md": "- [Logs](logs.md)\n- [Gone](gone.md)\n- Icons come from Figma.\n",
    "logs.md": "---\nmodified: 2026-01-01\n---\nLogs are kept for 30 days.\n",
}


@pytest.fixture
def own(project):
    """The client's folder, which the project's mirrors."""
    folder = memory_dir(project.root)
    for name, text in NOTES.items():
        project.put(folder / name, text.replace("2026", "2027").replace("\n", "\r\n"))
        os.utime(project.put(f".claude/memory/{name}", text), (1, 1))
    return folder


def test_a_mirrored_note_and_its_problems_count_once(own, readfirst):
    assert readfirst("memory").out.endswith("1 note, and 1 rule in 1 file: 1 dead link.\n")


def test_a_mirror_that_has_drifted_is_one_problem_and_no_pair(project, own, readfirst):
    project.put(own / "logs.md", "Logs are kept for 90 days.")
    report = readfirst("memory", "--json").json
    drifted, _ = report["problems"]
    assert (report["findings"], drifted["kind"]) == ([], "drifted")
    assert drifted["reason"] == f"differs from its newer copy, {own / 'logs.md'}"


def test_a_candidate_is_compared_with_both_sides_of_a_drifted_mirror(project, own):
    project.put(own / "logs.md", "Backups run at night.")
    assert project.hint("Backups run at night.") == ("High", str(own / "logs.md"))
    assert project.hint("Logs are kept for 30 days.") == ("High", ".claude/memory/logs.md")


def test_a_copy_under_another_name_is_still_a_duplicate(project, own, readfirst):
    project.put(own / "again.md", NOTES["logs.md"])
    assert [each["kind"] for each in readfirst("memory", "--json").json["findings"]] == [
        "duplicate"
    ]


def test_two_folders_that_only_both_have_an_index_are_no_mirror(project, readfirst):
    project.put(".claude/memory/MEMORY.md", "- Logs rotate daily.\n")
    project.put(memory_dir(project.root) / "MEMORY.md", "- Icons come from Figma.\n")
    assert readfirst("memory").out == "2 rules in 2 files: no duplicates or contradictions.\n"
