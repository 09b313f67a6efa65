"""Writing an earlier version to disk, never through a link and never in part."""

import os
import secrets
import stat
from pathlib import Path


def create(path: Path, mode: int, data: bytes) -> None:
    """Make a new file, symlink or folder. Raises FileExistsError sooner than replace anything."""
    if stat.S_ISDIR(mode):
        path.mkdir(stat.S_IMODE(mode) | stat.S_IRWXU)
        return
    if stat.S_ISLNK(mode):
        path.symlink_to(os.fsdecode(data))
        return
    path.touch(0o600 if mode else 0o666, exist_ok=False)
    try:
        path.write_bytes(data)
        if mode:
            path.chmod(stat.S_IMODE(mode))
    except OSError:
        path.unlink()  # a part could be taken for the whole
        raise


def put(path: Path, mode: int, data: bytes) -> None:
    """Give a path this content in one step. A symlink there is replaced, and never followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_folder = path.is_dir() and not path.is_symlink()
    if stat.S_ISDIR(mode):
        if not is_folder:
            path.unlink(missing_ok=True)
            create(path, mode, data)
        return
    if is_folder:
        path.rmdir()
    draft = path.with_name(f".readfirst-{secrets.token_hex(8)}")
    try:
        create(draft, mode, data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_behind_link(path: str) -> bool:
    """Whether a link leads to the path's folder. None did when the path was recorded."""
    folder = os.path.dirname(path)
    return os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder)
