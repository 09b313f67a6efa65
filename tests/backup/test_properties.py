"""Random destructive commands, from fixed seeds: nothing is lost, and .git is left alone."""

import random

import pytest

from readfirst.backup import history
from readfirst.backup.store import Store
from readfirst.recovery.backups import kept_calls
from tests.backup.agent import Agent, commit_files, tree

pytestmark = pytest.mark.posix
NAMES = ("a.txt", "b.bin", "d/c.txt", "d/e/f.txt", "new.md", "d/new.md", ".env")
COMMANDS = (
    *("git checkout -- .", "git restore {0}", "git reset -q --hard", "git clean -qfdx"),
    *("git reset -q --hard HEAD~", "git show HEAD:{0} > {0}", "git stash -qu; git stash drop -q"),
    *("git add -A", "git add -A; git commit -qm work", "git rm -qf {0}", "git stash -q"),
    *("rm {0}", "rm -rf d", "rm *.*", "mv {0} {1}", "cp {0} {1}", ": > {0}", "sed -i 1d {0}"),
    *("chmod +x {0}", "ln -sf ../nowhere {0}", "sh ../scramble {0}", "find d -type f -delete"),
)


@pytest.mark.parametrize("seed", range(8))
def test_every_earlier_version_can_be_recovered(sandbox, monkeypatch, seed):
    chance = random.Random(seed)

    def content():
        return b"".join(chance.randbytes(9) + chance.choice([b"\n", b"\r\n"]) for _ in range(5))

    commit_files(sandbox, {".gitignore": ".env\n", **{name: content() for name in NAMES[:4]}})
    sandbox.put("../scramble", 'test -L "$1" || echo $$ >> "$1"')
    agent, expected = Agent(sandbox), []

    def leaving_git_alone(hook_call, *arguments):
        before = tree(sandbox / ".git"), (sandbox / ".git/index").stat().st_mtime_ns
        hook_call(*arguments)
        assert (tree(sandbox / ".git"), (sandbox / ".git/index").stat().st_mtime_ns) == before

    for _ in range(12):
        for name in chance.sample(NAMES, 2):  # the user works between messages
            if not (sandbox / name).is_symlink():
                sandbox.put(name, content())
        for _ in range(chance.choice([1, 1, 3])):
            command = chance.choice(COMMANDS).format(*chance.sample(NAMES, 2))
            before = tree(sandbox.project)
            leaving_git_alone(agent.announce, command)
            sandbox.run("bash", "-c", command)
            gone = dict(before.items() - tree(sandbox.project).items())
            expected.append((agent.ids[-1], command, gone))
        leaving_git_alone(agent.end_message)

    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    store = Store(sandbox.project)
    calls = {kept.call.id: kept.call for kept in kept_calls([store])}
    assert sum(bool(gone) for _, _, gone in expected) >= 5
    for call_id, command, gone in expected:
        changes = calls[call_id].changes if call_id in calls else []
        kept = {
            change.path.removeprefix(f"{sandbox.project}/"): (
                change.before.mode | (0o777 if not change.before.is_file else 0),
                history.content(store, change.path, change.before),
            )
            for change in changes
            if change.before and not change.before.mode & 0o040000
        }
        assert kept == gone, command
