"""Getting text back. tests/e2e does it from the real client's patches."""

import json
import re

import pytest

from readfirst.client.patches import replaced
from readfirst.quick.client.tools import Call
from tests.harness.sandbox import SCRIPTS
from tests.harness.steps import bash, edit, lines, read, write


@pytest.fixture
def recover(sandbox, past):
    source = ("--from", past.transcript)
    return lambda *arguments, **options: sandbox.readfirst(
        "recover", *arguments, *source, **options
    )


def test_it_lists_versions_and_prints_each(past, recover):
    past.all(write(content="é\tsecond  \r\x1b"), write(content="third\n"), write("new.py"))
    calls = re.findall(r"--call=toolu_\w+", recover("a.py").out)
    texts = [recover(call).stdout.decode() for call in calls]
    assert texts == [lines(40), "é\tsecond  \r\x1b"]
    assert "choose one with --call" in recover("a.py", "--output", "old.py", status=1).err


def test_it_saves_under_a_new_name_and_never_overwrites(past, sandbox, recover):
    past.do(write())
    recover("a.py", "--output", "old.py")
    assert "never overwrites" in recover("a.py", "--output", "a.py", status=1).err
    assert [(sandbox / name).read_text() for name in ("old.py", "a.py")] == [
        lines(40),
        "replaced\n",
    ]


@pytest.mark.posix
def test_it_does_not_write_through_a_dangling_link(past, sandbox, recover):
    past.do(write())
    (sandbox / "link").symlink_to("target")
    recover("a.py", "--output", "link", status=1)
    assert not (sandbox / "target").exists()


@pytest.mark.posix
@pytest.mark.parametrize("name", ["it's $(touch oops).py", "-n.py", "two\nlines.py"])
def test_the_audit_s_command_works_whatever_the_name(past, sandbox, audit, name):
    sandbox.put(name, "precious\n")
    past.do(write(name))
    assert sandbox.shell(audit()["blind_changes"][0]["recover"]).out == "precious\n"
    assert not (sandbox / "oops").exists()


def test_with_nothing_to_offer_it_says_so(past, recover):
    past.do(write("new.py"))
    assert "hold no replaced text for new.py" in recover("new.py", status=1).err


@pytest.mark.parametrize(
    ("new", "known", "old"),
    [
        ("x\n", [], "    a\n  b\n"),
        ("\tx\n", [], "\t\ta\n\tb\n"),
        ("\tx\n  kept\n", [], "    a\n  b\n  kept\n"),
        ("x\n\tkept\n", [], "\t\ta\n\tb\n\tkept\n"),
        ("\tx\n", ["    a"], "    a\n  b\n"),
        ("x\n", ["\t\ta", "\tb"], "\t\ta\n\tb\n"),
        ("x\n", ["\tb", "  b"], "    a\n  b\n"),
    ],
)
def test_indentation_from_a_patch_is_counted_as_a_guess(new, known, old):
    call = Call("Write", {"content": new}, "", "/")
    added = "+" + new.partition("\n")[0].replace("\t", "  ")
    call.result = {"structuredPatch": [{"newStart": 1, "lines": ["-    a", "-  b", added]}]}
    assert replaced(call, known) == (old, old.count("\n"))


TABS = "".join(f"func f{n}() {{\n\tif x{n} {{\n\t\treturn {n}\n\t}}\n}}\n" for n in range(30))
TWO, FOUR = TABS.replace("\t", "  "), TABS.replace("\t", "    ") + "rule\n\tmake\n"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("name", "text", "steps"),
    [
        ("a.py", TABS, [read()]),
        ("a.py", TWO, [read(), bash("sed -i 's/  /\t/g' a.py"), read()]),
        ("a.py", TABS, [bash("head a.py")]),
        ("a.py", TABS, [edit("\t\treturn 7\n", "\t\treturn seven\n")]),
        ("a.py", FOUR, [read(offset=151)]),
        ("a.py", TWO, [bash("printf '\tother\n' # a.py")]),
        ("a.py", lines(40, "\t\tdeep"), [read(limit=9)]),
        ("a.go", lines(40, "\t\tdeep"), []),
    ],
    ids=range(8),
)
def test_a_patch_is_indented_as_the_session_saw_it(past, sandbox, recover, name, text, steps):
    sandbox.put(name, text)
    past.all(*steps)
    old = (sandbox / name).read_text()
    past.do(write(name, ""))
    *records, last = map(json.loads, past.transcript.read_text().splitlines())
    removed = [f"-{line}" for line in old.replace("\t", "  ").splitlines()]
    last["toolUseResult"] = {"structuredPatch": [{"newStart": 0, "lines": removed}]}
    past.transcript.write_text("\n".join(map(json.dumps, [*records, last])))
    done = recover(name, "--output", "old")
    assert ((sandbox / "old").read_text(), "check the indentation" in done.err) == (old, True)


def test_without_transcripts_it_does_not_say_that_the_text_is_gone(sandbox):
    assert "no transcripts were found" in sandbox.readfirst("recover", "a.py", status=1).err


@pytest.mark.posix
def test_a_save_that_fails_leaves_no_part_behind(past, sandbox):
    sandbox.put("a.py", lines(900))
    past.do(write())
    command = (SCRIPTS / "readfirst", "recover", "a.py", "--from", past.transcript, "-o", "old")
    done = sandbox.run(
        "bash", "-c", 'ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 exec "$@"', "bash", *command
    )
    assert (done.returncode, "old could not be saved" in done.err) == (1, True)
    assert not (sandbox / "old").exists()


@pytest.mark.posix
@pytest.mark.parametrize(
    "folder", ["it's\n$(touch oops)\x1b\\", "é\udcff"], ids=["controls", "bytes"]
)
def test_the_audit_s_command_works_wherever_the_transcript_lies(past, sandbox, folder):
    past.do(write())
    try:
        sandbox.put(f"{folder}/s.jsonl", past.transcript.read_bytes())
    except OSError:
        pytest.skip("the file system refuses the name")
    [command] = re.findall("readfirst recover .*", sandbox.readfirst("audit", folder).out)
    assert sandbox.shell(command).out == lines(40)
    assert not (sandbox / "oops").exists()


def test_an_edit_s_old_text_is_a_version_too(past, recover):
    past.do(edit(lines(39), ""))
    [call] = re.findall(r"--call=toolu_\w+", recover("a.py").out)
    assert recover(call).out == lines(40)


@pytest.mark.posix
@pytest.mark.parametrize(
    "steps",
    [
        [write("new.py", "one\ntwo\n"), edit("two", "three", "new.py")],
        [bash("cat > new.py <<'E'\none\nthree\nE")],
    ],
    ids=["tools", "heredoc"],
)
def test_text_that_the_agent_wrote_and_then_removed_comes_back(past, recover, steps):
    past.all(*steps, bash("rm new.py"))
    [call] = re.findall(r"--call=after-\w+", recover("new.py").out)
    assert recover("new.py", call).out == "one\nthree\n"
