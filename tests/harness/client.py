"""Plays a story on the real client, with an empty environment, a scratch HOME and a dummy key."""

import json
import os
import shutil
from pathlib import Path

from tests.harness.model import Model
from tests.harness.steps import Restart

EXECUTABLE = Path(__file__).parent / "node_modules" / ".bin" / "claude"
FLAGS = ("--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits")
TOOLS = "Agent,Bash,Edit,Glob,Grep,NotebookEdit,Read,Skill,Write"


def missing():
    """Why the end-to-end tests cannot run here, if they cannot."""
    if os.name == "nt":
        return "the stories need a POSIX shell"
    if not EXECUTABLE.exists():
        node = "" if shutil.which("npm") else "install Node.js, then "
        return f"the real client is not installed: {node}run `npm install --prefix tests/harness`"
    return None


def command(sandbox, *arguments, env=None):
    quiet = dict.fromkeys(("DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"), "1")
    own = {"ANTHROPIC_API_KEY": "dummy", **quiet, **(env or {})}
    return sandbox.run(EXECUTABLE, *arguments, env=own)


def play(sandbox, story, env=None):
    prepare(sandbox, story)
    run = Run(sandbox, story, env)
    run.check()
    return run


def prepare(sandbox, story):
    for name, content in story.files.items():
        sandbox.put(name, content)
    if story.config:
        sandbox.put(".claude/readfirst.toml", story.config)
    if story.hooks:
        sandbox.put(".claude/settings.local.json", json.dumps({"hooks": story.hooks}))
    if story.setup:
        sandbox.shell(story.setup)


class Run:
    def __init__(self, sandbox, story, env=None):
        self.outcomes, self.output, self.session = [], "", None
        scenes = [(Restart(story.prompt), [])]
        for step in story.steps:
            if isinstance(step, Restart):
                scenes.append((step, []))
            else:
                scenes[-1][1].append(step)
        own = {name: value.format(home=sandbox.home) for name, value in story.env.items()}
        for start, steps in scenes:
            self._play(sandbox, story, start, steps, own | (env or {}))
        # With no user to answer it, a question looks like a denial to the model.
        logs = sandbox.state.rglob("denials.jsonl")
        denials = [json.loads(line) for log in logs for line in log.read_text().split("\n") if line]
        self.asked = {denial["call"] for denial in denials if denial["decision"] == "ask"}

    def _play(self, sandbox, story, start, steps, env):
        resume = ("--resume", self.session) if self.session else ()
        with Model(sandbox, steps) as model:
            options = ("--model", story.model, *FLAGS, "--allowedTools", TOOLS, *story.flags)
            arguments = ("-p", start.prompt, *options, *resume, *start.flags)
            done = command(sandbox, *arguments, env={**env, "ANTHROPIC_BASE_URL": model.url})
        assert done.returncode == 0, done.out[-2000:] + done.err
        assert not any(model.scripts.values()), "the client stopped before the script's end"
        self.session = json.loads(done.out.rstrip().rpartition("\n")[2])["session_id"]
        self.outcomes += model.outcomes.values()
        self.output += done.out

    @property
    def shown(self):
        """What hooks said that the client shows to the user."""
        records = [json.loads(line) for line in self.output.split("\n") if line]
        return "\n".join(r["content"] for r in records if r.get("subtype") == "informational")

    def check(self):
        """Every call came out as the story says, and no refused one changed a file."""
        for number, outcome in enumerate(self.outcomes, 1):
            use, text = outcome.use, outcome.text
            where = f"call {number}, {use.tool} {use.arguments}"[:300] + f": {str(text)[:600]}"
            assert text is not None, where
            if not outcome.failed:
                got = "passes"
            elif "readfirst" in text.replace("/readfirst", ""):
                got = "asked" if outcome.id in self.asked else "denied"
            else:
                got = "fails"
            assert (got, use.says in text) == (use.expect, True), where
            if got in ("denied", "asked"):
                assert outcome.files_before.items() <= outcome.files_after.items(), where
