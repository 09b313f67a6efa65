"""Looking through the backups with `readfirst recover`."""

import re

import pytest

from tests.harness.steps import Outside, edit, write
from tests.history.agent import prose, tree

pytestmark = pytest.mark.posix


def test_with_no_arguments_it_lists_the_losses(repo, agent):
    assert "No loss is open" in repo.readfirst("recover").out
    agent.each("rm notes.md", "touch new", "git checkout .")
    first, second = repo.readfirst("recover").out.splitlines()
    assert "discarded notes.md  `readfirst undo --call=" in first
    assert "discarded 5 uncommitted lines in src/api.py" in second
    repo.shell(first.split("`")[1])
    assert repo.readfirst("recover").out == second + "\n"


def test_each_version_is_listed_once_with_its_program(repo, agent):
    agent.message(edit("note1 ", "one ", "notes.md"), "echo more >> notes.md", "make")
    agent.each("rm notes.md")
    listing = repo.readfirst("recover", "notes.md").out
    found = re.findall(r"(\d+) lines  (--call=\w{7}) .* backup: (.*)", listing)
    assert [(lines, name) for lines, _, name in found] == [
        ("40", "Edit"),
        ("40", "Bash"),
        ("41", "rm"),
    ]
    assert repo.readfirst("recover", found[0][1]).out == prose("note")
    assert repo.readfirst("recover", f"--call={agent.ids[0]}").out == prose("note")


def test_a_diff_shows_a_version_against_today_s_file(repo, agent):
    agent.each(edit("note1 ", "one ", "notes.md"))
    diff = repo.readfirst("recover", "notes.md", "--diff").out
    assert "\n-note1 means note7x\n+one means note7x\n" in diff


def test_a_folder_is_saved_under_a_new_name(repo, agent):
    repo.put("src/deep/run.sh", b"\0\r\n").chmod(0o700)
    before = tree(repo / "src")
    agent.each("rm -r src")
    assert "3 files" in repo.readfirst("recover", "src").out
    repo.readfirst("recover", "src", "--output", "old")
    assert tree(repo / "old") == before
    assert "never overwrites" in repo.readfirst("recover", "src", "-o", "old", status=1).err


def test_a_version_that_was_only_staged_is_listed(repo, agent):
    repo.shell("git add src/api.py && echo later > src/api.py")
    agent.each("git reset --hard")
    staged = repo.readfirst("recover", "src/api.py", f"--call=staged-{agent.ids[0]}")
    assert staged.out == prose("api") + prose("work", 5)


def test_a_file_that_the_user_removed_is_there_if_a_sweep_saw_it(repo, agent):
    agent.each("make")
    (repo / "notes.md").unlink()
    repo.readfirst("recover", "notes.md", "--output", "notes.md")
    assert (repo / "notes.md").read_text() == prose("note")


WORK = prose("api") + prose("work", 5)
RETYPE = Outside("cp ../work src/api.py")
CUT = "sed -i 41,45d src/api.py"
# What loses something, and the turns that follow.
PUT_RIGHT = {
    "by hand, and edited": (
        "rm notes.md",
        [Outside("readfirst recover notes.md -o notes.md; sed -i 1s/means/meant/ notes.md")],
    ),
    "by hand, and on another branch": (
        "git checkout .",
        [RETYPE, Outside("git switch -qc b; git commit -qam work; git switch -q main")],
    ),
    "by hand, and stashed": ("git checkout .", [RETYPE, Outside("git stash")]),
    "by hand, seen, and cut": ("git checkout .", [RETYPE, "make", Outside(CUT), "make"]),
    "by the agent, and edited": (
        "rm notes.md",
        [write("notes.md", prose("note")), edit("note3 ", "A ", "notes.md")],
    ),
    "by the agent, and cut": ("git checkout .", [write("src/api.py", WORK), Outside(CUT)]),
    "a binary file": ("rm a.bin", ["printf '\\0a' > a.bin", Outside("rm a.bin")]),
}


@pytest.mark.parametrize("name", PUT_RIGHT)
def test_a_loss_that_was_put_right_stays_closed(repo, agent, name):
    loses, later = PUT_RIGHT[name]
    repo.put("../work", WORK)
    repo.put("a.bin", b"\0a")
    assert agent.turn(loses)
    for step in later:
        agent.turn(step)
    after = tree(repo.project)
    assert "No loss is open" in repo.readfirst("recover").out
    assert "lost" not in repo.readfirst("log").out
    assert "Nothing is left" in repo.readfirst("undo").out
    assert tree(repo.project) == after


@pytest.mark.parametrize(
    "later",
    [
        ["make", "make"],
        [write("notes.md", prose("note", 30)), Outside("echo mine >> notes.md; git add .")],
        [write("notes.md", prose("note", 30)), Outside("git add .; git commit -qm notes"), "make"],
        [Outside("echo note1 means note7x > notes.md")],
        [Outside("readfirst undo"), "make", Outside("readfirst redo"), "make"],
        [Outside(f"printf '{prose('note')}' > notes.md")],
        [write("notes.md", prose("note") + "last\n"), Outside("readfirst undo --turn last")],
    ],
    ids=[
        "never",
        "part",
        "part, committed",
        "one line",
        "redone",
        "all but one",
        "put back, undone",
    ],
)
def test_a_loss_that_was_not_put_right_stays_open(repo, agent, later):
    agent.turn("make", Outside("echo last >> notes.md"), "rm notes.md")
    for step in later:
        agent.turn(step)
    assert "notes.md" in repo.readfirst("recover").out


def test_a_template_does_not_put_a_key_right(repo, agent):
    repo.put(".env", "HOST=example\nPORT=5544\nKEY=secret\n")
    agent.turn("rm .env")
    repo.put(".env", "HOST=example\nPORT=5544\nKEY=secrets\n")
    assert ".env" in repo.readfirst("recover").out


def test_the_id_of_a_closed_loss_still_brings_it_back(repo, agent):
    [option] = re.findall(r"--call=\w+", agent.turn("git checkout ."))
    agent.turn(write("src/api.py", WORK), Outside(CUT))
    repo.readfirst("undo", option)
    assert (repo / "src/api.py").read_text() == WORK
