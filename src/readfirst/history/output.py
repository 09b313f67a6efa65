"""Files whose name or place says that nobody would miss them."""

import os

from readfirst.quick.core.files import Files, inside, is_temporary

# Programs write these beside people's files, often before the history could see them do it.
_BY_PRODUCTS = (
    *(".log", ".pid", ".lock", "-lock.json", "-lock.yaml", "go.sum", "-wal", "-shm", ".db-journal"),
    *(".pyc", ".snap", ".swp", ".coverage", ".tsbuildinfo", ".DS_Store"),
    *(".eslintcache", "junit.xml", "coverage.xml", "lcov.info"),
)
_PLANS = os.path.join(os.sep, ".claude", "plans", "")  # the client has the agent redraft these


def is_by_product(path: str) -> bool:
    """Whether a file's name or its folder says that a program made it."""
    if path.endswith(_BY_PRODUCTS) or _PLANS in path:
        return True
    return not {"node_modules", "__pycache__"}.isdisjoint(path.split(os.sep))


def is_scratch(path: str, project: str, files: Files) -> bool:
    """Whether a path is temporary. Beside a project that is itself in a temp folder, it is not."""
    if not is_temporary(path, project, files):
        return False
    shared = project
    while not inside(path, shared) and os.path.dirname(shared) != shared:
        shared = os.path.dirname(shared)
    return not is_temporary(shared, os.devnull, files)
