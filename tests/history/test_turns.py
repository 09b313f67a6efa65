"""`log`, `diff`, `undo --turn` and `redo`."""

import os
import re

import pytest

from tests.harness.sandbox import SCRIPTS
from tests.harness.steps import Outside, edit, write
from tests.history.agent import Agent, program, prose, tree

pytestmark = pytest.mark.posix


@pytest.fixture
def turns(repo, agent):
    """Two turns, the later one first."""
    agent.turn(edit("clean3 ", "better ", "src/clean.py"), write("lib/new.py", "one\ntwo\n"))
    agent.turn("rm notes.md", "echo more >> src/clean.py")
    return [turn["id"] for turn in repo.json("log")["turns"]]


def test_log_lists_turns_with_their_files_and_marks(repo, turns):
    repo.readfirst("undo", "--turn", turns[1][:5])
    listing = re.sub(r"  \d{4}-\S+ \S+", "", repo.readfirst("log").out)
    assert listing == (
        f"{turns[0]}  (rm, Bash)\n"
        "    +0 -40      notes.md  (removed, lost)\n"
        "    +1 -0       src/clean.py\n"
        "    still lost: it discarded notes.md\n"
        f"{turns[1]}  (Edit, Write)  [undone]\n"
        "    +2 -0       lib/new.py  (added, undone)\n"
        "    +1 -1       src/clean.py  (undone)\n"
    )
    assert (repo / "src/clean.py").read_text() == prose("clean") + "more\n"
    assert not (repo / "lib").exists()


def test_log_of_a_path_a_turn_and_a_period(repo, turns):
    assert [turn["id"] for turn in repo.json("log", "lib")["turns"]] == [turns[1]]
    [turn] = repo.json("log", "--turn", "last")["turns"]
    assert [call["command"] for call in turn["calls"]] == ["rm", "Bash"]
    assert "+more\n" in repo.readfirst("diff", "--call", turn["calls"][1]["id"]).out
    assert repo.json("log", "--since", "2999-01-01")["turns"] == []


def test_log_names_a_path_that_no_listed_turn_changed(repo, turns):
    assert repo.readfirst("log", "lib", "typo").out.endswith("None of these turns changed typo.\n")
    assert "None of these" not in repo.readfirst("log", "lib", "notes.md").out


def test_a_file_that_was_changed_and_changed_back_is_not_called_untouched(repo, agent):
    agent.turn("echo more >> src/clean.py", "sed -i.x '$d' src/clean.py && rm src/*.x")
    out = repo.readfirst("log", "src/clean.py", "--turn", "last").out
    assert out.count("src/clean.py") == 2
    assert "None of these" not in out


def test_a_file_s_history_says_when_it_is_cut_short(repo, agent):
    agent.turn("touch unrelated")
    for number in range(20):
        agent.turn(f"echo {number} >> src/clean.py")
    assert "earlier turns" not in repo.readfirst("log", "src/clean.py").out
    agent.turn("echo last >> src/clean.py")
    assert "earlier turns" in repo.readfirst("log", "src/clean.py").out


def test_log_status_and_recover_agree(repo, turns):
    def says_lost():
        outputs = [repo.readfirst(command).out for command in ("log", "status", "recover")]
        return ["discarded notes.md" in out for out in outputs]

    assert says_lost() == [True] * 3
    repo.readfirst("undo", "--turn", "last")
    assert says_lost() == [False] * 3
    repo.readfirst("redo")
    assert says_lost() == [True] * 3


def test_since_takes_back_every_turn_and_spares_the_user_s_work(repo, turns):
    mine = repo.put("lib/new.py", "one\ntwo\nmine\n")
    repo.put("src/clean.py", (repo / "src/clean.py").read_text().replace("clean20 ", "mine "))
    assert "Left lib/new.py alone" in repo.readfirst("undo", "--since", "1h").out
    assert mine.read_text() == "one\ntwo\nmine\n"
    assert (repo / "src/clean.py").read_text() == prose("clean").replace("clean20 ", "mine ")
    assert (repo / "notes.md").exists()


def test_a_path_limits_the_undo(repo, turns):
    repo.readfirst("undo", "src", "--turn", "last")
    assert not (repo / "notes.md").exists()
    assert "more" not in (repo / "src/clean.py").read_text()


def test_a_call_s_new_files_stay_and_it_says_so(repo, agent):
    agent.turn("seq 9 > made.txt")
    assert "that it created stay" in repo.readfirst("undo", "--call", agent.ids[0]).out
    assert (repo / "made.txt").exists()


@pytest.mark.parametrize("command", ["git revert --no-edit HEAD", "git cherry-pick other"])
def test_a_commit_that_git_made_for_the_agent_is_taken_back(repo, agent, command):
    repo.shell("git switch -c other && seq 9 > new && git add new && git commit -m new")
    repo.shell("git switch main && git commit -am work")
    before = tree(repo.project)
    agent.turn(command)
    assert "no branch was moved" in repo.readfirst("undo", "--turn", "last").out
    assert tree(repo.project) == before


def test_a_new_file_that_was_made_by_way_of_a_temp_file_is_removed(repo, agent):
    agent.turn("seq 9 > tmp && mv tmp new.txt")
    repo.readfirst("undo", "--turn", "last")
    assert not (repo / "new.txt").exists()


@pytest.mark.parametrize("then", ["true", "git switch main"])
def test_a_commit_on_a_new_branch_is_said_to_stay(repo, agent, then):
    agent.turn(
        "echo more >> src/clean.py", f"git switch -c b; git commit -m b src/clean.py; {then}"
    )
    assert "made commits" in repo.readfirst("log").out
    assert "made commits" in repo.readfirst("undo", "--turn", "last").out
    assert (repo / "src/clean.py").read_text() == prose("clean")


@pytest.mark.parametrize("start", ["HEAD", "HEAD~"])
def test_a_new_branch_alone_is_no_commit(repo, agent, start):
    repo.shell("git commit --allow-empty -m later")
    agent.turn("echo more >> src/clean.py", f"git switch -c b {start}")
    assert "made commits" not in repo.readfirst("log").out


@pytest.mark.parametrize("move", ['mv "$(ls ../in/*)" t && mv t kept', 'mv "$(ls ../in/*)" kept'])
def test_a_file_that_was_moved_in_from_who_knows_where_stays(repo, agent, move):
    repo.shell("mkdir ../in && seq 9 > ../in/old && touch -t 202001010000 ../in/old")
    agent.turn(move)
    assert "only copy" in repo.readfirst("undo", "--turn", "last").out
    assert (repo / "kept").exists()


def test_no_branch_is_moved(repo, agent):
    agent.turn("echo more >> src/clean.py && git commit -qm more src/clean.py")
    head = repo.shell("git rev-parse HEAD").out
    assert "no branch was moved" in repo.readfirst("undo", "--turn", "last").out
    assert (repo / "src/clean.py").read_text() == prose("clean")
    assert repo.shell("git rev-parse HEAD").out == head


@pytest.mark.parametrize("command", ["log", "diff", "undo"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--turn", "zzz"], "no turn has the id 'zzz'"),
        (["--turn", ""], "no turn has the id ''"),
        (["--turn", "same-"], "2 turns have an id that starts with 'same-'"),
        (["src", "--turn", "last"], "did not change src"),
        (["", "--turn", "last"], "a path is empty"),
    ],
)
def test_bad_input_changes_nothing(repo, agent, command, arguments, cause):
    for prompt in ("same-1", "same-2"):
        agent.identity["prompt_id"] = prompt
        agent.turn(f"echo {prompt} >> notes.md")
    before = tree(repo.project)
    assert cause in repo.readfirst(command, *arguments, status=1).err
    assert tree(repo.project) == before


def test_two_sessions_turns_stay_apart(repo):
    one, other = Agent(repo, session="one"), Agent(repo, session="other")
    one.each(write("one.py"))
    other.each(write("other.py"))
    one.each(write("one2.py"))
    repo.readfirst("undo", "--turn", "last")
    assert sorted(path.name for path in repo.project.glob("o*.py")) == ["other.py"]


def test_on_a_terminal_a_patch_is_coloured_text(repo, agent):
    agent.turn(write("a.txt", "\x1b[2Jboom\n"))
    reader, terminal = os.openpty()
    repo.shell(f"{SCRIPTS / 'readfirst'} diff > {os.ttyname(terminal)}")
    assert b"\x1b[32m+\\x1b[2Jboom\x1b[0m" in os.read(reader, 4096)


def test_with_nothing_undone_there_is_nothing_to_redo(repo, turns):
    assert "no undo to take back" in repo.readfirst("redo", status=1).err


@pytest.fixture
def half_redone(repo, agent):
    """What a redo says that the user's edit stopped in one of two files, after an earlier undo."""
    agent.turn(write("old.py"))
    repo.readfirst("undo", "--turn", "last")
    agent.turn(edit("api3 ", "A ", "src/api.py"), edit("clean3 ", "A ", "src/clean.py"))
    repo.readfirst("undo", "--turn", "last")
    repo.put("src/api.py", (repo / "src/api.py").read_text().replace("api3 ", "mine "))
    return repo.readfirst("redo", status=1).out


def test_force_finishes_the_redo_that_was_refused(repo, half_redone):
    repo.readfirst("redo", "--force")
    assert "A means" in (repo / "src/api.py").read_text()
    assert not (repo / "old.py").exists()
    repo.readfirst("redo")
    assert (repo / "old.py").exists()


def test_a_refused_redo_can_be_left_as_it_is(repo, half_redone):
    files = repo.json("log")["turns"][0]["files"]
    assert [file["undone"] for file in files] == [True, False]
    repo.readfirst("redo", status=1)
    repo.shell(re.findall("`(readfirst undo.*?)`", half_redone)[-1])
    assert (repo / "old.py").exists()
    assert "mine means" in (repo / "src/api.py").read_text()


def test_a_redo_that_was_finished_by_hand_is_over(repo, half_redone):
    repo.put("src/api.py", (repo / "src/api.py").read_text().replace("mine ", "A "))
    assert "Nothing to restore" in repo.readfirst("redo").out
    repo.readfirst("redo")
    assert (repo / "old.py").exists()


def changed_lines(patch):
    return re.findall(r"(?m)^[+-]\w+", patch)


@pytest.mark.parametrize("selection", [(), ("--since", "1h")])
def test_the_user_s_edit_between_two_changes_is_not_in_the_patch(repo, agent, selection):
    agent.each(edit("clean3 ", "A ", "src/clean.py"))
    if selection:
        agent.stop()
    mine = repo.put("src/clean.py", (repo / "src/clean.py").read_text().replace("clean5 ", "mine "))
    agent.turn(edit("clean7 ", "B ", "src/clean.py"))
    patch = repo.readfirst("diff", *selection)
    assert changed_lines(patch.out) == ["-clean3", "+A", "-clean7", "+B"]
    repo.shell("git apply -R", stdin=patch.stdout)
    assert mine.read_text() == prose("clean").replace("clean5 ", "mine ")
    repo.shell("git checkout src/clean.py && git apply", stdin=patch.stdout)


@pytest.mark.parametrize("name", ["src/clean.py", "new.py"])
def test_a_patch_says_so_if_an_edit_cannot_be_told_apart(repo, agent, name):
    before = tree(repo.project)
    agent.turn(f"echo one >> {name}", Outside(f"echo mine >> {name}"), f"echo two >> {name}")
    patch = repo.readfirst("diff")
    assert "includes edits" in patch.err
    repo.shell("git apply -R", stdin=patch.stdout)
    assert tree(repo.project) == before


def test_a_period_s_patch_leaves_out_what_was_undone(repo, agent):
    before = tree(repo.project)
    agent.turn(write("n.py", "a\n"), "rm notes.md .env")
    repo.readfirst("undo", "--turn", "last")
    assert repo.readfirst("diff", "--since", "1h").out == ""
    assert "+a" in changed_lines(repo.readfirst("diff").out)
    agent.turn(write("n.py", "b\n"), edit("note3 ", "A ", "notes.md"))
    repo.shell("readfirst diff --since 1h | git apply -R")
    assert tree(repo.project) == before


def test_what_the_agent_undid_in_the_turn_is_no_part_of_it(repo, agent):
    first, second = edit("work1 ", "A ", "src/api.py"), edit("work2 ", "B ", "src/api.py")
    agent.turn(first, "git checkout .", "readfirst undo", second)
    assert changed_lines(repo.readfirst("diff").out) == ["-work1", "-work2", "+A", "+B"]
    assert "+2 -2       src/api.py\n" in repo.readfirst("log").out


EDIT = edit("clean3 ", "A ", "src/clean.py")
BRANCH = "git switch -qc b && git add -A && git commit -qm work && git switch -q main"
# What the user did before, the turn's calls, and what the user did after.
TAKEN_OUT = {
    "pop": ("git stash -u", ["git stash pop"], ""),
    "pop by a script": ("git stash -u", [program("git stash pop")], ""),
    "apply and drop": ("git stash -u", ["git stash apply", "git stash drop"], ""),
    "apply, dropped later": ("git stash -u", ["git stash apply"], "git stash drop"),
    "pop and edit": ("git stash -u", ["git stash pop", edit("work1 ", "B ", "src/api.py")], ""),
    "pop and stash again": ("git stash -u", ["git stash pop", "git stash -u", "git stash pop"], ""),
    "squash": (BRANCH, ["git merge --squash b && git branch -D b"], ""),
    "checkout, deleted later": (BRANCH, ["git checkout b -- ."], "git branch -D b"),
}


@pytest.mark.parametrize("name", TAKEN_OUT)
def test_work_from_a_stash_or_a_branch_that_is_gone_stays(repo, agent, name):
    earlier, calls, later = TAKEN_OUT[name]
    work = tree(repo.project)
    repo.shell(earlier)
    agent.turn(*calls, EDIT)
    repo.shell(later)
    out = repo.readfirst("undo", "--turn", "last").out
    assert "What git brought into notes.md and src/api.py stays" in out
    assert tree(repo.project) == work


def test_popped_work_stays_whatever_its_kind(repo, agent):
    repo.shell("sed -i 1d src/api.py; git mv src/clean.py src/c.py; printf '\\0' > a.bin")
    work = tree(repo.project)
    agent.turn("git stash -u")
    agent.turn("git stash pop && touch made")
    repo.readfirst("undo", "--turn", "last")
    assert tree(repo.project) == work


@pytest.mark.parametrize("selection", [(), ("--turn", "last")])
def test_work_that_made_way_for_a_pop_is_merged_with_it(repo, agent, selection):
    repo.shell("git stash")
    mine = repo.put("src/api.py", "mine\n" + prose("api"))
    agent.turn("git checkout . && git stash pop")
    repo.readfirst("undo", *selection)
    assert mine.read_text() == "mine\n" + prose("api") + prose("work", 5)


@pytest.mark.parametrize(
    ("earlier", "calls"),
    [
        ("", [EDIT, write("n.py"), "git stash -u", "git stash pop"]),
        ("", ["git stash -u", edit("api3 ", "A ", "src/api.py"), "git add -u", "git stash pop"]),
        ("", ["git rm src/clean.py", "git stash", "git stash pop"]),
        ("", [program("seq 3 >> notes.md") + "; git stash -u; git stash pop"]),
        ("git stash -u; echo x > y; git stash -u", ["git stash apply 1"]),
        (BRANCH, ["git merge --squash b"]),
        (BRANCH + "; sed -i 1d src/api.py; git commit -qam cut", ["git cherry-pick -n b"]),
        ("git commit -qam work", ["git reset --hard HEAD~"]),
        ("git commit -qam work", ["git checkout HEAD~ -- src"]),
        (BRANCH, ["git switch b", EDIT, "git commit -am more", "git switch main"]),
    ],
)
def test_what_was_only_put_aside_or_is_still_in_git_is_taken_back(repo, agent, earlier, calls):
    repo.shell(earlier)
    before = tree(repo.project)
    agent.turn(*calls, write("other.py"))
    assert "stays" not in repo.readfirst("undo", "--turn", "last").out
    assert tree(repo.project) == before


@pytest.mark.parametrize(
    "command",
    [
        "git stash && git pull . b && git stash pop",
        "git checkout -m b",
        "git switch -c new && git checkout b -- src && git commit -m copy",
    ],
)
def test_a_turn_that_moved_head_is_taken_back_in_the_files(repo, agent, command):
    repo.shell(BRANCH)
    before = tree(repo.project)
    agent.turn(edit("api3 ", "A ", "src/api.py"), command)
    assert "no branch was moved" in repo.readfirst("undo", "--turn", "last").out
    assert tree(repo.project) == before


def test_it_says_how_to_unstage_what_the_turn_staged(repo, agent):
    repo.shell("git add src/api.py")
    before = repo.shell("git status -s").out
    agent.turn(edit("api3 ", "A ", "src/api.py"), write("n.py"), "git add n.py")
    agent.turn(EDIT, "git mv src/clean.py src/c.py")
    out = repo.readfirst("undo", "--since", "1h", cwd=repo / "src").out
    repo.shell(re.search("`(git .*)` unstages", out)[1], cwd=repo / "src")
    assert repo.shell("git status -s").out == before


@pytest.mark.parametrize(
    "command",
    [
        "echo KEY=b >> data/dev",
        "echo KEY=b >> .env",
        "cp data/dev copy",
        "mv data/dev old",
        "rm -r data",
    ],
)
def test_in_the_client_diff_leaves_out_what_git_ignores(repo, agent, command):
    repo.shell("echo KEY=a > data/dev && ln -sf data/dev .env")
    agent.turn(f"{command} && echo more >> notes.md")
    seen = repo.readfirst("diff", env={"CLAUDECODE": "1"})
    assert "KEY" not in seen.out
    assert "+more" in seen.out
    assert "git ignores it" in seen.err
    assert "KEY=a" in repo.readfirst("diff").out


def test_in_the_client_diff_shows_an_ignored_file_only_by_its_own_name(repo, agent):
    repo.shell("echo KEY=a > data/dev && ln -sf data/dev .env")
    agent.turn("echo KEY=b >> data/dev")
    shown = {
        name: "KEY" in repo.readfirst("diff", name, env={"CLAUDECODE": "1"}).out
        for name in (".", "data", ".env", "data/dev")
    }
    assert shown == {".": False, "data": False, ".env": False, "data/dev": True}
