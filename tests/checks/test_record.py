"""`status` and `audit` over a period, and over all projects."""

import pytest

from tests.checks.samples import FILE, FRUIT, SUITE, suite
from tests.harness.session import Session
from tests.harness.steps import bash, edit, read, write

pytestmark = pytest.mark.posix
WIPE = write(FILE, suite("new"))


def test_status_sums_up_all_sessions(session, sandbox):
    sandbox.put(FILE, SUITE)
    session.all(WIPE, read(FILE), WIPE, WIPE)
    session.send("Stop")
    rule = "The proxy rejects uploads larger than {} MB.\n"
    sandbox.put(".claude/memory/a.md", rule.format(25))
    Session(sandbox, "later").do(write(".claude/memory/b.md", rule.format(100)))
    found = sandbox.json("status", "--since", "7d")
    assert [each["check"] for each in found["stopped"]] == ["unseen_lines", "dropped_tests"]
    assert [each["check"] for each in found["warned"]] == ["dropped_tests"]
    assert [each["tests"] for each in found["losses"]] == [7]
    assert [each["finding"] for each in found["memory"]] == ["contradiction"]
    undo = found["losses"][0]["undo"]
    assert f"7 tests from {FILE}: {undo}" in sandbox.readfirst("status", "--since", "1h").out
    sandbox.shell(undo)
    assert (sandbox / FILE).read_text() == SUITE
    assert sandbox.json("status", "--all")["losses"] == []


def test_the_audit_agrees_with_the_history_before_and_after_an_undo(session, sandbox):
    sandbox.put(FILE, SUITE)
    sandbox.put("notes.md", "my own\n")
    session.env["READFIRST_MODE"] = "warn"
    session.all(WIPE, bash("rm notes.md"))
    session.send("Stop")
    report, [loss] = sandbox.json("audit", session.transcript), sandbox.json("status")["losses"]
    [listed] = report["losses"]
    assert all(listed[field] == loss[field] for field in ("paths", "summary", "undo", "time"))
    assert loss["undo"] in sandbox.readfirst("audit", session.transcript).out
    assert (report["totals"]["dropped_tests"], report["blind_changes"][0]["undone"]) == (7, False)
    assert sandbox.json("audit", session.transcript, "--since", "2999-01-01")["losses"] == []
    sandbox.shell(loss["undo"])
    report = sandbox.json("audit", session.transcript)
    assert (report["losses"], report["dropped_tests"]) == ([], [])
    assert "[undone]" in sandbox.readfirst("audit", session.transcript).out


def test_status_keeps_to_its_period_and_its_project(session, sandbox):
    session.do(write())
    assert "Stopped: 0" in sandbox.readfirst("status", "--since", "2999-01-01").out
    assert "Stopped: 0" in sandbox.readfirst("status", "--since", "7d", cwd=sandbox.home).out
    assert str(sandbox / "a.py") in sandbox.readfirst("status", "--all", cwd=sandbox.home).out


@pytest.mark.parametrize("command", ["status", "audit"])
@pytest.mark.parametrize(
    ("period", "cause"),
    [("7", "such as 7d"), ("soon", "such as 7d"), ("9999999999d", "too long ago")],
)
def test_a_bad_period_is_named(sandbox, command, period, cause):
    assert cause in sandbox.readfirst(command, "--since", period, status=2).err


@pytest.mark.parametrize(
    ("steps", "dropped"),
    [
        ([WIPE], 7),
        ([bash(f"cat > {FILE} <<E\n{suite('new')}E")], 7),
        ([bash(f"rm {FILE}"), WIPE], 7),
        ([edit(suite("fig"), "", FILE), bash("rm -r tests")], 8),
        ([edit("test_fig", "test_figs", FILE)], 0),
        ([bash(f"mv {FILE} test_b.py")], 0),
        ([write(FILE, suite(*FRUIT[:4])), write("test_b.py", suite(*FRUIT[4:]))], 0),
        ([write("test_b.py", suite("try")), bash("rm test_b.py")], 0),
    ],
)
def test_the_audit_reports_dropped_tests(sandbox, steps, dropped):
    past = Session(sandbox, guarded=False)
    past.all(read(sandbox.put(FILE, SUITE)), *steps)
    assert sandbox.json("audit", past.transcript)["totals"]["dropped_tests"] == dropped


def test_the_audit_of_all_projects_since_a_date(sandbox):
    past = Session(sandbox, guarded=False)
    past.transcript = sandbox.put(sandbox.home / ".claude/projects/-other/s.jsonl", "")
    past.do(read(sandbox.put(FILE, SUITE)))
    past.extra["timestamp"] = "2026-03-09T00:00:00.000Z"
    past.do(WIPE)
    assert sandbox.json("audit")["totals"]["transcripts"] == 0
    report = sandbox.json("audit", "--all", "--since", "2026-03-08")
    assert (report["totals"]["reads"], report["blind_changes"]) == (0, [])
    assert sandbox.shell(report["dropped_tests"][0]["recover"]).out == SUITE
    assert "7 tests fewer; gone: test_apple," in sandbox.readfirst("audit", "--all").out
    assert sandbox.json("audit", "--all", "--since", "2026-03-10")["dropped_tests"] == []
