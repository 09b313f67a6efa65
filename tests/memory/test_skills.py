"""The skills, on the real client."""

import pytest

from tests.harness import client
from tests.harness.steps import Story, bash


@pytest.mark.client
@pytest.mark.parametrize(
    ("skill", "title", "command", "output"),
    [
        ("/tidy", "# Tidy memory", "readfirst memory", "1 note: no duplicates"),
        ("/wrap", "# Wrap up", "echo '[]' | readfirst dedup", "[]"),
    ],
)
def test_an_installed_skill_runs_and_is_no_part_of_memory(
    sandbox, requests, skill, title, command, output
):
    sandbox.readfirst("install")
    sandbox.put(".claude/memory/icons.md", "Icons come from Figma.")
    run = client.play(sandbox, Story("", [bash(command)], prompt=skill))
    assert title in requests[0]
    assert output in run.outcomes[0].text
