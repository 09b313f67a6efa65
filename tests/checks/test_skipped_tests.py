"""A test that no longer runs is a dropped test, unless its skip has a condition."""

import pytest

from readfirst.dropped_tests.project import ChangedFile, find_drops
from readfirst.quick.core.files import Files
from tests.checks.samples import FILE, FRUIT, SAMPLES, SUITE, suite
from tests.harness.client import play
from tests.harness.steps import Story, denied, read, write

PY, UNIT, TS, GO = "tests/test_cart.py", "checks.py", "src/cart.test.ts", "cart_test.go"
RUST, JAVA, CS, SPEC = "src/lib.rs", "CartTest.java", "CartTests.cs", "spec/cart_spec.rb"
MINI, PHP, SWIFT = "test/cart_test.rb", "tests/CartTest.php", "Tests/CartTests.swift"
PY_HEAD, PY_BODY = "async def test_second", "    assert total([]) == 0"
GO_BODY = "\ts.Zero(Total(nil))"


def drops(*changed):
    files = [ChangedFile(f"/srv/shop/{name}", old, new) for name, old, new in changed]
    return find_drops(files, "/srv/shop", Files())


def skipped(name, old, new):
    """How many of a sample's tests a replacement turns off. A ~ stands for the old text."""
    assert old in SAMPLES[name]
    found = drops((name, SAMPLES[name], SAMPLES[name].replace(old, new.replace("~", old), 1)))
    assert [drop for drop in found if drop.removed] == []
    return sum(len(drop.skipped) for drop in found)


@pytest.mark.parametrize(
    ("name", "old", "new", "count"),
    [
        (PY, PY_HEAD, "@pytest.mark.skip\n~", 1),
        (PY, PY_HEAD, "@pytest.mark.skip(\n    reason='flaky (on CI)'\n)\n@slow\n~", 1),
        (PY, PY_HEAD, "@pytest.mark.skipif(True, reason='later')\n~", 1),
        (PY, PY_BODY, "    '''Sums.'''\n    pytest.skip('later')\n~", 1),
        (PY, "import pytest", "~\npytestmark = pytest.mark.skip('later')", 3),
        (PY, "import pytest", "~\npytestmark = [pytest.mark.slow, pytest.mark.skip()]", 3),
        (PY, "import pytest", "~\npytestmark = [\n    mark.timeout(5),\n    mark.skip,\n]", 3),
        (UNIT, "class Cart", "@unittest.skip('later')\n~", 3),
        (UNIT, "        self.assertEqual", "        self.skipTest('later')\n~", 1),
        (TS, 'it("first', 'xit("first', 1),
        (TS, "it.each(", "it.skip.each(", 1),
        (TS, "describe(", "describe.skip(", 3),
        (TS, 'describe("cart"', "describe.skip(Cart.name", 3),
        (TS, "describe(", "test.describe.serial.skip(", 3),
        (TS, """isn't it", """, "~{ timeout: 5, skip: true }, ", 1),
        (TS, "it.each(", "it.only.each(", 2),
        (TS, 'it("first', 'it.only("first', 2),
        (TS, 'it("first', 'fit("first', 2),
        (TS, """isn't it", """, "~{ skip: true }, ", 1),
        (TS, "    expect(/", "    test.skip();\n~", 1),
        (GO, GO_BODY, '\ts.T().Skip("later")\n~', 1),
        (GO, "\tquote, source", "\tt.Parallel()\n\tt.SkipNow()\n~", 1),
        (RUST, "    async fn second", '    #[ignore = "slow"]\n~', 1),
        (RUST, "    #[test]\n", "    #[ignore]\n~", 1),
        (JAVA, "@Test public void testFirst", "@Disabled ~", 1),
        (JAVA, "class CartTest", '@Disabled("later")\n~', 3),
        ("CartTest.kt", "    fun second", "    @Ignore\n~", 1),
        (CS, "[Fact] public void First", '[Fact(Skip = "later")] public void First', 1),
        (CS, "    [TestCase(1)]", '    [Ignore("later")]\n~', 1),
        (CS, "[Fact] public", '[Fact(DisplayName = "a", Skip = "later")] public', 1),
        (CS, "[Fact] public", '[Fact(Skip = "later", Timeout = 5)] public', 1),
        (SPEC, "RSpec.describe", "RSpec.xdescribe", 3),
        (SPEC, "RSpec.describe Cart", "~, skip: true", 3),
        (MINI, "    assert_empty cart", "    skip\n~", 1),
        (SPEC, 'it "first', 'xit "first', 1),
        (SPEC, 'it "first', 'fit "first', 2),
        (MINI, "    assert_empty cart", '    skip "later"\n~', 1),
        (PHP, "{ total(); }", "{\n        $this->markTestSkipped('later');\n    }", 1),
        (SWIFT, "{ total() }", '{\n        throw XCTSkip("later")\n    }', 1),
        (SWIFT, '@Test("rows"', "~, .disabled()", 1),
        ("cart_test.cc", "Second", "DISABLED_~", 1),
    ],
)
def test_a_skip_drops_the_tests_that_it_turns_off(name, old, new, count):
    assert skipped(name, old, new) == count


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (PY, PY_HEAD, "@pytest.mark.skipif(os.name == 'nt', reason='links')\n~"),
        (PY, PY_HEAD, "@pytest.mark.skipif(True if WIN else False, reason='links')\n~"),
        (PY, "import pytest", "~\npytestmark = [pytest.mark.skip()] if WIN else []"),
        (PY, PY_HEAD, "@pytest.mark.xfail\n~"),
        (PY, PY_HEAD, "# @pytest.mark.skip\n~"),
        (PY, PY_BODY, "    if slow:\n        pytest.skip('slow')\n~"),
        (PY, PY_BODY, "    if ok():\n        return\n    pytest.skip('not here')\n~"),
        (PY, PY_BODY, "    pytest.importorskip('numpy')\n~"),
        (UNIT, "class Cart", "@unittest.skipUnless(linux, 'links')\n~"),
        (TS, 'it("first', 'it.skipIf(windows)("first'),
        (TS, "    expect(/", "    test.skip(isMobile, 'no hover');\n~"),
        (TS, "describe(", "describe.only("),
        (TS, 'it("first', ';(ci ? it.skip : it)("first'),
        (TS, 'it("first', ';(ci ? it : it.skip)("first'),
        (TS, 'it("first', ';(debug ? it.only : it)("first'),
        (TS, 'it("first', 'test.if(ci)("first'),
        (TS, 'it("first', 'itIf(ci)("first'),
        (TS, 'it("first', 'const itOnCi = ci ? it : it.skip;\n  itOnCi("first'),
        (TS, """isn't it", """, "~{ skip: true && ci }, "),
        (TS, "    expect(/", "    expect(context.only).toBe(1);\n~"),
        (TS, "    expect(/", "    const line = fit('linear', points);\n~"),
        (MINI, "    assert_empty cart", "    pending << job\n~"),
        (MINI, "    assert_empty cart", "    skip += 1\n~"),
        (MINI, "    assert_empty cart", "    fit('linear', points)\n~"),
        (SPEC, "RSpec.describe Cart", "~, skip: windows?"),
        (GO, GO_BODY, '\tif testing.Short() {\n\t\ts.T().Skip("slow")\n\t}\n~'),
        (GO, GO_BODY, "\treader.Skip(4)\n~"),
        (RUST, "    async fn second", "    #[cfg_attr(miri, ignore)]\n~"),
        (JAVA, "class CartTest", "@DisabledOnOs(WINDOWS)\n~"),
        (CS, "[Fact] public", '[Fact(Skip = "links", SkipWhen = nameof(Windows))] public'),
        (MINI, "    assert_empty cart", '    skip "links" if windows?\n~'),
        (SWIFT, '@Test("rows"', "~, .disabled(if: slow)"),
    ],
)
def test_a_test_that_may_still_run_is_not_dropped(name, old, new):
    assert skipped(name, old, new) == 0


def test_a_call_of_a_function_named_fit_is_no_test():
    text = "it('fits', () => {\n  %s\n})\n"
    assert drops((TS, text % "fit('linear', points)", text % "solve(points)")) == []


def test_new_tests_make_up_for_a_removal_but_not_for_a_skip():
    more = ("tests/test_more.py", None, suite("one", "two"))
    assert drops((FILE, SUITE, suite(*FRUIT[1:])), more) == []
    [drop] = drops((FILE, SUITE, f"@skip\n{SUITE}{suite('three')}"), more)
    assert (drop.count, drop.names) == (1, ["test_apple"])


@pytest.mark.parametrize(
    ("name", "old", "added", "names"),
    [
        (PY, "def test_a():\n    one()\n", "def test_a():\n    two()\n", ["test_a"]),
        (PY, "def test_a():\n    one()\n", "\ndef test_a():\n    one()\n", []),
        (PY, "class A:\n def test_a(s):\n  one()\n", " def test_a(s):\n  two()\n", ["test_a"]),
        (PY, "class A:\n def test_a(s):\n  one()\n", "class B:\n def test_a(s):\n  two()\n", []),
        (PY, "if a:\n def test_a():\n  one()\n", "else:\n def test_a():\n  two()\n", []),
        (PY, "def test_a():\n one()\n", "class B:\n def test_a(s):\n  two()\n", []),
        (MINI, "  def test_a\n    one\n  end\n", "  def test_a\n    two\n  end\n", ["test_a"]),
        (SPEC, "it 'a' do\n  one\nend\n", "it 'a' do\n  two\nend\n", []),
    ],
)
def test_a_later_function_of_the_same_name_stops_a_test(name, old, added, names):
    assert [each for drop in drops((name, old, old + added)) for each in drop.skipped] == names


def test_a_name_that_was_defined_twice_may_be_put_right():
    first, second = "def test_a():\n    one()\n", "def test_a():\n    two()\n"
    for fixed in (second, first + second.replace("_a", "_b"), first + second + suite("new")):
        assert drops((PY, first + second, fixed)) == []
    assert drops((PY, first + first, first + second)) == []


@pytest.mark.parametrize(("kept", "dropped"), [(4, 0), (1, 2)])
def test_tests_that_call_different_methods_may_become_rows(kept, dropped):
    methods = ["run_one", "run_all", "run_due", "run_late"]
    body = "    jobs = make_paused(2024)\n    {}\n    assert jobs.calls == 0\n"
    old = "".join(f"def test_{m}():\n{body.format(f'jobs.{m}()')}" for m in methods)
    new = f"@pytest.mark.parametrize('run', {methods[:kept]})\ndef test_paused(run):\n"
    found = drops((PY, old, new + body.format("getattr(jobs, run)()")))
    assert sum(drop.count for drop in found) == dropped


def test_a_word_that_another_test_has_gained_is_no_row():
    table = "@pytest.mark.parametrize('n', [1])\ndef test_n(n):\n    assert total(n){}\n"
    test = (
        "def test_{}():\n    s = log_in(user, site, role, team)\n    assert {}s.can_edit(doc){}\n"
    )
    old = table.format("") + test.format("ok", "", "") + test.format("denied", "not ", "")
    new = table.format(" is not None") + test.format("ok", "", " is True")
    assert [drop.names for drop in drops((PY, old, new))] == [["test_denied"]]


def test_a_test_that_never_ran_may_come_and_go():
    idle = f"@pytest.mark.skip\n{suite('later')}{SUITE}"
    assert drops((FILE, SUITE, idle)) == drops((FILE, idle, SUITE)) == []


def test_a_moved_file_drops_nothing_and_a_removed_one_all():
    assert drops((FILE, SUITE, None), ("tests/test_store.py", None, SUITE)) == []
    assert [drop.removed for drop in drops((FILE, SUITE, None))] == [8]


@pytest.mark.client
def test_a_write_that_skips_a_test_is_denied_once_and_one_with_a_condition_passes(sandbox):
    sandbox.readfirst("install")
    sometimes = write(FILE, f"@pytest.mark.skipif(WINDOWS, reason='links')\n{SUITE}")
    always = write(FILE, f"@pytest.mark.skip\n{SUITE}{suite('new')}")
    steps = [read(FILE), sometimes, denied(always, "1 of them from running"), always]
    play(sandbox, Story("", steps, {FILE: SUITE}))
