"""What holds for any batch."""

import copy
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from readfirst.memory import dedup
from tests.memory.helpers import candidate, snapshot

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
quick = settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

NOTES = ["Use pnpm, not npm.", "캐시는 5분 뒤에 만료된다.", "日志保留30天。"]
texts = st.sampled_from([*NOTES, "use PNPM not npm", "Use npm, not pnpm."]) | st.text(max_size=20)
junk = st.none() | st.integers() | st.lists(st.integers(), max_size=2)
ranges = st.tuples(st.integers(0, 30), st.integers(0, 9)).map(lambda r: (r[0], r[0] + r[1]))
candidates = st.fixed_dictionaries(
    {
        "candidate_id": st.sampled_from("abcdef"),
        "track_hint": st.sampled_from(["tacit", "tacit", "correction", "habit"]),
        "content": texts,
    },
    optional={
        "turn_range": ranges.map("{0[0]}-{0[1]}".format) | junk,
        "rationale": texts | junk,
        "solution": texts,
        "context": junk,
    },
)


@quick
@given(batch=st.lists(candidates, max_size=8))
def test_no_candidate_is_lost_and_no_memory_file_changes(project, batch):
    for number, text in enumerate(NOTES):
        project.remember(text, name=f"n{number}")
    batch = [{**each, "position": at} for at, each in enumerate(batch)]
    given_batch, before = copy.deepcopy(batch), snapshot(project.root)

    results = dedup(batch)

    assert (batch, snapshot(project.root)) == (given_batch, before)
    absorbed = [each for result in results for each in result.get("merged_from", [])]
    assert sorted(each["position"] for each in results + absorbed) == list(range(len(batch)))
    assert all(each == batch[each["position"]] for each in absorbed)
    assert results == sorted(results, key=lambda each: each["position"])
    for result in results:
        original = batch[result["position"]]
        assert all(result[key] == original[key] for key in original.keys() - {"rationale"})
        assert bool(result["overlap_target"]) == (result["overlap_band"] in ("High", "Moderate"))
        assert not result["overlap_reason"].startswith("the scorer cannot run")


@quick
@given(batch=st.lists(candidates, max_size=8))
def test_output_fed_back_in_is_unchanged(project, batch):
    project.remember(NOTES[0])
    results = dedup([{**each, "candidate_id": at} for at, each in enumerate(batch)])
    assert dedup(results) == results


@quick
@given(spans=st.lists(ranges, max_size=8))
def test_turn_ranges_merge_as_comparing_every_pair_would(project, spans):
    turns = [set(range(start, end + 1)) for start, end in spans]
    groups = {at: frozenset([at]) for at in range(len(spans))}
    for a, b in itertools.combinations(groups, 2):
        if 2 * len(turns[a] & turns[b]) >= min(len(turns[a]), len(turns[b])):
            groups |= dict.fromkeys(joined := groups[a] | groups[b], joined)
    results = dedup([candidate(str(at), turn_range=list(span)) for at, span in enumerate(spans)])
    merged = ([result, *result.get("merged_from", [])] for result in results)
    assert {frozenset(int(c["content"]) for c in each) for each in merged} == {*groups.values()}


@quick
@given(note=st.text(max_size=40), edit=st.text(max_size=5), at=st.integers(0, 40))
def test_any_text_can_be_scored_and_reviewed(project, readfirst, note, edit, at):
    changed = note[:at] + edit + note[at:]
    project.remember(note, name="a")
    project.remember(changed, name="b", problem=note)
    fields = dict.fromkeys(("problem", "cause", "solution", "prevention"), changed)
    outcome = readfirst("dedup", stdin=[candidate(note + "x", **fields), candidate(changed)])
    assert "scorer cannot run" not in outcome.err
    assert readfirst("memory").status == 0


def test_the_examples_show_every_band_and_the_same_on_every_run():
    examples = Path(__file__).parents[2] / "examples"
    program = "from readfirst.commands.main import main; main()"
    arguments = ["dedup", *sorted(examples.glob("wrap/*.json")), "--memory", examples / "memory"]
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program, *arguments], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert {each["verdict_hint"] for each in json.loads(first)} == {
        "skip",
        "merge",
        "add",
        "manual",
    }
