"""Which reads are redundant."""

import pytest

from tests.harness.steps import edit, lines, read


def test_the_same_call_with_the_same_output_is_redundant(past, sandbox, audit):
    past.all(read(), read(), read())
    report = audit()
    tokens = -(-len("".join(f"{n}\tline {n} ends here\n" for n in range(1, 41)) + "41\t") // 4)
    found = [(each["session"], each["path"], each["tokens"]) for each in report["redundant_reads"]]
    assert found == [("session-1", str(sandbox / "a.py"), tokens)] * 2
    assert report["totals"]["wasted_tokens"] == 2 * tokens


@pytest.mark.parametrize(
    "uses",
    [
        pytest.param([read(limit=20), read(offset=21, limit=20)], id="chunks"),
        pytest.param([read(), read(limit=500)], id="other arguments"),
        pytest.param([read(), edit("line 3 ends", "LINE 3 ENDS"), read()], id="other output"),
        pytest.param([read(), read("copy.py")], id="another file"),
    ],
)
def test_what_is_not(past, sandbox, audit, uses):
    sandbox.put("copy.py", lines(40))
    past.all(*uses)
    assert (audit()["totals"]["reads"], audit()["redundant_reads"]) == (2, [])


def test_a_read_after_a_compaction_is_not(past, audit):
    past.do(read())
    past.compact()
    past.do(read())
    assert audit()["redundant_reads"] == []


def test_another_agent_s_read_is_not(past, audit):
    past.do(read())
    past.extra = {"isSidechain": True, "agentId": "helper"}
    past.all(read(), read())
    assert [each["agent"] for each in audit()["redundant_reads"]] == ["helper"]


def test_a_repeated_failure_is_a_retry(past, audit):
    for _ in range(3):
        past.do(read("locked.pdf"), output="PDF is password-protected.")
    assert (audit()["totals"]["reads"], audit()["redundant_reads"]) == (0, [])


@pytest.mark.parametrize(
    ("output", "redundant"),
    [
        ("<system-reminder>This memory is 9 days old.</system-reminder>\n1\ttext", 1),
        ("text with no line numbers", 1),
        ("<system-reminder>Warning: the contents are empty.</system-reminder>", 0),
        ("File unchanged since last read.", 0),
    ],
)
def test_only_a_remark_is_no_read(past, audit, output, redundant):
    for _ in range(2):
        past.do(read(), output=output)
    past.transcript.write_text(past.transcript.read_text().replace('error": true', 'error": false'))
    assert len(audit()["redundant_reads"]) == redundant
