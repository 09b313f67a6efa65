"""`install` and `uninstall` change their own entries, and not a byte else."""

import json
import os
import subprocess

import pytest

from readfirst.client.registration import fails_closed, shared
from readfirst.setup.origin import install_advice
from tests.harness.sandbox import ROOT, SCRIPTS, SYSTEM_PATH

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
OFF_PATH = {"PATH": SYSTEM_PATH.replace(str(SCRIPTS), "")}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo readfirst-hook é"}]}
SETTINGS = {"model": "opus", "hooks": {"PreToolUse": [THEIRS], "Stop": []}, "env": {"N": "1.10"}}
PRETTY = json.dumps(SETTINGS, indent=4, ensure_ascii=False) + "\n"
AS_SAVED = {
    "indented": PRETTY.encode(),
    "tabs": json.dumps(SETTINGS, indent="\t").encode(),
    "one line": json.dumps(SETTINGS, separators=(",", ":")).encode(),
    "CRLF": PRETTY.replace("\n", "\r\n").encode(),
    "BOM": PRETTY.encode("utf-8-sig"),
    "UTF-16": PRETTY.encode("utf-16"),
    "Windows-1252": PRETTY.encode("cp1252"),
    "odd numbers": b'{"a": 1.50, "b": 1e3, "c": "\\u00e9"}',
    "empty": b"",
    "empty object": b"{ }\n",
    "empty hooks": b'{"hooks": {}}',
    "empty event": b'{"hooks": {"SessionEnd": []}}',
}


def commands(path):
    data = path.read_bytes()
    events = json.loads(data.decode(json.detect_encoding(data), "replace"))["hooks"].values()
    return [hook["command"] for groups in events for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ((), SHARED),
        (("--project",), SHARED),
        (("--local",), LOCAL),
        (("--user",), "../home/.claude/settings.json"),
    ],
)
def test_each_scope_has_its_file(sandbox, flags, name):
    assert "denies a blind Write" in sandbox.readfirst("install", *flags).out
    assert len(commands(sandbox / name)) == 7
    assert "no longer installed" in sandbox.readfirst("uninstall", *flags).out
    assert not (sandbox / name).parent.exists()
    assert "not installed" in sandbox.readfirst("uninstall", *flags).out


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_uninstall_restores_every_byte(sandbox, content):
    path = sandbox.put(SHARED, content)
    sandbox.readfirst("install")
    assert sum(command.startswith("readfirst-hook") for command in commands(path)) == 7
    sandbox.readfirst("uninstall")
    assert path.read_bytes() == content


def test_other_settings_and_hooks_are_kept_and_a_second_run_changes_nothing(sandbox):
    path = sandbox.put(SHARED, PRETTY)
    sandbox.readfirst("install")
    ours = shared(install_advice(), required=False)
    hooks = {**ours, "PreToolUse": [THEIRS, *ours["PreToolUse"]]}
    assert json.loads(path.read_bytes()) == {**SETTINGS, "hooks": hooks}
    before = path.read_bytes(), path.stat().st_mtime_ns
    assert "already installed" in sandbox.readfirst("install").out
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_an_earlier_registration_is_upgraded_in_place(sandbox):
    old = {"type": "command", "command": "'/old env/bin/readfirst-hook'"}
    hooks = {
        "PreToolUse": [{"matcher": "Write|Edit", "hooks": [old]}, THEIRS],
        "PostToolUse": [{"hooks": [old, *THEIRS["hooks"]]}],
        "PreCompact": [{"hooks": [old]}],
    }
    path = sandbox.put(SHARED, json.dumps({"hooks": hooks}))
    sandbox.readfirst("install")
    ours = shared(install_advice(), required=False)
    assert json.loads(path.read_bytes())["hooks"] == {
        **ours,
        "PreToolUse": [*ours["PreToolUse"], THEIRS],
        "PostToolUse": [{"hooks": THEIRS["hooks"]}],
    }


def test_off_the_path_it_uses_the_local_settings_and_uninstall_finds_them(sandbox):
    assert "so the local settings are used" in sandbox.readfirst("install", env=OFF_PATH).out
    assert not (sandbox / SHARED).exists()
    assert os.path.isabs(commands(sandbox / LOCAL)[0])
    assert "no longer installed" in sandbox.readfirst("uninstall").out
    assert os.listdir(sandbox.project) == []


@pytest.mark.parametrize("flag", ["--project", "--required"])
def test_off_the_path_the_shared_settings_are_refused(sandbox, flag):
    assert "is on PATH" in sandbox.readfirst("install", flag, status=1, env=OFF_PATH).err
    assert os.listdir(sandbox.project) == []


def test_off_the_path_the_team_s_registration_is_left_alone(sandbox):
    sandbox.readfirst("install")
    before = (sandbox / SHARED).read_bytes()
    for command, local in (("install", True), ("uninstall", False)):
        sandbox.readfirst(command, env=OFF_PATH)
        assert ((sandbox / SHARED).read_bytes(), (sandbox / LOCAL).exists()) == (before, local)


def test_a_machine_s_path_that_release_0_1_shared_moves_to_the_local_settings(sandbox):
    released = (ROOT / "tests/setup/settings-0.1.0.json").read_text()
    executable = (SCRIPTS / "readfirst-hook").as_posix()
    path = sandbox.put(SHARED, released.replace("readfirst-hook", executable))
    assert "held one machine's path" in sandbox.readfirst("install", env=OFF_PATH).out
    assert json.loads(path.read_bytes()) == {"model": "opus"}
    assert len(commands(sandbox / LOCAL)) == 7


def test_local_settings_that_git_would_add_are_pointed_out(sandbox):
    sandbox.run("git", "init")
    assert "add it to .gitignore" in sandbox.readfirst("install", "--local").out
    sandbox.put(".gitignore", LOCAL)
    assert ".gitignore" not in sandbox.readfirst("install", "--local").out


def test_the_shared_settings_fail_closed_only_on_request_and_an_upgrade_keeps_that(sandbox):
    for flags, closed in (((), False), (("--required",), True), ((), True)):
        sandbox.readfirst("install", *flags)
        assert fails_closed(json.loads((sandbox / SHARED).read_bytes())) == closed


def test_in_the_home_folder_a_plain_install_is_for_the_user(sandbox):
    sandbox.readfirst("install", cwd=sandbox.home)
    assert os.path.isabs(commands(sandbox.home / SHARED)[0])
    assert "no longer installed" in sandbox.readfirst("uninstall", cwd=sandbox.home).out


def test_it_says_when_the_client_would_run_no_hook(sandbox):
    sandbox.put(LOCAL, '{"disableAllHooks": true}')
    assert "disableAllHooks turns the hook off" in sandbox.readfirst("install", "--user").err


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("https://example.com/tools/readfirst.git", True),
        ("ssh://git@example.com/tools/readfirst", True),
        ("https://me:token@example.com/readfirst", False),
        ("https://example.com/x';touch oops;'", False),
        ("file:///home/me/readfirst", False),
    ],
)
def test_teammates_are_given_only_a_url_that_is_safe_to_share(sandbox, url, named):
    record = json.dumps({"url": url, "vcs_info": {"vcs": "git"}})
    folder = sandbox.put("../site/readfirst-0.dist-info/direct_url.json", record).parents[1]
    sandbox.put("../site/readfirst-0.dist-info/METADATA", "Name: readfirst")
    sandbox.readfirst("install", env={"PYTHONPATH": str(folder)})
    assert (f"pipx install git+{url}" in (sandbox / SHARED).read_text()) == named


@pytest.mark.posix
def test_a_command_on_the_path_that_does_not_work_is_not_written(sandbox):
    sandbox.put("bin/readfirst-hook", "#!/bin/sh\n").chmod(0o755)
    sandbox.readfirst("install", env={"PATH": str(sandbox / "bin")})
    assert set(commands(sandbox / LOCAL)) == {str(SCRIPTS / "readfirst-hook")}


@pytest.mark.posix
def test_a_folder_s_name_stays_text_in_the_command(sandbox):
    link = sandbox / "it's $(touch oops)" / "readfirst-hook"
    link.parent.mkdir()
    link.symlink_to(SCRIPTS / "readfirst-hook")
    sandbox.readfirst("install", "--local", env={"PATH": str(link.parent)})
    command = commands(sandbox / LOCAL)[0]
    assert "usage: readfirst-hook" in sandbox.shell(f"{command} --help").out
    assert not (sandbox / "oops").exists()
    assert "no longer" in sandbox.readfirst("uninstall", "--local").out


@pytest.mark.posix
def test_a_link_stays_a_link_and_a_file_keeps_its_mode(sandbox):
    target = sandbox.put("../home/dotfiles/claude.json", PRETTY)
    target.chmod(0o600)
    (sandbox / ".claude").mkdir()
    (sandbox / SHARED).symlink_to(target)
    for command, count in (("install", 8), ("uninstall", 1)):
        sandbox.readfirst(command)
        assert (sandbox / SHARED).is_symlink()
        assert (len(commands(target)), target.stat().st_mode & 0o777) == (count, 0o600)


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
        (b'{\n  // a comment\n  "a": 1\n}', "line 2, column 3"),
        ("\ufeff{}".encode("utf-16-be"), "big-endian"),
        ("{}".encode("utf-16-le"), "has no BOM"),
        ("{}".encode("utf-16") + b" ", "truncated data"),
        (b"[]", "the top level is not an object"),
        (b'{"hooks": []}', "`hooks` is not an object"),
        (b'{"hooks": {"PreToolUse": {}}}', "`hooks.PreToolUse` is not a list"),
        pytest.param(b" " * (5 << 20), "at most 4 MB", id="too large"),
    ],
)
def test_settings_that_cannot_be_parsed_stay_untouched(sandbox, command, content, cause):
    path = sandbox.put(SHARED, content)
    assert cause in sandbox.readfirst(command, status=1).err
    assert path.read_bytes() == content


def test_installs_at_once_register_once(sandbox):
    path = sandbox.put(SHARED, PRETTY)
    options = {"env": sandbox.env, "cwd": sandbox.project, "stdout": subprocess.PIPE}
    runs = [subprocess.Popen([SCRIPTS / "readfirst", "install"], **options) for _ in range(6)]
    assert sum(b"now installed" in run.communicate()[0] for run in runs) == 1
    assert (len(commands(path)), set(os.listdir(path.parent))) == (8, {"settings.json", "skills"})


def test_from_a_subfolder_it_installs_at_the_project_s_root(sandbox):
    sandbox.put(".git/HEAD", "")
    said = sandbox.readfirst("install", cwd=sandbox.put("src/a.py", "").parent).out
    assert (sandbox / SHARED).exists()
    assert "when it starts in a subfolder" in said


def test_the_user_s_file_follows_claude_config_dir(sandbox):
    sandbox.readfirst("install", "--user", env={"CLAUDE_CONFIG_DIR": str(sandbox.home / "other")})
    assert (sandbox.home / "other/settings.json").exists()
