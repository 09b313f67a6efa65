"""Each failure that `doctor` reports comes with a fix, and the fix works."""

import json
import re

import pytest

from readfirst.client.registration import handler_for, personal
from tests.harness.sandbox import SCRIPTS

pytestmark = pytest.mark.posix
SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


@pytest.fixture(autouse=True)
def without_the_user_s_client(sandbox):
    sandbox.env["PATH"] = f"{sandbox / 'bin'}:{sandbox.env['PATH']}"
    program(sandbox, "claude", "echo '2.1.358 (Claude Code)'")


def program(sandbox, name, line):
    path = sandbox.put(f"bin/{name}", f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def failure(sandbox, **options):
    return re.search(
        r"FAIL +(.*)\n +fix: (.*)", sandbox.readfirst("doctor", status=1, **options).out
    )


def cure(sandbox, symptom):
    found = failure(sandbox)
    assert symptom in found[1]
    sandbox.shell(found[2].split("`")[1])
    assert "denies a blind Write" in sandbox.readfirst("doctor").out


def test_no_registration(sandbox):
    cure(sandbox, "not registered")


@pytest.mark.parametrize(
    ("line", "symptom"),
    [
        ("exit 0", "lets a blind Write through"),
        ("echo No module named readfirst >&2; exit 1", "status 1 (No module named readfirst)"),
        ("echo hello", "not a JSON object"),
    ],
)
def test_a_command_that_does_not_guard(sandbox, line, symptom):
    broken = program(sandbox, "old/readfirst-hook", line)
    sandbox.put(LOCAL, json.dumps({"hooks": personal(handler_for(str(broken)))}))
    cure(sandbox, symptom)


@pytest.mark.parametrize("groups", [0, 2])
def test_a_stale_or_doubled_registration(sandbox, groups):
    hooks = personal(handler_for(str(SCRIPTS / "readfirst-hook")))
    hooks["PostToolBatch"] *= groups
    sandbox.put(SHARED, json.dumps({"hooks": hooks}))
    cure(sandbox, "stale or doubled")


def test_a_registration_in_two_scopes(sandbox):
    sandbox.readfirst("install")
    sandbox.readfirst("install", "--user")
    cure(sandbox, "in the user and project settings")


@pytest.mark.parametrize(
    ("name", "content", "symptom"),
    [
        (LOCAL, '{"disableAllHooks": true}', "disableAllHooks turns the hook off"),
        (LOCAL, '{"env": {"READFIRST_MODE": "off"}}', "nothing is guarded"),
        (LOCAL, '{"permissions": {"allow": "Bash"}}', "`permissions.allow` is not a list"),
        (LOCAL, '{"cleanupPeriodDays": "30"}', "is not a number"),
        (LOCAL, '{"hooks": {"PreToolUse": [{"command": "true"}]}}', "no list of `hooks`"),
        (LOCAL, '{"a": Infinity}', "it has Infinity"),
        (LOCAL, "\ufeff{}".encode("utf-16-be"), "big-endian"),
        (LOCAL, '{"a": }', "line 1, column 7"),
        (".claude/readfirst.toml", "mdoe = 1", "unknown key `mdoe`"),
        (".claude/readfirst.toml", 'mode = "off"', "nothing is guarded"),
        (LOCAL, '{"enabledPlugins": {"readfirst@readfirst": true}}', "enabled but not installed"),
    ],
)
def test_a_file_that_needs_correcting(sandbox, name, content, symptom):
    sandbox.readfirst("install")
    path = sandbox.put(name, content)
    assert symptom in failure(sandbox)[1]
    path.unlink()
    sandbox.readfirst("doctor")


def test_a_narrower_scope_turns_hooks_on_again(sandbox):
    sandbox.put("../home/.claude/settings.json", '{"disableAllHooks": true}')
    sandbox.put(SHARED, '{"disableAllHooks": false}')
    sandbox.readfirst("install")
    assert "FAIL" not in sandbox.readfirst("doctor").out


def test_a_state_folder_that_cannot_be_written(sandbox):
    sandbox.readfirst("install")
    found = failure(sandbox, env={"XDG_STATE_HOME": str(sandbox.put("a file", ""))})
    assert ("state folder" in found[1], "XDG_STATE_HOME" in found[2]) == (True, True)


def test_a_client_that_is_too_old(sandbox):
    sandbox.readfirst("install")
    program(sandbox, "claude", "echo '2.0.14 (Claude Code)'")
    assert failure(sandbox)[2] == "run `claude update`"


@pytest.mark.parametrize("field", [{"async": True}, {"command": "C:/bin/readfirst-hook.EXE"}])
def test_a_changed_handler_is_recognised_and_replaced(sandbox, field):
    hooks = personal(handler_for("readfirst-hook") | field)
    sandbox.put(SHARED, json.dumps({"hooks": hooks}))
    cure(sandbox, "project settings")
    assert (sandbox / SHARED).read_text().count("readfirst-hook") == 8


def test_uninstall_needs_no_state_folder_and_names_other_scopes(sandbox):
    env = {"XDG_STATE_HOME": str(sandbox.put("a file", "")), "TMPDIR": str(sandbox.base)}
    sandbox.readfirst("install", env=env)
    sandbox.readfirst("install", "--user", env=env)
    assert "still in the user settings" in sandbox.readfirst("uninstall", env=env).out
    assert not (sandbox / SHARED).exists()
