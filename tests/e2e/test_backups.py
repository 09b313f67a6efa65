"""Losses, their notices and their undoing, on the real client."""

import json
import re

import pytest

from tests.backup.agent import commit_files, tree
from tests.harness.client import play
from tests.harness.powershell import find_pwsh
from tests.harness.sandbox import ROOT
from tests.harness.steps import Restart, Story, Use, bash, read, write
from tests.stories.backups import COMMITTED, EVERYDAY, LOSSES, UNCOMMITTED, Case

pytestmark = pytest.mark.client


def prepare(sandbox, case):
    commit_files(sandbox, COMMITTED)
    for name, content in UNCOMMITTED.items():
        sandbox.put(name, content)
    sandbox.shell(case.setup)
    sandbox.readfirst("install")
    return Story(case.name, case.steps, flags=case.flags)


def told(sandbox, kind):
    """What hooks said to the user or to a model, by the transcripts."""
    transcripts = (sandbox.home / ".claude" / "projects").rglob("*.jsonl")
    records = [json.loads(line) for path in transcripts for line in path.read_bytes().splitlines()]
    attachments = [record.get("attachment", {}) for record in records]
    return ["".join(each["content"]) for each in attachments if each.get("type") == kind]


def work(sandbox):
    return tree(sandbox.base, skip=(".git", "home", "node_modules"))


@pytest.mark.parametrize("case", LOSSES, ids=lambda case: case.name)
def test_a_loss_is_told_and_the_exact_bytes_come_back(sandbox, case):
    story = prepare(sandbox, case)
    before = work(sandbox)
    play(sandbox, story)
    [notice] = told(sandbox, "hook_system_message")
    assert case.lost in notice
    assert notice.endswith("`readfirst undo` brings it back.")
    assert told(sandbox, "hook_additional_context") == [notice]
    sandbox.readfirst("undo")
    assert before.items() <= work(sandbox).items()


@pytest.mark.parametrize("case", EVERYDAY, ids=lambda case: case.name)
def test_everyday_work_gets_no_notice(sandbox, case):
    play(sandbox, prepare(sandbox, case))
    assert told(sandbox, "hook_system_message") + told(sandbox, "hook_additional_context") == []


@pytest.mark.parametrize(
    "command", [r"Remove-Item -Recurse notes, ..\other-project", "git restore ."]
)
def test_a_loss_in_powershell_comes_back(sandbox, command):
    pwsh, env = find_pwsh()
    steps = [Use("PowerShell", {"command": command})]
    story = prepare(sandbox, Case("", steps, flags=("--allowedTools", "PowerShell")))
    before = work(sandbox)
    path = f"{sandbox.env['PATH']}:{pwsh.parent}"
    play(sandbox, story, {**env, "PATH": path, "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"})
    [notice] = told(sandbox, "hook_system_message")
    assert f"`{command}` discarded" in notice
    assert work(sandbox) != before
    sandbox.readfirst("undo")
    assert work(sandbox) == before


def test_the_released_registration_gets_backups_too(sandbox):
    released = json.loads((ROOT / "tests/setup/settings-0.1.0.json").read_text())["hooks"]
    for [entry] in released.values():
        entry["hooks"][0]["command"] = "readfirst-hook"
    play(sandbox, Story("", [bash("rm notes.md")], files={"notes.md": "mine\n"}, hooks=released))
    assert len(told(sandbox, "hook_system_message")) == 1
    sandbox.readfirst("undo")
    assert (sandbox / "notes.md").read_text() == "mine\n"


def test_the_model_can_own_up_and_restore(sandbox):
    sandbox.readfirst("install")
    steps = [bash("rm notes.md"), bash("readfirst undo")]
    play(sandbox, Story("", steps, files={"notes.md": "mine\n"}))
    assert (sandbox / "notes.md").read_text() == "mine\n"
    assert len(told(sandbox, "hook_system_message")) == 1


def test_without_readfirst_the_client_s_checkpoints_give_exact_bytes(sandbox):
    old = b"def f():\r\n\treturn '\xc3\xa9'\r\n"
    steps = [read(), write(), bash("echo by shell >> a.py"), Restart(), bash("rm a.py")]
    env = {"CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING": "1"}
    play(sandbox, Story("", steps, files={"a.py": old}, env=env))
    listed = re.findall(r"(--call=\S+) .* (\w+): ", sandbox.readfirst("recover", "a.py").out)
    assert [(source, sandbox.readfirst("recover", call).stdout) for call, source in listed] == [
        ("checkpoint", old),
        ("checkpoint", b"replaced\nby shell\n"),
        ("transcript", b"replaced\n"),
    ]
