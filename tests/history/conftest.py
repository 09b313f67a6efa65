import pytest

from tests.history.agent import Agent, commit_files, prose


@pytest.fixture
def repo(sandbox):
    """A repository with a clean file, a modified one, an untracked one and ignored ones."""
    files = {"src/clean.py": prose("clean"), "src/api.py": prose("api")}
    commit_files(sandbox, {**files, ".gitignore": ".env\ndata/\n.claude/\n"})
    sandbox.put("src/api.py", prose("api") + prose("work", 5))
    sandbox.put("notes.md", prose("note"))
    sandbox.put(".env", "KEY=secret\n")
    sandbox.put("data/results.csv", prose("result"))
    return sandbox


@pytest.fixture
def agent(sandbox):
    return Agent(sandbox)
