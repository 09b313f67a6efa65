"""`readfirst memory`."""

import os

import pytest

from readfirst.client.memory_files import memory_dir
from tests.memory.helpers import essay, snapshot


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
    assert (left["path"], left["line"], marked(left)) == (str(path), 4, ["20"])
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
    assert readfirst("memory").out == "3 rules in 1 file: no duplicates or contradictions.\n"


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


def kinds(project, readfirst, one, other):
    project.remember(one, name="a")
    project.remember(other, name="b")
    return [each["kind"] for each in readfirst("memory", "--json").json["findings"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The proxy rejects uploads over 25 MB.", "Uploads over 100 MB are rejected by the proxy."),
        ("Timeout: 30 seconds.", "Timeout: 60 seconds."),
        ("Feature flags live in config/flags.yaml.", "Feature flags live in config/flags.json."),
        ("Migrate the schema before the deploy.", "Migrate the schema after the deploy."),
        ("Sync branches with rebase, not merge.", "Sync branches with merge, not rebase."),
        ("Copy the ledger onto the archive disk.", "Copy the archive onto the ledger disk."),
        ("Never force-push to the main branch.", "Force-push to the main branch."),
        ("部署之前要清空缓存。", "部署之前不要清空缓存。"),
    ],
)
def test_another_value_order_or_negation_is_a_contradiction(project, readfirst, one, other):
    assert kinds(project, readfirst, one, other) == ["contradiction"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ask before calling the billing API.", "Ask before calling the billing APIs."),
        ("The queue stalled on 2026-03-04.", "The queue stalled on 2026-05-11."),
        ("PR #12 passed all 384 browser tests.", "PR #19 passed all 395 browser tests."),
        ("[[cache-layout]] has the disk cache v1", "[[cache-layout]] has the disk cache v2"),
        ("Install packages with pnpm.", "Install packages with pnpm, never with npm."),
        ("The validator has not changed lately.", "The validator is unchanged lately."),
        ("1. Deliver 4 separate reports.", "2. Deliver 4 separate reports today."),
        ("API docs: `https://example.com/ui`", "API docs for people: https://example.com/ui"),
        ("web-1a listens on the admin port.", "web-2b listens on the admin port."),
    ],
)
def test_notes_that_agree_or_tell_of_two_things_are_no_contradiction(
    project, readfirst, one, other
):
    assert "contradiction" not in kinds(project, readfirst, one, other)


def test_a_label_in_two_unrelated_notes_is_no_contradiction(project, readfirst):
    one, other = (f"Outage severity level: {n}.\n\n{essay(n, 6)}" for n in (1, 3))
    assert kinds(project, readfirst, one, other) == []


def test_a_finding_gives_each_passage_s_line_and_each_note_s_date(project, readfirst):
    text = "# Uploads\n\nThe proxy is nginx.\nIt rejects uploads over {} MB."
    old = project.put(".claude/memory/a.md", text.format(25))
    os.utime(old, (1_700_050_000,) * 2)
    project.put(".claude/memory/b.md", f"---\nmodified: 2026-02-03T04:05Z\n---\n{text.format(9)}")
    out = readfirst("memory").out
    assert ".claude/memory/a.md:4 (2023-11-1" in out
    assert ".claude/memory/b.md:7 (2026-02-03)" in out


def test_the_ten_strongest_pairs_are_shown_and_the_rest_on_request(project, readfirst):
    for seed in range(12):
        project.remember(essay(seed, 20), name=f"a{seed}")
        project.remember(f"{essay(seed, 19 - seed // 2)} {essay(-seed - 99, 3)}", name=f"b{seed}")
        project.put(f".claude/memory/extra{seed}.md", f"Fact{seed}")
    project.put(".claude/memory/MEMORY.md", "")
    findings = readfirst("memory", "--json").json["findings"]
    strengths = [each["strength"] for each in findings]
    assert (len(findings), strengths) == (12, sorted(strengths, reverse=True))
    short, whole = readfirst("memory").out, readfirst("memory", "--all").out
    assert [each["id"] in short for each in findings] == [True] * 10 + [False] * 2
    assert all(each["id"] in whole for each in findings)
    assert "--all shows 28 more findings" in short
    assert len(short.splitlines()) <= 200


def test_two_long_notes_that_share_a_third_of_their_text_are_listed(project, readfirst):
    project.remember(f"{essay(1, 7)} {essay(2, 13)}", name="a")
    project.remember(f"{essay(1, 7)} {essay(3, 13)}", name="b")
    [finding] = readfirst("memory", "--json").json["findings"]
    assert (finding["kind"], finding["reason"]) == ("overlap", "7 similar sentences")


def test_a_dismissed_pair_stays_away_until_either_note_changes(project, readfirst):
    project.remember("The cache holds 20 builds.")
    project.put("CLAUDE.md", "- The cache holds 50 builds.\n")
    [finding] = readfirst("memory", "--json").json["findings"]
    assert readfirst("memory", "--dismiss", finding["id"]).out == "Dismissed 1 finding.\n"
    project.put("CLAUDE.md", "- Use tabs.\n- The cache holds 50 builds.\n")
    assert readfirst("memory").out.endswith(": no duplicates or contradictions (1 dismissed).\n")
    project.remember("The cache holds 20 builds. Ask first.")
    assert len(readfirst("memory", "--json").json["findings"]) == 1
    refused = readfirst("memory", "--dismiss", finding["id"])
    assert (refused.status, "no finding has the id" in refused.err) == (1, True)


def problems(readfirst):
    found = readfirst("memory", "--json").json["problems"]
    return [(each["kind"], each["path"].rpartition("/")[2], each["line"]) for each in found]


def test_the_index_must_list_every_note_and_no_other(project, readfirst):
    for name in ("linked", "two words", "wiki", "sub/deep", "old-plan", "link", "lost"):
        project.put(f".claude/memory/{name}.md", f"About {name}.")
    assert problems(readfirst) == []
    index = """- [A](linked.md#top), [B](two%20words.md), [[wiki]] and `sub/deep.md`
- [Gone](gone.md), [a page](https://example.com/a.md) and `[how to](sample.md)`
- One was lost on the way to old-plan.
"""
    project.put(".claude/memory/MEMORY.md", index)
    assert problems(readfirst) == [
        ("dead_link", "MEMORY.md", 2),
        ("unindexed", "link.md", None),
        ("unindexed", "lost.md", None),
    ]


@pytest.mark.parametrize(
    ("index", "first_lost"), [("x\n" * 200, None), ("x\n" * 201, 201), (f"{'é' * 499}x\n" * 30, 26)]
)
def test_an_index_longer_than_the_client_loads_is_reported(project, readfirst, index, first_lost):
    project.put(".claude/memory/MEMORY.md", index)
    assert problems(readfirst) == ([("too_long", "MEMORY.md", first_lost)] if first_lost else [])


def test_the_last_line_counts_notes_rules_and_every_kind_of_problem(project, readfirst):
    project.put(".claude/memory/logs.md", "Logs rotate daily.")
    project.put(".claude/memory/MEMORY.md", "- [Gone](gone.md)\n")
    project.put("CLAUDE.md", "- Logs rotate daily.\n- Use tabs.\n")
    last = readfirst("memory").out.splitlines()[-1]
    assert last == "1 note, and 2 rules in 1 file: 1 duplicate, 1 dead link, 1 unindexed note."


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("153 tests green; no behaviour change.", "168 tests green; no behaviour change."),
        ("Grid is in. Result: 153 tests green.", "Cells are in. Result: 168 tests green."),
        ("# Step 1\nThe suite has 153 green tests.", "# Step 2\nThe suite has 168 green tests."),
        ("Merge branches, never rebase or squash.", "Merge branches, not rebase, not squash."),
        ("Merge branches: never rebase, or squash.", "Merge branches (not rebase, not squash)."),
        (
            "`SETUP.md` — tool stack, layout, build steps",
            "| build steps, layout, tool stack | SETUP.md",
        ),
    ],
)
def test_counts_of_two_steps_and_rewordings_are_no_contradiction(project, readfirst, one, other):
    assert "contradiction" not in kinds(project, readfirst, one, other)


PORT = "The dev server listens on port {}."


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Step 1 is complete and merged.", "Step 2 is complete and merged."),
        ("Migration step 1 is complete and merged.", "Migration step 2 is complete and merged."),
        ("Worker 1 handles the email queue.", "Worker 2 handles the email queue."),
        ("워커 1은 이메일 큐를 처리한다.", "워커 2는 이메일 큐를 처리한다."),
        ("The mail worker 1 drains the queue.", "The mail worker 2 drains the queue."),
        (
            "# Parser\n\nThe parser landed. The full suite has 153 tests passing.",
            "# Exporter\n\nThe exporter landed. The full suite has 168 tests passing.",
        ),
        (f"# API\n\n{PORT.format(8000)}", f"# Web\n\n{PORT.format(3000)}"),
        (f"# Setup\n## API\n{PORT.format(8000)}", f"# Setup\n## Web\n{PORT.format(3000)}"),
        ("# API\nUnit tests are run with Jest.", "# Web\nUnit tests are run with Vitest."),
    ],
)
def test_what_may_be_said_of_two_things_is_an_overlap(project, readfirst, one, other):
    assert kinds(project, readfirst, one, other) == ["overlap"]


def test_sections_of_one_file_each_have_their_own_values(project, readfirst):
    project.put("CLAUDE.md", f"# API\n- {PORT.format(8000)}\n# Web\n- {PORT.format(3000)}\n")
    assert readfirst("memory", "--json").json["findings"] == []


@pytest.mark.parametrize(
    ("one", "other"), [("# API", "# API"), ("# API", ""), ("# Dev port", "# Local setup")]
)
def test_headings_that_name_no_two_subjects_leave_a_contradiction(project, readfirst, one, other):
    texts = f"{one}\n{PORT.format(8000)}", f"{other}\n{PORT.format(3000)}"
    assert kinds(project, readfirst, *texts) == ["contradiction"]


def test_a_value_with_its_own_subject_contradicts_from_within_a_long_note(project, readfirst):
    one, other = (f"{essay(n, 3)} The edge proxy rejects file uploads over {n} MB." for n in (5, 9))
    assert kinds(project, readfirst, one, other) == ["contradiction"]


def test_each_subagent_s_memory_stands_apart_from_the_others(project, readfirst):
    for agent in ("plan-writer", "plan-checker"):
        text = f"This file is the lasting memory of the `{agent}` agent.\n\nLogs rotate daily.\n"
        project.put(f".claude/agent-memory/{agent}/MEMORY.md", text)
    assert readfirst("memory", "--json").json["findings"] == []


def test_all_the_copies_of_one_text_are_one_finding(project, readfirst):
    for name in "abcdefghijklmn":
        project.put(f".claude/rules/{name}.md", "Follow the steps below:\n\n- Logs rotate daily.\n")
    project.remember("The logs are rotated daily.")
    findings = readfirst("memory", "--json").json["findings"]
    assert sorted(each["kind"] for each in findings) == ["duplicate", "overlap"]
    [copies] = (each for each in findings if each["others"])
    assert (
        len({side["path"] for side in (copies["left"], copies["right"], *copies["others"])}) == 14
    )


def test_pairs_with_a_skill_come_last(project, readfirst):
    project.put(".claude/skills/ship/SKILL.md", "- The build cache holds 20 recent builds.\n")
    project.put("CLAUDE.md", "- The build cache holds 50 recent builds.\n- Logs rotate daily.\n")
    project.remember("Logs rotate daily.")
    findings = readfirst("memory", "--json").json["findings"]
    assert [each["kind"] for each in findings] == ["duplicate", "contradiction"]


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude/memory/MEMORY.md"])
@pytest.mark.parametrize(
    ("rule", "again"),
    [
        ("Always run the full test suite before you push to main.", "Run tests before you push."),
        ("Database migrations must be reviewed by Kim.", "Kim reviews all database migrations."),
        ("Use pnpm to install packages, never npm.", "Install dependencies with pnpm, not npm."),
        ("Never commit secrets or API keys to the repository.", "Don't commit API keys."),
        ("배포하기 전에 반드시 전체 테스트를 실행한다.", "배포 전 테스트 실행"),
    ],
)
def test_a_rule_that_its_file_has_again_is_an_overlap(project, readfirst, name, rule, again):
    project.put(name, f"- {rule}\n- Use tabs.\n\n## More\n\n- {again}\n")
    assert [each["kind"] for each in readfirst("memory", "--json").json["findings"]] == ["overlap"]


@pytest.mark.parametrize(
    "rules",
    [
        "- Put backend unit tests beside the code.\n- Put frontend unit tests beside the code.",
        "- Start the API server with `make api`.\n- Start the docs server now with `make docs`.",
        "- Write commit messages in English.\n- Keep commit messages short.",
    ],
)
def test_rules_of_one_file_on_different_things_are_no_finding(project, readfirst, rules):
    project.put("CLAUDE.md", rules)
    assert readfirst("memory", "--json").json["findings"] == []


def test_files_are_listed_by_their_findings_and_then_by_age(project, readfirst):
    texts = {"new": "Use tabs.", "old": "Be brief.", "a": "Logs rotate.", "b": "Logs rotate."}
    for name, text in texts.items():
        project.put(f".claude/memory/{name}.md", text)
    os.utime(".claude/memory/old.md", (1_700_050_000,) * 2)
    *rows, total = readfirst("memory", "--files").out.splitlines()
    assert [row.rpartition("/")[2] for row in rows] == [
        *("a.md  (1 finding)", "b.md  (1 finding)", "old.md", "new.md")
    ]
    assert total.startswith("4 files")


@pytest.mark.parametrize(("link", "found"), [("", 1), ("[[icons]]", 0), ("`icons.md`", 0)])
def test_a_rule_that_points_to_a_rule_file_does_not_repeat_it(project, readfirst, link, found):
    project.put(".claude/rules/icons.md", "The design library supplies our icons and logos.")
    project.put("CLAUDE.md", f"- Icons and logos come from the design library. {link}\n")
    assert len(readfirst("memory", "--json").json["findings"]) == found
