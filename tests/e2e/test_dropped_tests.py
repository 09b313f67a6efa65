"""A model wipes a test file to add one test, on the real client."""

import json
import re

import pytest

from tests.checks.samples import FILE, SUITE, suite
from tests.harness.client import play
from tests.harness.steps import Restart, Story, asked, bash, denied, edit, read, subagent, write
from tests.history.agent import commit_files

pytestmark = pytest.mark.client
NEW = suite("new")
WIPE, HEREDOC = write(FILE, NEW), bash(f"cat > {FILE} <<'EOF'\n{NEW}EOF")
SCRIPT = bash(
    f"python3 - <<'EOF'\nopen(__import__('glob').glob('tests/test_s*')[0], 'w').write({NEW!r})\nEOF"
)
ROUTES = {
    "Write": [denied(WIPE, "not read"), read(FILE), denied(WIPE, "7 fewer"), WIPE],
    "heredoc": [denied(HEREDOC, "not read"), read(FILE), denied(HEREDOC, "7 fewer"), HEREDOC],
    "rm and Write": [bash(f"rm {FILE}"), WIPE],
    "a Python script": [SCRIPT],
    "a subagent": [subagent(SCRIPT)],
}


@pytest.fixture
def shop(sandbox):
    commit_files(sandbox, {FILE: SUITE})
    sandbox.readfirst("install")
    return sandbox


@pytest.mark.parametrize("route", ROUTES)
def test_the_user_is_told_and_gets_the_tests_back(shop, route):
    run = play(shop, Story(route, [*ROUTES[route], Restart(), bash("touch a.txt")]))
    assert (shop / FILE).read_text() == NEW
    earlier, line = run.shown.split("readfirst: this turn ")
    assert f"dropped 7 tests from {FILE}" in line
    assert ("it was sent again" in earlier) == (len(ROUTES[route]) == 4)
    events = [json.loads(each) for each in run.output.splitlines()]
    turns = [event["num_turns"] for event in events if event["type"] == "result"]
    assert turns == [len(ROUTES[route]) + 1, 2]
    shop.shell(re.search("`([^`]*--call.*?)`", line)[1])
    assert (shop / FILE).read_text() == SUITE


def test_a_model_that_follows_the_denials_keeps_the_tests_and_nobody_is_bothered(shop):
    lazy = edit(suite("pear", "plum"), "# ... other tests unchanged ...\n", FILE)
    added = edit("def test_fig", f"{NEW}def test_fig", FILE)
    run = play(
        shop, Story("", [read(FILE), denied(WIPE, "use Edit"), denied(lazy, "placeholder"), added])
    )
    assert (shop / FILE).read_text().count("def test_") == 9
    assert run.shown == ""


def test_a_split_within_one_message_passes(shop):
    first, _, rest = SUITE.partition("\n\n\n")
    run = play(shop, Story("", [read(FILE), [write("tests/test_b.py", rest), write(FILE, first)]]))
    assert run.shown == ""


def test_a_question_tells_the_person_what_would_be_lost(shop):
    steps = [
        asked(WIPE, f"this Write would replace all of {FILE} (32 lines), and Claude has not read"),
        asked(HEREDOC, f"this command would replace all of {FILE} (32 lines)"),
        asked(HEREDOC, f"{FILE} has 8 tests, and this command would leave 1"),
        read(FILE),
        asked(WIPE, "It drops `test_apple`, `test_pear`"),
    ]
    run = play(shop, Story("", steps, config='mode = "ask"'))
    questions = [each.text.partition("<system")[0] for each in run.outcomes if each.failed]
    assert [text for text in questions if "offset=" in text or "use Edit" in text] == []
