"""Lost commits and worktrees, by whichever command they go."""

import re

import pytest

from tests.harness.steps import write
from tests.history.agent import program, prose, tree

pytestmark = pytest.mark.posix
COMMIT = "git add -A && git commit -qm all"
# main has two commits that `up` lacks, and the first conflicts with it.
DIVERGED = (
    f"{COMMIT} && git switch -c up && sed -i 1s/.*/theirs/ src/clean.py && git commit -am up && "
    "git switch main && sed -i 1s/.*/ours/ src/clean.py && seq 9 > mine && git add mine && "
    "git commit -am one && seq 20 29 > more && git add more && git commit -m two"
)
RESOLVE = write("src/clean.py", "both\n" + prose("clean").partition("\n")[2])
CONTINUE = "git add -u && GIT_EDITOR=true git rebase --continue"
TAGGED = "git tag -am k old/keep && git reset --hard HEAD~"
DETACHED = "git worktree add --detach ../t && git reset --hard HEAD~"


def restore(repo, notice):
    repo.shell(re.search("`(git .*?)` brings back", notice)[1])
    assert "No loss is open" in repo.readfirst("recover").out
    return repo.shell("git rev-list --all").out


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (["git merge up", "git reset --hard up"], "2 unpushed commits"),
        (["git merge up", "git merge --abort && git reset --hard up"], "2 unpushed commits"),
        (["git rebase up", "git rebase --abort && git reset --hard up"], "2 unpushed commits"),
        (["git rebase up", "git rebase --skip"], "1 unpushed commit"),
        (["git rebase up; git rebase --skip"], "1 unpushed commit"),
    ],
)
def test_commits_that_go_with_a_conflict_are_told(repo, agent, steps, words):
    repo.shell(DIVERGED)
    tip = repo.shell(f"git rev-parse HEAD{'~' if 'skip' in steps[-1] else ''}").out
    notice = agent.turn(*steps)
    assert words in notice
    assert tip[:12] in notice
    assert tip in restore(repo, notice)


@pytest.mark.parametrize(
    "steps",
    [
        ["git rebase up", RESOLVE, CONTINUE],
        ["git rebase up", "git rebase --abort"],
        ["git merge up", RESOLVE, "git commit -am merged"],
        ["git cherry-pick up", "git cherry-pick --skip"],
        ["git switch up && git rebase main", RESOLVE, CONTINUE],
    ],
)
def test_a_conflict_that_is_seen_through_is_no_loss(repo, agent, steps):
    repo.shell(DIVERGED)
    assert not agent.each(*steps) + agent.stop()


@pytest.mark.parametrize(
    ("setup", "steps", "words"),
    [
        ("git tag keep && git reset --hard HEAD~", ["git tag -d keep"], "commit on tag keep"),
        (TAGGED, ["git tag -f old/keep"], "commit on tag old/keep"),
        (TAGGED, ["git update-ref -d refs/tags/old/keep"], "commit on tag old/keep"),
        (TAGGED, ["echo old/keep | xargs git tag -d"], "commit on tag old/keep"),
        (TAGGED, [program("git tag -d old/keep")], "commit on tag old/keep"),
        (DETACHED, ["git worktree remove ../t"], "1 unpushed commit"),
        (DETACHED, ["git worktree remove t"], "1 unpushed commit"),
        (DETACHED, ["rm -rf ../t", "git worktree prune"], "1 unpushed commit"),
        (DETACHED, [program("git worktree remove ../t")], "1 unpushed commit"),
    ],
)
def test_commits_that_only_a_tag_or_a_worktree_had_come_back(repo, agent, setup, steps, words):
    tip = repo.shell(f"{COMMIT} && git rev-parse HEAD").out
    repo.shell(setup)
    notice = agent.turn(*steps)
    assert notice.count(words) == 1
    assert tip in restore(repo, notice)


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        (DETACHED, "git worktree move ../t ../u"),
        (TAGGED, "git tag new old/keep && git tag -d old/keep"),
        (TAGGED, "git pack-refs --all"),
        ("git tag text HEAD:notes.md", "git tag -d text"),
    ],
)
def test_a_tag_or_a_worktree_that_leaves_no_commit_behind_is_no_loss(repo, agent, setup, command):
    repo.shell(f"{COMMIT} && {setup}")
    assert not agent.each(command) + agent.stop()


@pytest.mark.parametrize(
    "command",
    [
        "git worktree remove --force side",
        "git worktree remove --force trees/side",
        "cd src && git worktree remove -f side",
        "for w in $(ls -d ../trees/s*); do git worktree remove -f $w; done",
        "git worktree list | awk '/side/ {print $1}' | xargs -n1 git worktree remove --force",
        'git worktree list | grep side | while read w _; do git worktree remove -f "$w"; done',
    ],
)
def test_a_worktree_s_files_come_back_however_it_was_named(repo, agent, command):
    for name in ("side", "other"):
        repo.shell(
            f"git worktree add ../trees/{name} && seq 9 | sed s/^/{name}/ > ../trees/{name}/x"
        )
    trees = repo.project.parent / "trees"
    before = tree(trees)
    del before["side/.git"]  # it comes back as a plain folder
    notice = agent.turn(command)
    assert "side/x" in notice
    assert "other" not in notice
    repo.readfirst("undo")
    assert tree(trees) == before


def test_work_in_a_worktree_that_stays_is_not_the_command_s(repo, agent):
    repo.shell("git worktree add ../side && git worktree add ../other && seq 9 > ../other/x")
    agent.start("git worktree remove side")
    repo.shell("rm ../other/x")
    assert not agent.end_message() + agent.stop()
    assert "other" not in repo.readfirst("log").out


def test_a_rebase_that_takes_the_other_side_of_a_whole_file_is_told(repo, agent):
    repo.shell(DIVERGED)
    assert "src/clean.py" in agent.turn("git rebase up", "git checkout --ours src", CONTINUE)
