"""The five dimensions, the second signal, and what keeps a candidate from being skipped."""

import pytest

from readfirst.memory import dedup
from tests.memory import accuracy
from tests.memory.helpers import candidate, essay

BODY = "Workers share one connection pool."
FIELDS = {
    "problem": "Requests time out when the worker is under load",
    "cause": "Each request opens its own connection to Postgres",
    "solution": "Enable the shared pool in db/pool.py and raise its size to 20",
    "prevention": "Run the load test before the release",
}
UNRELATED = {
    "problem": "Icons look blurry",
    "cause": "Bitmaps were scaled",
    "solution": "Ship vector artwork",
    "prevention": "Review screenshots",
}


@pytest.mark.parametrize(
    ("unrelated", "files", "band"),
    [
        (0, ["./db\\pool.py"], "High"),
        (0, ["other.py"], "High"),
        (1, ["db/pool.py", "other.py"], "High"),
        (1, [], "Moderate"),
        (2, ["db/pool.py"], "Moderate"),
        (3, ["db/pool.py"], "Moderate"),
        (3, ["other.py"], "Low"),
        (4, ["db/pool.py"], "Low"),
    ],
)
def test_the_number_of_matching_dimensions_gives_the_band(project, unrelated, files, band):
    path = project.remember(BODY, **FIELDS, related_files=["db/pool.py"])
    fields = FIELDS | dict(list(UNRELATED.items())[:unrelated])
    hint = project.hint("Lesson learnt today", **fields, context={"related_files": files})
    assert hint == (band, None if band == "Low" else path)


def test_two_empty_file_lists_match(project):
    path = project.remember(BODY, **FIELDS)
    assert project.hint(BODY, **FIELDS | {"cause": UNRELATED["cause"]}) == ("High", path)


def test_a_missing_field_falls_back_to_the_content_or_the_body(project):
    path = project.remember(BODY, problem=FIELDS["problem"])
    assert project.hint(BODY, problem=FIELDS["problem"], cause=BODY) == ("High", path)
    assert project.hint(BODY, cause="A leak in the driver") == ("Moderate", path)


@pytest.mark.parametrize(
    "reworded",
    [
        {"problem": "When the worker is under heavy load, requests time out"},
        {"solution": "Enable the shared pool in db/pool.py and increase its size to 20"},
        {"prevention": "Before every release, always run the load test"},
        {
            "problem": "Requests hang when the worker is under load",
            "cause": "Every request creates its own connection to Postgres",
            "solution": "Turn on the shared pool in db/pool.py and raise its size to 20",
            "prevention": "Run the load suite before the release",
        },
    ],
)
def test_other_wording_in_the_four_fields_stays_high(project, reworded):
    path = project.remember(BODY, **FIELDS)
    assert project.hint(BODY, **FIELDS | reworded) == ("High", path)


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("solution", "20", "50"),
        ("solution", "20", "2.0"),
        ("solution", "db/pool.py", "db/engine.py"),
        ("solution", "Enable", "Disable"),
        ("solution", "Enable", "Do not enable"),
        ("solution", "raise", "lower"),
        ("solution", "shared", "pgbouncer"),
        ("solution", "20", "20. Restart every replica afterwards."),
        ("solution", FIELDS["solution"], "Do not pool; reconnect instead"),
        ("cause", "Postgres", "Redis"),
        ("prevention", "before", "after"),
        ("prevention", "before", "only before"),
        ("prevention", "Run", "Skip"),
        ("prevention", "load test before the release", "release before the load test"),
    ],
)
def test_a_change_in_one_of_the_four_fields_is_moderate(project, field, old, new):
    path = project.remember(BODY, **FIELDS)
    fields = FIELDS | {field: FIELDS[field].replace(old, new)}
    assert project.hint(BODY, **fields) == ("Moderate", path)


@pytest.mark.parametrize(
    "content", ["Workers never share one connection pool.", f"{BODY} Cron jobs bypass pgbouncer."]
)
def test_changed_content_counts_even_when_the_four_fields_agree(project, content):
    path = project.remember(BODY, **FIELDS)
    assert project.hint(content, **FIELDS) == ("Moderate", path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("배포 전에 캐시를 비운다", "배포 전에 캐시를 비우지 않는다"),
        ("デプロイの前にキャッシュを消す", "デプロイの前にキャッシュを消さない"),
        ("部署之前要清空缓存", "部署之前不要清空缓存"),
        ("Czyść pamięć przed wdrożeniem", "Nie czyść pamięć przed wdrożeniem"),
    ],
)
def test_a_negated_field_is_moderate_in_any_language(project, old, new):
    path = project.remember(BODY, **FIELDS | {"solution": old})
    assert project.hint(BODY, **FIELDS | {"solution": new}) == ("Moderate", path)


def test_another_track_is_moderate_at_most(project):
    path = project.remember(BODY, "correction")
    assert project.hint(BODY, "tacit") == ("Moderate", path)
    assert project.hint(BODY, "Corrections") == ("High", path)


def test_the_best_match_is_the_target(project):
    project.remember("The pool holds 10 connections.", name="a")
    project.remember("The pool holds 20 connections.", "correction", name="b")
    path = project.remember("The pool holds 20 connections.", name="c")
    assert project.hint("the pool holds 20 connections") == ("High", path)


def test_the_target_is_found_among_many_notes_of_one_pattern(project):
    for n in range(300):
        project.remember(f"Service s{n} listens on port {8000 + n}.", name=f"s{n}")
    target = ".claude/memory/tacit/s271.md"
    assert project.hint("Service s271 listens on port 99.") == ("Moderate", target)


def test_a_short_fact_inside_a_long_note_is_moderate(project):
    filler = " ".join(f"Step {n} prepares machine m{n}." for n in range(300))
    path = project.remember(f"{filler} The signing key rotates every quarter. {filler}")
    assert project.hint("Signing keys are rotated each quarter.") == ("Moderate", path)


def test_a_long_note_on_another_subject_is_low_though_it_shares_a_sentence(project):
    for seed in range(20):
        project.remember(f"{essay(seed)} Ask before you deploy.", name=f"n{seed}")
    assert project.hint(f"Ask before you deploy. {essay('new')}") == ("Low", None)


def test_a_long_note_that_was_rewritten_in_part_is_moderate(project):
    paths = [project.remember(essay(seed), name=f"n{seed}") for seed in range(20)]
    assert project.hint(f"{essay('new', 15)} {essay(7, 25)}") == ("Moderate", paths[7])


def test_links_to_the_same_notes_make_no_match(project):
    links = "[[deploy-pipeline]] [[staging-database]] [[release-checklist]]"
    project.remember(f"Icons come from Figma. {links}")
    assert project.hint(f"Logs rotate daily. {links}") == ("Low", None)


def test_empty_memory_makes_everything_low(project):
    assert project.hint(BODY) == ("Low", None)


def test_the_reason_names_the_change_even_beside_an_identical_sentence(project):
    project.remember("Workers share one pool. It holds 20 connections.")
    [result] = dedup([candidate("Workers share one pool. It holds 50 connections.")])
    assert result["overlap_reason"] == "may contradict the note: it has '50' in place of '20'"


@pytest.mark.parametrize("name", sorted(path.name for path in accuracy.PAIRS.glob("*.toml")))
def test_labelled_pairs(name, tmp_path):
    totals, right, skipped = accuracy.measure(accuracy.load(name), tmp_path)
    assert skipped["changed"] == 0
    assert all(right[label] >= 0.9 * totals[label] for label in ("same", "changed", "new"))


@pytest.mark.parametrize("respell", [str.upper, str.lower, lambda text: "  ".join(text.split())])
def test_a_respelled_copy_of_every_labelled_note_is_high(respell, tmp_path):
    pairs = accuracy.load("tuning.toml")
    accuracy.save_notes(pairs, tmp_path)
    batch = [candidate(respell(n["text"]) + "!", n["track"]) for n in pairs["notes"].values()]
    results = dedup(batch, memory=tmp_path)
    assert [each["content"] for each in results if each["overlap_band"] != "High"] == []


@pytest.mark.parametrize(
    ("above", "rule", "band"),
    [
        ("## Don'ts", "Push directly to main", "Moderate"),
        ("## Anti-patterns", "No timeout on outgoing calls", "Moderate"),
        ("## ❌", "Push directly to main", "Moderate"),
        ("Never do any of the following.\n", "Push directly to main", "Moderate"),
        ("## Never", "Commit without running tests", "Moderate"),
        ("## Common mistakes", "Never push directly to main", "High"),
    ],
)
def test_a_copy_of_something_forbidden_is_not_skipped(project, above, rule, band):
    project.put("CLAUDE.md", f"{above}\n- {rule}\n")
    assert project.hint(rule) == (band, "CLAUDE.md")


def test_a_copy_about_other_files_is_moderate(project):
    path = project.remember(BODY, related_files=["api/pool.py"])
    assert project.hint(BODY, context={"related_files": ["web/pool.py"]}) == ("Moderate", path)


@pytest.mark.parametrize("folder", [".claude", ".claude/rules"])
def test_a_named_folder_of_rules_is_read_to_any_depth(project, folder):
    project.put(".claude/rules/js/style.md", f"- {BODY}\n")
    assert dedup([candidate(BODY)], memory=project.root / folder)[0]["overlap_band"] == "High"
