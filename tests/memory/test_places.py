"""Where memory is found, and what counts as memory."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from readfirst.client.folders import config_dir, project_root, transcripts_dir
from readfirst.client.memory_files import memory_dir
from readfirst.memory import dedup
from readfirst.quick.client.memory import likely_memory
from tests.harness.sandbox import ROOT
from tests.memory.helpers import candidate

FACT = "Thumbnails are rendered by the edge worker."
FLAT = f"---\ntype: project\n---\n{FACT}\n"
EXCLUDES = '{"claudeMdExcludes": ["%s"]}'
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX paths and links")


@pytest.mark.parametrize("name", ["README.md", "_rejected/a.md", "tacit/a.txt", "tacit/._a.md"])
def test_rejected_notes_and_other_files_are_not_memory(project, name):
    project.put(f".claude/memory/{name}", FLAT)
    assert project.hint(FACT) == ("Low", None)


@pytest.mark.parametrize("header", ["type: feedback", "metadata:\n  type: reference"])
@pytest.mark.parametrize("track", ["tacit", "preference"])
def test_the_clients_own_memory_matches_any_track(project, header, track):
    path = project.put(memory_dir(project.root) / "edge.md", f"---\n{header}\n---\n{FACT}")
    assert project.hint(FACT, track) == ("High", str(path))


@pytest.mark.parametrize(
    "name", ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/web/cdn.md"]
)
@pytest.mark.parametrize(
    "item", ["- {}", "1. {}", "- [x] {}", "\n{}\n", "  - {}", "\n| Fact |\n| --- |\n| {} |\n"]
)
def test_rules_count_item_by_item(project, name, item):
    project.put(name, f"# Notes\n\n- Logs rotate daily.\n{item.format(FACT)}\n- Use tabs.\n")
    assert project.hint(FACT, "preference") == ("High", name)


@pytest.mark.parametrize("above", ["## Never do this", "Do not:", "- Only when offline:"])
def test_a_rule_under_a_negation_or_condition_is_never_skipped(project, above):
    project.put("CLAUDE.md", f"{above}\n  - Push straight to main\n\n## Habits\n- Use tabs\n")
    assert project.hint("Push straight to main") == ("Moderate", "CLAUDE.md")
    assert project.hint("Use tabs") == ("High", "CLAUDE.md")


def test_a_rule_in_a_comment_is_no_rule(project):
    project.put("CLAUDE.md", f"<!--\n{FACT}\n-->\n")
    assert project.hint(FACT) == ("Low", None)


def test_imported_and_personal_rules_count(project):
    project.put("CLAUDE.md", "See @docs/web.md.")
    project.put("docs/web.md", f"@../CLAUDE.md\n\n{FACT}")
    personal = project.put(config_dir() / "CLAUDE.md", "Answer briefly.")
    assert project.hint(FACT) == ("High", "docs/web.md")
    assert project.hint("Answer briefly.") == ("High", str(personal))


PLACES = {
    ".claude/memory/web/cdn.md": {},
    ".claude/memory/MEMORY.md": {},
    ".claude/agent-memory/reviewer/cdn.md": {},
    ".claude/skills/deploy/SKILL.md": {},
    "AGENTS.md": {"../home/.claude/CLAUDE.md": "Be brief.", ".claude/rules/a.md": "Use tabs."},
    ".claude/AGENTS.md": {},
    "docs/facts.txt": {"CLAUDE.md": "See **@docs/facts.txt**"},
    "docs/my facts.md": {"CLAUDE.md": "@docs/a.md#top", "docs/a.md": "And @my\\ facts.md."},
    "notes/a.md": {".claude/settings.json": '{"autoMemoryDirectory": "~/../project/notes"}'},
}


@pytest.mark.parametrize(("name", "others"), PLACES.items(), ids=PLACES)
def test_a_place_that_the_client_loads_is_memory_for_the_hook_too(project, name, others):
    for other, text in {**others, name: FACT}.items():
        project.put(other, text)
    assert project.hint(FACT) == ("High", name)
    assert likely_memory([str(project.root / name)], str(project.root))


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("AGENTS.md", {"CLAUDE.local.md": "Be brief."}),
        ("a.md", {"CLAUDE.md": "```\n@a.md\n```\n\nType ` @a.md `\n\n<!--\n@a.md\n-->"}),
        ("a.md", {"CLAUDE.md": "@a.md", ".claude/settings.json": EXCLUDES % "**/CLAUDE.md"}),
        (".claude/rules/old/a.md", {".claude/settings.local.json": EXCLUDES % "**/old/**"}),
        ("5.md", {"CLAUDE.md": "@1.md", **{f"{n}.md": f"@{n + 1}.md" for n in range(1, 5)}}),
    ],
    ids=["beside CLAUDE.md", "in code", "import of excluded", "excluded", "too deep"],
)
def test_a_place_that_the_client_leaves_out_is_not_memory(project, name, others):
    for other, text in {**others, name: FACT}.items():
        project.put(other, text)
    assert project.hint(FACT) == ("Low", None)


def test_an_index_entry_is_no_note(project):
    project.put(".claude/memory/MEMORY.md", f"- [Thumbnails](edge.md): {FACT}\n")
    assert project.hint(FACT) == ("Low", None)


def test_readfirst_s_own_skills_are_not_memory(project, readfirst):
    shutil.copytree(ROOT / "skills", project.root / ".claude/skills")
    assert readfirst("memory", "--json").json["notes"] == 0


def test_a_plain_note_in_the_client_s_folder_gets_no_warning(project, readfirst):
    project.put(memory_dir(project.root) / "edge.md", f"# Edge\n\n{FACT}")
    outcome = readfirst("dedup", stdin=[candidate(FACT)])
    assert (outcome.json[0]["verdict_hint"], outcome.err) == ("skip", "")


def test_memory_options_name_the_only_places(project, readfirst):
    project.put("CLAUDE.md", "Answer briefly.")
    project.put("one/a.md", FLAT)
    project.put("two/Tacit/B.MD", "---\nname: b\n---\nLogs rotate daily.")
    batch = [candidate(text) for text in ("Answer briefly.", FACT, "Logs rotate daily.")]
    results = readfirst("dedup", "--memory", "one", "--memory", "two", stdin=batch).json
    assert [each["overlap_target"] for each in results] == [None, "one/a.md", "two/Tacit/B.MD"]


def test_settings_move_the_clients_memory(project):
    for settings in (config_dir() / "settings.json", ".claude/settings.local.json"):
        name = Path(settings).stem
        project.put(settings, json.dumps({"autoMemoryDirectory": f"~/{name}"}))
        assert memory_dir(project.root) == Path.home() / name


@pytest.mark.parametrize("settings", ["{", "[]", '{"autoMemoryDirectory": "relative"}'])
def test_unusable_settings_leave_the_clients_memory_in_place(project, settings):
    project.put(".claude/settings.json", settings)
    assert memory_dir(project.root) == transcripts_dir(project.root) / "memory"


def test_worktrees_and_sub_folders_share_the_repositorys_memory(project):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ("init", "commit --allow-empty -m start", "worktree add ../linked"):
        subprocess.run(["git", *identity, *command.split()], check=True, capture_output=True)
    for folder in (project.root / "sub", project.root.parent / "linked"):
        assert memory_dir(folder) == transcripts_dir(project.root) / "memory"


@posix_only
def test_the_project_folder_is_named_as_the_client_names_it(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/config")
    assert transcripts_dir(Path("/srv/한글 a_b.😀")) == Path("/config/projects/-srv----a-b---")
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "shop")
    assert transcripts_dir(Path("/srv")) == Path("/config/projects/shop")


@posix_only
def test_long_project_paths_are_cut_and_told_apart(project):
    one, other = (transcripts_dir(Path("/srv", "x" * 220, end)).name for end in "ab")
    assert one[:201] == other[:201] == f"-srv-{'x' * 195}-"
    assert one != other


def test_the_project_is_the_nearest_marked_folder_but_never_home(project, monkeypatch):
    monkeypatch.chdir(project.put("src/deep/a.py", "").parent)
    assert project_root() == project.root
    config_dir().mkdir()
    monkeypatch.chdir(project.put(Path.home() / "scratch/a.py", "").parent)
    assert project_root() == Path.cwd()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert project_root() == project.root


@posix_only
def test_a_link_is_no_duplicate_of_its_target(project, readfirst):
    rules = project.put("CLAUDE.md", FACT)
    folder = project.put(".claude/rules/other.md", "Use tabs.").parent
    (folder / "same.md").symlink_to(rules)
    (folder / "loop").symlink_to(folder)
    assert readfirst("memory").out == "2 rules in 2 files: no duplicates or contradictions.\n"


@posix_only
@pytest.mark.parametrize("named", [None, ".claude", ".claude/rules"])
def test_a_linked_folder_of_rules_counts_however_it_is_reached(project, named):
    shared = project.put("team/style.md", f"- {FACT}\n").parent
    rules = project.put(".claude/rules/other.md", "Use tabs.").parent
    (rules / "team").symlink_to(shared)
    (rules / "loop").symlink_to(rules)
    [result] = dedup([candidate(FACT)], memory=named and project.root / named)
    assert result["overlap_band"] == "High"
