"""Getting text back. tests/e2e does it from the real client's patches."""

import re

import pytest

from readfirst.client.patches import replaced
from readfirst.client.tools import Call
from tests.harness.steps import lines, write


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
    ("new", "known", "old", "unsure"),
    [
        ("x\n", [], "    a\n  b\n", 2),
        ("\tx\n", [], "    a\n  b\n", 2),
        ("x\n\tkept\n", [], "\t\ta\n\tb\n\tkept\n", 3),
        ("\tx\n", ["    a"], "    a\n  b\n", 1),
        ("x\n", ["\t\ta", "\tb"], "\t\ta\n\tb\n", 0),
        ("x\n", ["\tb", "  b"], "    a\n  b\n", 2),
    ],
)
def test_indentation_from_a_patch_is_known_or_counted_as_a_guess(new, known, old, unsure):
    call = Call("Write", {"content": new}, "", "/")
    added = "+" + new.partition("\n")[0].replace("\t", "  ")
    call.result = {"structuredPatch": [{"newStart": 1, "lines": ["-    a", "-  b", added]}]}
    assert replaced(call, known) == (old, unsure)
