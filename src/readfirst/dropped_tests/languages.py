"""How tests look in each language, and a quick guess at whether a file has any."""

from dataclasses import dataclass

# What is never closed runs to the end of the line or the text, so that no search starts over.
_DOUBLE, _SINGLE = r'"(?:\\.|[^"\\\n])*+"?', r"'(?:\\.|[^'\\\n])*+'?"
_TO_STAR_SLASH = r"[\s\S]*?(?:\*/|\Z)"
_TO_END_MARK = r".*\n(?:.*\n)*?(?:[ \t]*(?P=end)\b|.*\Z)"  # of a heredoc
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^'\\\n])'"
_TRIPLE = r'"""[\s\S]*?"""'
_SLASHES = rf"//.*|/\*{_TO_STAR_SLASH}"
_QUOTED = r"""(?P<quote>["'`])(?P<title>[^"'`]*)(?P=quote)"""
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*+\)"
_ATTRIBUTE = r"(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*+\]"  # the rest of one in square brackets
# From an annotation to the name of its method, past any other annotations.
_METHOD = (
    rf"(?>@[\w.]+\s*(?:{_BRACKETS})?|\[{_ATTRIBUTE}|\s+|\w+|[^(){{}};@$\[]){{0,200}}?"
    r"(?P<name>\w++|`[^`\n]++`)\s*+(?:<[\w\s,']*>)?\("
)
_MODIFIERS = "only|skip|concurrent|sequential|serial|failing|fails|fixme"
_TABLES = "each|for|if|skipIf|runIf|todoIf|failingIf"  # these take an argument before the title
_JS_BLOCK = (
    r"(?<![\w.$])(?:it|test|specify|describe|context|suite)"
    r"(?:\.(?:describe|concurrent|sequential|serial|parallel))*"
)
_JS_STRING = r"""["'`]_*+["'`]"""
_JS_BODY = r"\s*,\s*(?:\w+\(\s*)?(?:async\b|function\b|(?:\([^()]*\)|\w+)\s*=>)"
# What follows the name of a test or a group. A condition, which could stand here too, has no body.
_JS_TITLE = rf"(?:\.concurrent)?(?:\.each\b|\s*\(\s*(?:{_JS_STRING}|[\w.$]++{_JS_BODY}))"
_JS_TITLE_AND_BODY = rf"(?:\.each\b|\s*\(\s*(?:{_JS_STRING}|[\w.$]++){_JS_BODY})"
_RUBY_START = r"(?m:^)[ \t]*+(?:RSpec\.)?"
_RUBY_HAS_BODY = r"(?=.*(?:\bdo\b|\{))"
_RUBY_BLOCK = r"(?:it|specify|scenario|describe|context|feature)\b"
_PYTEST_SKIP = (
    r"(?:skip\b|skip[iI]f\(\s*True\s*[,)]|skipUnless\(\s*False\s*[,)]|xfail\([^()]*run=False)"
)
ANNOTATION = rf"@[\w.]+(?:{_BRACKETS})?|#?\[{_ATTRIBUTE}"
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "e2e", "testing"}
_FRAMEWORKS = (
    "TestCase",
    "import pytest",
    "describe(",
    "vitest",
    "node:test",
    "RSpec",
    "XCTest",
    "@Test",
)


@dataclass(frozen=True)
class Language:
    """The patterns of one language. All but the literals' are matched once those are blanked."""

    hints: str  # a file with tests has one of these, between the bars, at the start of a word
    test: str
    strings: str
    comments: str = _SLASHES
    needs_test_file: bool = False  # because ordinary code can look like a test
    redefines: bool = False  # a function silently replaces an earlier one of its name
    skip_mark: str = ""  # turns off the test or the group that it stands before
    skip_call: str = ""  # a statement that ends its test
    skip_file: str = ""  # turns off the whole file
    focus_mark: str = ""  # turns off all but the test or the group that it starts


_TABLE = {
    "py": Language(
        "def test",
        r"(?P<fixture>@[\w.]*fixture\b[\s\S]{0,1000}?\bdef )|\bdef (?P<name>test\w*)\s*[(\[]",
        rf'''"""(?:\\[\s\S]|[^\\])*?"""|\'\'\'(?:\\[\s\S]|[^\\])*?\'\'\'|{_DOUBLE}|{_SINGLE}''',
        comments="#.*",
        needs_test_file=True,
        redefines=True,
        skip_mark=rf"@(?:\w+\.)*{_PYTEST_SKIP}",
        skip_call=r"pytest\.(?:skip|xfail)\(|self\.skipTest\(|raise (?:unittest\.)?SkipTest\b",
        skip_file=rf"(?m:^)(?:pytest\.skip\(|pytestmark *= *[\[(]?\s*"
        rf"(?:[\w.]++(?:{_BRACKETS})?,\s*)*(?:pytest\.)?mark\.{_PYTEST_SKIP}(?!.*\bif\b))",
    ),
    "js jsx mjs cjs ts tsx mts cts": Language(
        "it(|test(|xit(|fit(|xtest(|specify(|Deno.test(|it)(|test)(|describe(|"
        + "|".join(f"it.{word}|test.{word}" for word in f"{_MODIFIERS}|{_TABLES}".split("|")),
        # A project may name its own, as in `const itOnLinux = isLinux ? it : it.skip`.
        r"(?<![\w.$])(?:x?it|x?test|specify|Deno\.test"
        rf"|(?:fit|(?:it|test)[A-Z]\w*+|maybe\w*+)(?=(?:{_BRACKETS})?{_JS_TITLE_AND_BODY}))"
        rf"(?:\.(?:{_MODIFIERS})"
        rf"|\.(?:{_TABLES})(?:<[^()]*>)?\s*(?:{_BRACKETS}|`[^`]*`))*"
        # The bracket is that of `itIf(ci)(…)`, or closes a choice: `(ci ? it.skip : it)(…)`.
        rf"(?:{_BRACKETS}|\s*\))??\s*\(\s*{_QUOTED}",
        rf"`(?:\\[\s\S]|\$\{{(?:[^`{{}}]|`[^`]*`)*+\}}|[^`\\])*+`|{_DOUBLE}|{_SINGLE}"
        r"|(?:(?<=[(,=:\[!])|(?<=[,=:&|] ))/(?![/*])"  # a regular expression, up to its end
        r"(?:\\.|\[(?:\\.|[^\]\\\n]){0,99}+\]|[^/\\\n\[])++/",
        needs_test_file=True,
        skip_mark=rf"{_JS_BLOCK}\.(?:skip|fixme){_JS_TITLE}"
        rf"|(?<![\w.$])x(?:it|test|describe|context){_JS_TITLE}"
        rf"|{_JS_BLOCK}(?:\.skipIf\(true\)|\(\s*{_JS_STRING},\s*"
        rf"\{{(?:[^{{}}]*,)?\s*skip:\s*(?:true|{_JS_STRING})\s*[,}}])",
        skip_call=r"""(?:this|t|ctx|test)\.(?:skip|fixme)\((?:\)|["'`]_*.\)|true[,)])""",
        focus_mark=rf"{_JS_BLOCK}\.only(?:\.\w+)*\s*[(`<]"
        rf"|(?<![\w.$])f(?:it|describe){_JS_TITLE_AND_BODY}",
    ),
    "go": Language(
        "Test|func Fuzz|func Example|func Benchmark",
        r"func (?:\([^()]*\) (?=Test))?(?!TestMain\()"
        r"(?P<name>(?:Test|Fuzz|Example|Benchmark)(?![a-z])\w*)\(",
        rf"`[^`]*`|{_DOUBLE}|{_CHARACTER}",
        needs_test_file=True,
        skip_call=r"(?:[tbf]|tb|\w+\.T\(\))\.Skip(?:f|Now)?\(",
    ),
    "rs": Language(
        "#[test|test]|test(flavor|#[rstest",
        rf"#\[(?:\w+::)*(?:test|rstest|test_case)\b{_ATTRIBUTE}{_METHOD}",
        rf"""\bb?r(?P<hashes>#*)"[\s\S]*?(?:"(?P=hashes)|\Z)|"(?:\\[\s\S]|[^"\\])*+"?|{_CHARACTER}""",
        skip_mark=r"#\[ignore\b",
    ),
    "java kt": Language(
        "@Test|@ParameterizedTest|@RepeatedTest|@org.junit|@kotlin.test|junit.framework",
        r"@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"
        rf"\s*+(?:{_BRACKETS})?+{_METHOD}|public void (?P<title>test\w*)\(\)",
        rf"{_TRIPLE}|`[^`\n]*`|{_DOUBLE}|{_CHARACTER}",
        skip_mark=r"@(?:\w+\.)*(?:Disabled\b|Ignore\b|Test\([^()]*\benabled\s*=\s*false)",
        skip_call=r"(?:\w+\.)?assume(?:True\(false|False\(true)[,)]",
    ),
    "cs": Language(
        "[Fact|[Theory|[Test|[DataTestMethod|Xunit|NUnit",
        r"\[(?:[\w.]+,\s*)*(?:\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|(?:Data)?TestMethod)"
        rf"(?=[\](,]){_ATTRIBUTE}{_METHOD}",
        rf'{_TRIPLE}|@\$?"(?:[^"]|"")*"|{_DOUBLE}|{_CHARACTER}',
        skip_mark=r"\[(?:\w+,\s*)*(?:Ignore\b|\w*(?:Fact|Theory)\("
        r"(?![^\[\]]*(?:\?|\bSkipWhen|\bSkipUnless))[^\[\]]*?\bSkip\s*=(?!\s*null\b))",
        skip_call=r"Assert\.(?:Ignore|Inconclusive|Skip)\(",
    ),
    "rb": Language(
        "it |it(|it{|specify|scenario|test |test(|def test_",
        rf"(?m:^)[ \t]*+(?:def (?P<name>test_\w*)"
        rf"|(?:x?it|fit{_RUBY_HAS_BODY}|specify|scenario|test)"
        rf"(?:[ (]\s*{_QUOTED}| ?\{{| do\b))",
        rf"<<[~-]?['\"]?(?P<end>[A-Z][A-Z_\d]*+){_TO_END_MARK}|{_DOUBLE}|{_SINGLE}",
        comments=r"#.*|(?m:^)=begin[\s\S]*?(?:\n=end|\Z)",
        needs_test_file=True,
        redefines=True,
        skip_mark=rf"{_RUBY_START}(?:x{_RUBY_BLOCK}"
        rf"|{_RUBY_BLOCK}.*, (?::skip\b|skip: (?:true|['\"]_*+.)(?! *(?:[&|?]|if\b))))",
        skip_call=r"""(?:skip|pending)(?= *(?:\r?\n|\Z)|\(| +(?:["'\w]|%\S|<_))"""
        r"(?!.*\b(?:if|unless)\b)",
        focus_mark=rf"{_RUBY_START}f{_RUBY_BLOCK}[ (]+['\"A-Z]{_RUBY_HAS_BODY}",
    ),
    "php": Language(
        "function test|@test|#[Test|it(|test(",
        r"(?:(?:/_+/|#\[(?:[\w\\]*\\)?Test\])[^{};]{0,500}?function "
        r"|function (?=test))(?P<name>\w+)"
        rf"|(?m:^)[ \t]*(?:it|test)\(\s*{_QUOTED}",
        # A comment with @test is taken for a string, so the pattern above finds it as /___/.
        rf"/\*{_TO_STAR_SLASH}|<<<['\"]?(?P<end>\w++){_TO_END_MARK}"
        r"""|"(?:\\[\s\S]|[^"\\])*+"?|'(?:\\[\s\S]|[^'\\])*+'?""",
        comments=rf"//.*|#(?!\[).*|/\*(?!\*(?:[^*]|\*(?!/))*@test\b){_TO_STAR_SLASH}",
        needs_test_file=True,
        skip_call=r"(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\("
        r"""|\}\)->(?:skip|todo)\([)'"]""",
    ),
    "swift": Language(
        "func test|@Test",
        rf"@Test\b\s*+(?:{_BRACKETS})?+{_METHOD}|(?<!private )func (?P<title>test\w*)\(\)",
        rf'{_TRIPLE}|#".*?(?:"#|\n)|{_DOUBLE}',
        needs_test_file=True,
        skip_mark=r'@(?:Test|Suite)\([^()]*\.disabled\([)"]',
        skip_call=r"throw XCTSkip\(",
    ),
    "cc cpp cxx c mm cu": Language(
        "TEST(|TEST (|TEST_F|TEST_P|TYPED_TEST",
        r"(?m:^)[ \t]*(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*\w+\s*,\s*"
        r"(?:DISABLED_)?(?P<name>\w+)\s*\)",
        rf'\bR"(?P<end>\w*)\([\s\S]*?(?:\)(?P=end)"|\Z)|{_DOUBLE}|{_CHARACTER}',
        comments=rf"{_SLASHES}|#if 0\b[\s\S]*?(?:#endif|#else|\Z)",
        skip_mark=r"\b(?:TYPED_)?TEST(?:_[FP])?\s*\([^()]*\bDISABLED_",
        skip_call=r"GTEST_SKIP\(",
    ),
}
_LANGUAGES = {suffix: row for suffixes, row in _TABLE.items() for suffix in suffixes.split()}


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(path.rpartition(".")[2].lower())


def is_named_as_test(path: str) -> bool:
    *folders, name = path.replace("\\", "/").split("/")
    if name.endswith(".go"):
        return name.endswith("_test.go")
    words = name.lower().replace("_", ".").replace("-", ".").split(".")
    if name.lower().startswith("test") or "Test" in name:
        return True
    return not _TEST_FOLDERS.isdisjoint(words + folders[-4:]) or "cy" in words


def subject_of(path: str) -> str:
    """Give the name of the source file that a test file is named after, as `cart.py`."""
    stem, dot, suffix = path.replace("\\", "/").rpartition("/")[2].rpartition(".")
    for ending in ("_test", ".test", "_spec", ".spec", "Tests", "Test"):
        stem = stem.removesuffix(ending)
    return stem.removeprefix("test_") + dot + suffix


def may_hold_tests(path: str, text: str) -> bool:
    """Tell quickly whether `cases.find_tests` could find anything."""
    language = language_of(path)
    if language is None:
        return False
    if language.needs_test_file and not (
        is_named_as_test(path) or any(s in text for s in _FRAMEWORKS)
    ):
        return False
    return any(_starts_a_word(hint, text) for hint in language.hints.split("|"))


def _starts_a_word(hint: str, text: str) -> bool:
    start = text.find(hint)
    while start > 0 and (text[start - 1].isalnum() or text[start - 1] in "._"):
        start = text.find(hint, start + 1)
    return start >= 0
