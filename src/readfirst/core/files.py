"""Paths, and the little that readfirst needs to know about the files behind them."""

from __future__ import annotations

import posixpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

FILE, FOLDER, MISSING, UNKNOWN = "file", "folder", "missing", "unknown"


class Files:
    """Knows nothing. The guard overrides it with the disk, and the audit with a transcript."""

    home = ""

    def real(self, path: str) -> str:
        """The one name of the file behind an absolute path."""
        return normalize_path(path)

    def kind(self, path: str) -> str:
        return UNKNOWN

    def names(self, folder: str) -> list[str]:
        return []

    def read(self, path: str) -> str | None:
        """The decoded text of a text file."""
        return None


def join(folder: str, path: str) -> str:
    """An absolute path. A transcript from one system may be read on another."""
    if path[:1] == "/" == folder[:1]:
        return path
    flavour = _flavour(folder)
    if flavour is not posixpath and path[:1] == "/" and path[2:3] == "/" and path[1].isalpha():
        path = f"{path[1].upper()}:{path[2:]}"  # Git Bash writes C:\ as /c/
    return str(flavour.join(folder, path))


def normalize_path(path: str) -> str:
    if path[:1] == "/" != path[-1] and "/." not in path and "//" not in path:
        return path
    flavour = _flavour(path)
    path = str(flavour.normpath(path))
    return path if flavour is posixpath else path[:1].upper() + path[1:]


def parent(path: str) -> str:
    if path[:1] == "/" and "//" not in path:
        return path.rpartition("/")[0] or "/"
    return str(_flavour(path).dirname(path))


def basename(path: str) -> str:
    return str(_flavour(path).basename(path.rstrip("/")))


def inside(path: str, folder: str) -> bool:
    if folder[:1] == "/":
        return path.startswith(folder if folder[-1] == "/" else folder + "/")
    flavour = _flavour(folder)
    prefix = flavour.normcase(flavour.join(folder, ""))
    return bool(folder) and str(flavour.normcase(path)).startswith(prefix)


def short_name(path: str, folder: str) -> str:
    """Relative to the folder, where it lies inside it."""
    return path[len(folder) :].lstrip("/\\") if inside(path, folder) else path


def expand_home(path: str, home: str) -> str:
    return home + path[1:] if home and path[:2] in ("~", "~/", "~\\") else path


def _flavour(path: str) -> ModuleType:
    if path[1:2] == ":" or path.startswith("\\\\"):
        import ntpath

        return ntpath
    return posixpath
