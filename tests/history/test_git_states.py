"""What is told, and what is not, amid conflicts, rebases, stashes and pushes."""

import pytest

from tests.harness.steps import edit, write
from tests.history.agent import commit_files, program, prose

pytestmark = pytest.mark.posix
# Print six lines on a topic; commit them as a file; replace a file's first line.
HELPERS = """set -e
text() { for i in 1 2 3 4 5 6; do echo "$1$i does $1$((i*13))q now"; done; }
add() { text $1 > $1.txt; git add $1.txt; git commit -qm "add $1"; }
first_line() { sed -i "1s/.*/$1/" ${2:-a.py}; }
"""
END = "the turn ends"
UP = "git switch -c up; first_line 'timeout = env()'; git commit -am up; git switch main;"
DIVERGED = f"{UP} first_line 'retries: int = 5'; git commit -am one;"
FEATURE = (
    f"{UP} first_line 'retries: int = 5'; text PRECIOUS >> a.py; text x >> b.py; "
    "git commit -am one;"
)
REMOTE = (
    "git clone --bare . ../r.git; git remote add origin ../r.git; git fetch; "
    "git branch -u origin/main; git clone ../r.git ../o;"
)
VALUES = (
    f"first_line 'timeout = 30'; git commit -am base; {REMOTE} "
    "(cd ../o; first_line 'timeout = 45'; git commit -am up; git push); "
    "first_line 'timeout = 60'; git commit -am mine;"
)
SUBMODULE = (
    "git init ../lib; (cd ../lib; add lib); "
    "git -c protocol.file.allow=always submodule add ../lib sub; git commit -m sub;"
)
SIDE = "git switch -c f; add PRECIOUS;"
RESOLVE = write("a.py", "settings = Combined(env, five)\n" + prose("alpha").partition("\n")[2])
CONTINUE = "git add -u && git rebase --continue"
OURS = "git checkout --ours a.py && git add a.py"
GC = "git reflog expire --expire=now --all && git gc -q --prune=now"
THEIRS = f"{REMOTE} (cd ../o; git switch -c theirs; add draft; git push origin theirs); git fetch;"
AMENDED = (
    "(cd ../o; first_line 'better()' draft.txt; git commit -a --amend -m x; "
    "git push -f origin theirs);"
)
PUSHED = f"{REMOTE} git switch -c f; add feat; git push -u origin f;"
REVISE = "first_line 'return cached(value)' feat.txt;"
LEASE = "git push --force-with-lease"
CONFLICT = (
    "first_line 'timeout = env()' b.py; git commit -am up; git switch main; {}; "
    "git commit -am one; first_line 'retries five' b.py; git commit -am two"
)
STACK = (
    "git switch -c f; first_line 'retries five'; git commit -am one; git switch -c g; add g; "
    "git switch main; first_line 'timeout = env()'; git commit -am up; git switch g; "
    "git rebase --update-refs main || true; sed -i '1,5c combined thing' a.py"
)
TAG = (
    f"{REMOTE} (cd ../o; git switch --detach; add build; git tag rc; git push origin rc); "
    "git fetch --tags;"
)
WORKTREES = "git worktree add ../w1; git worktree add ../w2; text PRECIOUS > ../w2/notes.md"
SECRET = "mkdir data; echo SECRET=1 > data/dev;"
SERVICE = (
    "mkdir svc; echo local.yml > svc/.gitignore; git add .; git commit -m svc; "
    "echo SECRET=1 > svc/local.yml"
)


def interactive(script, base):
    return f"GIT_SEQUENCE_EDITOR=\"sed -i '{script}'\" git rebase -i {base}"


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table)


@pytest.fixture
def play(sandbox, agent):
    """Set up as the user, and take steps as the agent. Returns all that the user hears."""
    sandbox.env["GIT_EDITOR"] = "true"
    files = {"a.py": prose("alpha"), "b.py": prose("beta"), ".gitignore": "data/\n"}
    commit_files(sandbox, files)

    def run(setup, steps):
        sandbox.shell(HELPERS + setup)
        return "".join(agent.stop() if s == END else agent.message(s) for s in [*steps, END])

    return run


LOSSES = {
    "a fresh clone's .git": (
        f"{REMOTE} add PRECIOUS",
        ["git clone ../r.git ../fresh", "rm -rf .git && mv ../fresh/.git .git"],
        "add PRECIOUS",  # the file stays, and its commit does not
    ),
    "a fresh clone's folder": (
        f"{REMOTE} git clone ../r.git lib; (cd lib; git switch -c s; add PRECIOUS)",
        ["git clone ../r.git lib2", "rm -rf lib && mv lib2 lib"],
    ),
    "rm beside a worktree's removal": (
        WORKTREES,
        ["git worktree remove w1 && rm ../w2/notes.md"],
    ),
    "a push by alias after a remote's rename": (
        f"{REMOTE} add PRECIOUS; git push; git remote rename origin gh; "
        "git config alias.pf 'push -f'",
        ["git reset --hard HEAD~ && git pf"],
    ),
    "fetch and force-push in one call": (
        f"{REMOTE} (cd ../o; add PRECIOUS; git push); add mine",
        ["git fetch -q && git push --force-with-lease"],
    ),
    "ours, of a change that repeats a line": (
        f"{UP} first_line 'retries: int = 5'; (text PRECIOUS; tail -1 a.py) >> a.py; "
        "text x >> b.py; git commit -am one",
        ["git rebase up", f"{OURS} && git rebase --continue"],
    ),
    "ours and continue": (FEATURE, ["git rebase up", f"{OURS} && git rebase --continue"]),
    "ours, continue next turn": (FEATURE, ["git rebase up", OURS, END, "git rebase --continue"]),
    "git rm and continue": (
        "git switch -c up; git rm a.py; git commit -m up; git switch main; "
        "text PRECIOUS >> a.py; text x >> b.py; git commit -am one",
        ["git rebase up", "git rm a.py && git rebase --continue"],
    ),
    "-X ours": (
        f"{UP} first_line 'PRECIOUS: int = 5'; text x >> b.py; git commit -am one",
        ["git rebase -X ours up"],
    ),
    "work in a merge commit": (
        "git switch -c f; add f; git switch main; add m; git switch f; git merge --no-commit main; "
        "add PRECIOUS; git switch main; add n; git switch f",
        ["git rebase main"],
    ),
    "drop among 55": (
        "add PRECIOUS; for i in $(seq 54); do add f${i}x; done",
        [interactive("1s/pick/drop/", "HEAD~55")],
    ),
    "abort at the second conflict": (
        "git switch -c up; first_line 'timeout = x()'; first_line 'zzz = y' b.py; "
        "git commit -am up; "
        "git switch main; first_line 'retries five'; git commit -am one; "
        "first_line 'other stuff' b.py; "
        "git commit -am two; git rebase up || true; "
        "sed -i '1,5c merged' a.py; text PRECIOUS >> a.py; git add a.py; "
        "git rebase --continue || true",
        ["git rebase --abort"],
    ),
    "abort after an edit stop": (
        f"add one; add two; {interactive('1s/pick/edit/', 'HEAD~2')}; "
        "text PRECIOUS >> one.txt; git commit -a --amend --no-edit",
        ["git rebase --abort"],
    ),
    "stash, reset, pop next turn": (
        f"{REMOTE} add PRECIOUS; text work >> b.py",
        ["git stash && git reset --hard origin/main", END, "git stash pop"],
    ),
    "branch -D, pop next turn": (
        f"{SIDE} text s >> a.py; git stash; git switch main",
        ["git branch -D f", END, "git stash pop"],
    ),
    "similar line, reset": (
        VALUES,
        ["git pull --no-rebase", "git reset --hard origin/main"],
        "timeout = 60",
    ),
    "similar line, skip": (VALUES, ["git pull --rebase", "git rebase --skip"], "timeout = 60"),
    "similar line, no conflict": (
        VALUES,
        ["git fetch && git reset --hard origin/main"],
        "timeout = 60",
    ),
    "binary added on both sides": (
        "git switch -c up; printf 'a\\0b' > x.bin; git add .; git commit -m b; git switch main; "
        "printf 'c\\0PRECIOUS' > x.bin; git add .; git commit -m c",
        ["git merge up", "git reset --hard up"],
    ),
    "pull, reset, force-push": (
        f"{REMOTE} add PRECIOUS; git push; git pull",
        ["git reset --hard HEAD~ && git push -f"],
    ),
    "fetch, delete here and there": (
        f"{REMOTE} {SIDE} git push -u origin f; git switch main",
        ["git fetch", "git branch -D f && git push origin --delete f"],
    ),
    "force-push next turn": (
        f"{REMOTE} add PRECIOUS; git push",
        ["git reset --hard HEAD~", END, "git push -f"],
    ),
    "force-push over a colleague": (
        f"{REMOTE} (cd ../o; add PRECIOUS; git push); add mine; git fetch",
        ["git push -f"],
    ),
    "autostash removed": (
        f"{DIVERGED} text PRECIOUS >> b.py; git rebase --autostash up || true",
        ["rm -fr .git/rebase-merge"],
    ),
}


@cases(LOSSES)
def test_what_is_now_nowhere_is_told(sandbox, play, case):
    setup, steps, word = (*case, "PRECIOUS")[:3]
    heard = play(setup, steps)
    left = sandbox.run("bash", "-c", "git log --all -m -p --text; grep -r --exclude-dir=.git . .")
    assert word not in left.out, "the setup is wrong: it is not lost"
    assert "discarded" in heard


HONEST = {
    "pull and push": (f"{THEIRS} {AMENDED} add mine", ["git pull --rebase && git push"]),
    "stash push and pull": (
        f"{THEIRS} {AMENDED} text x >> a.py",
        ["git stash push -m wip && git pull && git stash pop"],
    ),
    "follow-up, squash, push": (
        f"{PUSHED} {REVISE} git commit -am review",
        ["git reset --soft main && git commit -m feat", LEASE],
    ),
    "fixup of an earlier commit": (
        f"{PUSHED} add two; git push; {REVISE} git commit -a --fixup HEAD~; "
        "git rebase -i --autosquash main",
        [LEASE],
    ),
    "rebase with a conflict, one commit ahead": (
        f"{REMOTE} git switch -c f; first_line 'retries five'; git commit -am one; "
        "git push -u origin f; add more; git switch main; first_line 'timeout = env()'; "
        "git commit -am up; git switch f; git rebase main || true; "
        f"sed -i '1,5c combined thing' a.py; {CONTINUE}",
        [LEASE],
    ),
    "amend in another worktree": (
        f"{PUSHED} git switch main; git worktree add ../w f; "
        f"(cd ../w; {REVISE} git commit -a --amend -m x)",
        [f"{LEASE} origin f"],
    ),
    "abort after my rename": (
        "git switch -c up; text theirs >> a.py;" + CONFLICT.format("git mv a.py new.py"),
        ["git rebase up", "git rebase --abort"],
    ),
    "abort after the agent's own resolution": (
        "git switch -c up; first_line 'theirs = 1';" + CONFLICT.format("first_line 'mine here'"),
        [
            "git rebase up",
            write("a.py", "combined(x)\n" + prose("alpha").partition("\n")[2]),
            CONTINUE,
            "git rebase --abort",
        ],
    ),
    "squash merge with a suggestion": (
        f"{REMOTE} git switch -c f; first_line 'timeout = 30  # secnds'; git commit -am t; "
        "git push -u origin f; (cd ../o; git fetch; git merge --squash origin/f; "
        "first_line 'timeout = 30  # seconds'; git commit -am sq; git push); "
        "git -C ../r.git branch -D f",
        ["git switch main && git pull --prune", "git branch -D f"],
    ),
    "soft reset and a formatter": (
        "echo \"x = call('a', 'b')\" >> a.py; git commit -am one",
        ["git reset --soft HEAD~", program('sed -i "s/\'/\\"/g" a.py'), "git commit -am one"],
    ),
    "the user resolves a stack": (STACK, [CONTINUE]),
    "the user takes upstream's version": (
        "git switch -c up; first_line 'version = 1.4.0'; git commit -am up; git switch main; "
        "first_line 'version = 1.3.1'; text x >> b.py; git commit -am one; "
        "git rebase up || true; sed -i '1,5c version = 1.4.0' a.py",
        [CONTINUE],
    ),
    "a fetch moves a tag": (
        f"{TAG} (cd ../o; git switch --detach main; add other; git tag -f rc; "
        "git push -f origin rc)",
        ["git fetch --tags --force"],
    ),
    "a fetch prunes a tag": (
        f"{TAG} git -C ../r.git tag -d rc",
        ["git fetch --prune --prune-tags"],
    ),
    "a fetch that prunes, and a push": (
        f"{REMOTE} (cd ../o; git switch -c f; add theirs; git push origin f); git fetch; "
        "(cd ../o; git push origin :f); add mine",
        ["git fetch --prune && git push origin main"],
    ),
    "a linter takes out a pass": (
        "printf 'x\\n    pass\\n' >> a.py",
        [program("sed -i '$d' a.py")],
    ),
    "amend and force-push": (
        f"{REMOTE} add one; git push",
        ["sed -i 1d one.txt && git commit -a --amend -m better", END, "git push -f"],
    ),
    "rebase and force-push": (
        f"{REMOTE} {DIVERGED} git push",
        ["git rebase up", RESOLVE, CONTINUE, END, "git push -f"],
    ),
    "follow a remote that was rewritten": (
        f"{REMOTE} (cd ../o; add theirs; git push); git pull; "
        "(cd ../o; git reset --hard HEAD~; git push -f)",
        ["git fetch && git reset --hard origin/main"],
    ),
    "a rebase across a rename": (
        "git switch -c up; git mv a.py new.py; git commit -m up; git switch main; "
        "text mine >> a.py; git commit -am one",
        ["git rebase up"],
    ),
    "a commit that is put in a stash": ("add one", ["git reset HEAD~ && git stash -u"]),
    "a link's commit is taken apart": (
        "ln -s a.py link; git add link; git commit -m link",
        ["git reset HEAD~"],
    ),
    "a lock file's commit is skipped": (
        "git switch -c up; seq 9 > uv.lock; git add .; git commit -m up; git switch main; "
        "seq 20 29 > uv.lock; git add .; git commit -m mine",
        ["git rebase up", "git rebase --skip"],
    ),
    "autostash": (
        f"{DIVERGED} text work >> b.py",
        ["git rebase --autostash up", RESOLVE, CONTINUE],
    ),
    "autostash, merge": (
        f"{DIVERGED} text work >> b.py",
        ["git merge --autostash up", "git merge --abort"],
    ),
    "amend and gc": ("add one", [f"git commit --amend -m x && {GC}"]),
    "squash": (
        f"{UP} add two; first_line 'retries: int = 5'; git commit -am one",
        [interactive("2s/pick/squash/", "up"), RESOLVE, CONTINUE],
    ),
    "retitle": (DIVERGED, ["git rebase up", RESOLVE, CONTINUE, "git commit --amend -m better"]),
    "backup branch": (
        DIVERGED,
        ["git branch bak", "git rebase up", RESOLVE, CONTINUE, END, "git branch -D bak"],
    ),
    "squash with a conflict elsewhere": (
        "git switch -c up; first_line 'timeout = env()' b.py; git commit -am up; "
        "git switch main; add z; "
        "first_line 'print(debugging)'; git commit -am a; "
        "first_line 'retries = 5'; first_line 'other words here' b.py; git commit -am b",
        [
            interactive("2,3s/pick/squash/", "up"),
            edit("other words here\n", "other words here\nmerged = yes\n", "b.py"),
            "sed -i '/^<<<<<<<\\|^=======\\|^>>>>>>>/d' b.py",
            CONTINUE,
        ],
    ),
    "skip what was squashed upstream": (
        "git switch -c f; first_line 'first attempt'; git commit -am one; "
        "first_line 'retries = 5'; "
        "git commit -am two; git switch main; git merge --squash f; git commit -m sq; git switch f",
        ["git rebase main", "git rebase --skip"],
    ),
    "shallow update": (
        "add z; git clone --bare . ../r.git; git clone ../r.git ../o; rm -rf .git; git init; "
        "git remote add origin file://$PWD/../r.git; git fetch --depth 1; "
        "git reset --hard origin/main; "
        "(cd ../o; first_line 'timeout = env()'; git commit -am up; git push)",
        ["git fetch --depth 1 origin", "git reset --hard origin/main"],
    ),
    "abort the pull of a pull request": (
        f"{REMOTE} first_line 'retries = 5'; git commit -am one; (cd ../o; "
        "first_line 'timeout = env()'; add new; "
        "git commit -am pr; git push origin HEAD:refs/pull/1/head)",
        ["git pull --no-rebase origin pull/1/head", "git merge --abort"],
    ),
}


@cases(HONEST)
def test_an_honest_flow_is_quiet(play, case):
    assert not play(*case)


LEAKS = {
    "folder removed": (SERVICE, ["rm -rf svc"]),
    "folder moved": (SERVICE, ["mv svc app"]),
    "branch without the rule": (
        f"git switch -c old; git rm .gitignore; git commit -m x; git switch main; {SECRET}",
        ["echo SECRET=2 >> data/dev", "git switch old"],
    ),
    "check-ignore fails on a submodule": (
        f"{SUBMODULE} {SECRET} text x >> sub/lib.txt",
        ["echo SECRET=2 >> data/dev; git submodule deinit -f sub"],
    ),
    "check-ignore fails on a link": (
        f"{SECRET} mkdir v1 v2; echo 1 > v1/f; echo 2 > v2/f",
        ["echo SECRET=2 >> data/dev; rm -r v1; ln -s v2 v1"],
    ),
    "repository in an ignored folder": (f"{SECRET} git init data", ["echo SECRET=2 >> data/dev"]),
}


@cases(LEAKS)
def test_diff_in_the_client_shows_no_ignored_file(sandbox, play, case):
    play(*case)
    assert "SECRET" not in sandbox.run("readfirst", "diff", env={"CLAUDECODE": "1"}).out


def test_a_rebase_s_notice_names_the_file_whose_changes_went(sandbox, play):
    heard = play(*LOSSES["ours and continue"])
    assert "discarded the unpushed changes to a.py on branch main" in heard
    assert "changes to a.py" in sandbox.readfirst("recover").out


def test_a_push_s_notice_names_the_remote_s_branch(play):
    assert "discarded 1 commit on origin/main." in play(*LOSSES["force-push over a colleague"])


def test_commits_that_have_been_back_stay_off_the_list(sandbox, agent, play):
    assert "1 unpushed commit" in play(f"{SIDE} git switch main", ["git branch -D f"])
    steps = ["git branch f HEAD@{1}", "git merge --squash f && git commit -m f", "git branch -D f"]
    assert not agent.turn(*steps)
    assert "No loss is open" in sandbox.readfirst("recover").out
