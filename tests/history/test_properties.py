"""Random work by an agent and a user, from fixed seeds."""

import random
import re

import pytest

from tests.harness.sandbox import SCRIPTS
from tests.harness.steps import write
from tests.history.agent import Agent, commit_files, program, tree

pytestmark = pytest.mark.posix
NAMES = ("a.txt", "b.txt", "d/c.txt", "d/e/f.txt", "new.md", "d/new.md", ".env")
ON_FILES = (
    *("git checkout -- .", "git restore {0}", "git clean -qfdx", "git show HEAD:{0} > {0}"),
    *("rm {0}", "rm -rf d", "rm *.*", "mv {0} {1}", "cp {0} {1}", ": > {0}", "echo {2} >> {0}"),
    *("tail -n +2 {0} > t; mv t {0}", "chmod +x {0}", "find d -type f -delete"),
)
ON_GIT = (
    *("git reset -q --hard", "git add -A", "git add -A; git commit -qm work", "git rm -qf {0}"),
    *("git stash -q", "git stash pop -q", "git stash -qu; git stash drop -q"),
)
ODD = ("printf '\\0{2}' > 'x y.bin'", "printf {2} > 'é\"q'", "ln -sf {2} link", "mv d g")


class Work:
    def __init__(self, sandbox, seed):
        self.sandbox, self.chance, self.agent = sandbox, random.Random(seed), Agent(sandbox)
        files = {name: self.text() for name in NAMES[:4]}
        commit_files(sandbox, {".gitignore": ".env\n", **files})

    def word(self):
        return self.chance.randbytes(8).hex()

    def text(self):
        return "".join(f"{self.word()}\n" for _ in range(8))

    def user_edits(self):
        """Put a new line anywhere in a file, and return that file's name and the line."""
        name = self.chance.choice(NAMES)
        path, line = self.sandbox / name, self.word()
        lines = path.read_text().split() if path.is_file() else []
        lines.insert(self.chance.randint(0, len(lines)), line)
        self.sandbox.put(name, "".join(f"{each}\n" for each in lines))
        return name, line.encode()

    def call(self, commands):
        if self.chance.random() < 0.2:
            return write(self.chance.choice(NAMES), self.text())
        command = self.chance.choice(commands).format(*self.chance.sample(NAMES, 2), self.word())
        return program(command) if self.chance.random() < 0.3 else command

    def lines(self):
        files = tree(self.sandbox.project).items()
        return {(name, line) for name, (_, data) in files for line in data.split()}


@pytest.mark.parametrize("seed", range(8))
def test_no_undo_costs_the_user_a_line_and_none_lacks_bytes(sandbox, seed):
    work = Work(sandbox, seed)
    agent, chance, added_by_agent, notices = work.agent, work.chance, set(), 0
    for _ in range(12):
        work.user_edits()
        if chance.random() < 0.2:
            sandbox.run("bash", "-c", "git add -A; git commit -qm mine")
        for _ in range(chance.choice([1, 1, 3])):
            before = work.lines()
            agent.start(work.call(ON_FILES + ON_GIT))
            added_by_agent |= work.lines() - before
        if chance.random() < 0.2:  # the client is killed, and the user works on
            work.user_edits()
            agent = Agent(sandbox)
            agent.next_prompt()
        else:
            agent.end_message()
            notices += "readfirst undo" in agent.stop()
        work.user_edits()
        if chance.random() < 0.7:
            before, in_git = work.lines(), tree(sandbox / ".git")
            how = chance.choice([(), ("--turn", "last")])
            done = sandbox.run(SCRIPTS / "readfirst", "undo", *how)
            assert before - work.lines() <= added_by_agent
            assert not re.search("Traceback|not kept|no longer|no backup", done.out + done.err)
            assert tree(sandbox / ".git") == in_git
    assert notices >= 2
    assert not (sandbox.state / "faults.log").exists()


@pytest.mark.parametrize("seed", range(8))
def test_undo_redo_and_diff_of_a_turn_agree_with_the_trees(sandbox, seed):
    work, changed = Work(sandbox, seed), 0
    for _ in range(4):
        work.user_edits()
        work.user_edits()
        before, had_stash = tree(sandbox.project), sandbox.shell("git stash list").out
        for _ in range(work.chance.randint(1, 3)):
            calls = [work.call(ON_FILES + ON_GIT + ODD) for _ in range(work.chance.randint(1, 2))]
            work.agent.message(*calls)
        work.agent.stop()
        after = tree(sandbox.project)
        if after == before:
            continue
        changed += 1
        patch = sandbox.readfirst("diff").stdout
        out = sandbox.readfirst("undo", "--turn", "last").out
        assert tree(sandbox.project) == before or (had_stash and "What git brought" in out)
        if "Took back" in out:
            sandbox.readfirst("redo")
        assert tree(sandbox.project) == after
        sandbox.shell("git apply -R", stdin=patch)
        assert tree(sandbox.project) == before
        sandbox.shell("git apply", stdin=patch)
        assert tree(sandbox.project) == after
    assert changed >= 2


def test_the_hook_leaves_git_s_own_folder_alone(sandbox):
    work = Work(sandbox, 0)
    for _ in range(15):
        work.user_edits()
        command = work.call(ON_FILES + ON_GIT)
        before = tree(sandbox / ".git")
        work.agent.announce(command)
        assert tree(sandbox / ".git") == before
        sandbox.run("bash", "-c", command if isinstance(command, str) else "")
        before = tree(sandbox / ".git")
        work.agent.end_message()
        work.agent.stop()
        assert tree(sandbox / ".git") == before
