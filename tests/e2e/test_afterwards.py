"""What happens once a session of the real client is over: dedup, audit and recover."""

import json
import shutil

import pytest

from tests.harness import client
from tests.harness.sandbox import ROOT
from tests.harness.session import Session
from tests.harness.steps import Outside, Story, bash, lines, read, write

pytestmark = pytest.mark.client
LONG = lines(3000, "é" * 9)


def play(sandbox, steps, files=None):
    return client.play(sandbox, Story("", steps, files or {}))


def test_wrap_output_is_merged_and_the_next_session_is_told_once(sandbox):
    shutil.copytree(ROOT / "examples/memory", sandbox / ".claude/memory")
    sandbox.readfirst("install")
    folder = '.claude/state/sessions/"$(ls "$XDG_STATE_HOME"/readfirst/sessions)"'
    wrap = Outside(f"mkdir -p {folder} && cp '{ROOT}'/examples/wrap/* {folder}")
    session = play(sandbox, [wrap, bash("true")]).session
    merged = sandbox / ".claude/state/sessions" / session / "candidates.merged.json"
    assert {each["overlap_band"] for each in json.loads(merged.read_bytes())} == {
        *("High", "Moderate", "Low", "unknown")
    }
    person = Session(sandbox)
    assert "readfirst: wrap left 6 memory" in person.send("SessionStart")["systemMessage"]
    assert person.send("SessionStart") == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("def test():\n\tassert 1  \n\n", "gone\n", id="small"),
        pytest.param(LONG, "gone\n", id="3,000 lines"),
        pytest.param(LONG + "\n  \\ no newline\f\u2028.", "", id="emptied"),
        pytest.param(
            LONG, LONG.replace(" 9 ends", "").replace(" 2000 ", "\n")[:-9], id="mostly kept"
        ),
    ],
)
def test_a_file_that_a_blind_write_wiped_is_reported_and_recovered(sandbox, old, new):
    play(sandbox, [write(content=new), read("b.py"), write("b.py")], {"a.py": old, "b.py": "b\n"})
    [change] = sandbox.json("audit")["blind_changes"]
    assert (change["path"], change["verdict"]) == (str(sandbox / "a.py"), "blind")
    assert change["recover"] in sandbox.readfirst("audit").out
    assert sandbox.shell(change["recover"]).stdout == old.encode()
    sandbox.readfirst("recover", "a.py", "--output", "old.py")
    assert (sandbox / "old.py").read_bytes() == old.encode()
