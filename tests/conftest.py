import os

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness import client  # noqa: E402
from tests.harness.sandbox import Sandbox  # noqa: E402
from tests.harness.session import Session  # noqa: E402
from tests.harness.steps import lines  # noqa: E402


def pytest_runtest_setup(item):
    if item.get_closest_marker("client") and (reason := client.missing()):
        (pytest.fail if os.environ.get("READFIRST_REQUIRE_CLIENT") else pytest.skip)(reason)
    if item.get_closest_marker("posix") and os.name == "nt":
        pytest.skip("needs a POSIX system")


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def session(sandbox):
    """A session in a project that has a.py, of forty lines."""
    sandbox.put("a.py", lines(40))
    return Session(sandbox)
