"""Paths, and the little that readfirst needs to know about the files behind them."""

from __future__ import annotations

import posixpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

FILE, FOLDER, MISSING, UNKNOWN = "file", "folder", "missing", "unknown"
_TEMP_FOLDERS = (
    *("/tmp", "/var/tmp", "/dev/shm", "/var/folders"),
    *("/private/tmp", "/private/var/tmp", "/private/var/folders"),  # their real paths on macOS
)


class Files:
    """Knows nothing. The guard overrides it with the disk, and the audit with a transcript."""

    home = ""
    temp_folders: tuple[str, ...] = ()  # beside the usual ones

    def real(self, path: str) -> str:
        """The one name of the file behind an absolute path."""
        return normalize_path(path)

    def kind(self, path: str) -> str:
        return UNKNOWN

    def names(self, folder: str) -> list[str]:
        return []

    def size(self, path: str) -> int:
        return 0

    def read(self, path: str) -> str | None:
        """The decoded text of a text file."""
        return None


def join(folder: str, path: str) -> str:
    """Make a path absolute. A transcript from one system may be read on another."""
    flavour = _flavour(folder)
    if flavour is not posixpath and path[:1] == "/" and path[2:3] == "/" and path[1].isalpha():
        path = f"{path[1].upper()}:{path[2:]}"  # Git Bash writes C:\ as /c/
    return str(flavour.join(folder, path))


def normalize_path(path: str) -> str:
    """Drop `.`, `..` and doubled separators, in the manner of the path's own system."""
    flavour = _flavour(path)
    path = str(flavour.normpath(path))
    return path if flavour is posixpath else path[:1].upper() + path[1:]


def composed(path: str) -> str:
    """Spell accents in the one form, NFC. To macOS a name is the same file in either."""
    if path.isascii():
        return path
    import unicodedata

    return unicodedata.normalize("NFC", path)


def parent(path: str) -> str:
    return str(_flavour(path).dirname(path))


def basename(path: str) -> str:
    return str(_flavour(path).basename(path.rstrip("/")))


def inside(path: str, folder: str) -> bool:
    """Whether a path lies below a folder."""
    flavour = _flavour(folder)
    prefix = flavour.normcase(flavour.join(folder, ""))
    return bool(folder) and str(flavour.normcase(path)).startswith(prefix)


def is_temporary(path: str, project: str, files: Files) -> bool:
    """Whether a real path lies in a temp folder, outside the project."""
    temps = [files.real(folder) for folder in (*_TEMP_FOLDERS, *files.temp_folders) if folder]
    home = files.home and files.real(files.home)
    # A home may lie in a temp folder, and on Windows the temp folder lies in the home.
    temps = [temp for temp in temps if inside(temp, home) or not inside(path, home)]
    return any(inside(path, temp) for temp in temps) and not inside(path, files.real(project))


def short_name(path: str, folder: str) -> str:
    """Make a path relative to the folder, where it lies inside it."""
    return path[len(folder) :].lstrip("/\\") if inside(path, folder) else path


def expand_home(path: str, home: str) -> str:
    return home + path[1:] if home and path[:2] in ("~", "~/", "~\\") else path


def _flavour(path: str) -> ModuleType:
    """Choose between Windows and POSIX rules by the look of a path."""
    if path[1:2] == ":" or path.startswith("\\\\"):
        import ntpath

        return ntpath
    return posixpath
