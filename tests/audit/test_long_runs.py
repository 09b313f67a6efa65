"""A long audit spreads over processes and forgets old commands. Its report stays the same."""

import gc
import json
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from unittest import mock

import pytest

from benchmarks.transcripts import Generator
from readfirst.audit import history, reader, recent, replay, survey
from readfirst.client.transcript import PastCall
from readfirst.core.events import Shown
from readfirst.core.files import Files
from readfirst.guard import feed
from readfirst.system import workers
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


def test_reading_ahead_gives_the_same_report(varied, monkeypatch):
    alone = replay.replay(varied)
    assert [(c.agent, c.verdict) for c in alone.blind_changes] == [
        ("helper", "unknown"),
        *(("main", verdict) for verdict in ("blind", "unknown", "unknown", "blind")),
    ]
    assert (len(alone.redundant_reads), alone.totals.skipped_lines) == (1, 1)
    monkeypatch.setattr(workers, "Failed", ())  # so that it cannot fall back
    assert replay.replay(varied, read_ahead=True) == alone


@pytest.mark.parametrize(
    ("sizes", "processes"), [([900], 1), ([100] * 6, 2), ([100, 900, 100, 100], 3)], ids=str
)
@pytest.mark.parametrize("fault", ["none", "no process starts", "each process dies"])
def test_every_way_to_share_the_work_gives_the_same_report(
    tmp_path, monkeypatch, sizes, processes, fault
):
    generator, paths = Generator("/project"), [tmp_path / f"{n}.jsonl" for n in range(len(sizes))]
    for path, size in zip(paths, sizes, strict=True):
        generator.write(path, size * 4096)
    one_by_one, progress, children = survey.audit(paths, lambda _: None), [], []
    assert one_by_one.redundant_reads
    real_start = workers.Process.start

    def start(child):
        if fault == "no process starts":
            raise PermissionError
        real_start(child)
        children.append(child)
        if fault == "each process dies":
            child.kill()

    monkeypatch.setattr(workers.Process, "start", start)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(survey, "LONG_RUN", 0)
    assert survey.audit(paths, progress.append) == one_by_one
    assert not any(child.is_alive() for child in children)
    if fault == "none":
        assert (len(children), sum(progress)) == (processes, sum(map(survey.size, paths)))


# Each process holds the output open, so its end shows that none is left.
ENDLESS = """
from readfirst.system import workers

def job(send):
    while True:
        send("x" * 1000)

if __name__ == "__main__":
    try:
        with workers.started([job, job]) as results:
            print(next(results)[0], flush=True)
            while True:
                pass
    except KeyboardInterrupt:
        print("interrupted")
"""


@pytest.mark.posix
@pytest.mark.parametrize(("stop", "said"), [("Ctrl-C", b"interrupted\n"), ("kill", b"")])
def test_workers_end_quietly_with_their_parent(sandbox, stop, said):
    command, pipe = [sys.executable, sandbox.put("endless.py", ENDLESS)], subprocess.PIPE
    with subprocess.Popen(
        command,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            assert parent.stdout.readline() == b"x\n"
            parent.kill() if stop == "kill" else os.killpg(parent.pid, signal.SIGINT)
            assert parent.communicate(timeout=60) == (said, b"")
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(parent.pid, signal.SIGKILL)


@pytest.mark.posix
@pytest.mark.parametrize("damage", [os.remove, partial(os.truncate, length=0)], ids=["gone", "cut"])
def test_a_transcript_that_goes_during_its_replay_blames_nobody(past, monkeypatch, damage):
    past.all(read(limit=5), edit("line 3 ends"))
    steps = list(reader.steps(past.transcript))

    def read_ahead_and_damaged(path):
        damage(path)
        yield from steps

    monkeypatch.setattr(reader, "steps", read_ahead_and_damaged)
    report = replay.replay(past.transcript)
    assert (report.totals.transcripts, report.totals.reads, report.blind_changes) == (1, 1, [])


def test_what_stays_in_memory_is_bounded_in_bytes(monkeypatch):
    monkeypatch.setattr(history, "_KEPT_BYTES", 1_000_000)
    kept, paths = history.History(Files()), [f"/{number}" for number in range(300)]
    for path in paths:
        kept.add(path, Shown(path, ["x" * 10_000]))
    for path in paths * 3:
        assert kept[path].ever
        kept.trim()
    assert 50 < sum(bool(kept.so_far(path)) for path in paths) < 100
    kept.trim(keep=False)
    assert not any(map(kept.so_far, paths))


def test_files_that_are_edited_in_turn_stay_in_memory(past, sandbox, monkeypatch):
    for name in range(40):
        sandbox.put(f"{name}.py", lines(40))
    for line in range(1, 7):
        for name in range(40):
            past.do(read(f"{name}.py", offset=line, limit=1))
            past.do(edit(f"line {line} ends", path=f"{name}.py"))
    places, real = [], history.History._events_at

    def counted(self, place):
        places.append(place)
        return real(self, place)

    monkeypatch.setattr(history.History, "_events_at", counted)
    report = replay.replay(past.transcript)
    assert report.blind_changes == []
    assert len(places) < 1.1 * len(set(places))
    monkeypatch.setattr(history, "_KEPT_BYTES", 0)
    places.clear()
    assert replay.replay(past.transcript) == report
    assert len(places) > 2 * len(set(places))


@pytest.mark.parametrize(
    ("agent", "found"),
    [({}, []), ({"isSidechain": True, "agentId": "first"}, [("b.py", "unknown")])],
    ids=["main", "subagent"],
)
def test_an_agent_that_comes_back_after_many_others_has_read(past, sandbox, audit, agent, found):
    past.extra = agent
    sandbox.put("b.py", lines(40, "b"))
    past.do(bash("cat b.py"), output="Exit code 1\n" + lines(40, "b"))
    past.all(read(limit=20), edit("line 3 ends"), read(offset=21))
    for number in range(20):
        past.extra = {"isSidechain": True, "agentId": str(number)}
        past.do(read())
    past.extra = agent
    past.all(write(), write("b.py"))
    assert [(c["path"][-4:], c["verdict"]) for c in audit()["blind_changes"]] == found


def test_large_outputs_are_forgotten_sooner():
    commands = recent.Commands()
    for _ in range(500):
        commands.add(command("cat a.py", "x" * 30_000), 0)
    assert 0 <= len(list(commands.naming("a.py"))) * 30_000 - recent.KEPT_BYTES < 1_500_000


def test_an_argument_too_deep_to_send_changes_nothing(past, capfd):
    past.do(write(content="DEEP"))
    deep = f'"x", "extra": {"[" * 900}{"]" * 900}'
    past.transcript.write_text(past.transcript.read_text().replace('"DEEP"', deep))
    assert replay.replay(past.transcript, read_ahead=True).totals.changes == 1
    assert capfd.readouterr().err == ""


def test_the_text_of_a_read_and_of_an_edit_after_it_is_not_sent(past, sandbox):
    past.all(read(), edit("line 3 ends"))
    reader.send_steps(past.transcript, (sent := []).append)
    assert b"a.py" in pickle.dumps(sent)
    assert b"ends here" not in pickle.dumps(sent)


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
    assert found == [("ls", "한.py", 2), ("cat 한.py", "\ud83d 한.py\0\n", 1)]
    assert [c.compactions for c in commands.typing("한.py")] == [1]
    for _ in range(recent.KEPT):
        commands.add(command("ls"), 5)
    assert (list(commands.naming("한.py")), commands.once_named("한.py")) == ([], True)


@pytest.mark.parametrize(
    ("words", "name", "named"),
    [
        *((f"cat src/{name};", name, True) for name in ("cart.test.ts", "Makefile", ".env")),
        ("cat 'my notes.md'", "my notes.md", True),
        pytest.param(f"python <<E\n{'pass' * 2000}\nE\ncat a.py", "a.py", True, id="long"),
        ("cat data.py", "a.py", False),
    ],
)
def test_a_forgotten_command_leaves_its_names(words, name, named):
    commands = recent.Commands()
    commands.add(command(words), 0)
    assert not commands.once_named(name)
    commands.forget()
    assert commands.once_named(name) == named
    assert not commands.once_named(name, since=1)


def verdicts(past):
    return [change.verdict for change in replay.replay(past.transcript).blind_changes]


def other_commands(past):
    for _ in range(20):
        past.do(bash("ls"), output="Exit code 1")


@pytest.mark.parametrize(
    ("words", "shows"),
    [
        ("cat a.py", True),
        ("grep -rn ends .", True),
        ("grep -r ends", True),
        ("find . -type f | xargs tail -v -n +1", True),
        ("echo File: $(ls); ls | xargs cat", True),
        ("echo --- $(ls) ---; ls | xargs cat", True),
        ("git init -q && git add -N . && git diff", True),
        ("find . -type f", False),
    ],
)
def test_a_view_from_a_forgotten_command_makes_a_change_unknown(past, monkeypatch, words, shows):
    past.do(bash(words))
    other_commands(past)
    past.do(write())
    assert verdicts(past) == ([] if shows else ["blind"])
    monkeypatch.setattr(recent, "KEPT", 8)
    assert verdicts(past) == ["unknown" if shows else "blind"]


@pytest.mark.parametrize(
    ("words", "shows"),
    [
        *((words, True) for words in ("grep -h . *.py", "cat ?.py", "f=a; cat $f.py")),
        *((words, False) for words in ("find . -name '*.py' | head", "ls -d * | head")),
    ],
)
def test_a_forgotten_command_with_a_glob_is_read_again(past, monkeypatch, words, shows):
    past.do(bash(words))
    other_commands(past)
    past.do(write())
    monkeypatch.setattr(recent, "KEPT", 8)
    assert verdicts(past) == ([] if shows else ["blind"])


def test_a_forgotten_search_leaves_names_that_start_with_a_digit():
    commands = recent.Commands()
    commands.add(command("git grep x", "001_init.sql:3:x\n2024/notes.md:3:x\n12:x"), 0)
    commands.forget()
    assert [commands.once_named(n) for n in ("001_init.sql", "notes.md", "12")] == [1, 1, 0]


def test_blind_edits_are_not_retraced_for_each_other(past):
    past.all(bash("ls"), *(edit(f"line {line} ends") for line in range(1, 31)))
    with mock.patch.object(history, "steps_at", wraps=history.steps_at) as reads:
        assert verdicts(past) == ["blind"] * 30
    assert reads.call_count <= 30


def test_an_edit_asks_only_as_many_commands_as_it_needs(past):
    for line in range(1, 31):
        past.all(bash("grep -rn TODO --include=*.py ."), bash(f"sed -n {line}p a.py"))
        past.do(edit(f"line {line} ends"))
    with mock.patch.object(feed, "shown", wraps=feed.shown) as shown:
        assert verdicts(past) == []
    assert sum(call.args[0].tool == "Bash" for call in shown.call_args_list) == 30


@pytest.mark.parametrize(
    ("change", "verdict"), [(write(), "blind"), (edit("line 3 ends"), "unknown")], ids=["W", "E"]
)
def test_a_forgotten_command_before_a_compaction_excuses_no_write(
    past, monkeypatch, change, verdict
):
    past.do(bash("cat a.py"))
    other_commands(past)
    past.compact()
    other_commands(past)
    past.do(change)
    monkeypatch.setattr(recent, "KEPT", 8)
    assert verdicts(past) == [verdict]


def test_reads_that_share_a_record_are_told_apart(past, sandbox, audit):
    past.all(read(limit=2), read(limit=2, offset=3), read(limit=2, offset=3))
    first, one, second, two, *rest = map(json.loads, past.transcript.read_text().splitlines())
    one["message"]["content"] += two["message"]["content"]
    past.transcript.write_text("\n".join(map(json.dumps, [first, second, one, *rest])))
    assert audit()["totals"]["redundant_reads"] == 1
