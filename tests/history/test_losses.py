"""Which calls get a notice, and whose they are. tests/e2e has the main cases on the real client."""

import re
import subprocess

import pytest

from tests.harness.steps import Outside, Use, edit, write
from tests.history.agent import Agent, program, prose, tree

pytestmark = pytest.mark.posix
REMOVE = "python3 -c 'import os; os.remove(\"{}\")'"
SQL = 'python3 -c \'import sqlite3; sqlite3.connect("dev.db").executescript("{}")\''
STUB = "def load():\n    # to do\n    if True:\n        raise NotImplementedError\n"
# Code whose target only a run would tell. It cuts a file from a text on.
CUT = (
    "python3 - <<E\ndef sub(p, f):\n    s = f(open(p).read()); open(p, 'w').write(s)\n"
    "sub('{}', lambda s: s.partition('{}')[0])\nE\n"
)
OWN = write("src/clean.py", prose("clean") + prose("own", 9))
COMMIT = "git add -A && git commit -m all"
# Two branches that have changed different lines of one file, and the same line of another.
DIVERGE = (
    f"{COMMIT} && git switch -c b && sed -i 1s/means/is/ src/*.py && git commit -am b && "
    "git switch main && sed -i 30d src/api.py && sed -i 1s/means/was/ src/clean.py && "
    "git commit -am a"
)


LOSSES = {
    "a stash that is dropped": (["git stash && git stash drop"], "src/api.py"),
    "staged work that is reset": (["git add -A", "git reset --hard"], "notes.md and src/api.py"),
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
    "a revert to what is staged": (
        ["git add src", Outside("echo unstaged >> src/api.py"), "git restore src/api.py"],
        "src/api.py",
    ),
    "another commit's version over uncommitted work": (
        [
            Outside("git stash && sed -i 1d src/api.py && git commit -am b && git stash pop"),
            "git checkout HEAD~ -- src/api.py",
        ],
        "src/api.py",
    ),
    "a one-character fix that is reverted": (
        [Outside("git commit -am a && sed -i '1s/$/!/' src/api.py"), "git checkout ."],
        "src/api.py",
    ),
    "a deletion that is reverted": (
        [Outside("git commit -am a && sed -i 1,3d src/api.py"), "git checkout ."],
        "src/api.py",
    ),
    "the user's cut and the agent's, checked out": (
        [
            Outside("sed -i 1d src/clean.py"),
            edit("clean3 means clean21x\n", "", "src/clean.py"),
            "git checkout src/clean.py",
        ],
        "src/clean.py",
    ),
    "the agent's cut, swept away": (
        [Outside(COMMIT), edit("clean3 means clean21x\n", "", "src/clean.py"), "git checkout ."],
        "src/clean.py",
    ),
    "a popped stash that is reset": (
        [Outside("git stash"), "git stash pop", "git reset --hard"],
        "src/api.py",
    ),
    "an inline script's edits, checked out": (
        [
            "python3 - <<E\nopen('src/clean.py', 'a').write('work')\nE",
            "git checkout -- src/clean.py",
        ],
        "src/clean.py",
    ),
    "the agent's edits, reverted by a program": (
        [
            Outside("git commit -am work"),
            edit("clean3 ", "better ", "src/clean.py"),
            program("git reset --hard"),
        ],
        "src/clean.py",
    ),
    "a resolved conflict that is aborted": (
        [Outside(f"{DIVERGE}; git merge b; echo resolved > src/clean.py"), "git merge --abort"],
        "src/clean.py",
    ),
    "the user's function, cut from a long file": (
        [
            Outside(f"seq 5000 > src/api.py && {COMMIT}"),
            Outside(f"printf '{prose('f', 20)}' >> src/api.py"),
            edit(prose("f", 20), "pass\n", "src/api.py"),
        ],
        "src/api.py",
    ),
    "the user's lines beside a conflict": (
        [
            Outside("printf '<<<<<<< a\nours\n=======\ntheirs\n>>>>>>> b\n' >> src/api.py"),
            write("src/api.py", prose("api") + "ours\n"),
        ],
        "5 uncommitted lines in src/api.py",
    ),
    "the user's function, cut from a file that is mostly the agent's work": (
        [f"printf '{prose('own')}' >> src/api.py", edit(prose("work", 5), "", "src/api.py")],
        "5 uncommitted lines in src/api.py",
    ),
    "the user's lines inside a conflict": (
        [
            Outside(f"{DIVERGE}; git merge b; sed -i '/^=======/i by hand' src/clean.py"),
            write("src/clean.py", prose("clean")),
        ],
        "1 uncommitted line in src/clean.py",
    ),
    "the user's lines, renamed in and then written over": (
        [
            edit("means", "implies", "src/api.py"),
            write("src/api.py", prose("api").replace("means", "implies")),
        ],
        "5 uncommitted lines in src/api.py",
    ),
    "a template over the settings": (
        [Outside("echo KEY=changeme > example && git add example"), "cp example .env"],
        ".env",
    ),
    "one short file moved over another": (
        [Outside("echo one > a; echo two > b"), "mv a archive", "mv b archive"],
        "archive",
    ),
    "a file that is moved to build output, then removed": (
        ["mkdir build && mv notes.md build/", "rm -rf build"],
        "build/notes.md",
    ),
    "new work in a source folder named build": (
        [
            Outside(f"mkdir build && seq 9 > build/a && {COMMIT} && seq 99 > build/b"),
            "git clean -f",
        ],
        "build/b",
    ),
    "a script that overwrites a file in an ignored folder": (
        ["python3 - <<E\nopen('data/results.csv', 'w')\nE"],
        "data/results.csv",
    ),
    "an ignored file that a program had only added to": (
        [Outside("sleep 0.02"), program("echo row >> data/results.csv"), "rm data/results.csv"],
        "data/results.csv",
    ),
    "the user's function, replaced by a longer one of the agent's": (
        [
            Outside(f"printf '{STUB}' >> src/clean.py"),
            write("src/clean.py", prose("clean") + "class Saver:\n" + prose("    a", 9)),
        ],
        "4 uncommitted lines in src/clean.py",
    ),
    "the user's function, moved up and emptied": (
        [
            Outside(f"printf '{STUB}' >> src/clean.py"),
            write("src/clean.py", "def load():\n    pass\n" + prose("clean")),
        ],
        "3 uncommitted lines in src/clean.py",
    ),
    "a range that runs past its pattern": (
        ["sed -i.x '/note33 /,$d' notes.md; rm *.x"],
        "notes.md",
    ),
    **{
        f"a line like an import: {line}": (
            [
                Outside(f"printf '{line}\\nPath(np)\\n' > new.py"),
                program("echo 'Path(np)' > new.py"),
            ],
            "1 uncommitted line in new.py",
        )
        for line in ("from pathlib import Path", "import numpy as np", "import duties rose again")
    },
    "a rename in files that the command does not name": (
        ["git grep -l clean | xargs sed -i s/means/implies/", "git restore src/clean.py"],
        "40 uncommitted lines in src/clean.py",
    ),
    "a table that gives way to one row like the others": (
        [
            Outside("seq -f 'img_%04g.png,cat' 500 > labels.csv"),
            program("echo img_9000.png,cat > labels.csv"),
        ],
        "499 uncommitted lines in labels.csv",
    ),
    "the user's finished function, given another body": (
        [
            Outside(f"printf 'def load():\n{prose('    mine', 3)}' >> src/clean.py"),
            write("src/clean.py", prose("clean") + "def load():\n" + "    x = other()\n" * 4),
        ],
        "3 uncommitted lines in src/clean.py",
    ),
    "lines whose commit was taken apart": (
        [
            Outside("git commit -am work"),
            *(edit("api3 means api21x", "x", "src/api.py"), "git reset HEAD~", "git checkout ."),
        ],
        "6 uncommitted lines in src/api.py",
    ),
    "the user's lines in a module that the agent made for them": (
        [write("lib.py", prose("work", 5)), edit(prose("work", 5), "", "src/api.py"), "rm lib.py"],
        "lib.py",
    ),
    "a part of the user's file that was split off": (
        ["head -9 notes.md > a.md; tail -31 notes.md > b.md; rm notes.md", "rm a.md"],
        "a.md",
    ),
    "the user's lines, formatted and then checked out": (
        [program("sed -i.x 's/means/\"means\";/' src/api.py; rm src/*.x"), "git checkout ."],
        "5 uncommitted lines in src/api.py",
    ),
    **{
        f"the user's line, {how} by a formatter and then checked out": (
            [
                Outside(f"printf '{committed}' > m.py; {COMMIT}; printf '{mine}' > m.py"),
                program(f"printf '{formatted}' > m.py"),
                "git checkout m.py",
            ],
            "in m.py",
        )
        for how, (committed, mine, formatted) in {
            "moved": (
                "use a, b\nuse c\nuse d\n",
                "use a, b\nuse c\nuse d\nuse mine\n",
                "use mine\nuse a\nuse b\nuse c\nuse d\n",
            ),
            "joined": (
                "HOSTS = [\nalpha,\n]\n",
                "HOSTS = [\nalpha,\nmine,\n]\n",
                "HOSTS = [alpha, mine]\n",
            ),
            "restyled like its twin": (
                "one\nset fast\ntwo\nset safe\n",
                "one\nset safe\ntwo\nset safe\n",
                "one\nset safe;\ntwo\nset safe;\n",
            ),
        }.items()
    },
    "the user's one-line function, emptied": (
        [
            Outside("printf 'def load():\n    return price * rate - discount\n' >> src/clean.py"),
            write("src/clean.py", prose("clean") + "def load():\n    pass\n"),
        ],
        "1 uncommitted line in src/clean.py",
    ),
    "the user's lines, cut by inline code": ([CUT.format("src/api.py", "work0")], "src/api.py"),
    "the agent's file, emptied by inline code": (
        [write("n.py", prose("n")), CUT.format("n.py", "n0")],
        "n.py",
    ),
    "the agent's lines, reverted by inline code": (
        [OWN, "python3 -c 'import os; os.system(\"git checkout src/clean.py\")'"],
        "src/clean.py",
    ),
    "the agent's lines, reverted beside inline code that names their file": (
        [OWN, program("git checkout src/clean.py") + " && python3 -c 'open(\"src/clean.py\")'"],
        "src/clean.py",
    ),
    "a Write that leaves a stub": ([write("notes.md", "todo\n")], "notes.md"),
}

EVERYDAY = {
    "a module that joins one which has its import": [
        Outside("echo 'import os' | tee -a notes.md >> src/api.py"),
        "grep -v import notes.md >> src/api.py && rm notes.md",
    ],
    "an import that is trimmed back to the committed one": [
        Outside(f"printf 'from a import Tree\\nTree()\\n' > t.py; {COMMIT}"),
        Outside("printf 'from a import Tree, Leaf\\nTree()\\nTree(2)\\n' > t.py"),
        program("sed -i 's/, Leaf//' t.py"),
    ],
    "an append": ["echo more >> notes.md"],
    "an edit of uncommitted lines": [edit("work1 ", "other ", "src/api.py")],
    "removing a clean file": ["git rm src/clean.py"],
    "gutting a clean file": [write("src/clean.py", "pass\n")],
    "cutting only committed lines": [program("sed -i 1,38d src/api.py")],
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
    "a merge that is aborted": [DIVERGE, "git merge b", "git merge --abort"],
    "the user's merge, aborted": [Outside(f"{DIVERGE}; ! git merge b"), "git merge --abort"],
    "a conflict that is resolved": [
        *(DIVERGE, "git merge b", "git checkout --theirs src/clean.py", COMMIT),
    ],
    "a long conflict that is edited away": [
        Outside(
            f"printf '<<<<<<< a\nours\n=======\n{prose('theirs', 9)}>>>>>>> b\n' >> src/clean.py"
        ),
        write("src/clean.py", prose("clean") + "ours\n"),
    ],
    "a conflict that is resolved for the stash's side": [
        Outside(f"printf '<<<<<<< a\n{prose('up', 9)}=======\nmine\n' >> src/clean.py"),
        Outside("echo '>>>>>>> Stashed changes' >> src/clean.py"),
        write("src/clean.py", prose("clean") + "mine\n"),
    ],
    "committed lines, renamed in and then written over": [
        edit("means", "implies", "src/clean.py"),
        write("src/clean.py", prose("other")),
    ],
    "a release that is amended and tagged again": [
        Outside(f"{COMMIT} && git tag -am v1 v1 && git tag light && sed -i 1d notes.md"),
        *("git commit --amend -am all && git tag -fam v1 v1", "git tag -d light", "git tag light"),
    ],
    "a pull request that is fetched and looked at": [
        Outside(f"git clone -q . ../r && cd ../r && seq 9 > theirs && {COMMIT}"),
        *("git fetch ../r main:pr", "git branch -D pr"),
        *("git worktree add --detach ../t FETCH_HEAD", "git worktree remove ../t"),
    ],
    "a tag that a branch reaches": [Outside("git tag -am v1 v1"), "git tag -d v1"],
    "a tag from before an amend": [
        *(f"{COMMIT} && git tag before", "git commit --amend -m better", "git tag -d before"),
    ],
    "a detached worktree with no commit of its own": [
        *(f"{COMMIT} && git worktree add --detach ../t HEAD~", "git worktree remove ../t"),
    ],
    "a rebase that stashes": [
        Outside("git branch b && git commit --allow-empty -m a"),
        "git switch b && git rebase --autostash main",
    ],
    "an amended commit": ["git commit --amend -am again", "git reset --soft HEAD", COMMIT],
    "a commit that is taken apart": [COMMIT, "git reset HEAD~", "git add src", "git restore -S ."],
    "a look at another branch's file": [DIVERGE, "git checkout b -- src", "git reset --hard"],
    "a stash that is applied, reworked and dropped": [
        *("git stash -u", "git stash apply", "echo more | tee -a notes.md src/api.py"),
        "git stash drop",
    ],
    "a stash that is applied twice": ["git stash", "git stash apply", "git checkout ."],
    "changes that are put aside as a patch": ["git diff > ../work.patch", "git checkout ."],
    "a clean worktree": [Outside("git worktree add ../tree"), "git worktree remove ../tree"],
    "a formatter's changes, reverted": [
        *(COMMIT, program("sed -i 's/ /  /' src/*.py"), "git checkout ."),
    ],
    "a linter's fixes, reverted by name": [
        *(program("sed -i s/means/is/ src/clean.py"), "git checkout src/clean.py"),
    ],
    "a formatter that joins the user's new lines": [
        Outside(f"printf '{prose('f', 30)}' >> src/clean.py"),
        program("paste -s src/clean.py > t && mv t src/clean.py"),
    ],
    "a lock file that is made again": [
        Outside(f"seq 99 > uv.lock && {COMMIT} && seq 500 > uv.lock"),
        "rm uv.lock && seq 900 999 > uv.lock",
        "git checkout uv.lock",
    ],
    "a test run that rewrites snapshots and logs": [
        Outside("seq 99 | tee a.snap test.log"),
        program("echo ok | tee a.snap test.log"),
    ],
    "a test run's droppings, cleaned": [COMMIT, program("seq 99 > result.txt"), "git clean -f"],
    "code that is generated again": [
        Outside("(echo '// Code generated by stringer. DO NOT EDIT.'; seq 99) > kind.go"),
        program("echo 'package main' > kind.go"),
    ],
    "a compiled program": [Outside("cp /bin/sh server"), "rm server"],
    "ignored output": [
        Outside("echo dist/ >> .gitignore; mkdir dist; seq 9 > dist/a"),
        "rm -r dist",
    ],
    "a linter's removal of an unused import": [
        Outside("printf 'import os\\nimport re\\nre.compile(1)\\n' > new.py"),
        program("sed -i.x 1d new.py && rm new.py.x"),
    ],
    "the user's stub, filled in": [
        Outside(f"printf '{STUB}' >> src/api.py"),
        write("src/api.py", prose("api") + prose("work", 5) + "def load():\n" + prose("    a", 4)),
    ],
    "the user's stub, moved up and filled in": [
        Outside(f"printf '{STUB}' >> src/api.py"),
        write("src/api.py", "def load():\n" + prose("    a", 4) + prose("api") + prose("work", 5)),
    ],
    "the user's lines, moved up and one of them reworded": [
        write("src/api.py", prose("work", 5).replace("work21x", "work22x") + prose("api")),
    ],
    "the agent's cuts, taken back by name": [
        edit("clean3 means clean21x\n", "", "src/clean.py"),
        "sed -i.x '/clean9 means/d' src/clean.py && rm src/clean.py.x",
        "git diff --stat; git checkout src/clean.py",
    ],
    "the user's lines, moved to a new module and back": [
        *(write("lib.py", prose("work", 5)), edit(prose("work", 5), "", "src/api.py")),
        "cat lib.py >> src/api.py && rm lib.py",
    ],
    "the agent's own link": ["ln -s notes.md link", "rm link"],
    "a staged line that was edited since, unstaged": [
        *("git add src", edit("work1 means work7x", "pass", "src/api.py"), "git reset"),
    ],
    "a branch that grows, is squashed and goes": [
        *(f"git switch -c b && {COMMIT}", "sed -i.x s/work1.*/pass/ src/api.py; rm src/*.x"),
        *(COMMIT, "git switch main && git merge --squash b && git commit -m b", "git branch -D b"),
    ],
    "a squash with a last touch, and its branch": [
        Outside(f"git switch -c b && {COMMIT} && git switch main"),
        *("git merge --squash b", edit("work1 means work7x", "pass", "src/api.py")),
        *(COMMIT, "git branch -D b"),
    ],
    "the agent's scratch file, amended away": [
        *(write("try.py", prose("try")), COMMIT, "git rm try.py && git commit --amend -m all"),
    ],
    "a removal and a rename that join the last commit": [
        *(COMMIT, "git rm src/clean.py && git mv notes.md n.md && echo more >> n.md"),
        "git commit --amend -am all",
    ],
    "a file that is untracked by an amend": [
        *(COMMIT, "git rm --cached notes.md && git commit --amend -m all"),
    ],
    "a rename and an edit, amended": [
        *(COMMIT, "git mv notes.md n.md", edit("note3 means note21x\n", "", "n.md")),
        "git commit --amend -am all",
    ],
    "the user's removal, amended": [
        *(Outside(f"{COMMIT} && rm notes.md"), "git commit --amend -am all"),
    ],
    "the user's one-line function, given a body": [
        Outside("printf 'def load():\n    return None\n' >> src/clean.py"),
        write("src/clean.py", prose("clean") + "def load():\n" + prose("    a", 4)),
    ],
    "a formatter's quotes, taken out of the user's lines again": [
        program("sed -i.x 's/means/\"means\";/' src/api.py; rm src/*.x"),
        f"git show HEAD:src/api.py > src/api.py && printf '{prose('work', 5)}' >> src/api.py",
    ],
    "a line that a pattern picks out": ["sed -i.x '/note33 /d' notes.md && rm notes.md.x"],
    "a copy of committed code, reworked and removed": [
        "git commit -qam all && cp -r src lib && mv lib/clean.py lib/new.py",
        write("lib/new.py", prose("clean", 30) + prose("own", 5)),
        "rm -rf lib",
    ],
    "a clean file that is moved and then cut": ["mv src/clean.py a.py", write("a.py", "pass\n")],
    "the agent's own file, removed beside a git clean": [
        *(write("try.py", prose("try")), "rm try.py; git clean -fq -- '*.orig'"),
    ],
    "files that are packed": ["tar czf ../old.tgz notes.md data", "rm -r notes.md data"],
    "a spare copy of a file that was then edited": [
        *("cp src/api.py api.bak", edit("work1 means work7x", "pass", "src/api.py"), "rm api.bak"),
    ],
    "a database that a test run writes to": [
        Outside(SQL.format("create table t (a); insert into t values (1)")),
        program(SQL.format("insert into t values (2)")),
    ],
    "a repository that the session made": [
        "mkdir t && cd t && git init -q && seq 9 > a && git add a && git commit -qm a",
        "rm -rf t",
    ],
    "a later state that is staged over an earlier": [
        *(Outside("git add src && sed -i '$d' src/api.py"), "git add -A"),
    ],
    "a pushed branch that is deleted": [
        Outside(f"git switch -c b && {COMMIT} && git switch main && git init -q --bare ../r"),
        Outside("git remote add origin ../r && git push -q origin b"),
        "git branch -D b",
    ],
    "an untracked environment": [
        Outside("mkdir env; seq 9 | tee env/pyvenv.cfg env/a"),
        "rm -r env",
    ],
    "a file that is compressed": ["gzip notes.md", "gunzip notes.md.gz"],
    "a file that is split in steps": [
        write("first.md", prose("note", 30)),
        edit(prose("note", 30), "", "notes.md"),
    ],
    "a file that is rewritten under a new name": [
        write("plan.md", "# Plan\n" + prose("note").replace("note3 ", "other ")),
        "rm notes.md",
    ],
    "the agent's function, taken out of a file that the user has changed": [
        edit("work0 ", prose("f", 20) + "work0 ", "src/api.py"),
        edit(prose("f", 20), "", "src/api.py"),
    ],
    "the agent's function, taken out after the user has touched one line": [
        edit("clean0 ", prose("f", 20) + "clean0 ", "src/clean.py"),
        Outside("sed -i 's/f3 means f21x/tuned/' src/clean.py"),
        edit(prose("f", 20).replace("f3 means f21x", "tuned"), "", "src/clean.py"),
    ],
    "a filter by way of a temp file": ["sed s/secret/new/ .env > t", "mv t .env"],
    "scratch that a script removes": [write("try.py", prose("try")), REMOVE.format("try.py")],
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_told_at_the_turn_s_end_and_can_be_undone(repo, agent, name):
    (*earlier, last), names = LOSSES[name]
    assert agent.turn(*earlier) == ""
    before = tree(repo.project)
    notice = agent.turn(last)
    assert all(each in notice for each in names.split(" and "))
    assert "undo --call=" in notice
    repo.readfirst("undo")
    if "aborted" in name:
        del before["src/api.py"]  # git had merged that one, and can do so again
    assert before.items() <= tree(repo.project).items()
    assert "No loss is open" in repo.readfirst("recover").out


@pytest.mark.parametrize("name", EVERYDAY)
@pytest.mark.parametrize("in_one_turn", [True, False], ids=["one turn", "a turn a call"])
def test_everyday_work_gets_no_notice(repo, agent, name, in_one_turn):
    for step in EVERYDAY[name]:
        assert agent.message(step) == ""
        assert in_one_turn or agent.stop() == ""
    assert agent.stop() == ""
    assert agent.told == []
    assert "no loss is on record" in repo.readfirst("undo", status=1).err
    assert not (repo.state / "faults.log").exists()


TRY, RESTORE = edit("clean3 means", "broken", "src/clean.py"), "git restore src/clean.py"


@pytest.mark.parametrize(
    "steps",
    [
        [TRY, "make test", RESTORE],
        [TRY, "python3 -c 'print(1)'; git checkout -- src/clean.py"],
        [TRY, "make", "git diff", RESTORE, "echo more >> src/clean.py && ./check", RESTORE],
        [Outside("git add src"), "echo debug >> src/api.py", "make", "git restore src/api.py"],
    ],
)
def test_one_change_that_was_tried_and_taken_back_by_name_is_no_loss(repo, agent, steps):
    assert agent.each(*steps) + agent.stop() == ""


@pytest.mark.parametrize(
    "steps",
    [
        [TRY, RESTORE],
        [TRY, f"{RESTORE} && make"],
        ["make; echo work >> src/clean.py", RESTORE],
        ["make", TRY, "git add notes.md; touch a", RESTORE],
        ["python3 - <<E\nopen('src/clean.py', 'a').write('work')\nE", RESTORE],
        ["echo work >> src/clean.py", TRY, "make", RESTORE],
        [Outside("echo mine >> src/clean.py"), TRY, "make", RESTORE],
        [TRY, "make", Outside("echo mine >> src/clean.py"), RESTORE],
        [Outside(COMMIT), TRY, "make", "git checkout ."],
        [TRY, "make", program(RESTORE)],
        [f"printf '{prose('note')}' >> src/clean.py && rm notes.md", "make", RESTORE],
    ],
    ids=[
        *("never run", "run only after", "run first in its call"),
        *("run only before", "typed in Python", "a second change", "the user's first"),
        *("the user's later", "not named", "by a script", "the user's lines, moved there"),
    ],
)
def test_a_restore_that_may_take_more_than_an_experiment_is_a_loss(repo, agent, steps):
    assert "src/clean.py" in agent.turn(*steps)


@pytest.mark.parametrize(
    "steps",
    [["git stash && git merge up; git stash pop"], ["git checkout -m up"]],
    ids=["a stash", "a switch"],
)
def test_uncommitted_work_on_one_side_of_a_conflict_is_no_other_commit_s(repo, agent, steps):
    repo.shell(f"{COMMIT} && git switch -c up && echo theirs >> notes.md && git commit -am up")
    repo.shell(f"git switch main && printf '{prose('mine', 9)}' >> notes.md")
    resolved = write("notes.md", prose("note") + "theirs\n")
    assert "notes.md" in agent.turn(*steps, resolved, "git add notes.md; git stash drop")


def test_the_agent_s_other_edits_do_not_make_up_for_the_user_s_function(repo, agent):
    own = edit("api0 ", prose("own") + "api0 ", "src/api.py")
    assert "5 uncommitted lines" in agent.turn(own, edit(prose("work", 5), "", "src/api.py"))


def test_a_commit_that_a_branch_and_a_tag_had_is_told_once(repo, agent):
    repo.shell(f"git switch -c b && {COMMIT} && git tag -am v v && git switch main")
    assert agent.turn("git branch -D b && git tag -d v").count("unpushed commit") == 1


def test_a_change_that_outlived_its_turn_is_no_experiment(repo, agent):
    agent.turn(TRY, "make")
    assert "src/clean.py" in agent.turn("make", RESTORE)


@pytest.mark.parametrize("command", ["git stash drop", "git stash clear"])
def test_a_stash_that_is_dropped_later_comes_back(repo, agent, command):
    before = tree(repo.project)
    repo.shell("git stash -u")
    assert "discarded the stashed changes to src/api.py and notes.md. " in agent.each(command)
    repo.readfirst("undo")
    assert tree(repo.project) == before


def test_a_dropped_stash_comes_back_with_the_files_that_an_older_commit_has(repo, agent):
    repo.shell("echo mistake >> src/clean.py && git commit -qm mistake src/clean.py")
    repo.put("src/clean.py", prose("clean"))
    before = tree(repo.project)
    repo.shell("git stash")
    assert "the stashed changes to src/api.py. " in agent.each("git stash clear")
    repo.readfirst("undo")
    assert tree(repo.project) == before


def test_commits_that_are_lost_twice_are_listed_once(repo, agent):
    repo.shell(f"git switch -c b && {COMMIT} && git switch main")
    repo.shell(re.search("`(git branch b .*?)`", agent.turn("git branch -D b"))[1])
    agent.turn("git branch -D b")
    assert repo.readfirst("recover").out.count("1 unpushed commit") == 1


def test_the_turn_s_undo_is_not_offered_for_what_no_file_had(repo, agent):
    repo.shell("git stash")
    notice = agent.turn("git stash clear")
    assert "undo --call=" in notice
    assert "--turn" not in notice


def test_a_line_stays_lost_when_the_committed_one_returns(repo, agent):
    repo.shell(f"{COMMIT} && sed -i 1s/means/was/ notes.md && git commit -qam two")
    repo.shell("sed -i '1s/was/was once/' notes.md")
    notice = agent.turn("git show HEAD~:notes.md > notes.md", "git checkout notes.md")
    assert "1 uncommitted line in notes.md" in notice


@pytest.mark.parametrize("command", ["rm -r work", program("rm -r work"), "git clean -fd work"])
def test_files_beside_an_environment_are_kept_without_it(repo, agent, command):
    repo.put("work/pyvenv.cfg", "home = /usr/bin\n")
    repo.put("work/lib/python3/site-packages/package.py", prose("package"))
    repo.put("work/own.py", prose("own"))
    assert "work/own.py" in agent.turn(command)
    repo.readfirst("undo")
    assert (repo / "work/own.py").read_text() == prose("own")
    assert not (repo / "work/lib/python3/site-packages").exists()


def test_a_loss_keeps_its_id_at_the_turn_s_end(repo, agent):
    [at_once] = re.findall(r"--call=\w+", agent.each("rm notes.md"))
    assert at_once in agent.stop()


def test_a_loss_that_is_undone_and_redone_is_still_lost(repo, agent):
    assert "notes.md" in agent.turn("rm notes.md", "readfirst undo", "readfirst redo")


def test_the_agent_may_rework_its_own_tests_in_a_later_turn(repo, agent):
    first, second = "def test_one():\n    assert 1\n", "def test_two():\n    check(2)\n"
    agent.turn(write("test_a.py", first + second))
    assert agent.turn(edit(second, "", "test_a.py")) == ""
    repo.shell("git add test_a.py && git commit -qm test")
    assert "dropped 1 test" in agent.turn(edit(first, "pass\n", "test_a.py"))


def test_work_that_is_stashed_and_dropped_is_told_once(repo, agent):
    assert agent.turn("git stash", "git stash drop").count("src/api.py") == 1


def test_an_interrupted_call_is_not_blamed_for_what_the_user_did_next(repo, agent):
    Agent(repo).announce("make")
    (repo / "notes.md").unlink()
    assert agent.turn("ls", "touch a") == ""


@pytest.mark.parametrize(
    "command",
    [
        "git -C ../other reset --hard",
        "cd ../other; git restore .",
        "cd .. && cd other && git restore .",
    ],
)
def test_another_repository_that_a_command_works_in_is_kept(repo, agent, command):
    repo.shell("git clone -q . ../other")
    mine = repo.put("../other/src/clean.py", "mine\n")
    assert "other/src/clean.py" in agent.each(command)
    repo.readfirst("undo")
    assert mine.read_text() == "mine\n"


def test_a_scratch_file_that_the_user_has_edited_is_theirs(repo, agent):
    agent.each(write("plan.md", prose("plan")))
    repo.put("plan.md", prose("plan") + "my own idea\n")
    assert "plan.md" in agent.each("rm plan.md")


def test_a_scratch_file_that_an_undo_brought_back_is_still_a_draft(repo, agent):
    assert "try.py" in agent.turn(write("try.py", prose("try")), "git clean -f")
    repo.readfirst("undo")
    assert agent.turn("rm try.py") == ""
    assert "notes.md" in agent.turn("rm notes.md")


def test_output_that_an_undo_brought_back_is_still_output(repo, agent):
    agent.turn(program("seq 9 > data/report.txt"))
    assert "report" not in agent.turn("rm -r data")
    repo.readfirst("undo")
    assert agent.turn("rm data/report.*") == ""


def test_a_commit_is_not_blamed_for_the_later_removal_of_its_branch(repo, agent):
    repo.shell(f"git switch -c b && {COMMIT} && seq 9 > notes.md")
    squash = "git switch main && git merge --squash b && git commit -m b"
    assert agent.message(COMMIT, squash, "git branch -D b") + agent.stop() == ""


def test_the_user_s_commit_in_the_session_s_clone_is_told(repo, agent):
    agent.turn("git clone -q . lib")
    repo.shell(f"sleep 0.05 && cd lib && seq 9 > mine && {COMMIT}")
    assert "lib/.git with 1 unpushed commit" in agent.turn("rm -rf lib")


def test_the_undo_of_a_rewrite_is_said_to_take_its_new_text_too(repo, agent):
    assert "takes out what those edits added" in agent.turn(write("notes.md", "todo\n"))


def test_an_undo_that_would_conflict_is_not_offered(repo, agent):
    notice = agent.turn(program("echo KEY=try > .env"), program("echo OTHER=1 > .env"))
    assert "--call" not in notice
    repo.shell(re.search("`(readfirst undo .*?)`", notice)[1])
    assert (repo / ".env").read_text() == "KEY=secret\n"


def test_two_losses_in_one_file_are_offered_together(repo, agent):
    notice = agent.turn(write("notes.md", prose("note", 30)), write("notes.md", prose("note", 20)))
    repo.shell(re.search("`(readfirst undo --call.*?)`", notice)[1])
    assert (repo / "notes.md").read_text() == prose("note")


def test_a_dropped_stash_brings_back_no_file_that_has_moved_on(repo, agent):
    repo.shell("git stash -u && git checkout stash^3 -- notes.md && git commit -m notes")
    repo.shell("git mv notes.md docs.md && git commit -m move")
    assert "src/api.py" in agent.turn("git stash drop")
    repo.readfirst("undo")
    assert not (repo / "notes.md").exists()


@pytest.mark.parametrize(
    "steps",
    [
        ["git rm notes.md && git commit --amend -m all"],
        ["git rm notes.md", "git commit --amend -m all"],
        [
            "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --index-filter "
            "'git rm --cached --ignore-unmatch notes.md' && "
            "git update-ref -d refs/original/refs/heads/main"
        ],
    ],
)
def test_a_file_that_only_a_rewritten_commit_had_comes_back(repo, agent, steps):
    agent.turn(COMMIT)
    assert "this turn discarded notes.md." in agent.turn(*steps)
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")


def test_an_earlier_session_s_file_is_no_draft(repo, agent):
    Agent(repo, session="earlier").turn(write("plan.md", prose("plan")))
    assert "plan.md" in agent.each("rm plan.md")


def test_a_plan_that_is_redrafted_is_no_loss(repo, agent):
    plan = repo.put(repo.home / ".claude/plans/quiet-otter.md", prose("plan"))
    assert agent.turn(write(plan, "Start over.\n")) == ""


def test_a_generator_is_reported_only_the_first_time(repo, agent):
    generate = 'python3 -c \'import os; open("notes.md", "wb").write(bytes(9) + os.urandom(900))\''
    assert [bool(agent.turn(generate)) for _ in range(3)] == [True, False, False]


def test_each_loss_in_a_message_goes_to_its_own_call(repo, agent):
    notices = agent.message("touch a", "git checkout .", "touch b", "rm notes.md", "touch c")
    assert re.sub(r"=\w{7}", "=ID", notices).split("\n") == [
        "readfirst: `git checkout .` discarded 5 uncommitted lines in src/api.py. "
        "`readfirst undo --call=ID` brings back what was lost.",
        "readfirst: `rm notes.md` discarded notes.md. "
        "`readfirst undo --call=ID` brings back what was lost.",
    ]


def test_the_turn_s_one_message_has_all_that_is_still_lost(repo, agent):
    notice = agent.turn("rm .env", "readfirst undo", "git checkout .", "rm notes.md")
    assert re.sub(r"([= ])[0-9a-f]{7}`", r"\1ID`", notice) == (
        "readfirst: this turn discarded 5 uncommitted lines in src/api.py, and notes.md.\n"
        "`readfirst undo --turn ID` takes the turn back, and "
        "`readfirst undo --call=ID` brings back only what was lost."
    )
    assert agent.turn("touch a") == ""


def test_an_interrupted_turn_is_told_at_the_next_call(repo, agent):
    agent.each(write("notes.md", "todo\n"))
    agent.next_prompt()
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "next"}
    told = agent.session.send("PreToolUse", **call, **agent.identity)["systemMessage"]
    assert "an earlier turn discarded 40 uncommitted lines in notes.md" in told
    assert agent.stop() == ""


@pytest.mark.parametrize("how", ["ended", "killed", "alive"])
def test_the_next_session_tells_what_one_that_is_over_has_lost(repo, agent, how):
    with subprocess.Popen(["sleep", "60"]) as client:
        agent.session.env["CLAUDE_PID"] = str(client.pid)
        agent.start("rm notes.md")
        if how == "ended":
            agent.session.send("SessionEnd")
        if how == "killed":
            client.kill()
            client.wait()
        answer = Agent(repo, session="next").session.send("SessionStart", source="startup")
        client.kill()
    assert ("notes.md" in answer.get("systemMessage", "")) == (how != "alive")


@pytest.mark.parametrize(
    "event",
    ["Stop", "SessionStart", "SessionEnd", "SubagentStop", "UserPromptSubmit", "PreCompact"],
)
@pytest.mark.parametrize("name", ["", "helper"], ids=["main", "subagent"])
def test_any_event_may_come_while_a_call_is_unfinished(repo, event, name):
    agent, main = Agent(repo, name), Agent(repo)
    agent.start("rm notes.md")
    told = main.session.send(event, **main.identity).get("systemMessage", "")
    told += agent.end_message() + main.stop()
    assert "notes.md" in told
    assert not (repo.state / "faults.log").exists()
    repo.readfirst("undo")
    assert (repo / "notes.md").read_text() == prose("note")


def test_two_sessions_each_hear_of_their_own(repo):
    one, other = Agent(repo, session="one"), Agent(repo, session="other")
    one.start("make")
    other.each(program("rm notes.md"))
    assert (one.end_message(), one.stop()) == ("", "")
    assert "notes.md" in other.stop()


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
    assert agent.turn("seq 5000 | tee notes.md")
    assert agent.turn("readfirst undo") == ""
    assert (repo / "notes.md").read_text() == prose("note")


def test_a_background_command_owns_removals_only_while_it_runs(repo, agent):
    agent.each(Use("Bash", {"command": "true; make", "run_in_background": True}))
    assert agent.stop(background_tasks=[{"type": "shell"}]) == ""
    (repo / "notes.md").unlink()
    assert "notes.md" in agent.stop(background_tasks=[])
    (repo / ".env").unlink()
    assert agent.turn("make") == ""


def test_a_notice_stays_one_line_of_text(repo, agent):
    repo.put("a\n\x1b[2J.md", "mine\n")
    assert "discarded a\\n\\x1b[2J.md and notes.md. " in agent.each("git clean -f")
