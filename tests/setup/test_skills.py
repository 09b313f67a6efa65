"""`install` brings the skills along, and never takes one that is the user's."""

import os

import pytest

from readfirst.quick.system.shims import fingerprint
from tests.harness.sandbox import ROOT

WRAP = ".claude/skills/wrap/SKILL.md"


@pytest.mark.parametrize(
    ("flag", "top"), [("--project", "."), ("--local", "."), ("--user", "../home")]
)
def test_every_skill_comes_whole_and_goes_again(sandbox, flag, top):
    sandbox.readfirst("install", flag)
    originals = [path for path in ROOT.glob("skills/**/*") if path.is_file()]
    assert originals
    for original in originals:
        copy = sandbox / top / ".claude" / original.relative_to(ROOT)
        assert copy.read_text("utf-8").startswith(original.read_text("utf-8"))
    sandbox.readfirst("uninstall", flag)
    assert not (sandbox / top / ".claude").exists()


@pytest.mark.parametrize("name", [WRAP, ".claude/commands/wrap.md", ".claude/skills/wrap"])
def test_the_user_s_own_is_neither_replaced_nor_hidden_nor_removed(sandbox, name):
    path = sandbox.put(name, "Wrap the presents.\n")
    assert f"/wrap is left as you have it in {path}" in sandbox.readfirst("install").out
    assert (sandbox / WRAP).exists() == (name == WRAP)
    sandbox.readfirst("uninstall")
    assert path.read_text() == "Wrap the presents.\n"


@pytest.mark.parametrize("edit", [b"# Wrap up", b" -->\n"], ids=["inside", "at the end"])
def test_an_edited_copy_is_the_user_s(sandbox, edit):
    sandbox.readfirst("install")
    edited = (sandbox / WRAP).read_bytes().replace(edit, edit + b" Be brief.")
    path = sandbox.put(WRAP, edited)
    for command in ("install", "uninstall"):
        sandbox.readfirst(command)
        assert path.read_bytes() == edited


def test_an_older_copy_is_updated_though_git_gave_it_other_newlines(sandbox):
    old = "Old.\n"
    text = f"{old}\n<!-- readfirst skill v1 {fingerprint(old)} -->\n"
    path = sandbox.put(WRAP, text.replace("\n", "\r\n"))
    sandbox.readfirst("install")
    assert "# Wrap up" in path.read_text("utf-8")


def test_a_file_that_the_user_added_to_a_skill_stays(sandbox):
    sandbox.readfirst("install")
    path = sandbox.put(".claude/skills/wrap/notes.md", "Mine.")
    sandbox.readfirst("uninstall")
    assert os.listdir(path.parent) == ["notes.md"]


def test_git_sees_the_skills_only_while_the_team_s_settings_have_the_hook(sandbox):
    sandbox.run("git", "init")
    for arguments, shared in (
        (("install", "--local"), False),
        (("install", "--project"), True),
        (("uninstall", "--project"), False),
    ):
        sandbox.readfirst(*arguments)
        assert (sandbox / WRAP).exists()
        assert (WRAP in sandbox.run("git", "status", "--short", "-uall").out) == shared


def test_no_skill_lets_the_model_print_a_file_without_asking(sandbox):
    sandbox.readfirst("install", "--user")
    skill = (sandbox.home / ".claude/skills/take-back/SKILL.md").read_text()
    [allowed] = [line for line in skill.splitlines() if line.startswith("allowed-tools:")]
    assert " diff" not in allowed
    assert "recover *" not in allowed
