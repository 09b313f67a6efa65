import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from readfirst.commands.main import main
from tests.harness.model import Model
from tests.memory.helpers import Project


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project as the working directory, with an empty home folder beside it."""
    root, home = tmp_path / "project", tmp_path / "home"
    (root / ".git").mkdir(parents=True)
    home.mkdir()
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in ("XDG_STATE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home / "state"))
    monkeypatch.chdir(root)
    return Project(Path.cwd())


@pytest.fixture
def readfirst(project, capsys, monkeypatch):
    """Runs the command line. `stdin` is bytes, or a value to send as JSON."""

    def run(*args, stdin=b""):
        data = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return Outcome(main([str(arg) for arg in args]), *capsys.readouterr())

    return run


@pytest.fixture
def requests(monkeypatch):
    """The conversation, as the real client sends it to the model each time."""
    sent, reply = [], Model.reply

    def listen(model, request):
        sent.append(json.dumps(request["messages"]))
        return reply(model, request)

    monkeypatch.setattr(Model, "reply", listen)
    return sent
