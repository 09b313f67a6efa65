"""`readfirst memory`."""

import pytest

from readfirst.client.memory import memory_dir
from tests.memory.helpers import snapshot


def marked(side):
    return [side["text"][start:end] for start, end in side["differs"]]


def test_the_clients_memory_is_checked_against_the_rules_without_being_named(project, readfirst):
    note = "---\ntype: project\n---\nBuilds are cached. The cache holds 20 builds."
    path = project.put(memory_dir(project.root) / "cache.md", note)
    project.put("CLAUDE.md", "# Rules\n\n- Use tabs.\n- The cache holds 50 builds.\n")
    before = snapshot(project.root.parent)
    [finding] = readfirst("memory", "--json").json["findings"]
    left, right = finding["left"], finding["right"]
    assert finding["kind"] == "contradiction"
    assert (left["path"], left["line"], marked(left)) == (str(path), None, ["20"])
    assert (right["path"], right["line"], marked(right)) == ("CLAUDE.md", 4, ["50"])
    assert snapshot(project.root.parent) == before


def test_each_pair_is_shown_once_with_contradictions_first(project, readfirst):
    bodies = ["Logs rotate daily.", "logs rotate daily", "Icons come from the design library."]
    bodies += [
        "The design library supplies our icons.",
        "금요일에 배포한다.",
        "금요일에 배포하지 않는다.",
    ]
    for number, body in enumerate(bodies):
        project.remember(body, name=f"n{number}")
    findings = readfirst("memory", "--json").json["findings"]
    assert [each["kind"] for each in findings] == ["contradiction", "duplicate", "overlap"]


def test_one_changed_sentence_in_two_long_notes_is_found(project, readfirst):
    body = "Deploys go through the pipeline. It takes ten minutes. Replicas restart {}in order."
    project.remember(body.format(""), name="a")
    project.remember(body.format("not "), name="b")
    [finding] = readfirst("memory", "--json").json["findings"]
    assert (finding["kind"], marked(finding["right"])) == ("contradiction", ["not"])


def test_a_note_that_repeats_a_forbidden_item_is_a_contradiction(project, readfirst):
    project.remember("Push straight to main.")
    project.put("CLAUDE.md", "Never:\n- Push straight to main.\n")
    assert readfirst("memory", "--json").json["findings"][0]["kind"] == "contradiction"


def test_rules_written_to_one_pattern_are_no_finding(project, readfirst):
    items = (f"- `npm run {name}` runs the {name} step\n" for name in ("build", "lint", "test"))
    project.put("CLAUDE.md", "".join(items))
    assert readfirst("memory").out == "3 notes: no duplicates or contradictions.\n"


def test_notes_are_shown_side_by_side_and_stay_text(project, readfirst):
    project.remember("Keep 3 [bold] backups \x1b[2J", name="a")
    project.remember("Keep 7 [bold] backups \x1b[2J", name="b")
    out = readfirst("memory").out
    [row] = (line for line in out.splitlines() if "backups" in line)
    assert row.index("Keep [3] [bold] backups \\x1b") < row.index("Keep [7]")
    assert "\x1b" not in out


def test_no_memory_says_where_it_looked(project, readfirst):
    assert str(memory_dir(project.root)) in readfirst("memory").out


@pytest.mark.parametrize(
    ("rules", "note"),
    [
        ("## Never\n- Push directly to main\n", "Never push directly to main"),
        (
            "## Do not forget\n- Update the changelog for every release\n",
            "Update the changelog for each release",
        ),
        ("## Pitfalls\n- Pin the base image\n", "Pin the base image"),
        ("## When committing\n- Run the linter first\n", "Run the linter first"),
    ],
)
def test_a_heading_that_agrees_makes_no_contradiction(project, readfirst, rules, note):
    project.remember(note)
    project.put("CLAUDE.md", rules)
    assert [each["kind"] for each in readfirst("memory", "--json").json["findings"]] == ["overlap"]
