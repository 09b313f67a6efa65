"""Which changes the audit calls blind. tests/e2e holds it to the live guard in every story."""

import json
import re
import shutil

import pytest

from tests.checks.samples import FILE, SUITE, suite
from tests.harness.steps import bash, edit, lines, read, write


def verdicts(report):
    return [(change["verdict"], change["reason"]) for change in report["blind_changes"]]


def test_blind_changes_come_worst_first_with_their_details(past, sandbox, audit):
    sandbox.put("b.py", lines(90))
    past.all(edit("line 3 ends"), read("b.py", limit=5), write("b.py"), read(), write())
    shutil.rmtree(sandbox.project)  # today's files play no part
    sandbox.project.mkdir()
    report = audit()
    worst, least = report["blind_changes"]
    assert (report["version"], least["tool"], least["lines_lost"]) == (1, "Edit", 1)
    assert (
        worst.items()
        >= {
            "session": "session-1",
            "path": str(sandbox / "b.py"),
            "tool": "Write",
            "verdict": "blind",
            "reason": "partly seen",
            "lines_lost": 90,
            "model": "claude-opus-5",
            "time": "2026-03-04T05:06:07.000Z",
        }.items()
    )


def test_a_write_needs_a_new_view_after_a_compaction(past, audit):
    past.do(read())
    past.compact()
    past.all(edit("line 3 ends"), write())
    assert [change["tool"] for change in audit()["blind_changes"]] == ["Write"]


@pytest.mark.posix
def test_the_shell_s_overwrite_is_blind_only_of_a_file_known_to_exist(past, audit):
    past.all(read(limit=5), bash("echo x > a.py"), bash("echo x > maybe.py"))
    report = audit()
    assert verdicts(report) == [("blind", "partly seen")]
    assert report["totals"]["changes"] == 2


GROW = edit("line 3 ends here\n", lines(6, "new"))
ALL = "the lines that were read may have been all"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("steps", "found"),
    [
        ([read(limit=20), edit("line 3 ends"), read(offset=21)], None),
        ([read(), read(limit=5), GROW, read(limit=5)], None),
        ([read(limit=20), GROW, read(offset=26), read()], None),
        ([read(limit=5), GROW], ("blind", "partly seen")),
        ([read(limit=5), read(offset=34)], ("blind", "partly seen")),
        ([read(limit=5), GROW, read(limit=5)], ("blind", "partly seen")),
        ([read(limit=20), GROW, read(offset=26)], ("unknown", ALL)),
        ([read(limit=20), edit(lines(9), ""), read(offset=21)], ("unknown", ALL)),
        ([read(limit=40)], ("unknown", ALL)),
        ([read(limit=20), read(offset=23)], ("unknown", ALL)),
    ],
)
def test_reads_add_up_by_line_number_only_where_that_is_sure(past, sandbox, audit, steps, found):
    sandbox.put("grow.py", "open('a.py', 'a').write('more\\n' * 9)")
    past.all(*steps, bash("echo x > a.py"))
    assert verdicts(audit()) == ([found] if found else [])


@pytest.mark.posix
@pytest.mark.parametrize(
    ("between", "verdict"),
    [
        *((words, "unknown") for words in ("rm -r d", "rm d/*", "rm d/*.py", "git clean -fd")),
        *((words, "blind") for words in ("ls -d .", "git status", "true > b.txt")),
    ],
)
def test_a_file_that_may_have_been_removed_may_be_new(past, sandbox, audit, between, verdict):
    sandbox.put("d/c.py", lines(40))
    past.all(bash("rm -f d"), read("d/c.py", limit=3), bash(between))
    past.do(bash("mkdir -p d; echo x > d/c.py"))
    assert [verdict for verdict, _ in verdicts(audit())] == [verdict]


@pytest.mark.posix
@pytest.mark.parametrize("pattern", ["*.py", "{a,b}.py", "[ab].py", "?.py"])
def test_a_glob_shows_a_file(past, sandbox, audit, pattern):
    sandbox.put("b.py", lines(40, "b"))
    past.all(bash(f"cat {pattern}"), write(), read("b.py", limit=2), bash("echo x > b.py"))
    assert [(c["tool"], c["verdict"]) for c in audit()["blind_changes"]] == [("Bash", "unknown")]


@pytest.mark.posix
def test_a_removal_in_the_same_message_counts(past, sandbox, audit):
    sandbox.put("d/c.py", lines(40))
    past.do(read("d/c.py", limit=3))
    before = past.transcript.read_text()
    past.all(bash("rm -r d"), bash("mkdir d; echo x > d/c.py"))
    rest = past.transcript.read_text().removeprefix(before)
    past.transcript.write_text(before + re.sub(r'"msg_\w+"', '"one"', rest))
    assert verdicts(audit()) == [("unknown", "the file may have been new")]


@pytest.mark.posix
@pytest.mark.parametrize("script", ["echo a b | awk '{print $2}'", "echo '.[dev]'", "ls *.txt"])
def test_what_only_looks_like_a_glob_hides_nothing(past, audit, script):
    past.all(bash(script), read(limit=3), bash("echo x > a.py"))
    assert verdicts(audit()) == [("blind", "partly seen")]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("commands", "path"),
    [
        (["grep -rn ends d", "mv d/c.py z.py"], "z.py"),
        (["cat d/*.py", "cp d/c.py y.py", "mv y.py z.py"], "z.py"),
        (["cat d/c.py", "mv d e"], "e/c.py"),
    ],
)
def test_a_file_that_was_shown_and_then_moved_is_not_blind(past, sandbox, audit, commands, path):
    sandbox.put("d/c.py", lines(40))
    past.all(*map(bash, commands), write(path))
    assert audit()["totals"]["blind_changes"] == 0


@pytest.mark.posix
def test_chunks_of_two_files_under_one_name_do_not_add_up(past, sandbox, audit):
    sandbox.put("b.py", lines(40, "b"))
    past.all(read(offset=4), bash("cp b.py a.py"), read(limit=3), edit("b 9 ends"))
    assert [c["verdict"] for c in audit()["blind_changes"] if c["tool"] == "Edit"] == ["unknown"]


def test_a_mention_whose_view_is_not_on_record_is_unknown(past, sandbox, audit):
    sandbox.put("b.py", lines(3))
    past.log("user", message={"content": "Please tidy @a.py, and mail me@b.py"})
    past.all(write(), write("b.py"))
    found = {c["path"]: c["verdict"] for c in audit()["blind_changes"]}
    assert found == {str(sandbox / "a.py"): "unknown", str(sandbox / "b.py"): "blind"}


def test_a_session_that_lacks_its_start_is_unknown(past, audit):
    past.do(read())
    past.transcript.unlink()
    past.do(write())
    assert verdicts(audit()) == [("unknown", "the transcript lacks the session's start")]


def test_a_read_whose_result_was_lost_makes_the_change_unknown(past, audit):
    past.all(read(), write())
    call, result, *rest = past.transcript.read_bytes().splitlines(keepends=True)
    past.transcript.write_bytes(b"".join([call, result[:90] + b"\n", *rest]))
    assert [verdict for verdict, _ in verdicts(audit())] == ["unknown"]


def test_a_malformed_message_hides_no_lost_result(past, audit):
    past.do(read())
    past.transcript.write_bytes(past.transcript.read_bytes().splitlines(keepends=True)[0])
    past.log("assistant", message={"id": "odd", "content": None})
    past.do(write())
    assert [verdict for verdict, _ in verdicts(audit())] == ["unknown"]


@pytest.mark.parametrize("odd", [{}, {"type": "tool_use", "name": "Read", "input": "a.py"}])
def test_a_malformed_block_hides_no_call_beside_it(past, audit, odd):
    past.do(write())
    call, result = map(json.loads, past.transcript.read_text().splitlines())
    call["message"]["content"] = [odd, *call["message"]["content"], odd]
    past.transcript.write_text(f"{json.dumps(call)}\n{json.dumps(result)}\n")
    assert verdicts(audit()) == [("blind", "never read")]


@pytest.mark.parametrize("late", [read(limit=2), bash("ls a.py")], ids=lambda use: use.tool)
def test_a_result_that_comes_late_is_not_missing(past, audit, late):
    past.do(late, output="Exit code 1" if late.tool == "Bash" else None)
    past.log("assistant", message={"id": "next", "content": []})
    call, result, message = past.transcript.read_bytes().splitlines(keepends=True)
    past.transcript.write_bytes(call + message + result)
    past.do(write())
    assert [verdict for verdict, _ in verdicts(audit())] == ["blind"]


def test_a_fork_inherits_views_but_no_counts_or_open_calls(past, sandbox, audit):
    sandbox.put("b.py", lines(40, "b"))
    past.all(read(), read("b.py"))
    parent = past.transcript
    parent.write_bytes(b"".join(parent.read_bytes().splitlines(keepends=True)[:-1]))
    past.log("assistant", message={"id": "next", "content": []})
    last = json.loads(parent.read_bytes().splitlines()[-1])["uuid"]
    past.transcript = sandbox.put(parent.with_suffix("") / "subagents" / "agent-f.jsonl", "")
    past.extra = {"isSidechain": True, "agentId": "f"}
    past.log("fork-context-ref", parentLastUuid=last)
    past.log("user", message={"content": "x" * 5000})
    past.all(write(), write("b.py"))
    report = audit(parent)
    assert [(c["path"][-4:], c["verdict"]) for c in report["blind_changes"]] == [("b.py", "blind")]
    assert (report["totals"]["reads"], report["totals"]["changes"]) == (1, 2)


def test_every_nameless_subagent_counts(past, audit):
    for _ in range(3):
        past.extra = {"isSidechain": True, "parentUuid": None}
        past.log("user", message={"content": "help"})
        past.extra = {"isSidechain": True}
        past.do(read())
    assert [audit()["totals"][name] for name in ("reads", "redundant_reads")] == [3, 0]


def test_an_edit_in_the_same_message_as_its_read_is_blind(past, audit):
    past.all(read(), edit("line 3 ends"))
    assert verdicts(audit()) == []
    past.transcript.write_text(re.sub(r'"msg_\w+"', '"one"', past.transcript.read_text()))
    report = audit()
    assert (verdicts(report), report["totals"]["changes"]) == ([("blind", "never read")], 1)


def test_a_denied_change_did_not_go_through(session, audit):
    assert session.do(write()) == "deny"
    assert audit(session.transcript)["blind_changes"] == []


def test_what_a_forked_session_copied_is_reported_once(past, sandbox, audit):
    past.do(write())
    shutil.copy(past.transcript, sandbox.home / "fork.jsonl")
    totals = audit(sandbox.home)["totals"]
    assert (totals["transcripts"], totals["blind_changes"]) == (2, 1)


def test_a_transcript_from_windows_is_read_anywhere(past, audit):
    past.all(read(), write(), write("b.py"))
    text = past.transcript.read_text().replace('"originalFile": null', '"originalFile": "old"')
    project = str(past.sandbox.project).replace("\\", "\\\\")
    for separator in ("/", "\\\\"):
        text = text.replace(f"{project}{separator}a.py", "c:/Work/a.py", 1)
        text = text.replace(project + separator, "C:\\\\Work\\\\")
    past.transcript.write_text(text.replace(project, "C:\\\\Work").replace('"create"', '"update"'))
    assert [change["path"] for change in audit()["blind_changes"]] == ["C:\\Work\\b.py"]


@pytest.mark.posix
def test_the_view_of_a_file_with_a_similar_name_hides_nothing(past, sandbox, audit):
    sandbox.put("data.py", "other\n")
    past.all(read(limit=5), bash("cat data.py"), bash("echo x > a.py"))
    assert [(c["verdict"], c["lines_lost"]) for c in audit()["blind_changes"]] == [("blind", 40)]


def test_replace_all_loses_every_line_that_it_matches(past, audit):
    past.all(read(limit=5), edit("ends", replace_all=True))
    assert audit()["blind_changes"][0]["lines_lost"] == 40


@pytest.mark.parametrize("prompt", ["@a.py를 고쳐줘", "看看 @a.py，改一下", "fix @a.py… now"])
def test_a_mention_ends_where_the_client_ends_it(past, audit, prompt):
    past.log("user", message={"content": prompt})
    past.do(write())
    assert [verdict for verdict, _ in verdicts(audit())] == ["unknown"]


def test_a_read_whose_call_was_lost_still_counts(past, sandbox, audit):
    past.do(read())
    name = f'"file": {{"filePath": {json.dumps(str(sandbox / "a.py"))}, '
    past.transcript.write_text("torn" + past.transcript.read_text().replace('"file": {', name))
    past.do(write())
    assert verdicts(audit()) == []


@pytest.mark.posix
def test_a_command_s_output_shows_that_its_file_existed(past, audit):
    past.all(bash("head -3 a.py"), bash("echo x > a.py"), bash("mkdir d; echo x > d/a.py"))
    assert [change["verdict"] for change in audit()["blind_changes"]] == ["unknown"]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("look", "verdict"),
    [
        ("grep -rn 'line 3 ' .", []),
        ("grep 'line 3 ' a.py | head -1", []),
        ("sed -n 2,4p a.py", []),
        ("grep -rl 'line 3 ' .", ["unknown"]),
        ("cat a.py | wc -l", ["unknown"]),
        ("echo 'a.py:3:1: bad name'", ["unknown"]),
        ("echo hello", ["blind"]),
    ],
)
def test_a_change_in_place_is_seen_after_a_command_that_printed_a_line(past, audit, look, verdict):
    past.all(bash(look), bash("sed -i.bak 's/line 3 /x /' a.py"))
    assert [found for found, _ in verdicts(audit())] == verdict


@pytest.mark.posix
def test_typed_python_counts_as_a_change(past, audit):
    script = bash("python3 - <<'PY'\nopen('a.py', 'w').write('total = 0\\n')\nPY")
    past.all(read(limit=5), script)
    assert verdicts(audit()) == [("blind", "partly seen")]


@pytest.mark.parametrize(
    ("kind", "verdict"), [("selected_lines_in_ide", "unknown"), ("instructions", "blind")]
)
def test_only_a_record_of_rule_files_shows_that_claude_md_was_not_loaded(
    past, sandbox, audit, kind, verdict
):
    sandbox.put("CLAUDE.md", "Use tabs.\n")
    other = {"path": str(sandbox / "b.md"), "filename": str(sandbox / "b.md"), "content": "b"}
    past.log("attachment", attachment={"type": kind, **other, "files": [other]})
    past.do(edit("tabs", path="CLAUDE.md"))
    assert [found for found, _ in verdicts(audit())] == [verdict]


@pytest.mark.posix
@pytest.mark.parametrize(("look", "verdict"), [("cat a.py", []), ("head -5 a.py", ["blind"])])
def test_what_the_hooks_recorded_settles_a_doubt(session, sandbox, audit, look, verdict):
    session.env["READFIRST_MODE"] = "warn"
    session.all(bash(look), bash("echo x > a.py"))
    assert [found for found, _ in verdicts(audit())] == verdict
    shutil.rmtree(sandbox.state)
    assert [found for found, _ in verdicts(audit())] == ["unknown"]


def test_a_skip_is_a_dropped_test_though_the_edit_does_not_name_it(past, sandbox, audit):
    sandbox.put(FILE, SUITE)
    check = "    assert price('fig')"
    past.all(read(FILE), edit(check, f"    pytest.skip('later')\n{check}", FILE))
    past.do(edit("def test_kiwi", f"{suite('new')}def test_kiwi", FILE))
    assert [drop["names"] for drop in audit()["dropped_tests"]] == [["test_fig"]]


def test_on_macos_a_name_is_the_same_file_in_either_form(past, audit):
    past.extra["cwd"] = "/Users/ana/shop"
    for name in ("caf\u00e9.py", "cafe\u0301.py"):
        past.sandbox.put(name, lines(3))
    past.all(read("caf\u00e9.py"), write("cafe\u0301.py"))
    assert verdicts(audit()) == []


@pytest.mark.posix
def test_the_history_has_what_a_command_replaced_and_what_a_script_dropped(session, sandbox, audit):
    session.env["READFIRST_MODE"] = "warn"
    sandbox.put(FILE, SUITE)
    sandbox.put("cut.sh", f"head -n 8 {FILE} > part && mv part {FILE}")
    session.all(bash("echo x > a.py"), bash("sh cut.sh"))
    report = audit()
    [change], [drop] = report["blind_changes"], report["dropped_tests"]
    assert (change["verdict"], change["lines_lost"], drop["tests"]) == ("blind", 40, 6)
    assert sandbox.shell(change["recover"]).out == lines(40)
    assert sandbox.shell(drop["recover"]).out == SUITE


def test_a_write_that_the_guard_passed_is_not_unknown(session, sandbox, audit):
    session.log("user", message={"content": "See @a.py"})
    session.keeps_transcript = False
    session.do(read())
    session.keeps_transcript = True
    session.do(write())
    assert verdicts(audit()) == []
    shutil.rmtree(sandbox.state)
    assert [verdict for verdict, _ in verdicts(audit())] == ["unknown"]
