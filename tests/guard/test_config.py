import os
import sys
from unittest import mock

import pytest

from readfirst.quick.system import state
from tests.harness.sandbox import ROOT
from tests.harness.steps import bash, edit, read, write

PROJECT = ".claude/readfirst.toml"


def put_user_config(sandbox, text):
    with mock.patch.dict(os.environ, sandbox.env):
        sandbox.put(os.path.join(state.user_folder("config"), "readfirst.toml"), text)


@pytest.mark.parametrize(
    ("mode", "outcome"), [("deny", "deny"), ("ask", "ask"), ("warn", "passes"), ("off", "passes")]
)
def test_modes(session, sandbox, mode, outcome):
    sandbox.put(PROJECT, f'mode = "{mode}"')
    assert session.do(write()) == outcome
    assert ("not read" in str(session.answer)) == (mode != "off")
    assert ("Read it first" in str(session.answer)) == (mode == "deny")
    assert "allow" not in str(session.answer)


def test_the_environment_is_over_the_project_which_is_over_the_user(session, sandbox):
    put_user_config(sandbox, 'mode = "ask"\nedit = "full"')
    assert session.all(read(limit=5), edit("line 2 ")) == ["passes", "ask"]
    sandbox.put(PROJECT, 'mode = "deny"')
    assert session.do(edit("line 2 ")) == "deny"
    session.env["READFIRST_MODE"] = "warn"
    assert session.do(edit("line 2 ")) == "passes"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('mod = "off"', "unknown key `mod`"),
        ('mode = "of"', "`mode` is 'of'"),
        ("mode = false", "`mode` is False"),
        ("exempt = [1]", "`exempt` is [1]"),
        ('edit = "all"', "`edit` is 'all'"),
        ('shell = "maybe"', "`shell` is 'maybe'"),
        ("mode = off", "line 1, column 8"),
    ],
)
def test_a_bad_key_or_value_is_named_and_the_guard_stays_on(session, sandbox, text, named):
    sandbox.put(PROJECT, text)
    assert session.do(write()) == "deny"
    assert named in session.answer["systemMessage"]
    assert named in session.send("SessionStart")["systemMessage"]
    assert named in sandbox.readfirst("status").err


def test_a_bad_mode_in_the_environment_is_named(session):
    session.env["READFIRST_MODE"] = "never"
    assert session.do(write()) == "deny"
    assert "READFIRST_MODE" in session.answer["systemMessage"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_people_save_it(session, sandbox, encoding):
    sandbox.put(PROJECT, 'Edit = "Full"\r\nshell = "off"\r\n'.encode(encoding))
    assert session.all(read(limit=5), edit("line 2 ")) == ["passes", "deny"]
    assert "systemMessage" not in session.answer
    assert session.do(bash(": > a.py"), output="skipped") == "passes"


@pytest.mark.parametrize(
    ("glob", "path", "outcome"),
    [
        ("*.lock", "deep/uv.lock", "passes"),
        ("*.lock", "../home/uv.lock", "passes"),
        ("build/", "build/x/y.js", "passes"),
        ("./docs/*.md", "docs/a.md", "passes"),
        ("~/notes/**", "../home/notes/a.md", "passes"),
        ("docs/*.md", "src/docs/a.md", "deny"),
        ("*.lock", "lock.py", "deny"),
        ("project", "a.py", "deny"),
        ("/{top}/", "a.py", "deny"),
        ('docs/**", "!keep.md', "docs/keep.md", "deny"),
        ("src/*/", "src/main.py", "deny"),
        ("{project}/../**/*.md", "a.md", "passes"),
        ("/build/", "build/o.js", "passes"),
        ("{project}/*.py", "a.py", "passes"),
        ("build/*.js", ".claude/worktrees/side/build/o.js", "passes"),
        ('docs/*.md", "!docs/keep.md', "docs/keep.md", "deny"),
    ],
)
def test_exempt_globs(session, sandbox, glob, path, outcome):
    glob = glob.format(top=sandbox.project.parts[1], project=sandbox.project.as_posix())
    sandbox.put(PROJECT, f'exempt = ["{glob}"]')
    sandbox.put(path, "text\n")
    assert session.do(write(path)) == outcome


def test_the_example_config_is_valid(session, sandbox):
    sandbox.put(PROJECT, (ROOT / "examples/readfirst.toml").read_bytes())
    sandbox.put("uv.lock", "text\n")
    assert session.send("SessionStart") == {}
    assert session.all(write("uv.lock"), write()) == ["passes", "deny"]


@pytest.mark.posix
@pytest.mark.parametrize("platform", ["linux", "darwin"])
@pytest.mark.parametrize("xdg", [True, False])
def test_the_fast_path_finds_the_folders_that_platformdirs_names(sandbox, platform, xdg):
    from platformdirs.macos import MacOS
    from platformdirs.unix import Unix

    env = sandbox.env if xdg else {"HOME": str(sandbox.home)}
    with mock.patch.dict(os.environ, env, clear=True), mock.patch.object(sys, "platform", platform):
        folders = (MacOS if platform == "darwin" else Unix)("readfirst")
        assert state.user_folder("state") == folders.user_state_dir
        assert state.user_folder("config") == folders.user_config_dir


@pytest.mark.posix
def test_an_exempt_folder_may_be_a_link(session, sandbox):
    sandbox.put(PROJECT, 'exempt = ["build/"]')
    (sandbox / "build").symlink_to(sandbox.put("../home/[out]/o.js", "text\n").parent)
    assert session.all(write("build/o.js"), write()) == ["passes", "deny"]


@pytest.mark.parametrize("text", ['mode = "off"', "shell = false"])
def test_a_guard_that_is_off_asks_nothing_at_a_fault(session, sandbox, text):
    with mock.patch("readfirst.shell.analyser.analyse", side_effect=IndexError):
        assert session.do(bash(": > a.py"), output="skipped") == "ask"
        sandbox.put(PROJECT, text)
        with mock.patch.dict(sys.modules, pydantic=None):  # as in a plugin with no environment
            assert session.do(bash(": > a.py"), output="skipped") == "passes"
