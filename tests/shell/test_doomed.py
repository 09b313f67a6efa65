"""What a command says that it removes or overwrites."""

import os
import random
import shutil
import subprocess

import pytest

from readfirst.quick.shell.line import CommandLine
from readfirst.quick.system.disk import Disk
from readfirst.shell.analyser import analyse
from readfirst.shell.effects import Clean

pytestmark = pytest.mark.posix


@pytest.fixture
def project(sandbox):
    for name in ("a.txt", "b.txt", "sub/a", "sub/c", "new/sub/a", "[id]/page", "part1", "part3"):
        sandbox.put(name, "text\n")
    (sandbox / "link").symlink_to("sub")
    (sandbox / "dangling").symlink_to("nowhere")
    return str(sandbox.project)


def describe(doomed):
    if doomed.moved_to:
        return f"{doomed.path} -> {doomed.moved_to}"
    return f"{'rm' if doomed.removed else 'write'} {doomed.path}"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm -f a.txt nothing sub", "rm a.txt"),
        ("rm link dangling link/c", "rm link, rm dangling, rm sub/c"),
        ("rm -r link/; rmdir new; unlink part1", "rm sub, rm new, rm part1"),
        ("rm part{1..3} [id]/page", "rm part1, rm part3, rm [id]/page"),
        ("shred -u a.txt; truncate -s 0 b.txt; truncate -s +1 part1", "write a.txt, write b.txt"),
        ("make > a.txt; echo x >> b.txt", "write a.txt"),
        ("echo x > a.txt; rm a.txt", "write a.txt"),
        ("sed -i s/a/b/ *.txt", "rm a.txt, rm b.txt"),
        ("uniq *.txt", "write b.txt"),
        ("cp *.txt", "write b.txt"),
        ("cp a.txt b.txt; install a.txt part1; cp -n a.txt part3", "write b.txt, rm part1"),
        ("mv a.txt b.txt", "rm b.txt, a.txt -> b.txt"),
        ("mv link other", "link -> other"),
        ("mv a.txt c; mv c d", "a.txt -> d"),
        ("mv a.txt c; rm c", "rm a.txt"),
        ("mv a.txt c; echo x > c", "write a.txt"),
        ("mv a.txt sub; rm -r sub", "rm a.txt, rm sub"),
        ("mv sub old; rm old/c", "sub -> old, rm sub/c"),
        ("rsync -a --delete new/sub/ sub", "rm sub/c, rm sub/a"),
        ("find . -name c -delete; echo a.txt | xargs rm", "rm sub/c, rm a.txt"),
        ("find . -path './sub/*' ! -name a -exec rm {} ';'", "rm sub/c"),
        ("find . -name new -prune -o -name a -print0 | xargs -0 rm", "rm sub/a"),
        ("find . -type f -mtime +1 -delete; find . -type d -empty -delete", ""),
        ("find sub -name a -exec sed -i s/a/b/ {} +", "write sub/a"),
        ("ls *.txt | xargs rm", "rm a.txt, rm b.txt"),
        ("[ -f a.txt ] && rm a.txt; case $x in y) rm b.txt;; esac", "rm a.txt, rm b.txt"),
        ("clean() { rm -r sub; }; clean", "rm sub"),
        ("shopt -s globstar; rm **/c", "rm sub/c"),
        ("git rm -r sub; git rm --cached a.txt", "rm sub"),
        ("git checkout a.txt; git -C sub restore c .", "rm a.txt, rm sub/c"),
        ("git worktree remove --force new", "rm new"),
    ],
)
def test_what_is_doomed(project, command, expected):
    doomed = analyse(command, project, Disk()).doomed
    assert ", ".join(map(describe, doomed)).replace(f"{project}/", "") == expected
    assert CommandLine(command).could_write or CommandLine(command).could_remove


@pytest.mark.parametrize("action", ["-exec touch ran ';'", "-fprint ran", "-fprintf ran %p"])
def test_find_is_only_asked_to_list(project, action):
    before = tree(project)
    analyse(f"find . -name c {action} -delete", project, Disk())
    assert tree(project) == before


def test_what_powershell_dooms(project):
    command = "Remove-Item -Recurse sub; 'x' > a.txt; Move-Item part1 p; ri part*3"
    doomed = analyse(command, project, Disk(), "powershell").doomed
    listed = ", ".join(map(describe, doomed)).replace(f"{project}/", "")
    assert listed == "rm sub, write a.txt, part1 -> p, rm part3"


def test_a_clean_is_left_to_git(project):
    effects = analyse("git clean -n; cd new && git -C sub clean -fdx -e '*.db'", project, Disk())
    assert effects.cleans == [Clean(f"{project}/new/sub", ["-fdx", "-e", "*.db"])]
    assert effects.doomed == []


def test_a_glob_has_no_limit_on_its_matches(project):
    for number in range(6000):
        open(f"{project}/sub/{number}.log", "w").close()
    for command in ("rm sub/*.log", "rm sub/{0..5999}.log", "find . -name '*.log' -delete"):
        assert len(analyse(command, project, Disk()).doomed) == 6000


FOLDERS = ("run1", "run2", "out", ".cache", "[id]", "i", "out/run1", "out/.git", "out/run1/x y")
NAMES = ("a.md", "b.md", ".a.md", "part1", "part2", "part03", "a*", "B.txt", "[a].md")
FOLDER_GLOBS = ("*", "run*", "run[0-9]", "run{1,2}", "out", "[id]", "'[id]'", ".c*", "**", "?")
NAME_GLOBS = (
    *("*", "*.md", ".[a-z]*", "?.md", "[ab].md", "[!a].md", "[^a]*", "part{1..3}", "part{01..3}"),
    *("{a,b}.md", "{a..c}.*", "'a*'", "a\\*", '"a"*', "part[[:digit:]]", "[a].md", "\\[a\\].md"),
    *("{part{1,2},B.txt}", "run*/", "*/", "[[:upper:]]*", "**"),
)


def tree(root):
    return {os.path.join(top, n) for top, folders, files in os.walk(root) for n in folders + files}


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_glob_names_exactly_what_the_shell_removes(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    for seed in range(250):
        rng, root = random.Random(seed), tmp_path.resolve() / str(seed)
        for folder in ("", *FOLDERS):
            (root / folder).mkdir()
            for name in rng.sample(NAMES, 5):
                (root / folder / name).touch()
        (root / "out" / "link").symlink_to("a.md")
        parts = [*rng.choices(FOLDER_GLOBS, k=rng.randrange(3)), rng.choice(NAME_GLOBS)]
        command = f"rm {rng.choice(['-f', '-rf'])} {'/'.join(parts)}"
        doomed = [each.path for each in analyse(command, str(root), Disk(), shell).doomed]
        before = tree(root)
        said = {*doomed, *(path for each in doomed for path in tree(each))}

        env = {"PATH": os.defpath, "HOME": str(root), "LC_ALL": "C"}
        done = subprocess.run(
            [shutil.which(shell), "-c", command], cwd=root, env=env, capture_output=True
        )
        if b"no matches found" not in done.stderr:  # then zsh runs nothing
            assert said == before - tree(root), (seed, command)
