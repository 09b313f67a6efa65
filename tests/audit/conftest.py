import pytest

from tests.harness.session import Session
from tests.harness.steps import lines


@pytest.fixture
def past(sandbox):
    """A session without the guard, in a project that has a.py, of forty lines."""
    sandbox.put("a.py", lines(40))
    return Session(sandbox, guarded=False)


@pytest.fixture
def audit(sandbox, past):
    return lambda *paths: sandbox.json("audit", *(paths or [past.transcript]))
