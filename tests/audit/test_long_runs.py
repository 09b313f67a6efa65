"""A long audit spreads over processes and forgets old commands. Its report stays the same."""

import gc
import json
import os
from functools import partial

import pytest

from benchmarks.transcripts import Generator
from readfirst.audit import reader, recent, replay, survey
from readfirst.client.transcript import PastCall
from readfirst.system import ahead
from tests.harness.steps import bash, edit, lines, read, write


@pytest.fixture
def varied(past, sandbox):
    """A transcript with every kind of step."""
    for name in ("b.py", "c.py", "d.py"):
        sandbox.put(name, lines(40, name))
    past.log("user", message={"content": "look at @c.py"})
    past.all(read(limit=2), read(limit=2), read("d.py"))
    past.transcript.write_bytes(past.transcript.read_bytes()[:-90] + b"\n")
    past.extra = {"isSidechain": True, "agentId": "helper"}
    past.all(read("b.py"), edit("line 30 ends"))
    past.extra = {}
    past.all(write(), write("c.py"), write("d.py"), read("b.py"))
    past.do(bash("cat b.py"), output="\ud83d cut")
    past.compact()
    past.do(write("b.py"))
    return past.transcript


@pytest.fixture
def long_run(monkeypatch):
    monkeypatch.setattr(survey, "LONG_RUN", 0)
    monkeypatch.setattr(survey, "cores", lambda: 2)


def test_reading_ahead_gives_the_same_report(varied, monkeypatch):
    alone = replay.replay(varied)
    assert [(c.agent, c.verdict) for c in alone.blind_changes] == [
        ("helper", "unknown"),
        *(("main", verdict) for verdict in ("blind", "unknown", "unknown", "blind")),
    ]
    assert (len(alone.redundant_reads), alone.totals.skipped_lines) == (1, 1)
    monkeypatch.setattr(replay, "Failed", ())  # so that it cannot fall back
    assert replay.replay(varied, read_ahead=True) == alone


@pytest.mark.parametrize("sizes", [[900], [100] * 6, [100, 900, 100, 100]], ids=str)
def test_every_way_to_share_the_work_gives_the_same_report(tmp_path, request, sizes):
    generator, paths = Generator("/project"), [tmp_path / f"{n}.jsonl" for n in range(len(sizes))]
    for path, size in zip(paths, sizes, strict=True):
        generator.write(path, size * 4096)
    one_by_one, progress = survey.audit(paths, lambda _: None), []
    assert one_by_one.redundant_reads
    request.getfixturevalue("long_run")
    assert survey.audit(paths, progress.append) == one_by_one
    assert sum(progress) == sum(map(survey.size, paths))


def test_without_a_second_process_one_does_it_all(varied, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(ahead.Process, "start", refuse)
    assert replay.replay(varied, read_ahead=True) == replay.replay(varied)


def test_when_the_second_process_dies_the_first_does_it_all(varied, monkeypatch):
    monkeypatch.setattr(replay, "ahead", lambda _: ahead.ahead(partial(os._exit, 9)))
    assert replay.replay(varied, read_ahead=True) == replay.replay(varied)


def test_an_argument_too_deep_to_send_changes_nothing(past, capfd):
    past.do(write(content="DEEP"))
    deep = f'"x", "extra": {"[" * 900}{"]" * 900}'
    past.transcript.write_text(past.transcript.read_text().replace('"DEEP"', deep))
    assert replay.replay(past.transcript, read_ahead=True).totals.changes == 1
    assert capfd.readouterr().err == ""


def test_a_read_s_text_is_not_sent(past, sandbox):
    past.do(read())
    assert "ends here" not in repr(list(reader.batches(past.transcript)))


def test_a_finished_replay_leaves_nothing_for_the_collector(varied):
    """`audit` all but turns the collector off."""
    replay.replay(varied)
    gc.collect()
    gc.disable()
    try:
        replay.replay(varied)
        assert gc.collect() == 0
    finally:
        gc.enable()


def command(words, output=""):
    return PastCall("Bash", {"command": words}, "", "/", output=output)


@pytest.mark.parametrize("before", [0, 124, 125, 999, 3000])
def test_a_command_is_found_until_a_thousand_follow_it(before):
    commands = recent.Commands()
    for _ in range(before):
        commands.add(command("ls"), 0)
    commands.add(command("cat 한.py", "\ud83d 한.py\0\n"), 1)
    commands.add(command("ls", "한.py"), 2)
    commands.add(command("cat *"), 3)
    for _ in range(recent.KEPT - 3):
        commands.add(command("cat 한", ".py"), 4)

    found = [(c.words, c.call.output, c.compactions) for c in commands.naming("한.py")]
    assert found == [("cat 한.py", "\ud83d 한.py\0\n", 1), ("ls", "한.py", 2)]
    assert [c.compactions for c in commands.naming("한.py", or_patterns=True)] == [1, 2, 3]
    assert [c.compactions for c in commands.typing("한.py")] == [1]
    for _ in range(recent.KEPT):
        commands.add(command("ls"), 5)
    assert (list(commands.naming("한.py")), commands.old_names) == ([], {"한.py"})


def test_a_view_from_a_forgotten_command_makes_a_change_unknown(past, audit):
    past.do(bash("cat a.py"), output="Exit code 1\n" + lines(40))
    for _ in range(2 * recent.KEPT):
        past.do(bash("ls"), output="Exit code 1")
    past.do(write())
    assert [change["verdict"] for change in audit()["blind_changes"]] == ["unknown"]


def test_reads_that_share_a_record_are_told_apart(past, sandbox, audit):
    past.all(read(limit=2), read(limit=2, offset=3), read(limit=2, offset=3))
    first, one, second, two, *rest = map(json.loads, past.transcript.read_text().splitlines())
    one["message"]["content"] += two["message"]["content"]
    past.transcript.write_text("\n".join(map(json.dumps, [first, second, one, *rest])))
    assert audit()["totals"]["redundant_reads"] == 1
