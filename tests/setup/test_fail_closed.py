"""The client blocks a Write when the hook fails, so a fault that is meant to pass must exit 0."""

import os
import shutil
import sys

import pytest

from tests.harness.sandbox import ROOT, SCRIPTS

pytestmark = pytest.mark.posix
CONFIG = ".claude/readfirst.toml"
FAULTS = {
    "no state folder": lambda box: box.state.parent.touch(),
    "no home": lambda box: box.env.update(HOME=None, XDG_STATE_HOME=None, TMPDIR=str(box.base)),
    "no project": lambda box: shutil.rmtree(box.project),
    "an ASCII locale": lambda box: box.env.update(LC_ALL="C", PYTHONUTF8="0"),
    "a binary config": lambda box: box.put(CONFIG, bytes(range(256))),
    "a folder for a config": lambda box: (box / CONFIG).mkdir(parents=True),
    "a bad glob": lambda box: box.put(CONFIG, 'exempt = ["!"]\nbackup_exclude = ["\\\\"]'),
    "a pipe for a transcript": lambda box: os.mkfifo(box.home / "session-1.jsonl"),
    "a broken repository": lambda box: box.put(".git", b"gitdir: \0"),
}
HOOKS = {
    "the package": [SCRIPTS / "readfirst-hook"],
    "a plugin without packages": [sys.executable, "-IS", ROOT / "hooks/launch.py"],
}


def write_new_file(session, hook, name):
    arguments = {"file_path": f"{session.sandbox.project}/{name}", "content": "é\ud800"}
    data = session.payload("PreToolUse", tool_name="Write", tool_input=arguments)
    done = session.sandbox.run(*HOOKS[hook], stdin=data, env=session.env, cwd=session.sandbox.base)
    assert (done.returncode, "permissionDecision" in done.out) == (0, False), done.out + done.err


@pytest.mark.parametrize("hook", HOOKS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_new_file_can_be_written_in_spite_of(session, sandbox, fault, hook):
    FAULTS[fault](sandbox)
    write_new_file(session, hook, "é.py")


@pytest.mark.parametrize("name", ["a\0b", "\ud800", "x" * 5000, "a.py/b", "loop"], ids=range(5))
def test_a_name_that_the_system_refuses_is_left_to_the_client(session, sandbox, name):
    (sandbox / "loop").symlink_to("loop")
    write_new_file(session, "the package", name)
