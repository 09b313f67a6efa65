"""What release 0.1.0 stored, as it stored it. Every later release must open all of this."""

import shutil

import pytest

from readfirst.quick.system.shims import fingerprint
from tests.harness.sandbox import ROOT
from tests.harness.session import Session
from tests.harness.steps import bash, edit, lines, read, write

RELEASED = ROOT / "tests/guard/release-0.1.0"
pytestmark = pytest.mark.posix


def source(name):
    return f"def {name}():\n\treturn 1\n\treturn 1\n" + lines(6, name)


@pytest.fixture
def resumed(sandbox):
    """The session that left the ledger. It has no transcript to fall back on."""
    for name in ("full", "partial", "denied", "compacted"):
        sandbox.put(f"{name}.py", source(name))
    sandbox.put("touched.py", source("touched").replace("def", "fn"))
    sandbox.put("copy.py", source("partial"))
    sandbox.put("made.txt", "1\n2\n3\n")
    folder = sandbox.state / "sessions/old/main"
    for log in (RELEASED / "ledger").rglob("*.jsonl"):
        name = log.name
        if log.parent.name == "files":  # which is named for the file's absolute path
            name = f"files/{fingerprint(str(sandbox / log.stem).casefold())}.jsonl"
        sandbox.put(folder / name, log.read_text().replace("PROJECT", str(sandbox.project)))
    return Session(sandbox, "old", keeps_transcript=False)


@pytest.mark.parametrize(
    ("use", "outcome"),
    [
        (write("full.py"), "passes"),
        (write("partial.py"), "deny"),
        (edit("partial 1 ends", path="partial.py"), "passes"),
        (edit("partial 5 ends", path="partial.py"), "deny"),
        (write("compacted.py"), "deny"),
        (edit("compacted 5 ends", path="compacted.py"), "passes"),
        (write("denied.py"), "deny"),
        (bash("sed -i s/fn/def/ touched.py"), "passes"),
        (bash("echo x > touched.py"), "deny"),
        (bash("echo x > made.txt"), "passes"),
        (bash("echo x > copy.py"), "passes"),
    ],
)
def test_its_ledger_gives_the_same_answers(resumed, use, outcome):
    assert resumed.do(use) == outcome


def test_new_views_add_to_its_ledger(resumed):
    assert resumed.all(read("partial.py", offset=5), write("partial.py")) == ["passes"] * 2


def test_status_shows_its_files_and_denials(resumed, sandbox):
    status = sandbox.json("status", "--session", "old")
    seen = {file["path"]: file["seen"] for file in status["files"]}
    assert (seen[str(sandbox / "full.py")], seen[str(sandbox / "partial.py")]) == (
        [[1, 9]],
        [[1, 4]],
    )
    assert [denial["path"] for denial in status["denials"]] == [str(sandbox / "denied.py")]


def test_its_config_holds(session, sandbox):
    shutil.copy(RELEASED / "readfirst.toml", sandbox.put(".claude/readfirst.toml", ""))
    sandbox.put("uv.lock", lines(3))
    assert session.all(write("uv.lock"), write()) == ["passes", "deny"]
    assert "systemMessage" not in session.answer
