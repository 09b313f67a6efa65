"""The folders that the history stays out of: programs' output, and a repository's own."""

from __future__ import annotations

import os

ALWAYS_OUTPUT = ("node_modules", "__pycache__", "site-packages")
_ENVIRONMENT_ENTRIES = {
    *("bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share"),
    *("pyvenv.cfg", "CACHEDIR.TAG", ".gitignore", ".lock"),
}
# Each of these can also be a folder of data, so it is output only if git ignores it by this name.
_BUILD_NAMES = {
    *("build", "_build", ".build", "dist", "target", "obj", "_site", "DerivedData", "Pods"),
    *("coverage", "htmlcov", "test-results", "playwright-report", ".cache", ".hypothesis"),
    *(".next", ".nuxt", ".svelte-kit", ".turbo", ".gradle", ".dart_tool", ".tox", ".zig-cache"),
}
_REPOSITORY_NAMES = (".git", ".bare", ".jj", ".hg", ".svn")
_BARE_ENTRIES = ("HEAD", "objects", "refs")


def is_output(folder: str) -> bool:
    """Whether a folder says by its name or by a marker in it that a program made it."""
    name = os.path.basename(folder)
    if name in ALWAYS_OUTPUT:
        return True
    if os.path.exists(os.path.join(folder, "pyvenv.cfg")):
        # `python -m venv .` makes an environment among a person's own files.
        return "env" in name.lower() or _has_only_environment(folder)
    return os.path.exists(os.path.join(folder, "CACHEDIR.TAG"))


def has_build_name(folder: str) -> bool:
    return os.path.basename(folder) in _BUILD_NAMES or folder.endswith(".egg-info")


def is_ignored_by_name(folder: str, pattern: str) -> bool:
    """Whether an ignore pattern means this very folder, unlike `data/*` for `data/target`."""
    parts = [part for part in pattern.split(os.sep) if part.strip("*")]
    name = os.path.basename(folder)
    # Templates spell `Obj` and `obj` as [Oo]bj.
    either_case = f"[{name[0].upper()}{name[0].lower()}]{name[1:]}"
    return bool(parts) and parts[-1] in (name, either_case, "*.egg-info")


def is_repository_folder(folder: str) -> bool:
    """Whether a folder is where a version control system keeps its own data."""
    if os.path.basename(folder) in _REPOSITORY_NAMES:
        return True
    return all(os.path.exists(os.path.join(folder, name)) for name in _BARE_ENTRIES)


def repository_folder_above(path: str) -> str:
    """Find the repository's own folder that a path is or lies in, or else ""."""
    while os.path.dirname(path) != path:
        if is_repository_folder(path):
            return path
        path = os.path.dirname(path)
    return ""


def _has_only_environment(folder: str) -> bool:
    try:
        return set(os.listdir(folder)) <= _ENVIRONMENT_ENTRIES
    except OSError:
        return True
