"""An agent that sends the hook its payloads and really runs its calls, and a repository for it."""

import base64
import os
import stat
import uuid

from tests.harness.session import Session
from tests.harness.steps import Outside, bash

GIT_IDENTITY = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"


def prose(topic, count=40):
    """A text whose words and lines no other topic's text has."""
    return "".join(f"{topic}{n} means {topic}{n * 7}x\n" for n in range(count))


def program(command):
    """A tool whose command line says nothing of what it does."""
    return f"echo {base64.b64encode(command.encode()).decode()} | base64 -d | sh"


def stored(sandbox):
    return [path.read_bytes() for path in sandbox.state.glob("backups/*/*/blobs/*")]


def commit_files(sandbox, files):
    (sandbox.home / ".gitconfig").write_text(GIT_IDENTITY)
    for name, content in files.items():
        sandbox.put(name, content)
    sandbox.shell("git init -q && git add -A && git commit -qm start")


def tree(top, skip=(".git",)):
    """The mode and the bytes, or the target, of everything in a folder."""
    found = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in skip]
        for path in (os.path.join(folder, name) for name in (*names, *folders)):
            mode = os.lstat(path).st_mode
            if stat.S_ISLNK(mode):
                found[os.path.relpath(path, top)] = (mode, os.fsencode(os.readlink(path)))
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, top)] = (mode, file.read())
    return found


def _as_use(use):
    return bash(use) if isinstance(use, str) else use


class Agent:
    """The guard only warns, as if the agent had read whatever it was asked to."""

    def __init__(self, sandbox, name="", session="session-1", in_process=True):
        self.sandbox = sandbox
        self.session = Session(sandbox, session, in_process=in_process, keeps_transcript=False)
        self.session.env["READFIRST_MODE"] = "warn"
        self.identity = {"prompt_id": f"{session}-prompt"} | ({"agent_id": name} if name else {})
        self.told = []  # what the user heard before calls
        self.ids = []
        self._message = []

    def announce(self, use):
        use = _as_use(use)
        arguments = dict(use.arguments)
        if "file_path" in arguments:
            arguments["file_path"] = str(self.sandbox / arguments["file_path"])
        self.ids.append(f"toolu_{uuid.uuid4().hex[:24]}")
        call = {"tool_name": use.tool, "tool_input": arguments, "tool_use_id": self.ids[-1]}
        answer = self.session.send("PreToolUse", **call, **self.identity)
        self.told += [
            line for line in answer.get("systemMessage", "").split("\n") if "backup" in line
        ]
        self._message.append({**call, "tool_response": ""})
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def start(self, use):
        """Announce a call, which may be a bare command, and run it."""
        if isinstance(use, Outside):
            self.sandbox.shell(use.command)
            return
        use = _as_use(use)
        if use.tool == "Read":
            return
        self.announce(use)
        arguments = use.arguments
        if use.tool == "Bash":
            self.sandbox.run("bash", "-c", arguments["command"])
        elif use.tool == "Edit":
            old = (self.sandbox / arguments["file_path"]).read_text()
            new = old.replace(arguments["old_string"], arguments["new_string"])
            self.sandbox.put(arguments["file_path"], new)
        else:
            self.sandbox.put(arguments["file_path"], arguments["content"])

    def end_message(self):
        """The notices, one a line."""
        calls, self._message = self._message, []
        answer = self.session.send("PostToolBatch", tool_calls=calls, **self.identity)
        return answer.get("systemMessage", "")

    def message(self, *uses):
        for use in uses:
            self.start(use)
        return self.end_message()

    def each(self, *uses):
        """One message for each call. Returns all the notices."""
        return "\n".join(filter(None, [self.message(use) for use in uses]))

    def next_prompt(self):
        self.identity["prompt_id"] = str(uuid.uuid4())

    def stop(self, **fields):
        """End the turn. Returns the message that the user gets."""
        answer = self.session.send("Stop", **self.identity, **fields)
        assert answer.keys() <= {"systemMessage"}
        self.next_prompt()
        return answer.get("systemMessage", "")

    def turn(self, *uses):
        self.each(*uses)
        return self.stop()
