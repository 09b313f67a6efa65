"""Each failure that `doctor` reports comes with a fix, and the fix works."""

import json
import os
import re
from unittest import mock

import pytest

from readfirst.client import settings
from readfirst.client.registration import handler_for, personal
from readfirst.commands.main import main
from tests.harness.sandbox import SCRIPTS

pytestmark = pytest.mark.posix
USER = "../home/.claude/settings.json"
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


def cure(sandbox, symptom, **options):
    found = failure(sandbox, **options)
    assert symptom in found[1]
    sandbox.shell(found[2].split("`")[1], **options)
    assert "denies a blind Write" in sandbox.readfirst("doctor", **options).out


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


def test_a_registration_in_two_scopes_is_no_failure(sandbox):
    sandbox.readfirst("install")
    sandbox.readfirst("install", "--user")
    assert "for the user settings and the project settings" in sandbox.readfirst("doctor").out


@pytest.mark.parametrize(
    ("flag", "setup"), [("--project", "git init"), ("--project", "true"), ("--local", "true")]
)
def test_a_subfolder_that_the_settings_do_not_reach(sandbox, flag, setup):
    sandbox.shell(setup)
    sandbox.readfirst("install", flag)
    cure(sandbox, "Claude Code does not read", cwd=sandbox.put("src/a.py", "").parent)


def test_a_repository_s_local_settings_reach_its_subfolders_and_worktrees(sandbox):
    sandbox.shell("git init && git -c user.name=t -c user.email=t@t commit --allow-empty -m x")
    sandbox.shell("git worktree add ../other && mkdir src")
    sandbox.readfirst("install", "--local")
    for folder in ("src", "../other"):
        assert "ok    local settings" in sandbox.readfirst("doctor", cwd=sandbox / folder).out


@pytest.mark.parametrize("name", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
def test_a_variable_that_turns_hooks_off(sandbox, name):
    sandbox.readfirst("install")
    assert failure(sandbox, env={name: "true"})[1] == f"{name} turns the hook off"
    sandbox.readfirst("doctor", env={name: "0"})
    sandbox.put(LOCAL, json.dumps({"env": {name: "1"}}))  # the client ignores it there
    sandbox.readfirst("doctor")
    path = sandbox.put(USER, json.dumps({"env": {name: "1"}})).resolve()
    assert failure(sandbox)[2] == f"remove it from {path}"


@pytest.mark.parametrize("name", ["allowManagedHooksOnly", "strictPluginOnlyCustomization"])
def test_a_policy_counts_only_in_managed_settings(sandbox, name):
    sandbox.put(SHARED, json.dumps({name: True}))
    sandbox.readfirst("install")
    assert "FAIL" not in sandbox.readfirst("doctor").out


MANAGED_HOOK = {"hooks": personal(handler_for(str(SCRIPTS / "readfirst-hook")))}


@pytest.mark.parametrize(
    ("main_file", "drop_in", "switch"),
    [
        ({"allowManagedHooksOnly": True}, {}, "allowManagedHooksOnly"),
        ({}, {"allowManagedHooksOnly": True}, "allowManagedHooksOnly"),
        ({"allowManagedHooksOnly": True}, {"allowManagedHooksOnly": False}, None),
        ({"allowManagedHooksOnly": True}, MANAGED_HOOK, None),
        ({}, {"strictPluginOnlyCustomization": True}, "strictPluginOnlyCustomization"),
        ({"strictPluginOnlyCustomization": ["hooks"]}, {}, "strictPluginOnlyCustomization"),
        ({"strictPluginOnlyCustomization": ["mcp"]}, {}, None),
        (MANAGED_HOOK, {"disableAllHooks": True}, "disableAllHooks"),
    ],
)
def test_managed_settings(sandbox, monkeypatch, capsys, main_file, drop_in, switch):
    sandbox.readfirst("install", "--user")
    sandbox.put("../managed/managed-settings.json", json.dumps(main_file))
    sandbox.put("../managed/managed-settings.d/10-hooks.json", json.dumps(drop_in))
    monkeypatch.setattr(settings, "MANAGED_FOLDER", sandbox.base / "managed")
    monkeypatch.chdir(sandbox.project)
    with mock.patch.dict(os.environ, sandbox.env, clear=True):
        status = main(["doctor"])
    failures = re.findall(r"FAIL +(\w+)", capsys.readouterr().out)
    assert (status, failures) == ((1, [switch]) if switch else (0, []))


def test_a_plugin_that_is_behind_the_package(sandbox):
    sandbox.put(USER, '{"enabledPlugins": {"readfirst@readfirst": true}}')
    plugins = {"plugins": {"readfirst@readfirst": [{"version": "0.1.0", "installPath": "."}]}}
    sandbox.put("../home/.claude/plugins/installed_plugins.json", json.dumps(plugins))
    assert failure(sandbox)[2] == "run `claude plugin update readfirst@readfirst`"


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
    sandbox.put(USER, '{"disableAllHooks": true}')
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
    assert (sandbox / SHARED).read_text().count('"command": "readfirst-hook') == 7


def test_uninstall_needs_no_state_folder_and_names_other_scopes(sandbox):
    env = {"XDG_STATE_HOME": str(sandbox.put("a file", "")), "TMPDIR": str(sandbox.base)}
    sandbox.readfirst("install", env=env)
    sandbox.readfirst("install", "--user", env=env)
    assert "still in the user settings" in sandbox.readfirst("uninstall", env=env).out
    assert not (sandbox / SHARED).exists()


def test_it_shows_the_backups_and_notes_when_they_are_off(sandbox):
    sandbox.readfirst("install")
    sandbox.put(".claude/readfirst.toml", "backups = false")
    said = sandbox.readfirst("doctor").out
    assert str(sandbox.state / "backups") in said
    assert "backups are off" in said
