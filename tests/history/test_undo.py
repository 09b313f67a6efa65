"""What `readfirst undo` restores, and what it leaves alone."""

import re
import sys

import pytest

from tests.harness.sandbox import ROOT
from tests.harness.steps import write
from tests.history.agent import Agent, commit_files, program, prose, tree

pytestmark = pytest.mark.posix
RUN_MODULE = "import runpy; runpy.run_module('readfirst', run_name='__main__')"


def test_bytes_modes_and_links_come_back_exactly(repo, agent):
    repo.put("private/key", "k\n").parent.chmod(0o700)
    repo.put("run.sh", b"\xff\x00\r\n").chmod(0o750)
    (repo / "link").symlink_to("nowhere")
    repo.put("a\nb \udcff.txt", "odd name\n")
    before = tree(repo.project)
    agent.each("git clean -fd; git reset --hard")
    assert "in 6 files" in repo.readfirst("undo").out
    assert tree(repo.project) == before
    assert (repo / "private").stat().st_mode & 0o777 == 0o700


def test_a_repository_that_was_replaced_comes_back_once_the_new_one_is_moved(repo, agent):
    head = repo.run("git", "rev-parse", "HEAD").out
    notice = agent.turn("rm -rf .git && git init && git add -A && git commit -m anew")
    assert "discarded .git with 1 unpushed commit" in notice
    new = tree(repo.project, skip=())
    assert "Move that away" in repo.readfirst("undo", status=1).err
    assert tree(repo.project, skip=()) == new
    repo.shell("mv .git ../new.git")
    repo.readfirst("undo")
    repo.shell("git fsck")
    assert repo.run("git", "rev-parse", "HEAD").out == head


def test_a_dry_run_changes_nothing(repo, agent):
    agent.each("rm notes.md")
    after = tree(repo.project)
    out = repo.readfirst("undo", "--dry-run").out
    assert re.fullmatch(r"Would take back loss \w{7} in 1 file:\n  notes.md\n", out)
    assert tree(repo.project) == after


def test_it_deletes_nothing_and_touches_no_other_file(repo, agent):
    agent.each("git checkout . && echo made > new.txt")
    repo.put("src/clean.py", "the user's later work\n")
    repo.readfirst("undo")
    assert (repo / "new.txt").read_text() == "made\n"
    assert (repo / "src/clean.py").read_text() == "the user's later work\n"
    assert "Nothing is left" in repo.readfirst("undo").out


def test_only_what_was_lost_comes_back(repo, agent):
    agent.turn("echo x >> src/api.py && rm notes.md")
    later = repo.put("src/api.py", (repo / "src/api.py").read_text() + prose("later", 200))
    text = later.read_text()
    repo.readfirst("undo")
    assert (later.read_text(), (repo / "notes.md").read_text()) == (text, prose("note"))


@pytest.mark.parametrize(
    "since",
    [
        "{change}",
        "git switch -qc b && {change} && git commit -qam b",
        "git switch -qc b && {change} && git commit -qam b && git switch -q main && git rebase b",
    ],
    ids=["an edit", "another branch", "a rebase"],
)
def test_lost_lines_are_merged_into_later_work(repo, agent, since):
    agent.turn("git checkout src/api.py")
    repo.shell(since.format(change="(echo top; cat src/api.py) > t && mv t src/api.py"))
    assert "merged" in repo.readfirst("undo").out
    assert (repo / "src/api.py").read_text() == "top\n" + prose("api") + prose("work", 5)


def test_a_gap_that_a_formatter_has_closed_is_no_conflict(repo, agent):
    text = repo.put("a.py", "one = 1\n\n\ndef mine():\n    work()\n").read_text()
    agent.turn(write("a.py", "one = 1\n\n\n"), program("echo 'one = 1' > a.py"))
    repo.readfirst("undo")
    assert (repo / "a.py").read_text() == text


def test_a_conflict_leaves_the_file_alone_until_it_is_forced(repo, agent):
    agent.each("git checkout .")
    mine = repo.put("src/api.py", "a fresh start\n")
    error = repo.readfirst("undo", status=1).err
    assert mine.read_text() == "a fresh start\n"
    assert repo.shell(re.search("`(.*)`", error)[1]).out == prose("api") + prose("work", 5)
    repo.readfirst("undo", "--force")
    assert mine.read_text() == prose("api") + prose("work", 5)
    repo.readfirst("redo")
    assert mine.read_text() == "a fresh start\n"


@pytest.mark.parametrize("command", ["git reset -q --hard theirs", "git checkout -qf theirs"])
def test_a_colleague_s_commit_stays(repo, agent, command):
    repo.shell(
        "git stash -q; git switch -qc theirs; for f in src/*.py; do (echo theirs; cat $f) > t; "
        "mv t $f; done; git commit -qam theirs; git switch -q main; git stash pop"
    )
    agent.turn(command)
    repo.readfirst("undo")
    assert (repo / "src/clean.py").read_text() == "theirs\n" + prose("clean")
    assert (repo / "src/api.py").read_text() == "theirs\n" + prose("api") + prose("work", 5)


def test_it_steps_back_and_a_restored_loss_stays_closed(repo, agent):
    first = agent.turn("rm notes.md")
    agent.turn("rm .env")
    repo.readfirst("undo")
    assert [(repo / name).exists() for name in ("notes.md", ".env")] == [False, True]
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")
    mine = repo.put("notes.md", "new work\n")
    assert "Nothing is left" in repo.readfirst("undo").out
    assert "Nothing to restore" in repo.shell(re.search("`([^`]*--call.*?)`", first)[1]).out
    assert mine.read_text() == "new work\n"


def test_a_notice_s_id_stays_true_after_later_losses(repo, agent):
    first = agent.each("rm notes.md")
    agent.turn("rm .env")
    repo.shell(re.search("`(readfirst undo.*?)`", first)[1])
    assert [(repo / name).exists() for name in ("notes.md", ".env")] == [True, False]


def test_each_cleared_stash_can_be_had_and_today_s_work_stays(repo, agent):
    repo.shell("git stash -q; echo second >> src/api.py; git stash -q")
    today = repo.put("src/api.py", "today\n" + prose("api"))
    notice = agent.turn("git stash clear")
    repo.readfirst("undo", status=1)  # both stashes added to the same place
    assert today.read_text().startswith("today\n" + prose("api"))
    calls = re.findall(r"--call=stash\S+", repo.readfirst("recover", "src/api.py").out)
    assert {repo.readfirst("recover", "src/api.py", call).out for call in calls} == {
        prose("api") + prose("work", 5),
        prose("api") + "second\n",
    }
    assert len(re.findall("git stash apply", notice)) == 2


@pytest.mark.parametrize("own", [".bare", ".jj/repo"])
def test_a_repository_s_own_folder_is_never_rewound(sandbox, agent, own):
    commit_files(sandbox, {"a.txt": "a\n"})
    sandbox.shell(
        f"mkdir -p .jj && git clone -q --bare . {own} && rm -rf .git && "
        f"echo 'gitdir: ./{own}' > .git && git worktree add -q main && echo mine > main/notes.md"
    )
    agent.turn("cd main && git commit -q --allow-empty -m more && git branch b && rm notes.md")
    before = tree(sandbox / own)
    sandbox.readfirst("undo", "--turn", "last")
    assert tree(sandbox / own) == before
    assert (sandbox / "main/notes.md").read_text() == "mine\n"


@pytest.mark.parametrize("tree_path", ["../tree", ".claude/worktrees/w"])
def test_in_a_worktree_it_brings_back_that_worktree_s_loss(repo, agent, tree_path):
    repo.shell(f"git worktree add -q {tree_path} && echo mine > {tree_path}/draft.md")
    agent.turn(f"cd {tree_path} && git clean -f")
    agent.turn("rm notes.md")
    repo.readfirst("undo", cwd=repo / tree_path)
    assert [(repo / name).exists() for name in (f"{tree_path}/draft.md", "notes.md")] == [
        True,
        False,
    ]


def test_it_finds_the_loss_from_a_subfolder_with_its_own_settings(repo, agent):
    repo.put("src/.claude/settings.json", "{}")
    agent.turn("rm notes.md")
    assert "../notes.md" in repo.readfirst("undo", cwd=repo / "src").out


def test_it_finds_the_loss_after_the_project_was_renamed(repo, agent):
    agent.turn("git checkout . && rm notes.md")
    repo.project = repo.project.rename(repo.base / "renamed")
    Agent(repo, session="later").turn("touch a")
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")
    assert "work4" in (repo / "src/api.py").read_text()
    assert not (repo.base / "project").exists()


def test_a_new_folder_is_not_taken_for_a_project_that_was_deleted(repo, agent):
    agent.turn("rm notes.md")
    repo.shell("cd .. && rm -rf project && git init -q another")
    repo.readfirst("undo", cwd=repo.base / "another", status=1)


@pytest.mark.parametrize(
    ("command", "works"), [("rm -rf ../tree", True), ("git worktree remove -f ../tree", False)]
)
def test_a_worktree_comes_back_working_or_as_a_plain_folder(repo, agent, command, works):
    repo.shell("git worktree add -q ../tree && echo mine > ../tree/draft.md")
    before = tree(repo.base / "tree")
    agent.turn(command)
    repo.readfirst("undo")
    if not works:
        del before[".git"]
    assert tree(repo.base / "tree") == before


def test_it_needs_none_of_the_packages(repo):
    repo.put(".claude/readfirst.toml", 'backup_exclude = [".env", "secrets/"]')
    agent = Agent(repo, in_process=False)
    launcher = (sys.executable, "-S", ROOT / "hooks/launch.py")
    agent.session.hook = lambda data: repo.run(*launcher, stdin=data, env=agent.session.env)
    assert "There is no backup of .env," in agent.turn("rm .env")
    agent.turn("rm notes.md")
    code = f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r}); {RUN_MODULE}"
    for command in ("log", "diff", "undo", "redo", "undo"):
        assert repo.run(sys.executable, "-S", "-c", code, command).err == ""
    assert "needs the package" in repo.run(sys.executable, "-S", "-c", code, "doctor").err
    assert (repo / "notes.md").read_text() == prose("note")


@pytest.mark.parametrize(
    "command",
    [
        "rm -r src",
        program(": > src/clean.py"),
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
    repo.readfirst("undo", status=1)
    repo.readfirst("undo", "--force")
    assert outside.read_text() == "not yours\n"
    assert (repo / "notes.md").read_text() == prose("note")


def test_nor_is_a_link_that_replaced_its_folder(repo, agent):
    agent.each("rm -r data")
    outside = repo.put("../elsewhere/results.csv", "not yours\n")
    (repo / "data").symlink_to(outside.parent)
    assert "behind a symlink" in repo.readfirst("undo", status=1).err
    assert outside.read_text() == "not yours\n"


def test_a_file_is_not_restored_over_one_that_cannot_be_kept(repo, agent):
    agent.each("git checkout .")
    repo.put(".claude/readfirst.toml", 'backup_exclude = ["api.py"]')
    mine = repo.put("src/api.py", "top\n" + prose("api"))
    assert "cannot be kept as it is now" in repo.readfirst("undo", status=1).err
    assert mine.read_text() == "top\n" + prose("api")


def test_a_call_that_the_user_interrupted_can_be_undone(repo, agent):
    agent.start("rm notes.md")
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")


def test_a_killed_call_s_file_that_the_user_has_worked_on_is_left_alone(repo, agent):
    agent.start("echo server > notes.md; echo new > new.md; npm run dev")
    mine = [repo.put(name, "server\nmine\n") for name in ("notes.md", "new.md", "src/api.py")]
    Agent(repo).session.send("SessionEnd")
    assert "may be yours" in repo.readfirst("undo", "--turn", "last", status=1).err
    assert [path.read_text() for path in mine] == ["server\nmine\n"] * 3


def test_it_works_from_a_subfolder_and_keeps_to_its_project(sandbox, agent):
    sandbox.put("docs/a.md", "mine\n")
    agent.each("rm docs/a.md")
    assert "no loss is on record" in sandbox.readfirst("undo", cwd=sandbox.home, status=1).err
    assert "  a.md" in sandbox.readfirst("undo", cwd=sandbox / "docs").out


def test_an_unknown_call_is_an_error(repo):
    Agent(repo).each("rm notes.md")
    error = repo.readfirst("undo", "--call=toolu_x", status=1).err
    assert "no call has the id 'toolu_x'" in error


def test_each_path_counts(repo, agent):
    before = tree(repo.project)
    agent.turn("rm notes.md")
    agent.turn("rm .env data/results.csv")
    assert "on record in nosuch" in repo.readfirst("undo", "notes.md", "nosuch", status=1).err
    assert not (repo / "notes.md").exists()
    assert repo.readfirst("undo", "notes.md", ".env", "data").out.count("Took back") == 2
    assert tree(repo.project) == before


@pytest.mark.parametrize("selection", [(), ("--turn", "last")])
@pytest.mark.parametrize(
    "calls",
    [
        ["mv b.md notes.md"],
        [program("mv b.md notes.md")],
        ["cp b.md notes.md", "rm b.md"],
        ["echo more >> b.md", "mv b.md notes.md"],
    ],
)
def test_the_other_end_of_a_move_comes_back_too(repo, agent, calls, selection):
    repo.put("b.md", prose("b"))
    agent.turn(*calls)
    moved = (repo / "notes.md").read_text()
    assert "in 2 files" in repo.readfirst("undo", "notes.md", *selection).out
    assert [(repo / name).read_text() for name in ("notes.md", "b.md")] == [prose("note"), moved]


def test_an_original_that_a_later_turn_removed_comes_back_too(repo, agent):
    repo.put("b.md", prose("b"))
    before = tree(repo.project)
    agent.turn("cp b.md notes.md")
    agent.turn("rm b.md")
    repo.readfirst("undo", "--call", agent.ids[0])
    assert tree(repo.project) == before


@pytest.mark.parametrize("selection", [(), ("notes.md",), ("--turn", "last")])
def test_a_move_that_cannot_go_back_is_left_whole(repo, agent, selection):
    repo.put("b.md", prose("b"))
    agent.turn("mv b.md notes.md")
    repo.put("b.md", "a new one\n")
    after = tree(repo.project)
    assert "only copy of what was b.md" in repo.readfirst("undo", *selection, status=1).err
    assert tree(repo.project) == after
