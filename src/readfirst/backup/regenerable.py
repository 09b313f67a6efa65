"""Files that a tool can make again, told by their names."""

from __future__ import annotations

import os

# Installed packages and caches, which are never kept.
_CACHES = frozenset(
    (
        *("node_modules", "bower_components", ".pnpm-store", ".venv", "venv", ".tox", ".nox"),
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".cache"),
        *(".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".dart_tool"),
        *(".terraform", ".zig-cache", ".DS_Store", "Thumbs.db"),
    )
)
_CACHE_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")
_COMPILED = (".pyc", ".pyo", ".o", ".class", ".tsbuildinfo")
# A source folder can have one of these names too, so what git lists in them is still kept.
_OUTPUT_FOLDERS = frozenset(
    ("build", "_build", "dist", "target", "obj", "coverage", "htmlcov", "_site", "DerivedData")
)
_BY_PRODUCTS = (
    *(".log", ".pid", ".lock", ".tmp", ".swp", ".orig", ".rej", ".aux", "-wal", "-shm"),
    *("-journal", ".coverage", "coverage.xml", "coverage.out", "-lock.json", "-lock.yaml"),
)


def is_cache(name: str) -> bool:
    """Whether a path, relative to the folder being swept, is not worth keeping."""
    return name.endswith(_COMPILED) or not _CACHES.isdisjoint(name.split(os.sep))


def is_generated_folder(path: str) -> bool:
    """Whether a folder is left out where git cannot say what in it is source."""
    name = os.path.basename(path)
    if name in _CACHES or _is_output_folder(name):
        return True
    return any(os.path.exists(os.path.join(path, marker)) for marker in _CACHE_MARKERS)


def is_output(name: str) -> bool:
    """Whether an untracked path, relative to the project, can go without a notice."""
    folders = name.split(os.sep)[:-1]
    return is_cache(name) or name.endswith(_BY_PRODUCTS) or any(map(_is_output_folder, folders))


def _is_output_folder(name: str) -> bool:
    return name in _OUTPUT_FOLDERS or name.endswith(".egg-info")
