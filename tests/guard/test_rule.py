"""Corners of the rule that the real client cannot be made to reach."""

import os
from types import SimpleNamespace

import pytest

from tests.harness.model import advised_read
from tests.harness.steps import Use, bash, edit, edit_cell, lines, notebook, read, write


def multi_edit(*pairs):
    edits = [{"old_string": old, "new_string": new} for old, new in pairs]
    return Use("MultiEdit", {"file_path": "a.py", "edits": edits})


def test_each_edit_of_a_multi_edit_needs_a_seen_line(session):
    session.do(read(limit=5))
    assert session.do(multi_edit(("line 2 ", "x"), ("line 30 ", "y"))) == "deny"
    assert session.do(multi_edit(("line 2 ", "x"), ("xends", "y"), ("line 4 ", "z"))) == "passes"


def test_following_the_denial_of_a_multi_edit_succeeds(session):
    change = multi_edit(("line 2 ", "x\n\n\n"), ("line 30 ", "y"))
    assert session.do(change) == "deny"
    assert session.all(advised_read(session.reason), change, write()) == ["passes"] * 3


def test_a_fragment_typed_into_an_unseen_line_does_not_make_it_seen(session):
    session.all(read(limit=5), edit("line 5 ends here\nline 6", "five\nsix"))
    assert session.all(edit("five"), edit("six")) == ["passes", "deny"]


def test_the_end_of_a_seen_line_is_not_touching_it(session):
    assert session.all(read(limit=5), edit("\nline 6 ends here")) == ["passes", "deny"]


def test_repeated_and_blank_lines_do_not_blur_the_advice(session, sandbox):
    sandbox.put("a.py", "".join(f"def f{n}():\n    pass\n\n" for n in range(20)))
    session.all(read(limit=10), write())
    assert "seen 10 of the 60 lines" in session.reason
    assert "offset=11, limit=50" in session.reason


def test_an_edit_in_a_long_file_is_told_to_read_only_around_it(session, sandbox):
    sandbox.put("a.py", lines(50_000))
    session.do(edit("line 30000 "))
    assert "(Read with offset=29980, limit=41)" in session.reason


def test_a_denial_and_the_ledger_never_hold_the_file_s_text(session, sandbox):
    sandbox.put(".env", "TOKEN=hunter2\nOTHER=swordfish\n")
    session.all(read(".env", limit=1), write(".env"))
    stored = b"".join(path.read_bytes() for path in sandbox.state.rglob("*.jsonl"))
    assert b".env" in stored
    for secret in ("hunter2", "swordfish"):
        assert secret not in session.reason
        assert secret.encode() not in stored


@pytest.mark.posix
def test_only_its_owner_can_read_the_ledger(session, sandbox):
    session.all(read(limit=1), write(), bash("ls"))
    assert {p.stat().st_mode & 0o077 for p in [sandbox.state, *sandbox.state.rglob("*")]} == {0}


@pytest.mark.posix
def test_a_name_cannot_add_lines_to_a_denial(session, sandbox):
    sandbox.put("x\n\x1b[2J.py", "text\n")
    session.do(write("x\n\x1b[2J.py"))
    assert "x\\n\\x1b[2J.py" in session.reason


def test_only_the_seen_cell_of_a_notebook_may_change(session, sandbox):
    sandbox.put("n.ipynb", notebook("x = 1", "y = 2", ""))
    session.do(read("n.ipynb"), output='<cell id="c1">x = 1</cell id="c1">')
    assert session.all(edit_cell("c2"), edit_cell("cell-1")) == ["deny", "deny"]
    assert "offset=2, limit=1" in session.reason
    free = edit_cell("c1"), edit_cell("c3"), edit_cell("c2", edit_mode="insert")
    assert session.all(*free) == ["passes"] * 3


@pytest.mark.posix
def test_a_notebook_printed_by_the_shell_is_seen(session, sandbox):
    sandbox.put("n.ipynb", notebook('x = "1"\ny = 2', "z = 3"))
    assert session.all(bash("cat n.ipynb"), edit_cell("c1"), write("n.ipynb")) == ["passes"] * 3


def test_an_older_client_s_read_is_a_view(session, sandbox):
    sandbox.put("a.py", "\tone\ntwo → three\n")
    session.do(read(), output="     1→\tone\n     2→two → three\n\n<system-reminder>\n")
    assert session.do(write()) == "passes"


@pytest.mark.parametrize(("one", "other"), [("Readme", "README"), ("caf\u00e9", "cafe\u0301")])
def test_two_spellings_are_one_file_only_where_the_file_system_says_so(
    session, sandbox, one, other
):
    sandbox.put(one, "text\n")
    session.do(read(one))
    if not (sandbox / other).exists():
        sandbox.put(other, "text\n")
        assert session.do(write(other)) == "deny"
        (sandbox / other).unlink()
        os.link(sandbox / one, sandbox / other)
    assert session.do(write(other)) == "passes"


@pytest.mark.parametrize(
    ("size", "why"),
    [
        (lambda: "x" * (17 << 20), "larger than 16 MB"),
        (lambda: "x\n" * 500_001, "more than 500,000 lines"),
        (lambda: lines(40_000), "too much text to read"),
    ],
)
def test_where_no_read_can_help_the_user_is_asked(session, sandbox, size, why):
    sandbox.put("a.py", size())
    assert session.do(write()) == "ask"
    assert why in session.reason


@pytest.mark.posix
def test_a_denial_outlasts_a_compaction_and_an_answered_one_stays_answered(session):
    session.do(write())
    session.compact()
    assert session.all(bash("rm a.py"), read()) == ["deny", "passes"]
    session.compact()
    assert session.do(bash("rm a.py")) == "passes"


def test_of_the_plugin_and_the_settings_only_one_answers(session, sandbox):
    call = {
        "tool_name": "Write",
        "tool_input": {"file_path": str(sandbox / "a.py")},
        "tool_use_id": "t",
    }
    session.keeps_transcript = False
    assert session.send("PreToolUse", **call)
    session.env["CLAUDE_PLUGIN_ROOT"] = "plugin"
    assert session.send("PreToolUse", **call) == {}
    assert len(sandbox.json("status")["denials"]) == 1


@pytest.mark.posix
def test_on_macos_a_view_and_a_hold_go_by_either_form_of_a_name(session, sandbox, monkeypatch):
    composed, decomposed = "caf\u00e9.py", "cafe\u0301.py"
    sandbox.put(composed, lines(9))
    if not (sandbox / decomposed).exists():
        os.link(sandbox / composed, sandbox / decomposed)
    monkeypatch.setattr("readfirst.quick.system.disk.sys", SimpleNamespace(platform="darwin"))
    assert session.all(write(composed), bash(f"rm {decomposed}")) == ["deny", "deny"]
    assert session.all(bash(f"cat {decomposed}"), write(composed)) == ["passes", "passes"]
