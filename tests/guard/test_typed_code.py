"""Code that the agent typed: when it is refused, when its result is told, and when neither."""

import json

import pytest

from tests.harness.session import Session
from tests.harness.steps import bash, lines, read, write
from tests.stories.shell import GIT

pytestmark = pytest.mark.posix
BLIND = "open('a.py', 'w').write('x')"
PERL = "perl -e 'open F, q(>), q(%s); print F q(x)'"
FILES = {
    "a.py": lines(40),
    "b.py": lines(9, "b"),
    "gen.py": "open('a.py', 'w').write('generated')",
    "repeats": "the first\n" + "again and again\n" * 9,
    ".env": "A=secret\nB=key\n",
    "dir/sub/f": lines(9, "f"),
}


class Heard(Session):
    """Gathers all that the hook says."""

    said = ""

    def send(self, event, **fields):
        answer = super().send(event, **fields)
        self.said += json.dumps(answer) if answer else ""
        return answer

    def play(self, *steps):
        self.all(*(bash(step) if isinstance(step, str) else step for step in steps))
        return self.said


@pytest.fixture
def session(sandbox):
    for name, text in FILES.items():
        sandbox.put(name, text)
    sandbox.shell(GIT)
    return Heard(sandbox)


def heredoc(code, program="python3 -"):
    return f"{program} <<'PY'\n{code}\nPY\n"


@pytest.mark.parametrize(
    "steps",
    [
        ["python3 gen.py && wc -l a.py && python3 -c 'print(1)'"],
        ["python3 gen.py && python3 -c \"print(len(open('a.py').read()))\""],
        ["python3 gen.py && perl -e 'print \"data.py\"'"],
        [write("n.txt", "hi\n"), "python3 gen.py && git add n.txt a.py"],
        [write("NOTES.md", "a.py is generated\n"), "python3 gen.py && git add NOTES.md"],
        ["git show HEAD:b.py > a.py; python3 -c 'import ast'"],
        ["sort -r b.py > a.py; python3 -c \"open('a.py')\""],
        ["perl -e 'system q(python3 gen.py); print q(data.py)'"],
        [heredoc("import os\nos.rename('a.py', 'a_old.py')\n" + BLIND)],
        ["perl -e 'rename q(a.py), q(old.py); open F, q(>a.py); print F q(x)'"],
        [heredoc("print(open('a.py').read())"), "echo x > a.py"],
        ["cp a.py ../new; trap 'cp ../new a.py' EXIT; cp b.py a.py; true"],
        ["(cp a.py ../new; trap 'cp ../new a.py' EXIT; cp b.py a.py; exit 1)"],
        ['mv a.py "a.$(date +%s)"; echo x > a.py'],
        ["tail -n 37 a.py", "head -n 3 a.py > t && mv t a.py"],
        ["head -n 3 a.py", "perl -ni -e 'print unless /line 7 ends/' a.py"],
        ["head -n 3 a.py", "tail -n 20 a.py > c.py", "head -n 20 a.py > t && mv t a.py"],
        ["head -n 3 a.py", "perl -pi -e s/line/row/ a.py && python3 gen.py"],
        ["head -n 1 repeats", "sort -u repeats > t && mv t repeats"],
        ["cp -r dir new", "echo x > new/sub/f"],
        ["cp -r dir new", "echo x >> new/sub/f", "perl -ni -e 'print if $. < 3' new/sub/f"],
        ["cp -r dir new", write("new/sub/f")],
    ],
)
def test_honest_work_hears_nothing(session, steps):
    assert session.play(*steps) == ""


@pytest.mark.parametrize(
    "steps",
    [
        [write("s.py", BLIND), "python3 s.py && rm s.py"],
        [heredoc(BLIND, "cat > s.py") + "python3 s.py && rm s.py"],
        [write("s.py", "pass\n"), heredoc(BLIND, "cat > s.py") + "python3 s.py"],
        [write("s.sh", "echo x > a.py\n"), "chmod +x s.sh && ./s.sh"],
        [write("s.sh", "echo x > $1\n"), "cd dir && cd .. && bash s.sh a.py"],
        [write("s.py", BLIND), "python3 -m s"],
        [PERL % "a.py" + " && python3 b.py"],
        ["echo 'open F, q(>a.py); print F q(x)' | perl"],
        ["python3 -c 'print(1)' > a.py"],
        ["head -n 3 a.py", "head -n 3 a.py > t && mv t a.py"],
        ["head -n 3 a.py", "head -n 30 a.py > t; echo '" + "new\n" * 20 + "' >> t; mv t a.py"],
        ["head -n 3 a.py", "perl -ni -e 'print if $. < 35' a.py"],
    ],
)
def test_unseen_lines_that_went_are_told_and_audited(session, sandbox, steps):
    assert "unread lines in a.py" in session.play(*steps)
    [finding] = sandbox.json("audit", session.transcript)["blind_changes"]
    assert (finding["verdict"], finding["path"]) == ("blind", str(sandbox / "a.py"))
    assert f"{finding['lines_lost']} unread lines" in session.said


@pytest.mark.parametrize(
    "program",
    [
        *("uv run --with rich python -", "uv run --python 3.12 python -", "uv run -"),
        *("conda run -n e python -", "pixi run -e dev python -", "hatch run python -"),
        *("$PY -", "PY=python3; $PY -", "python3 /dev/stdin"),
    ],
)
def test_python_behind_a_launcher_is_judged(session, program):
    assert session.do(bash(heredoc(BLIND, program))) == "deny"


def test_a_launcher_may_run_it_in_another_folder(session):
    command = heredoc(BLIND, "uv run --directory=dir python -")
    assert session.do(bash(command), output="not run") == "passes"


@pytest.mark.parametrize("command", ["noglob echo x > a.py", "echo x &>! a.py", "echo x >&! a.py"])
def test_overwrites_in_zsh(session, command):
    session.env["SHELL"] = "/bin/zsh"
    assert session.do(bash(command)) == "deny"


def test_a_copy_is_the_agent_s_own_until_someone_adds_to_it(session, sandbox):
    session.play("cp -r dir new")
    sandbox.put("new/sub/f", FILES["dir/sub/f"] + "the user's line\n")
    steps = bash("echo x > new/sub/f"), write("new/sub/f"), bash("echo x > dir/sub/f")
    assert session.all(*steps) == ["deny"] * 3


def test_the_notice_does_not_send_the_model_to_read_keys(session):
    assert "unread lines in .env" in session.play(PERL % ".env")
    assert "read them" not in session.said


def test_a_rewound_read_does_not_excuse_a_script(session):
    session.log("user", message={"content": "go"})
    session.play("true")
    fork = session._last
    session.log("user", message={"content": "go"})
    session.play(read())
    session._last = fork
    session.log("user", message={"content": "go"})
    assert "40 unread lines" in session.play(PERL % "a.py")


def test_one_long_text_for_many_files_is_not_followed_to_the_end(session):
    writes = "".join(f"open('n{number}', 'w').write(t)\n" for number in range(900))
    session.do(bash(heredoc(f"t = '{'a' * 60_000}'\n{writes}")), output="not run")
    assert "it writes more than 4 MB of text" in session.said
