"""Moves, refusals, interruptions and look-alikes, where an undo or a notice easily goes wrong."""

import os
import signal
import subprocess
import time

import pytest

from tests.harness.client import play
from tests.harness.sandbox import SCRIPTS
from tests.harness.steps import Story, bash, edit, fails, write
from tests.history.agent import Agent, program, stored, tree

pytestmark = pytest.mark.posix
TURN = ("undo", "--turn", "last")
REAL_ENV = "DATABASE_URL=postgres://app:hunter2@db/prod\nSTRIPE_API_KEY=sk_live_9f\n"
EXAMPLE_ENV = "DATABASE_URL=postgres://app:pass@db/dev\nSTRIPE_API_KEY=sk_test_xx\n"


def run(repo, *arguments):
    return repo.run(SCRIPTS / "readfirst", *arguments)


def noise(repo, name, megabytes):
    repo.put(name, os.urandom(megabytes * 1_000_000))


def config(repo, text):
    repo.put(".claude/readfirst.toml", text + "\n")


def ignore(repo, *patterns):
    repo.put(".gitignore", (repo / ".gitignore").read_text() + "\n".join(patterns) + "\n")


def test_a_move_of_files_too_large_to_keep_is_taken_back_by_a_rename(repo, agent):
    config(repo, "backup_max_mb = 3")
    for n in range(3):
        noise(repo, f"v/{n}.mp4", 2)
    before = tree(repo.project)
    agent.turn("mv v videos")
    after = tree(repo.project)
    repo.readfirst(*TURN)
    assert tree(repo.project) == before
    agent.session.send("SessionEnd")
    repo.readfirst("redo")
    assert tree(repo.project) == after


@pytest.mark.parametrize("kind", ["large", "excluded", "output", "outside"])
def test_undoing_a_move_leaves_the_file_somewhere(repo, agent, kind):
    noise(repo, "v.mp4", 70 if kind == "large" else 0)
    config(repo, 'backup_exclude = [".env"]')
    ignore(repo, "build/")
    repo.put("build/a", "x y\n")
    repo.put("../home/t.txt", "my thesis\n")
    command, *places = {
        "large": ("mv v.mp4 w.mp4", "v.mp4", "w.mp4"),
        "excluded": ("mv .env .env.old", ".env", ".env.old"),
        "output": ("mv build b2", "build/a", "b2/a"),
        "outside": (program("mv ~/t.txt ."), "../home/t.txt", "t.txt"),
    }[kind]
    time.sleep(0.05)
    agent.turn(command)
    run(repo, *TURN)
    assert any((repo / place).exists() for place in places)


@pytest.mark.parametrize("place", ["trees/w", ".claude/worktrees/w", "../w"])
@pytest.mark.parametrize("make", ["git worktree add -q", "git clone -q ."])
@pytest.mark.parametrize("change", ["echo more >> {}", "sed -i.x 1d {}"])
def test_a_file_in_a_new_checkout_is_not_taken_for_a_new_file(repo, agent, place, make, change):
    agent.turn(f"touch a && {make} {place} && {change.format(f'{place}/src/clean.py')}")
    run(repo, *TURN)
    assert (repo / place / "src/clean.py").exists()


def test_a_script_that_starts_git_afresh_has_not_created_the_files(repo, agent):
    time.sleep(0.05)
    agent.turn(program("rm -rf .git; git init -q; echo app >> src/clean.py"))
    run(repo, *TURN)
    assert (repo / "src/clean.py").exists()


def test_an_undo_that_failed_leaves_the_loss_open(repo, agent):
    agent.turn("rm -rf data && mkdir ~/d2 && ln -s ~/d2 data")
    repo.readfirst("undo", status=1)
    (repo / "data").unlink()
    run(repo, "undo")
    assert (repo / "data/results.csv").exists()


def test_an_interrupted_undo_can_be_run_again(repo, agent):
    for n in range(500):
        repo.put(f"data/p/{n}.txt", f"row {n} here\n")
    agent.turn("rm -rf data/p")
    undo = subprocess.Popen([SCRIPTS / "readfirst", "undo"], env=repo.env, cwd=repo.project)
    while not (repo / "data/p/0.txt").exists() and undo.poll() is None:
        time.sleep(0.002)
    undo.send_signal(signal.SIGINT)
    undo.wait()
    said = run(repo, "undo").out + run(repo, *TURN).out
    assert len(os.listdir(repo / "data/p")) == 500, said


@pytest.mark.parametrize("how", ["killed", "staged"])
def test_undo_keeps_lines_that_the_user_has_since_committed(repo, agent, how):
    if how == "killed":
        agent.start("git checkout src/api.py && sleep 0")
    else:
        repo.shell("git add src/api.py; git show HEAD:src/api.py > src/api.py")
        agent.turn("git reset -q")
    repo.shell("(echo my new header; cat src/api.py) > t; mv t src/api.py; git commit -qam mine")
    run(repo, "undo")
    assert "my new header" in (repo / "src/api.py").read_text()


@pytest.mark.parametrize("use", [edit("api1 means api7x", "zz", "src/api.py"), "rm -rf data"])
def test_a_refused_call_owns_none_of_the_users_edits(repo, agent, use):
    agent.announce(use)
    repo.shell("echo 'my own later line' >> src/api.py")
    agent._message[-1]["tool_response"] = "The user doesn't want to proceed with this tool use."
    agent.end_message()
    agent.stop()
    run(repo, *TURN)
    assert "my own later line" in (repo / "src/api.py").read_text()


def test_another_sessions_write_is_not_this_turns(repo, agent):
    other = Agent(repo, session="session-2")
    agent.announce("make test")
    other.start(write("b.py", "the other session typed this\n"))
    agent.end_message()
    other.end_message()
    run(repo, "undo", "--turn", "session-1-prompt")
    assert (repo / "b.py").exists()


@pytest.mark.parametrize("command", ["git reset --hard", "git branch -D f"])
def test_an_interrupted_call_tells_what_git_discarded(repo, agent, command):
    repo.shell("git checkout -qb f; git add notes.md; git commit -qm f; git checkout -q main")
    agent.start(f"{command} && sleep 0")
    agent._message = []
    agent.next_prompt()
    shown = []
    send = agent.session.send
    agent.session.send = lambda *a, **k: shown.append(send(*a, **k)) or shown[-1]
    agent.turn("touch x")
    assert any("discarded" in each.get("systemMessage", "") for each in shown)


def test_a_sqlite_database_comes_back_with_its_wal(repo, agent):
    fill = (
        "import sqlite3,os; c=sqlite3.connect('data/d.db'); c.execute('pragma journal_mode=wal');"
        "c.execute('create table t(a)'); c.execute('insert into t values(1)'); c.commit();"
        "os._exit(0)"
    )
    repo.shell(f'python -c "{fill}"')
    agent.turn("rm data/d.db*")
    repo.readfirst("undo")
    query = "import sqlite3; sqlite3.connect('data/d.db').execute('select * from t')"
    repo.shell(f'python -c "{query}"')


def test_two_removals_past_the_stores_size_are_denied_or_kept(repo, agent):
    config(repo, "backup_max_mb = 10")
    noise(repo, "a.bin", 6)
    noise(repo, "b.bin", 6)
    del agent.session.env["READFIRST_MODE"]
    agent.start("rm a.bin")
    if not agent.announce("rm b.bin"):
        repo.shell("rm b.bin")
    agent.end_message()
    agent.stop()
    run(repo, "undo")
    assert (repo / "a.bin").exists()


@pytest.mark.parametrize("command", ["cp .env .env.bak", "sed -i.bak s/K/J/ .env"])
def test_an_excluded_file_is_not_stored_under_another_name(repo, agent, command):
    config(repo, 'backup_exclude = [".env"]')
    agent.turn(command)
    assert not any(b"secret" in blob for blob in stored(repo))


def test_backups_off_covers_the_clients_worktrees(repo, agent):
    repo.shell(
        "git init -q ../o; cd ../o; echo .claude > .gitignore; git add .; git commit -qm a;"
        "mkdir .claude; echo 'backups = false' > .claude/readfirst.toml;"
        "git worktree add -q .claude/worktrees/a; echo TOPSECRET > .claude/worktrees/a/.env"
    )
    agent.turn("cd ../o/.claude/worktrees/a && touch x")
    assert not any(b"TOPSECRET" in blob for blob in stored(repo))


@pytest.mark.parametrize(
    "use", [write(".env", EXAMPLE_ENV), program("sed s/dev/local/ .env.example > .env")]
)
def test_placeholders_over_real_keys_are_told(repo, agent, use):
    repo.put(".env", REAL_ENV)
    repo.put(".env.example", EXAMPLE_ENV)
    assert ".env" in agent.turn(use)


def test_a_bracket_in_a_pattern_does_not_make_data_output(repo, agent):
    ignore(repo, "res/[a-z]*")
    repo.put("res/build/scores.csv", "my scores\n")
    repo.put("res/README", "x\n")
    repo.shell("git add .gitignore res/README; git commit -qm res")
    agent.turn("git clean -fdxq")
    repo.readfirst("undo")
    assert (repo / "res/build/scores.csv").exists()


def test_a_rebase_that_drops_a_commit_is_told(repo, agent):
    repo.shell("git commit -qam a; git add notes.md; git commit -qm b")
    assert "commit" in agent.turn("git rebase --onto HEAD~2 HEAD~1")


def test_removing_the_only_compressed_copy_is_told(repo, agent):
    assert agent.turn("gzip notes.md") + agent.turn("rm notes.md.gz")


def test_a_conflict_does_not_hide_earlier_losses(repo, agent):
    agent.turn("rm notes.md")
    agent.turn("git checkout src/api.py")
    repo.shell("echo mine >> src/api.py")
    assert "`readfirst recover` lists" in repo.readfirst("undo", status=1).err
    assert "notes.md" in repo.readfirst("recover").out


def test_undoing_the_move_of_a_repository_does_not_split_it(repo, agent):
    repo.shell("git init -q lib; cd lib; echo a > a; git add .; git commit -qm a; echo wip x > w")
    time.sleep(0.05)
    agent.turn("mv lib lib2")
    repo.readfirst(*TURN)
    assert sorted(os.listdir(repo / "lib")) == [".git", "a", "w"]
    repo.readfirst("redo")
    assert (sorted(os.listdir(repo / "lib2")), (repo / "lib").exists()) == (
        [".git", "a", "w"],
        False,
    )


@pytest.mark.parametrize(
    "command",
    [
        "mv notes.md docs.md && sed -i.x s/means/equals/ docs.md && rm docs.md.x",
        "ruff check --fix m.py",
        "rm -rf dist",
        program("echo '<failure>boom</failure>' > junit.xml; rm .eslintcache"),
        "mkdir m; cp v.mp4 m/ && rm v.mp4",
    ],
    ids=["move-and-rename", "ruff", "dist-star", "reports", "copy-large"],
)
def test_ordinary_work_is_silent(repo, agent, command):
    ignore(repo, "dist/*", "junit.xml", ".eslintcache")
    repo.put("m.py", "import os\nimport sys\nimport json\n\nprint(json.dumps(1))\n")
    repo.put("dist/a.js", "var a=function(){return 1}\n")
    repo.put("junit.xml", "<testsuite name=a time=3><case alpha/></testsuite>\n")
    repo.put(".eslintcache", "[{a:1,foo:2}]\n")
    noise(repo, "v.mp4", 70 if "mp4" in command else 0)
    assert agent.turn(command) == ""


@pytest.mark.client
def test_on_the_real_client_a_refused_call_owns_nothing(repo):
    """A second hook stands for the wait at a prompt: the user saves a file, then says no."""
    wait = "sleep 2; echo 'my own later line' >> src/api.py; echo no >&2; exit 2"
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": wait}]}]}
    repo.readfirst("install", "--user")
    play(repo, Story("refused", [fails(bash("touch x"))], hooks=hooks))
    said = run(repo, *TURN).out
    assert "my own later line" in (repo / "src/api.py").read_text(), said
