"""The lines that git has put between a conflict's marks."""

import os
import re

from readfirst.history import lines
from readfirst.history.contents import as_text, blobs
from readfirst.quick.system import git

_CONFLICT = re.compile(r"^<{7} .*\n(?:(?![<>]{7} ).*\n)*+>{7} (.*)", re.MULTILINE)
_UNCOMMITTED = ("Stashed changes", "local")  # git's labels for a second side that no commit has
_TIMEOUT = 5


def between_marks(text: str) -> set[str]:
    """List the keys of the lines in a text's conflicts, other than a side that no commit has."""
    conflicts = [
        match[0].partition("\n=======")[0] if match[1].strip() in _UNCOMMITTED else match[0]
        for match in _CONFLICT.finditer(text)
    ]
    return set(lines.keys("\n".join(conflicts)))


def from_commits(path: str, text: str) -> set[str]:
    """List the keys of a text's lines that a merge or a rebase has put in conflict.

    The index tells them from what a person has typed there since, until git goes on to other work.
    """
    found = between_marks(text)
    sides = _sides(path) if found else []
    return found.intersection(lines.keys("\n".join(sides))) if sides else found


def _sides(path: str) -> list[str]:
    """Read the versions that are or were in conflict, if the index still has them."""
    folder, name = os.path.split(path)
    listing = ("ls-files", "--unmerged", "--resolve-undo", "--", f":(literal){name}")
    try:
        entries = git.run(folder, *listing, timeout=_TIMEOUT).splitlines()
    except git.GitError:
        return []
    ids = [entry.split()[1].decode() for entry in entries]
    return [as_text(data) or "" for data in blobs(folder, ids).values()]
