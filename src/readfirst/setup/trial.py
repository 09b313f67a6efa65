"""Plays the client's part for a hook command, in a scratch project with scratch state."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from readfirst.client import payload
from readfirst.client.registration import HOOK, IGNORE_FAILURE, Handler
from readfirst.system.errors import UserError

NAME = "tests/test_api.py"
LINES = [f"def test_case_{number}(): ..." for number in range(1, 213)]


def own_hook() -> str:
    """The hook command that was installed together with this code."""
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    found = shutil.which(HOOK, path=os.pathsep.join(folders))
    if not found:
        raise UserError(f"{HOOK} is not in {folders[-1]}. Install the readfirst package again.")
    on_path = shutil.which(HOOK)  # the link that pipx or uv made outlives an upgrade
    return os.path.abspath(on_path if on_path and os.path.samefile(on_path, found) else found)


class Trial:
    def __init__(self, handler: Handler, folder: Path, real_project: Path) -> None:
        self.folder, self.file = folder, folder / "project" / NAME
        self.file.parent.mkdir(parents=True)
        self.file.write_text("\n".join(LINES) + "\n", encoding="utf-8")
        command = str(handler["command"]).removesuffix(IGNORE_FAILURE)
        command = command.replace("${CLAUDE_PROJECT_DIR}", str(real_project))
        command = command.replace("$CLAUDE_PROJECT_DIR", str(real_project))
        if "args" in handler:
            self.argv = [command, *map(str, handler["args"])]
        else:
            self.argv = shlex.split(command) if os.name == "nt" else ["/bin/sh", "-c", command]

    def write(self) -> str | None:
        """The reason why a Write of the file is refused, if it is."""
        return self._refusal("Write", {"file_path": str(self.file), "content": ""})

    def overwrite_from_shell(self) -> str | None:
        return self._refusal("Bash", {"command": f"echo > {NAME}"})

    def read(self, first: int, last: int) -> None:
        arguments = {"file_path": str(self.file), "offset": first, "limit": last - first + 1}
        output = "\n".join(f"{n}\t{LINES[n - 1]}" for n in range(first, last + 1))
        call = {"tool_name": "Read", "tool_input": arguments, "tool_response": output}
        self._send(payload.AFTER_MESSAGE, tool_calls=[call])

    def _refusal(self, tool: str, arguments: dict[str, str]) -> str | None:
        answer = self._send(payload.BEFORE_TOOL, tool_name=tool, tool_input=arguments)
        fields = answer.get("hookSpecificOutput", {})
        reason: str | None = fields.get("permissionDecisionReason")
        if fields.get("permissionDecision") == "ask":
            raise UserError(str(reason).removesuffix(". Run `readfirst doctor`."))
        return reason

    def _send(self, event: str, **fields: Any) -> dict[str, Any]:
        project = str(self.folder / "project")
        scratch = dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME", "LOCALAPPDATA"), self.folder)
        env = {**os.environ, **scratch, "CLAUDE_PROJECT_DIR": project, "READFIRST_MODE": ""}
        sent = {"hook_event_name": event, "session_id": "trial", "cwd": project, **fields}
        try:
            done = subprocess.run(
                self.argv,
                input=json.dumps(sent).encode(),
                env={name: str(value) for name, value in env.items()},
                capture_output=True,
                timeout=30,
            )
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise UserError(f"it exits with status {done.returncode} ({said})")
            return dict(json.loads(done.stdout or "{}"))
        except OSError as error:
            raise UserError(f"it cannot be started ({error.strerror})") from None
        except subprocess.TimeoutExpired:
            raise UserError("it gives no answer within 30 s") from None
        except (ValueError, TypeError):
            raise UserError("its answer is not a JSON object") from None


@contextmanager
def trial(handler: Handler, real_project: Path) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="readfirst-") as folder:
        yield Trial(handler, Path(folder).resolve(), real_project)


def fault(handler: Handler, project: Path, thorough: bool = False) -> str | None:
    """Why the command is no working guard, if it is not."""
    try:
        with trial(handler, project) as session:
            if not session.write():
                return "it lets a blind Write through"
            if thorough and not session.overwrite_from_shell():
                return "it lets a blind overwrite from the shell through"
    except UserError as error:
        return str(error)
    return None
