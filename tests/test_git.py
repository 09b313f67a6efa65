"""Our git runs none of a repository's programs, and writes nothing."""

import pytest

from readfirst.quick.system import git

pytestmark = pytest.mark.posix


@pytest.mark.parametrize("driver", ["x", "a=b.c"])
@pytest.mark.parametrize("key", ["clean", "process"])
def test_status_runs_no_filter(sandbox, driver, key):
    sandbox.shell(
        f"git init -q && echo '* filter={driver}' > .git/info/attributes && echo one > f && "
        "git add f && git -c user.name=a -c user.email=a@example.com commit -qm f && echo two > f"
        f" && git config 'filter.{driver}.{key}' 'touch ran; cat'"
        f" && git config 'filter.{driver}.required' true"
    )
    assert git.run(str(sandbox.project), "status", "--porcelain") == b" M f\n"
    assert not (sandbox / "ran").exists()


def test_a_broken_repository_is_not_taken_for_its_parent(sandbox):
    sandbox.shell("git init -q && mkdir -p inner/.git")
    with pytest.raises(git.GitError, match="failed"):
        git.run(str(sandbox / "inner"), "status")
