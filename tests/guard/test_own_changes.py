"""What stays seen, and what does not, when commands and the user change a file."""

import pytest

from tests.harness.steps import bash, edit, lines, read, write
from tests.stories.real_work import BUNDLE, COMMIT
from tests.stories.shell import GIT

pytestmark = pytest.mark.posix
REWORD = "python3 -c \"t = open('a.py').read(); open('a.py', 'w').write(t.replace('3 ends', '3'))\""
OVERWRITE = bash("echo x > a.py")


@pytest.fixture(autouse=True)
def repository(session, sandbox):
    sandbox.put("b.py", lines(9, "b"))
    sandbox.shell(GIT)


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        (REWORD, "passes"),
        (f"{REWORD} && {COMMIT}", "passes"),
        ("python3 -c \"open('a.py', 'a').write('added = 1')\"", "passes"),
        ("echo 'added = 1' >> a.py", "passes"),
        ("cat b.py >> a.py", "deny"),
        ("cat b.py >> a.py && rm b.py", "deny"),
        ("python3 -c \"open('a.py', 'a').write(open('b.py').read())\"", "deny"),
        ("tar cf ../t.tar --transform s/b/a/ b.py && tar xf ../t.tar", "deny"),
    ],
)
def test_a_full_file_stays_so_unless_unseen_text_comes_in(session, command, outcome):
    assert session.all(read(), bash(command), OVERWRITE) == ["passes", "passes", outcome]


@pytest.mark.parametrize(
    "command",
    [
        "python3 -c \"open('new.py', 'w').write(open('b.py').read()[9:])\"",
        'perl -e \'open F, ">", "new.py"; print F 6 * 7\'',
    ],
)
@pytest.mark.parametrize(("added", "outcome"), [("", "passes"), ("\nmine = 1\n", "deny")])
def test_what_typed_code_wrote_is_the_agent_s_until_the_user_adds_to_it(
    session, sandbox, command, added, outcome
):
    sandbox.put("format.sh", "echo footer >> new.py\n")
    session.all(bash(command), bash("sh format.sh"))
    sandbox.put("new.py", (sandbox / "new.py").read_text() + added)
    assert session.do(bash("echo x > new.py")) == outcome


def test_seen_text_may_come_in(session):
    session.all(read(), read("b.py"), bash("cat b.py >> a.py && rm b.py"))
    assert session.do(OVERWRITE) == "passes"


@pytest.mark.parametrize(
    "damage", [[bash("sed -i.bak s/line/L/ a.py")], [bash("cp a.py a.py.bak"), edit("line 3 ends")]]
)
def test_a_backup_may_be_restored_after_a_compaction(session, damage):
    session.all(read(), *damage)
    session.compact()
    assert session.all(bash("cp b.py a.py"), bash("mv a.py.bak a.py")) == ["deny", "passes"]


@pytest.mark.parametrize(
    ("now", "outcome"),
    [
        ("a:\n  public: false\nb:\n  public: true\n", "deny"),
        ("b:\n  public: false\na:\n  public: true\n", "passes"),
        ("a:\n  public: true\nb:\n", "passes"),
    ],
)
def test_values_that_changed_places_are_unseen(session, sandbox, now, outcome):
    sandbox.put("a.py", "a:\n  public: true\nb:\n  public: false\n")
    session.do(read())
    sandbox.put("a.py", now)
    assert session.do(OVERWRITE) == outcome


def test_views_add_up_in_any_order(session):
    assert session.all(bash("tail -20 a.py; head -20 a.py"), write()) == ["passes"] * 2


def test_a_line_that_the_agent_typed_into_a_script_may_be_edited(session):
    session.do(bash("python3 - <<'E'\nopen('a.py', 'a').write('one = 1\\ntwo = 2\\n')\nE"))
    assert session.all(edit("line 3 ends"), edit("two = 2")) == ["deny", "passes"]


def test_a_search_is_view_enough_to_change_minified_code_in_place(session, sandbox):
    sandbox.put("a.py", BUNDLE)
    change = bash("sed -i s/v777=/w777=/ a.py")
    assert session.all(change, bash("grep -o v777= a.py"), change) == ["deny", "passes", "passes"]


def test_a_file_that_is_rewritten_after_each_read_is_for_the_user_to_decide(session, sandbox):
    outcomes = []
    for number in range(3):
        sandbox.put("a.py", f"state {number}\n")
        outcomes += session.all(OVERWRITE, read())[:1]
    assert outcomes == ["deny", "deny", "ask"]
