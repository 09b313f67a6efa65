"""The PowerShell tool of the real client, with a real pwsh."""

from dataclasses import replace

import pytest

from tests.harness import client
from tests.harness.powershell import find_pwsh
from tests.harness.steps import Story, Use, read
from tests.stories.powershell import FILES, STORIES, pwsh

pytestmark = pytest.mark.client


@pytest.fixture
def play(sandbox):
    executable, env = find_pwsh()
    path = f"{sandbox.env['PATH']}:{executable.parent}"
    env |= {"PATH": path, "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}
    sandbox.readfirst("install")
    flags = ("--allowedTools", "PowerShell")
    return lambda story: client.play(sandbox, replace(story, flags=flags), env)


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.name)
def test_the_guard(play, story):
    play(story)


def test_a_loss_is_told_and_comes_back_with_undo(play, sandbox):
    run = play(Story("", [pwsh(r"Remove-Item .\sub -Recurse")], FILES))
    assert not (sandbox / "sub").exists()
    assert "discarded sub/a.py" in run.output
    sandbox.readfirst("undo")
    assert (sandbox / "sub/a.py").read_text() == FILES["sub/a.py"]


def test_the_audit_finds_a_blind_overwrite(play, sandbox):
    steps = [pwsh("Get-Content b.py"), pwsh("'x' > b.py"), pwsh("Set-Content a.py x")]
    play(Story("", steps, FILES, env={"READFIRST_MODE": "warn"}))
    changes = sandbox.json("audit")["blind_changes"]
    assert [(each["path"], each["tool"], each["verdict"]) for each in changes] == [
        (str(sandbox / "a.py"), "PowerShell", "blind"),
    ]


@pytest.mark.parametrize(
    ("shell", "command"), [("bash", "echo x >"), ("powershell", "Clear-Content")]
)
def test_a_skill_s_inline_command_is_judged_in_its_own_shell(play, sandbox, shell, command):
    header = f"---\ndescription: Resets.\nshell: {shell}\n---\n"
    sandbox.put(
        ".claude/skills/reset/SKILL.md", f"{header}!`{command} a.py`\n\n!`{command} b.py`\n"
    )
    run = play(Story("", [read("b.py"), Use("Skill", {"skill": "reset"})], FILES))
    assert "blocked by hook: readfirst: you have not read a.py" in run.output
    assert (sandbox / "a.py").read_text() == FILES["a.py"]
    assert (sandbox / "b.py").read_text() != FILES["b.py"]
