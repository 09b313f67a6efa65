"""A turn that leaves the project with fewer tests ends with one line for the user."""

import re

import pytest

from tests.checks.samples import FILE, FRUIT, SUITE, suite
from tests.harness.steps import bash, edit, read, write
from tests.history.agent import commit_files

pytestmark = pytest.mark.posix
CUT = f"python3 -c \"import os; os.truncate('{FILE}', {len(suite('apple'))})\""
LEAN = f"git checkout -qb lean && {CUT} && git commit -qam lean && git checkout -q -"
MORE = f"echo 'def test_more(): pass' >> {FILE}"
TABLE = "@pytest.mark.parametrize('n, s', {})\ndef test_all(n, s):\n    assert price(n) == s\n"


@pytest.fixture
def shop(session, sandbox):
    commit_files(
        sandbox, {FILE: SUITE, "vendor/test_lib.py": suite("lib"), ".gitignore": "build\n"}
    )
    sandbox.shell("git config user.name t && git config user.email t@example.com")
    return session


def turn(session, *steps):
    steps = [bash(step) if isinstance(step, str) else step for step in steps]
    assert set(session.all(*steps)) == {"passes"}
    answer = session.send("Stop")
    assert answer.keys() <= {"systemMessage"}
    return answer.get("systemMessage", "")


@pytest.mark.parametrize(
    ("steps", "fewer"),
    [
        ([f"rm {FILE}"], 8),
        (["rm -r tests"], 8),
        ([f"git rm -q {FILE} && git commit -qm 'merge the tests'"], 8),
        ([f"{CUT} && git commit -qam shorter"], 7),
        ([CUT, "git commit -qam shorter"], 7),
        (["git checkout -qb new", CUT, "git stash", "git stash pop"], 7),
        ([f"mv {FILE} {FILE}.off"], 8),
        ([f"rm {FILE}", write(FILE, suite("new"))], 7),
        ([read(FILE), edit(suite("fig"), "", FILE), edit(suite("kiwi"), "", FILE)], 2),
        ([write("tests/test_b.py", suite(*FRUIT[:5])), f"rm {FILE}"], 3),
    ],
)
def test_a_drop_is_told_once_and_the_command_brings_the_tests_back(shop, sandbox, steps, fewer):
    line = turn(shop, *steps)
    assert f"dropped {fewer} tests from {FILE}" in line
    assert turn(shop, "touch a.txt") == ""
    sandbox.shell(re.search("`([^`]*--call.*?)`", line)[1])
    assert (sandbox / FILE).read_text() == SUITE


def test_a_dropped_test_is_named_unless_a_rename_leaves_doubt(shop):
    assert "(`test_fig`)." in turn(shop, read(FILE), edit(suite("fig"), "", FILE))
    other = "def test_other():\n    assert other()\n"
    line = turn(shop, edit(suite("apple"), other, FILE), edit(suite("pear"), "", FILE))
    assert f"dropped 1 test from {FILE}." in line


def test_a_test_s_name_cannot_pass_for_a_command(shop, sandbox):
    second = "test('runs `rm -r src` once', () => {});\n"
    sandbox.put("a.test.js", "test('adds', () => {});\n" + second)
    line = turn(shop, read("a.test.js"), edit(second, "", "a.test.js"))
    assert "(`runs 'rm -r src' once`)" in line


def test_a_skipped_test_is_lost_until_it_runs_again(shop, sandbox):
    skipped = f"@skip\n{SUITE}{suite('new')}"
    line = turn(shop, read(FILE), edit(SUITE, skipped, FILE))
    assert f"dropped 1 test from {FILE} (`test_apple` no longer runs)." in line
    sandbox.put(FILE, suite(*FRUIT[1:], "new", "newer"))
    assert "dropped 1 test" in sandbox.readfirst("recover").out
    sandbox.put(FILE, SUITE + suite("new"))
    assert "No loss is open" in sandbox.readfirst("recover").out


def test_a_test_is_dropped_by_an_appended_one_of_its_name(shop):
    line = turn(shop, f"printf 'def test_apple():\\n    assert other()\\n' >> {FILE}")
    assert f"dropped 1 test from {FILE} (`test_apple` no longer runs)." in line


def test_one_command_restores_many_files_and_no_others(shop, sandbox):
    names = [f"tests/test_{name}.py" for name in FRUIT[:5]]
    for name in names:
        sandbox.put(name, suite(name[11:-3] + "_2"))
    line = turn(shop, *(f"rm {name}" for name in names), f"{CUT}; rm a.py")
    assert f"dropped 7 tests from {FILE} (`test_pear` and 6 more), 1 test from " in line
    assert "3 tests from 3 more files" in line
    sandbox.shell(re.search("`([^`]*--call.*?)`", line)[1])
    assert [(sandbox / name).exists() for name in (*names, "a.py")] == [True] * 5 + [False]


@pytest.mark.parametrize(
    ("setup", "steps"),
    [
        ("", [f"git mv {FILE} tests/test_store.py"]),
        ("", ["mv tests checks"]),
        ("", [read(FILE), write(FILE, SUITE.replace("test_", "test_the_"))]),
        ("", [f"head -n 16 {FILE} > test_a.py; tail -n 16 {FILE} > test_b.py; rm {FILE}"]),
        ("", [f"rm {FILE}", write("test_all.py", TABLE.format([(n, f"{n} x") for n in FRUIT]))]),
        ("", [write("test_try.py", suite("try")), "rm test_try.py"]),
        ("", [CUT, f"git checkout {FILE}"]),
        ("", [CUT, "git stash"]),
        ("", ["rm -r vendor"]),
        ("mkdir build && cp -r tests build", ["rm -r build"]),
        (MORE, ["git stash"]),
        (f"cp {FILE} test_new.py", ["git stash -u"]),
        (LEAN, ["git checkout -q lean"]),
        (LEAN, ["git switch -q lean && git commit -q --allow-empty -m x"]),
        (f"{LEAN}; echo 'git switch -q lean' > go.sh", ["sh go.sh"]),
        (LEAN, ["git merge -q --no-ff --no-commit lean"]),
        (LEAN, ["git rebase -q lean"]),
        ("git worktree add -q .claude/worktrees/w", ["git worktree remove .claude/worktrees/w"]),
        ("git worktree add -q trees/w", ["rm -rf trees"]),
        ("git clone -q . copy", ["rm -rf copy"]),
        ("mkdir .claude; echo 'exempt = [\"tests/\"]' > .claude/readfirst.toml", [CUT]),
        ("mkdir .claude; echo 'dropped_tests = false' > .claude/readfirst.toml", [read(FILE), CUT]),
    ],
)
def test_everyday_work_gets_no_line(shop, sandbox, setup, steps):
    sandbox.shell(setup)
    assert turn(shop, *steps) == ""


def test_resolving_a_conflict_gets_no_denial_and_no_line(shop, sandbox):
    sandbox.put(FILE, f"<<<<<<< ours\n{SUITE}=======\n{SUITE}>>>>>>> theirs\n")
    assert turn(shop, read(FILE), write(FILE, SUITE)) == ""


def test_what_the_user_removes_is_not_the_agent_s_doing(shop, sandbox):
    shop.all(read(FILE), edit("'apple x'", "'apple y'", FILE))
    sandbox.shell(CUT)
    assert turn(shop, "touch a.txt", MORE) == ""


def test_a_test_that_is_broken_and_mended_around_another_change_is_not_dropped(shop, sandbox):
    shop.all(read(FILE), edit("def test_fig(", "def oops_fig(", FILE))
    sandbox.shell(f"echo '# mine' >> {FILE}")
    assert turn(shop, read(FILE), edit("def oops_fig(", "def test_fig(", FILE)) == ""


CODE, TAX = "def price(n):\n    return n\n\n\n", "def tax(n):\n    return n / 5\n"
TAX_TEST = "def test_tax():\n    assert tax(5) == 1\n"
CUT_TAX, CUT_TAX_TEST = edit(TAX, "", "shop.py"), edit(TAX_TEST, "", FILE)


@pytest.mark.parametrize(
    ("steps", "dropped"),
    [
        ([CUT_TAX, CUT_TAX_TEST], 0),
        ([CUT_TAX_TEST, CUT_TAX], 0),
        ([CUT_TAX, write(FILE, SUITE)], 0),
        ([f"git rm -q shop.py {FILE}"], 0),
        ([CUT_TAX_TEST], 1),
        ([CUT_TAX, "git stash -q", CUT_TAX_TEST], 1),
        ([edit(TAX, "", "copy.py"), CUT_TAX_TEST], 1),
        ([edit("def fig(): ...\n", "", "shop.py"), edit(suite("fig"), "", FILE)], 1),
        ([edit("def tax", "def duty", "shop.py"), CUT_TAX_TEST], 1),
        ([CUT_TAX, write("duty.py", TAX.replace("tax", "duty")), CUT_TAX_TEST], 1),
        ([CUT_TAX, write("other.py", TAX), CUT_TAX_TEST], 1),
        ([CUT_TAX, CUT_TAX_TEST, edit(suite("fig"), "", FILE)], 2),
        (["git ls-files '*.py' | grep -v vendor | xargs rm"], 9),
    ],
)
def test_tests_may_go_with_the_code_that_they_test(shop, sandbox, steps, dropped):
    sandbox.put("shop.py", f"{CODE}def fig(): ...\n{TAX}")
    if "copy.py" in str(steps):
        shop.do(read(sandbox.put("copy.py", TAX)))
    sandbox.put(FILE, SUITE + TAX_TEST)
    sandbox.shell("git add -A && git commit -qm tax")
    line = turn(shop, read("shop.py"), read(FILE), *steps)
    assert f"dropped {dropped} test" in line if dropped else line == ""
    assert sandbox.json("audit", shop.transcript)["totals"]["dropped_tests"] == dropped


@pytest.mark.parametrize(
    ("steps", "is_told"),
    [
        ([f"git rm -q shop.py {FILE}"], False),
        ([f"git rm -q other.py {FILE}"], True),
        ([f"mv shop.py shop.py.bak && rm {FILE}"], True),
        ([f"git mv shop.py store.py && rm {FILE}"], True),
        ([write("store.py", TAX), f"rm shop.py {FILE}"], True),
    ],
)
def test_a_test_file_may_go_with_the_module_that_it_is_named_after(shop, sandbox, steps, is_told):
    sandbox.put("shop.py", f"def load_plugin(): ...\n{TAX}")
    sandbox.put("other.py", "def other():\n    return tax\n")
    sandbox.shell("git add -A && git commit -qm code")
    assert ("dropped 8 tests" in turn(shop, *steps)) == is_told


def test_across_turns(shop):
    assert turn(shop, f"cp {FILE} test_copy.py", write("test_debug.py", suite("why"))) == ""
    assert turn(shop, f"rm {FILE} test_debug.py") == ""
    assert "8 tests from test_copy.py" in turn(shop, "rm test_copy.py")


def test_a_large_suite_is_counted_whole(session, sandbox):
    commit_files(sandbox, {f"tests/test_{n}.py": suite(f"a{n}", f"b{n}") for n in range(250)})
    assert "494 tests from 247 more files" in turn(session, "rm -r tests")


def test_outside_git(session, sandbox):
    sandbox.put(FILE, SUITE)
    assert "dropped 7 tests" in turn(session, CUT)
