"""Which calls get a notice, and whose they are. tests/e2e has the main cases on the real client."""

import pytest

from readfirst.backup.notices import command_label
from tests.backup.agent import Agent, prose, tree
from tests.harness.steps import edit, write

pytestmark = pytest.mark.posix
REMOVE = "python3 -c 'import os; os.remove(\"{}\")'"

LOSSES = {
    "a stash that is dropped": (["git stash && git stash drop"], "src/api.py"),
    "staged work that is reset": (["git add -A", "git reset --hard"], "notes.md and src/api.py"),
    "a forced switch": (
        [
            "git stash -q && git switch -c b && sed -i 1d src/api.py && git commit -am b",
            "git switch main && git stash pop",
            "git checkout -f b",
        ],
        "src/api.py",
    ),
    "the agent's new module, cleaned away": (
        ["git add -A && git commit -m all", write("new.py", prose("new")), "git clean -f"],
        "new.py",
    ),
    "the agent's edits, checked out": (
        [edit("clean3 ", "better ", "src/clean.py"), "git checkout src/clean.py"],
        "src/clean.py",
    ),
    "edits to a file that the agent made and committed": (
        [
            write("n.py", prose("n")),
            "git add n.py; git commit -m n",
            "echo x >> n.py",
            "git restore n.py",
        ],
        "n.py",
    ),
    "new work in a source folder that is removed": (
        ["git commit -am work", write("src/new.py", prose("new")), "rm -rf src"],
        "src/new.py",
    ),
    "a file that is moved, then removed": (["mv notes.md old.md", "rm old.md"], "old.md"),
    "a file that is copied, then removed twice": (
        ["cp notes.md b.md", "rm notes.md", "rm b.md"],
        "b.md",
    ),
    "a named file in an ignored folder": (["rm data/results.csv"], "data/results.csv"),
    "an ignored folder that is cleaned": (["git clean -fdX -e '!.env'"], "data/results.csv"),
    "an ignored folder": (["rm -r data"], "data/results.csv"),
    "a rewrite of the same length": (["seq 1000 1200 | tee notes.md"], "notes.md"),
    "a Write that leaves a stub": ([write("notes.md", "todo\n")], "notes.md"),
}

EVERYDAY = {
    "an append": ["echo more >> notes.md"],
    "an edit of uncommitted lines": [edit("work1 ", "other ", "src/api.py")],
    "removing a clean file": ["git rm src/clean.py"],
    "gutting a clean file": [write("src/clean.py", "pass\n")],
    "cutting only committed lines": ["sed -i 1,38d src/api.py"],
    "a stash of untracked files": ["git stash -u"],
    "two stashes": ["git stash && git stash -u"],
    "a commit and a switch": [
        "git switch -c b && git add -A && git commit -m b && git switch main"
    ],
    "a last touch and a commit": ["sed -i s/work1/other/ src/api.py && git commit -am work"],
    "a move out of the project": ["mv notes.md ../notes.md"],
    "a move into an ignored folder": ["mv notes.md data/"],
    "a move by a script": ['python3 -c \'import os; os.rename("notes.md", "n.md")\''],
    "a move and an edit": ["mv notes.md n.md && sed -i 1s/means/is/ n.md"],
    "a change of case and spacing": ["tr 'a-z\\n' 'A-Z ' < notes.md > t && mv t notes.md"],
    "a change of mode": ["chmod +x notes.md"],
    "an experiment that is taken back": [
        "sed -i.bak s/means/is/ src/clean.py",
        "mv src/clean.py.bak src/clean.py",
    ],
    "a heredoc's scratch file": ["cat > try.py <<E\nprint(1)\nE", "python3 try.py", "rm try.py"],
    "a scratch folder": ["mkdir t && seq 99 > t/a && seq 50 > t/b", "rm -rf t"],
    "scratch in an ignored folder": [
        'sleep 0.02; python3 -c \'open("data/o", "w").write("x")\'',
        "rm data/o",
    ],
    "output that is made again": [
        'python3 -c \'open("r.txt", "w").write("x" * 99)\'',
        REMOVE.format("r.txt"),
    ],
    "a clone that is removed": ["git clone . copy", "rm -rf copy"],
    "a merge that is aborted": [
        "git commit -am a && git switch -c b HEAD~ && echo b >> src/api.py && git commit -am b",
        "git merge main",
        "git merge --abort",
    ],
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_gets_one_notice_and_can_be_undone(repo, agent, name):
    (*earlier, last), names = LOSSES[name]
    assert agent.each(*earlier) == ""
    before = tree(repo.project)
    notice = agent.each(last)
    assert notice.endswith(
        f" discarded uncommitted work in {names}. `readfirst undo` brings it back."
    )
    repo.readfirst("undo")
    assert before.items() <= tree(repo.project).items()


@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_work_gets_no_notice(repo, agent, name):
    assert agent.each(*EVERYDAY[name]) == ""
    assert agent.told == []
    assert "no loss is on record" in repo.readfirst("undo", status=1).err


def test_a_scratch_file_that_the_user_has_edited_is_theirs(repo, agent):
    agent.each(write("plan.md", prose("plan")))
    repo.put("plan.md", prose("plan") + "my own idea\n")
    assert "plan.md" in agent.each("rm plan.md")


def test_a_plan_that_is_redrafted_is_no_loss(repo, agent):
    plan = repo.put(repo.home / ".claude/plans/quiet-otter.md", prose("plan"))
    assert agent.each(write(plan, "Start over.\n")) == ""


def test_a_generator_is_reported_only_the_first_time(repo, agent):
    generate = 'python3 -c \'import os; open("notes.md", "wb").write(os.urandom(900))\''
    assert [bool(agent.each(generate)) for _ in range(3)] == [True, False, False]


def test_each_loss_in_a_message_goes_to_its_own_call(repo, agent):
    notices = agent.message("touch a", "git checkout .", "touch b", "rm notes.md", "touch c")
    assert notices.split("\n") == [
        "readfirst: `git checkout .` discarded uncommitted work in src/api.py. "
        f"`readfirst undo --call={agent.ids[1]}` brings it back.",
        "readfirst: `rm notes.md` discarded uncommitted work in notes.md. "
        "`readfirst undo` brings it back.",
    ]


def test_a_stash_and_its_pop_in_one_message_are_no_loss(repo, agent):
    assert agent.message("git stash -u", "true && make", "git stash pop") == ""


def test_a_call_is_not_blamed_for_what_a_parallel_agent_did(repo):
    builder, cleaner = Agent(repo, "a1"), Agent(repo, "a2")
    builder.start("make")
    assert "notes.md" in cleaner.message(REMOVE.format("notes.md"))
    assert builder.end_message() == ""


def test_nor_for_what_one_that_still_runs_has_named(repo):
    builder, cleaner = Agent(repo, "a1"), Agent(repo, "a2")
    builder.start("make")
    cleaner.start("rm notes.md")
    assert builder.end_message() == ""
    assert "`rm notes.md`" in cleaner.end_message()


def test_the_agent_s_own_undo_is_no_loss(repo, agent):
    assert agent.each("seq 5000 | tee notes.md")
    assert agent.each("readfirst undo") == ""
    assert (repo / "notes.md").read_text() == prose("note")


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("git reset --hard", "git reset --hard"),
        ("TOKEN='a b' KEY=$(cat a b) ./deploy --key=secret now", "./deploy --key=... now"),
        ("cd x && export A=secret\\ word; rm f", "cd x && export rm f"),
        ("sh -c 'A=secret make'", "sh -c 'A=..."),
        ("python3 - <<EOF\nsecret\nEOF", "python3 - ..."),
        ("login <<< secret", "login ..."),
        ('$env:KEY = "secret"; rm f', "$env:KEY = ..."),
        (f"cd /{'deep/' * 20} && git reset --hard", "... git reset --hard"),
        ("rm " + "x" * 200, "rm " + "x" * 77 + " ..."),
    ],
)
def test_a_command_is_shown_without_its_secrets(command, label):
    assert command_label(command) == label


def test_a_notice_stays_one_line_of_text(repo, agent):
    repo.put("a\n\x1b[2J.md", "mine\n")
    assert "work in a\\n\\x1b[2J.md and notes.md. " in agent.each("git clean -f")
