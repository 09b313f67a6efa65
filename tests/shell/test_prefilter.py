"""What is told about a command without the parser."""

import pytest

from readfirst.shell.prefilter import brings_foreign_text, could_remove, could_write, is_read_only

COMMIT = "git commit -m \"$(cat <<'EOF'\nDon't rm it > now\n\nBy: A <a@example.com>\nEOF\n)\""


@pytest.mark.parametrize(
    "command",
    [
        *("ls -la", "cat a | grep -n 'x > y' | head -3", "cd sub && git status --short 2>&1"),
        *("git -C lib --no-pager log -3", "git diff HEAD~1 >/dev/null", "git stash list"),
        *("sed -n '1,20p;/^we/,$p' a", "sed 's/we/new/g' a", "awk 'NR>3 {print $1}' a"),
        *("find . -name '*.py' -type f", "sort a | uniq -c", "git branch -a", "LC_ALL=C wc a"),
        *('for f in *.py; do echo "$f: $(wc -l < "$f")"; done', "ls # > a", "diff <(ls) b"),
        *("cat <<'E'\n$(rm a)\nE", "if [ -f a ]; then cat a; fi", "command -v rm", "ls \\\n -l"),
    ],
)
def test_read_only(command):
    assert is_read_only(command)


@pytest.mark.parametrize(
    "command",
    [
        *("make", "./ls", "scripts/test", "ls > a", "ls &> a", "ls >& a", "ls 2>>a", "cat <> a"),
        *("ls; rm a", "ls & rm a", "ls\nrm a", "echo $(rm a)", 'echo "`rm a`"', "ls >(rm a)"),
        *("cat <<E\n$(rm a)\nE", "cat <<E\nx\nE\nrm a", "cat <<-E\n\tE\nrm a\nE", "$x a", "(rm a)"),
        *("echo ${x:-$(rm a)}", "echo ${x%% #*}; rm a", "echo $'\\''; rm a; echo \\'", "ls 'a"),
        *("echo $((1<<2))\nrm a", "echo a#b; rm a", 'echo "$(case a in a) rm a;; esac)"'),
        *("sed -ni p a", "sed --in p a", "sed -n 'w b' a", "sed s/a/b/wc a", "sed -e p -e 'w b' a"),
        *("sed 's/[/]/g/w 1/1' a", "sed $flags p a", "sed '1e rm a' a", "sed -f script a"),
        *("awk '{print > \"b\"}' a", "awk 'BEGIN{system(\"rm a\")}'", "sort -ro a a", "uniq a b"),
        *("find . -delete", "find . -exec touch {} +", "find . -fprint a", "rg --pre x y"),
        *("git diff --output=a", "git -c diff.external=x diff", "git stash", "git branch -D x"),
        *("GIT_EXTERNAL_DIFF=x git diff", "PATH=. ls", "env rm a", "command rm a", "xargs rm"),
        *("ls() { rm a; }; ls", "function ls { rm a; }", "echo " + "x" * 60_000 + "; rm a"),
        *("echo $$'\\'; rm a; echo \\'", "''#; rm a", "sort {-o,a} b", "for f do rm a; done"),
    ],
    ids=lambda command: command[:40],
)
def test_not_provably_read_only(command):
    assert not is_read_only(command)


@pytest.mark.parametrize(
    "command",
    [
        *(COMMIT, 'git commit -m "Use cp\n\nBy: A <a@example.com>"', "npm install", "rm a"),
        *("make 2>&1 | grep -i x | sed s/a/b/", "python - <<'E'\nprint(1 > 0)\nE", "bash run.sh"),
    ],
)
def test_the_parser_is_not_loaded_for_what_only_looks_like_a_write(command):
    assert not could_write(command)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((command, True) for command in ("rm a", "sudo mv a b", "find . -delete", "git clean -f")),
        *((command, True) for command in ("git -C a worktree remove b", "rsync --delete a/ b")),
        *((command, True) for command in ("ls | xargs rm", "sh -c 'cd a; rm b'")),
        *((command, False) for command in (COMMIT, "docker rm a", "rsync a b", "find . -name a")),
    ],
)
def test_removals(command, expected):
    assert could_remove(command) is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((command, True) for command in ("git stash pop", "git -C a cherry-pick b", "mv a b")),
        *((command, True) for command in ("git show HEAD:a > a", "make && git pull", "ln -s a b")),
        *((command, False) for command in ("git stash list", "git show", "make reset", COMMIT)),
    ],
)
def test_foreign_text(command, expected):
    assert brings_foreign_text(command) is expected
