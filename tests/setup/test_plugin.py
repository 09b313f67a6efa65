"""The plugin's files, and its two launchers on a machine without a Python that is new enough."""

import json
import os
import shutil
import sys

import pytest

from readfirst.client.registration import personal
from readfirst.quick.client.tools import FILE_TOOLS, SHELL_TOOLS
from tests.harness.powershell import find_pwsh
from tests.harness.sandbox import ROOT

COMMAND = (
    '${sh:-exec "$CLAUDE_PLUGIN_ROOT/hooks/readfirst-hook"}; '
    '. "${CLAUDE_PLUGIN_ROOT}/hooks/readfirst-hook.ps1"'
)


def test_the_plugin_has_the_registration_that_install_writes():
    extra = json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["hooks"]
    hooks = {}
    for name in ("hooks/hooks.json", extra):
        hooks |= json.loads((ROOT / name).read_bytes())["hooks"]
    assert hooks == personal({"command": COMMAND})


@pytest.fixture(params=["sh", "PowerShell"])
def send(request, sandbox):
    """Sends a payload to the plugin's command, with nothing on PATH but an old Python."""
    if os.name == "nt":
        pytest.skip("its stand-in programs are sh scripts")
    shell, env = ("/bin/sh", {}) if request.param == "sh" else find_pwsh()
    sandbox.env |= env
    command = COMMAND.replace("${CLAUDE_PLUGIN_ROOT}", str(ROOT))
    program(sandbox, "python3", "exit 1")  # which is how 3.9 answers the launcher
    (sandbox.base / "bin/dirname").symlink_to(shutil.which("dirname"))  # for conda-forge's pwsh
    sandbox.env["PATH"] = str(sandbox.base / "bin")
    sandbox.env["CLAUDE_PLUGIN_ROOT"] = str(ROOT)
    sandbox.env["CLAUDE_PLUGIN_DATA"] = str(sandbox.base / "plugin data")

    def send(event, tool="", **arguments):
        payload = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}
        done = sandbox.run(shell, "-c", command, stdin=json.dumps(payload).encode())
        assert (done.returncode, done.err) == (0, "")
        return json.loads(done.out or "{}")

    return send


def program(sandbox, name, line):
    sandbox.put(f"../bin/{name}", f"#!/bin/sh\n{line}\n").chmod(0o755)


def reason(answer):
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    return answer["hookSpecificOutput"]["permissionDecisionReason"]


def test_without_python_changes_to_files_are_refused_with_the_fix(send):
    assert "Install uv or a newer Python" in send("SessionStart")["systemMessage"]
    for tool in FILE_TOOLS:
        assert "Install uv or a newer Python" in reason(send("PreToolUse", tool))


def test_without_python_the_shell_stays_open_and_off_means_off(sandbox, send):
    for tool in SHELL_TOOLS:
        assert send("PreToolUse", tool, command="Write", description="SessionStart") == {}
    assert send("PostToolUse", "Write") == {}
    sandbox.env["READFIRST_MODE"] = "off"
    assert send("PreToolUse", "Write") == {}


def test_a_python_that_only_uv_knows_is_used(sandbox, send):
    make_venv = f'for last; do :; done; exec "{sys.executable}" -m venv --without-pip "$last"'
    program(sandbox, "uv", make_venv)
    path = sandbox.put("a.py", "precious\n")
    answer = send("PreToolUse", "Write", file_path=str(path), content="")
    assert "you have not read a.py" in reason(answer)
