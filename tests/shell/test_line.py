"""What is told about a command without the parser."""

import pytest

from readfirst.quick.shell.line import CommandLine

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
    assert CommandLine(command).is_read_only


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
    assert not CommandLine(command).is_read_only


@pytest.mark.parametrize(
    "command",
    [
        *(COMMIT, 'git commit -m "Use cp\n\nBy: A <a@example.com>"', "npm install", "rm a"),
        *("make 2>&1 | grep -i x | sed s/a/b/", "python - <<'E'\nprint(1 > 0)\nE", "bash run.sh"),
    ],
)
def test_the_parser_is_not_loaded_for_what_only_looks_like_a_write(command):
    assert not CommandLine(command).could_write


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
    assert CommandLine(command).could_remove is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((command, True) for command in ("git stash pop", "git -C a cherry-pick b", "mv a b")),
        *((command, True) for command in ("git show HEAD:a > a", "make && git pull", "ln -s a b")),
        *((command, False) for command in ("git stash list", "git show", "make reset", COMMIT)),
    ],
)
def test_foreign_text(command, expected):
    assert CommandLine(command).brings_foreign_text is expected


def test_programs_words_and_folders_include_nested_commands():
    line = CommandLine(
        "cd 'a b' && X=1 git -C lib reset $(cat <list); make -Csub >log; sh -c 'rm z'"
    )
    assert line.programs == ["cd", "git reset", "cat", "make", "sh", "rm"]
    assert line.first_writer == "git reset"
    assert line.folders == ["a b", "lib", "sub"]
    assert {"a b", "lib", "list", "log", "z"} <= set(line.words)
    assert line.changes_folder
    assert not CommandLine("(cd a && make)").changes_folder


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((each, True) for each in ("serve &", "a > log 2>&1 & sleep 1", "(a &)", "{ a; } &")),
        *((each, True) for each in ("nohup a", "X=1 setsid a")),
        *((each, False) for each in ("a && b", "a &> log", "a |& b", "a 2>&1", "a & b & wait")),
    ],
)
def test_background(command, expected):
    assert CommandLine(command).in_background is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((each, True) for each in ("python3 -c x", "uv run python - a <<E\nx\nE", "node -e x")),
        *((each, True) for each in ("echo x | ruby", "perl -pi -e x a", "python -Bc x")),
        *((each, False) for each in ("python a.py -c x", "a | python -m json.tool", "grep -e x")),
        *(
            (each, False)
            for each in ("a || node", "python a.py <<E\nx\nE", "python -m pytest -c x")
        ),
    ],
)
def test_inline_code(command, expected):
    assert CommandLine(command).has_inline_code is expected
