"""Duplicates within one batch."""

import pytest

from readfirst.memory import dedup
from tests.memory.helpers import candidate

pytestmark = pytest.mark.usefixtures("project")


def test_the_same_candidate_twice_is_kept_once():
    one = candidate("Use pnpm.")
    [result] = dedup([one, dict(one)])
    assert result["merged_from"] == [one]


def test_one_id_for_two_contents_keeps_both_even_on_the_same_turns():
    batch = [candidate(text, candidate_id="x", turn_range="1-4") for text in ("Alpha", "Beta")]
    with pytest.warns(UserWarning, match="item 2: candidate_id x was used before"):
        assert [result["content"] for result in dedup(batch)] == ["Alpha", "Beta"]


@pytest.mark.parametrize(
    ("other", "kept"),
    [("  use C++,  when x > 1!", 1), ("Use C# when x > 1.", 2), ("Use C++ when x < 1.", 2)],
)
def test_content_ignores_case_spacing_and_punctuation_but_not_symbols(other, kept):
    assert len(dedup([candidate("Use C++ when x > 1."), candidate(other)])) == kept


@pytest.mark.parametrize(
    ("turns", "kept"),
    [
        *[(turns, 1) for turns in ("12-15", "14-21", "1-100", "13", 13, 13.0, [12, 15])],
        *[(turns, 1) for turns in (" 12 - 15 ", "12–15", "12~15", "１２－１５", "15-12")],
        *[(turns, 2) for turns in ("15-22", "16-19", "11", "", None, "100-999999999999999")],
    ],
)
def test_turns_merge_when_they_share_half_of_the_shorter_range(turns, kept):
    batch = [candidate("Alpha", turn_range="12-15"), candidate("Beta", turn_range=turns)]
    assert len(dedup(batch)) == kept


def test_turns_on_different_tracks_stay_apart():
    batch = [candidate("Alpha", turn_range="1-4"), candidate("Beta", "correction", turn_range="2")]
    assert len(dedup(batch)) == 2


def test_a_merge_accumulates_rationales_and_keeps_the_absorbed_whole():
    first = candidate("Alpha", turn_range="1-4", rationale="first")
    second = candidate("Beta", "Tacit", turn_range="3-6", rationale="second", extra={"a": [1]})
    third = candidate("Gamma", turn_range="5-8", rationale="first")
    [result] = dedup([first, second, third])
    assert (result["content"], result["rationale"]) == ("Alpha", "first\nsecond")
    assert result["merged_from"] == [second, third]
    assert first["rationale"] == "first"


@pytest.mark.parametrize(
    ("contents", "verdict"),
    [
        (["Backups run nightly.", "Logs are kept for a month."], "skip"),
        (["Backups run nightly.", "The linter is slow."], "merge"),
        (["The linter is slow.", "Logs are kept for a year."], "merge"),
        (["The linter is slow.", "Icons come from Figma."], "add"),
    ],
)
def test_a_survivor_is_skipped_only_if_each_candidate_in_it_would_be(project, contents, verdict):
    project.remember("Backups run nightly.", name="backups")
    project.remember("Logs are kept for a month.", name="logs")
    [result] = dedup([candidate(text, turn_range="1") for text in contents])
    assert result["verdict_hint"] == verdict
    assert (result["overlap_target"] is None) == (verdict == "add")


def test_output_fed_back_in_is_scored_afresh_with_what_it_absorbed(project):
    merged = dedup([candidate(text, turn_range="1") for text in ("Backups run.", "Logs rotate.")])
    project.remember("Backups run.")
    assert dedup(merged)[0]["verdict_hint"] == "merge"
    project.remember("Logs rotate.", name="logs")
    assert dedup(merged)[0]["verdict_hint"] == "skip"


def test_candidates_that_differ_only_in_a_number_keep_their_band_and_name_each_other(project):
    texts = ["Retry uploads 3 times.", "retry uploads five times", "Retry downloads 4 times."]
    batch = [{**candidate(text), "candidate_id": f"c{at}"} for at, text in enumerate(texts)]
    results = dedup(batch)
    assert [each["overlap_band"] for each in results] == ["Low"] * 3
    assert [each["overlap_reason"] for each in results] == [
        "memory is empty; differs from candidate c1 only in a number",
        "memory is empty; differs from candidate c0 only in a number",
        "memory is empty",
    ]
