"""Bad input, and files as people save them."""

import json
import os
import sys
import unicodedata

import pytest

import readfirst.memory.candidates as package
from readfirst.memory import dedup
from readfirst.memory.candidates import arrays
from readfirst.memory.notes import places
from tests.memory.helpers import candidate

FACT = "정산 내역은 매월 말일에 회계 시스템으로 전송한다."
NOTE = f"---\nname: a\ntype: tacit\n---\n{FACT}\n"
PATH = ".claude/memory/tacit/a.md"
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "cp949": lambda text: text.encode("cp949"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "blank first line": lambda text: f"\n{text}".encode(),
}


def verdicts(outcome):
    assert outcome.status == 0
    return [each["verdict_hint"] for each in outcome.json]


def test_an_empty_array_gives_an_empty_array(readfirst):
    assert readfirst("dedup", stdin=[]) == (0, "[]\n", "")


def test_files_come_out_as_one_array_in_input_order(project, readfirst):
    for name in "ba":
        project.put(f"{name}.json", json.dumps([candidate(name)]))
    results = readfirst("dedup", "b.json", "-", "a.json", stdin=[candidate("c")]).json
    assert [each["content"] for each in results] == ["b", "c", "a"]


def test_every_field_comes_out_unchanged_and_safe_for_a_terminal(readfirst):
    given = candidate(
        "Odd \ud800 \x1b[2J \x9b text", "Tacit", turn_range=7, big=10**40, model_config={"_a": None}
    )
    outcome = readfirst("dedup", stdin=[given])
    assert {key: outcome.json[0][key] for key in given} == given
    assert outcome.out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "line 1, column 1: empty"),
        (b'[\n{"a" 1}]', "line 2, column 6: Expecting ':'"),
        (b"[{},]", "comma"),
        (b"```json\n[]\n```", "Markdown fences"),
        (b"{}", "top level: expected an array, found an object"),
        (b"[{}, 3]", "item 2: expected an object, found a number"),
        (b'[{"a": [NaN]}]', "item 1: a holds NaN"),
        (b'[{"a": 1e999}]', "item 1: a holds NaN or an infinite number"),
        (b'[{"a": 1, "a": 2}]', '"a" twice'),
        (b'[{"dedup_version": 2}]', "a newer readfirst"),
        (b'[{"a": %s}]' % (b"9" * 5000), "digits"),
        (b'[{"a": %s}]' % (b"[" * 200 + b"]" * 200), "nested deeper"),
        (b"[" * 200_000 + b"]" * 200_000, "nested deeper"),
        (b"[%s{}]" % (b"{}," * arrays.MOST_CANDIDATES), "limit of 10,000"),
        (b" " * (arrays.LARGEST_INPUT + 1), "limit of 8 MB"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_input_names_the_file_the_position_and_the_cause(project, readfirst, data, cause):
    if data is not None:
        project.put("in.json", data)
    status, out, err = readfirst("dedup", "in.json")
    first, second = err.splitlines()
    assert (status, out, first) == (1, "", "[compound] duplicate-checker: invalid input")
    assert second.startswith("readfirst: in.json: ")
    assert cause in second


@pytest.mark.parametrize("value", [{"content": "x"}, "text", [1]])
def test_the_function_raises_on_invalid_input(project, value):
    with pytest.raises(ValueError, match="expected an"):
        dedup(value)


@pytest.mark.parametrize(
    "fault",
    [
        {"content": None},
        {"content": "?!"},
        {"content": 5},
        {"content": "word " * 20_000},
        {"candidate_id": None},
        {"track_hint": "habit"},
        {"turn_range": "soon"},
        {"problem": {"a": 1}},
        {"context": {"related_files": [1]}},
        {"merged_from": "elsewhere"},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_malformed_candidate_is_manual_and_the_rest_is_unaffected(project, readfirst, fault):
    project.remember(FACT)
    outcome = readfirst("dedup", stdin=[candidate(FACT) | fault, candidate(FACT)])
    assert verdicts(outcome) == ["manual", "skip"]
    assert outcome.json[0].items() >= fault.items()
    assert "stdin: item 1" in outcome.err
    assert next(iter(fault)) in outcome.json[0]["overlap_reason"]


@pytest.mark.parametrize("args", [[], ["--memory", "missing"]])
def test_memory_that_cannot_be_scanned_leaves_the_batch_step(project, readfirst, args):
    project.put(".claude/memory", "a file, not a folder")
    outcome = readfirst("dedup", *args, stdin=[candidate("Alpha"), candidate("alpha!")])
    assert verdicts(outcome) == ["manual"]
    assert (outcome.json[0]["overlap_band"], outcome.json[0]["overlap_target"]) == ("unknown", None)
    assert "memory cannot be scanned" in outcome.err
    assert readfirst("memory", *args).status == 1


@pytest.mark.parametrize("limit", ["MOST_FILES", "LARGEST_MEMORY"])
def test_memory_past_a_limit_is_refused(project, readfirst, monkeypatch, limit):
    project.remember(FACT)
    monkeypatch.setattr(places, limit, 0)
    outcome = readfirst("dedup", stdin=[candidate(FACT)])
    assert verdicts(outcome) == ["manual"]
    assert "than the limit of 0" in outcome.err


def test_a_scorer_that_cannot_run_makes_every_candidate_manual(readfirst, monkeypatch):
    monkeypatch.delattr(package, "bands", raising=False)
    monkeypatch.setitem(sys.modules, "readfirst.memory.candidates.bands", None)
    outcome = readfirst("dedup", stdin=[candidate("Alpha"), candidate("Beta")])
    assert verdicts(outcome) == ["manual", "manual"]
    assert "the scorer cannot run" in outcome.err


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_note_or_an_input_saved_another_way_gives_the_clean_result(project, readfirst, save):
    batch = json.dumps([candidate(FACT)], ensure_ascii=False, indent=1)
    project.put(PATH, NOTE)
    assert verdicts(readfirst("dedup", stdin=save(batch))) == ["skip"]
    project.put(PATH, save(NOTE))
    assert verdicts(readfirst("dedup", stdin=batch.encode())) == ["skip"]


@pytest.mark.parametrize(
    "header",
    [
        "",
        "---\ndescription: Settlement: when it is sent\n---\n",
        "---\n- a list\n---\n",
        "---\nname: \x07\n---\n",
        "---\nname: " + "[" * 100_000 + "\n---\n",
    ],
    ids=["missing", "colon", "list", "control", "deep"],
)
def test_malformed_front_matter_is_compared_as_text_with_a_warning(project, readfirst, header):
    project.put(PATH, header + FACT)
    outcome = readfirst("dedup", stdin=[candidate(FACT)])
    assert verdicts(outcome) == ["skip"]
    assert PATH in outcome.err


def test_no_break_spaces_and_a_stray_nul_leave_a_note_as_it_is(project):
    project.put(PATH, NOTE.replace(" ", "\xa0") + "\0")
    assert project.hint(FACT) == ("High", PATH)


def test_yaml_aliases_are_never_expanded(project):
    levels = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]\n" for n in range(60))
    project.put(PATH, f"---\nk0: &k0 x\n{levels}description: *k60\nproblem: *k60\n---\n{FACT}")
    assert project.hint(FACT) == ("High", PATH)


@pytest.mark.parametrize("kind", ["folder", "pipe", "binary", "huge"])
def test_a_file_that_is_no_note_is_left_out_with_a_warning(project, readfirst, kind):
    odd = project.put(PATH, NOTE).with_name("odd.md")
    if kind == "folder":
        odd.mkdir()
    elif kind == "pipe":
        if not hasattr(os, "mkfifo"):
            pytest.skip("needs named pipes")
        os.mkfifo(odd)
    else:
        odd.write_bytes(b"\0\0\0" if kind == "binary" else b"x" * (places.LARGEST_FILE + 1))
    outcome = readfirst("dedup", stdin=[candidate(FACT)])
    assert verdicts(outcome) == ["skip"]
    assert "odd.md" in outcome.err
