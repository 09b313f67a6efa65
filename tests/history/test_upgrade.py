"""What release 0.2.0 stored opens whole. It was recorded with the project's path left out."""

import hashlib
import re
import shutil
from pathlib import Path

import pytest

from tests.history.agent import tree

pytestmark = pytest.mark.posix
RECORDED = Path(__file__).parent / "release-0.2.0"


def text(word):
    return "".join(f"{word} line {number}\n" for number in range(3))


@pytest.fixture
def upgraded(sandbox):
    """The agent removed first.md (undone since), second.md, third.md and, unfinished, fourth.md."""

    def signed(line):
        data = line[2].replace(b"PROJECT", bytes(sandbox.project))
        return hashlib.blake2b(data, digest_size=16).hexdigest().encode() + b" " + data

    store = shutil.copytree(
        RECORDED / "store", sandbox.state / "backups/v1/0", copy_function=shutil.copy
    )
    for path in (store / "project", store / "latest", *store.glob("[cr]*/*")):
        path.write_bytes(re.sub(rb"(?m)^(\w{32}) (.*)$", signed, path.read_bytes()))
    activity = (RECORDED / "activity.jsonl").read_text().replace("PROJECT", str(sandbox.project))
    sandbox.put(sandbox.state / "activity/0.jsonl", activity)
    sandbox.put("first.md", "rewritten since\n")
    sandbox.put("edited.md", text("edited") + "more\n")
    sandbox.put("test_a.py", "def test_one(): pass\n")
    return sandbox


@pytest.mark.parametrize(
    ("call", "name", "expected"),
    [
        ("toolu_02", "second.md", text("second")),
        ("toolu_03", "edited.md", text("edited")),
        ("toolu_06", "fourth.md", text("fourth")),
        ("after-toolu_02", "later.md", text("later")),
        ("tests-9546b293", "test_a.py", "def test_one(): pass\ndef test_two(): pass\n"),
    ],
)
def test_each_id_still_names_its_version(upgraded, call, name, expected):
    assert upgraded.readfirst("recover", name, f"--call={call}").out == expected
    upgraded.readfirst("undo", name, f"--call={call}")
    assert (upgraded / name).read_text() == expected


def test_undo_steps_back_through_the_losses_that_are_open(upgraded):
    assert len(upgraded.json("status", "--all")["losses"]) == 4
    names = [upgraded.readfirst("undo").out.split("\n")[1].strip() for _ in range(4)]
    assert names == ["fourth.md", "third.md", "test_a.py", "second.md"]
    assert "Nothing is left" in upgraded.readfirst("undo").out
    assert (upgraded / "first.md").read_text() == "rewritten since\n"


def test_the_hook_moves_it_and_drops_the_words_of_commands(upgraded, agent):
    agent.turn("touch a")
    assert not (upgraded.state / "backups/v1").exists()
    assert "fourth.md" in upgraded.readfirst("recover").out
    assert not any(b"SECRET" in data for _, data in tree(upgraded.state).values())
