"""What the index still has of the changes that an undo took back. Undo never writes there."""

import os
from collections import defaultdict

from readfirst.history.contents import Contents
from readfirst.quick.history.records import FileChange, Version
from readfirst.quick.history.repository import EMPTY_TREE, blob_ids, split
from readfirst.quick.system import git


def still_staged(changes: list[FileChange], contents: Contents) -> dict[str, list[str]]:
    """List by repository the files that are staged as a change left them. Give those in order."""
    by_path = defaultdict(list)
    for change in changes:
        by_path[change.path].append(change)
    roots = {git.find_root(folder) for folder in {os.path.dirname(path) for path in by_path}}
    found = defaultdict(list)
    for root in sorted(filter(None, roots)):
        for path, blob in _staged(root).items():
            if not (own := by_path.get(path)) or _is(blob, own[0].before, contents):
                continue
            # `git mv` stages the original's entry under the new name, whatever the file holds.
            is_moved_here = own[0].before is None and own[0].source
            if is_moved_here or any(_is(blob, change.after, contents) for change in own):
                found[root].append(path)
    return found


def _staged(root: str) -> dict[str, str]:
    """Give the blob of each file that differs from HEAD in the index, or "" if it is removed."""
    for commit in ("HEAD", EMPTY_TREE):
        try:
            entries = split(git.run(root, "diff-index", "--cached", "-z", commit, "--"))
        except git.GitError:  # there is no commit yet
            continue
        pairs = zip(entries[::2], entries[1::2], strict=False)
        return {
            os.path.join(root, name): "" if summary.endswith("D") else summary.split()[3]
            for summary, name in pairs
        }
    return {}


def _is(blob: str, version: Version | None, contents: Contents) -> bool:
    if not (blob and version):
        return not (blob or version)
    return blob in blob_ids(contents.data(version) or b"", like=Version(0, digest=blob))
