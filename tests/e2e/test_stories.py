"""Every story, on the real client. To add one, add it to a list in tests/stories."""

import json
import shutil

import pytest

from tests.harness.client import Run, prepare
from tests.harness.steps import Outside
from tests.stories import life, real_work, rule, shell

pytestmark = pytest.mark.client
STORIES = [*rule.STORIES, *shell.STORIES, *life.STORIES, *real_work.STORIES]
AUDITABLE = [story for story in STORIES if not story.beyond_audit]


def play(sandbox, story, **env):
    prepare(sandbox, story)
    if not (sandbox.base / "not-installed").exists():
        sandbox.readfirst("install")
    return Run(sandbox, story, env)


def warned_calls(transcript):
    """A call that is judged by its result is warned of after its message, under a hook's id."""
    latest = None
    for record in map(json.loads, transcript.read_bytes().splitlines()):
        if "toolUseResult" in record:
            latest = record["message"]["content"][0]["tool_use_id"]
        attachment = record.get("attachment", {})
        if attachment.get("type") == "hook_additional_context":
            if attachment["content"][0].startswith("readfirst: your command"):
                yield latest
            elif attachment["content"][0].startswith("readfirst: "):
                yield attachment["toolUseID"]


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.name)
def test_the_guard(sandbox, story):
    play(sandbox, story).check()


@pytest.mark.parametrize("story", AUDITABLE, ids=lambda story: story.name)
def test_the_audit_agrees_with_the_live_warnings(sandbox, story):
    run = play(sandbox, story, READFIRST_MODE="warn")
    transcripts = sandbox.home / ".claude" / "projects"
    warned = {call for path in transcripts.rglob("*.jsonl") for call in warned_calls(path)}
    found = sandbox.json("audit", transcripts)["blind_changes"]
    blind = {change["call"] for change in found if change["verdict"] == "blind"}

    made = {o.id: (n, o.use.arguments) for n, o in enumerate(run.outcomes, 1) if not o.failed}
    assert sorted(map(made.get, blind)) == sorted(map(made.get, warned & made.keys())), found
    first = next((o for o in run.outcomes if o.use.expect in ("denied", "asked")), None)
    assert first is None or first.id in warned

    # The audit takes a warning as evidence. Without one it may be unsure, but never wrong.
    for path in transcripts.rglob("*.jsonl"):
        path.write_bytes(path.read_bytes().replace(b'unseen\\"', b'masked\\"'))
    shutil.rmtree(sandbox.state)
    found = sandbox.json("audit", transcripts)["blind_changes"]
    assert "the guard warned of it" not in {change["reason"] for change in found}
    assert {change["call"] for change in found if change["verdict"] == "blind"} <= warned, found
    if not any(isinstance(step, Outside) for step in story.steps):  # which leaves no record
        # Nothing need show that a file which the shell overwrote had been there.
        by_file_tools = {o.id for o in run.outcomes if "command" not in o.use.arguments}
        assert warned & made.keys() & by_file_tools <= {change["call"] for change in found}, found
