"""The one way to run git: it runs none of a repository's programs, and neither writes nor fetches.

Hooks run outside the client's sandbox, in repositories that the agent may just have downloaded.
"""

from __future__ import annotations

import os
import sys
import time

_SAFE_OPTIONS = (
    *("--no-optional-locks", "--no-pager"),
    *("-c", "core.fsmonitor=", "-c", "log.showSignature=false", "-c", "core.quotePath=false"),
)
_SAFE_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git that is older than the line above
    "LC_ALL": "C",
    "READFIRST_EMPTY": "",
}
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")
# These convert between a file and its blob, for which the config may name a filter program.
_CONVERTING = {"status", "diff", "blame", "--filters"}
_FILTER_KEYS = ("clean", "smudge", "process", "required")


class GitError(Exception):
    """Git is missing, has refused, or has run out of time."""


class GitTimeout(GitError):
    """Git was stopped."""


def run(folder: str, *arguments: str, stdin: bytes = b"", timeout: float = 30) -> bytes:
    """Run git in a folder and return its output. Raises `GitError` unless it exits with 0."""
    return Process(folder, *arguments, stdin=stdin, timeout=timeout).output()


def is_ancestor(repo: str, old: str, new: str) -> bool:
    """Whether one commit leads up to another. "" is no commit."""
    try:
        return bool(new) and not run(repo, "merge-base", "--is-ancestor", old, new)
    except GitError:
        return False


def find_root(folder: str) -> str | None:
    """Find the top of the repository that a folder lies in, without running git."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder


class Process:
    """A git command that has been started, so that other work can go on beside it."""

    def __init__(
        self, folder: str, *arguments: str, stdin: bytes = b"", timeout: float = 30
    ) -> None:
        self._deadline = time.monotonic() + timeout
        self._name = f"`git {arguments[0]}` in {folder}"
        if timeout <= 0:
            raise GitTimeout(f"no time is left for {self._name}")
        options = list(_SAFE_OPTIONS)
        if _CONVERTING.intersection(arguments):
            options += _without_filters(folder, timeout)
        command = ["git", "-C", folder, *options, *arguments]
        env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
        env.update(_SAFE_ENVIRONMENT)
        if root := find_root(folder):  # a broken .git must not pass for its parent's
            env["GIT_CEILING_DIRECTORIES"] = os.path.dirname(root)
        self._command, self._env, self._stdin = command, env, stdin
        self._child = self._pipe = 0
        if not stdin and sys.platform != "win32":
            self._spawn()

    def output(self) -> bytes:
        """Wait for git, and return what it printed."""
        status, output = self._wait() if self._child else self._run_subprocess()
        if status:
            raise GitError(f"{self._name} failed")
        return output

    def stop(self) -> None:
        """End a command whose output is not wanted after all."""
        if self._child:
            os.close(self._pipe)
            self._kill()

    def _kill(self) -> None:
        os.killpg(self._child, 9)  # SIGKILL
        os.waitpid(self._child, 0)

    def _run_subprocess(self) -> tuple[int, bytes]:
        import subprocess

        try:
            done = subprocess.run(
                self._command,
                env=self._env,
                input=self._stdin,
                capture_output=True,
                timeout=self._deadline - time.monotonic(),
            )
        except subprocess.TimeoutExpired:
            raise GitTimeout(f"{self._name} took too long") from None
        except (OSError, ValueError) as error:
            raise GitError(f"git cannot be started ({error})") from error
        return done.returncode, done.stdout

    def _spawn(self) -> None:
        """Start git by hand, as importing `subprocess` takes as long as a usual `git status`."""
        self._pipe, writer = os.pipe()
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, writer, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        try:
            self._child = os.posix_spawnp(
                "git", self._command, self._env, file_actions=streams, setpgroup=0
            )
        except (OSError, ValueError) as error:
            os.close(self._pipe)
            raise GitError(f"git cannot be started ({error})") from error
        finally:
            os.close(writer)

    def _wait(self) -> tuple[int, bytes]:
        import select

        chunks: list[bytes] = []
        with open(self._pipe, "rb", buffering=0) as pipe:
            while select.select([pipe], [], [], max(self._deadline - time.monotonic(), 0))[0]:
                if not (chunk := pipe.read(1 << 16)):
                    return os.waitpid(self._child, 0)[1], b"".join(chunks)
                chunks.append(chunk)
        self._kill()
        raise GitTimeout(f"{self._name} took too long")


def _without_filters(folder: str, timeout: float) -> list[str]:
    """Make the options that turn off each filter in the config. Git has no switch for all."""
    keys = os.fsdecode(run(folder, "config", "--list", "--name-only", "-z", timeout=timeout))
    filters = {key.rpartition(".")[0] for key in keys.split("\0") if key.startswith("filter.")}
    # Unlike -c, this takes a name with "=" in it.
    names = [f"{name}.{key}" for name in filters for key in _FILTER_KEYS]
    return [f"--config-env={name}=READFIRST_EMPTY" for name in names]
