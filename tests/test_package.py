"""The package as a whole: its layers, its commands' help, and the files that repeat a fact."""

import ast
import json
import re
from graphlib import TopologicalSorter

import pytest

from readfirst import __version__
from readfirst.commands.main import COMMANDS
from tests.harness.sandbox import ROOT, SCRIPTS

SOURCE = ROOT / "src" / "readfirst"
# Each part may import only from the parts before it.
LAYERS = (
    *(
        "core",
        "dropped_tests",
        "system",
        "shell",
        "client",
        "config",
        "context",
        "quick",
        "history",
    ),
    *("guard", "memory", "recovery"),
    *("audit", "setup", "session", "handlers", "dispatch", "hook", "commands", "__main__"),
)
POSIX_ONLY = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    upward = [
        (path.relative_to(SOURCE).as_posix(), name)
        for rank, layer in enumerate(LAYERS)
        for path in (*SOURCE.glob(f"{layer}/**/*.py"), *SOURCE.glob(f"{layer}.py"))
        for name in imports(path)
        if name.startswith("readfirst.") and name.split(".")[1] in LAYERS[rank + 1 :]
        if not (layer == "quick" and name.startswith("readfirst.history."))
    ]
    assert upward == []
    assert {path.stem for path in SOURCE.iterdir()} - {*LAYERS, "__pycache__"} == {"__init__", "py"}


def test_nothing_is_imported_that_only_posix_has():
    names = {name.split(".")[0] for path in SOURCE.rglob("*.py") for name in imports(path)}
    assert names & POSIX_ONLY == set()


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
        path.relative_to(SOURCE).parts[0]
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in tools
    }
    assert found == {"client"}


def test_no_modules_import_each_other_in_a_circle():
    files = {
        ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts): path
        for path in SOURCE.rglob("*.py")
        if path.name != "__init__.py"
    }
    graph = {
        module: files.keys()
        & {n for name in imports(path) for n in (name, name.rpartition(".")[0])}
        for module, path in files.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(files)
