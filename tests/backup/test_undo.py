"""What `readfirst undo` restores, and what it leaves alone."""

import re

import pytest

from tests.backup.agent import Agent, commit_files, prose, tree
from tests.harness.steps import bash

pytestmark = pytest.mark.posix


def test_bytes_modes_and_links_come_back_exactly(repo, agent):
    repo.put("run.sh", b"\xff\x00\r\n").chmod(0o750)
    (repo / "link").symlink_to("nowhere")
    repo.put("a\nb \udcff.txt", "odd name\n")
    before = tree(repo.project)
    agent.each("git clean -fd; git reset --hard")
    assert "Restored 5 files" in repo.readfirst("undo").out
    assert tree(repo.project) == before


def test_a_dry_run_changes_nothing(repo, agent):
    agent.each("rm notes.md")
    after = tree(repo.project)
    out = repo.readfirst("undo", "--dry-run").out
    assert out == "Would restore 1 file from before `rm notes.md`:\n  notes.md\n"
    assert tree(repo.project) == after


def test_it_deletes_nothing_and_touches_no_other_file(repo, agent):
    agent.each("git checkout . && echo made > new.txt")
    repo.put("src/clean.py", "the user's later work\n")
    repo.readfirst("undo")
    assert (repo / "new.txt").read_text() == "made\n"
    assert (repo / "src/clean.py").read_text() == "the user's later work\n"
    assert "Nothing to restore" in repo.readfirst("undo").out


def test_it_points_out_a_later_change_and_can_itself_be_undone(repo, agent):
    agent.each("git checkout .")
    repo.put("src/api.py", "a fresh start\n")
    out = repo.readfirst("undo").out
    assert "src/api.py  (it had changed again since)" in out
    assert "work1" in (repo / "src/api.py").read_text()
    repo.readfirst("undo", re.search(r"--call=\S+", out)[0])
    assert (repo / "src/api.py").read_text() == "a fresh start\n"


@pytest.mark.parametrize(
    "command",
    [
        "rm -r src",
        'python3 -c \'open("src/clean.py", "w")\'',
        "git rm src/clean.py; git commit -m x",
    ],
)
def test_a_clean_file_comes_back_from_git_and_is_never_copied(repo, agent, command):
    before = tree(repo.project)
    agent.each(command)
    assert prose("clean").encode() not in [data for _, data in tree(repo.state).values()]
    repo.readfirst("undo", "--call", agent.ids[0])
    assert tree(repo.project) == before


def test_a_clean_file_gets_the_line_endings_of_a_checkout(sandbox, agent):
    commit_files(sandbox, {".gitattributes": "*.bat eol=crlf\n", "d/run.bat": b"a\r\nb\r\n"})
    agent.each("git rm -r d")
    sandbox.readfirst("undo", "--call", agent.ids[0])
    assert (sandbox / "d/run.bat").read_bytes() == b"a\r\nb\r\n"


def test_no_program_from_the_repository_s_config_is_run(sandbox, agent):
    commit_files(sandbox, {".gitattributes": "*.bin filter=big\n", "d/a.bin": "pointer\n"})
    sandbox.shell("git config filter.big.smudge 'touch ran'; git config core.fsmonitor 'touch ran'")
    agent.each("rm -r d")
    assert "use `git restore`" in sandbox.readfirst("undo", "--call", agent.ids[0], status=1).err
    assert not (sandbox / "ran").exists()


@pytest.mark.parametrize("command", ["rm -rf .git src", "rm -rf ../project/{*,.[a-z]*}"])
def test_a_repository_that_is_removed_comes_back_whole(repo, agent, command):
    repo.shell("git branch build/x")
    before = tree(repo.project, skip=())
    assert agent.each(command)
    repo.readfirst("undo")
    assert tree(repo.project, skip=()) == before
    repo.shell("git fsck && git status")


@pytest.mark.parametrize(
    "setup",
    [
        "git init -q inner",
        "git init -q inner && echo inner/ >> .gitignore",
        "git -c protocol.file.allow=always submodule -q add ./ inner && git commit -qm inner",
        "git worktree add -q .claude/worktrees/w && ln -s .claude/worktrees/w inner",
    ],
    ids=["nested", "ignored", "submodule", "worktree"],
)
def test_other_repositories_in_the_project_are_kept_too(repo, agent, setup):
    repo.shell(setup)
    repo.put("inner/.env", "INNER=1\n")
    assert ".env" in agent.each("cd inner && git clean -fdx")
    repo.readfirst("undo")
    assert (repo / "inner/.env").read_text() == "INNER=1\n"


def test_a_link_that_replaced_the_file_is_not_written_through(repo, agent):
    agent.each("rm notes.md")
    outside = repo.put("../outside.txt", "not yours\n")
    (repo / "notes.md").symlink_to(outside)
    repo.readfirst("undo")
    assert outside.read_text() == "not yours\n"
    assert (repo / "notes.md").read_text() == prose("note")


def test_nor_is_a_link_that_replaced_its_folder(repo, agent):
    agent.each("rm -r data")
    outside = repo.put("../elsewhere/results.csv", "not yours\n")
    (repo / "data").symlink_to(outside.parent)
    assert "behind a symlink" in repo.readfirst("undo", status=1).err
    assert outside.read_text() == "not yours\n"


def test_a_file_is_not_restored_over_one_that_cannot_be_kept(repo, agent):
    agent.each("rm notes.md")
    with (repo / "notes.md").open("wb") as file:
        file.truncate(60 << 20)
    assert "could not be kept as it is now" in repo.readfirst("undo", status=1).err
    assert (repo / "notes.md").stat().st_size == 60 << 20


def test_a_call_that_the_user_interrupted_can_be_undone(repo, agent):
    agent.start("rm notes.md")
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")


def test_what_a_background_command_destroys_later_is_kept(repo, agent):
    agent.announce(bash("./slow-cleanup &"))
    agent.end_message()
    (repo / "notes.md").unlink()
    agent.each("make")
    repo.readfirst("undo", f"--call=after-{agent.ids[0]}")
    assert (repo / "notes.md").read_text() == prose("note")


def test_it_works_from_a_subfolder_and_keeps_to_its_project(sandbox, agent):
    sandbox.put("docs/a.md", "mine\n")
    agent.each("rm docs/a.md")
    assert "no loss is on record" in sandbox.readfirst("undo", cwd=sandbox.home, status=1).err
    assert "  a.md" in sandbox.readfirst("undo", cwd=sandbox / "docs").out


def test_an_unknown_call_is_an_error(repo):
    Agent(repo).each("rm notes.md")
    error = repo.readfirst("undo", "--call=toolu_x", status=1).err
    assert "no change by toolu_x. `readfirst recover` lists calls" in error
