"""The package as a whole: its commands' help, and the files that repeat a fact."""

import ast
import json
import re

import pytest

from readfirst import __version__
from readfirst.commands.main import COMMANDS
from tests.harness.sandbox import ROOT, SCRIPTS

SOURCE = ROOT / "src" / "readfirst"


def test_there_is_one_version(sandbox):
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__
    assert sandbox.readfirst("--version").out == f"readfirst {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_s_help_has_an_example_with_real_flags(sandbox, command):
    usage, example = sandbox.readfirst(command, "--help").out.split("example:\n")
    assert example.split()[:2] == ["readfirst", command]
    assert all(flag in usage for flag in re.findall(r"--\w+", example))


def test_the_hook_has_help_too(sandbox):
    assert "example:" in sandbox.run(SCRIPTS / "readfirst-hook", "--help").out


def test_tool_names_stand_only_in_the_client_package():
    tools = {"Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "Grep", "PowerShell"}
    found = {
        path.parent.name
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in tools
    }
    assert found == {"client"}
