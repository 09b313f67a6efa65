"""Which files the client loads as memory, as far as the hook must know after every write.

This module is quick. `memory_files` has the rest.
"""

from __future__ import annotations

import os

from readfirst.quick.system import environment
from readfirst.quick.system.disk import text_or_none
from readfirst.quick.system.shims import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

INDEX_NAME = "MEMORY.md"
RULE_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")
NOTE_FOLDERS = ("memory", *SUBAGENT_FOLDERS)

_DEEPEST_IMPORT = 4


def likely_memory(paths: list[str], project: str) -> list[str]:
    """Keep the paths that may be memory: every memory file, and hardly another file."""
    rules = set(map(os.path.realpath, rule_files(project, lambda _: False)))
    return [path for path in paths if os.path.realpath(path) in rules or _is_note(path, project)]


def rule_files(project: str, is_excluded: Callable[[str], bool]) -> list[str]:
    """List the rule files of the project, the folders above and the user, then their imports."""
    folders = [os.path.abspath(project)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    personal = os.path.join(environment.client_folder(), "CLAUDE.md")
    named = _existing(folders, "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    if set(named) <= {personal, os.path.join(environment.home(), ".claude", "CLAUDE.md")}:
        named += _existing(folders, "AGENTS.md", ".claude/AGENTS.md")
    named += _existing([environment.client_folder()], "CLAUDE.md")
    for folder in _existing(folders, ".claude/rules") + _existing(
        [environment.client_folder()], "rules"
    ):
        named += markdown_under(folder)

    found: list[str] = []
    for _ in range(_DEEPEST_IMPORT + 1):
        new = [path for path in dict.fromkeys(named) if path not in found and not is_excluded(path)]
        found += new
        named = [imported for path in new for imported in _imports(path)]
    return found


def setting(project: str, key: str) -> list[object]:
    """List the values that the settings files give a key, the overriding one first."""
    files = _existing([project], ".claude/settings.local.json", ".claude/settings.json")
    values = []
    for path in files + _existing([environment.client_folder()], "settings.json"):
        try:
            values.append(loads(text_or_none(path) or "{}")[key])
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    return values


def chosen_folder(project: str) -> str:
    """Return the folder that `autoMemoryDirectory` names. The client drops a relative one."""
    for value in setting(project, "autoMemoryDirectory"):
        if value and isinstance(value, str):
            folder = os.path.expanduser(value)
            return folder if os.path.isabs(folder) else ""
    return ""


def markdown_under(top: str) -> Iterator[str]:
    """Yield every name that ends in `.md`, at any depth. Links are followed, each once."""
    visited = set()
    for folder, folders, names in os.walk(top, onerror=_raise_if_present, followlinks=True):
        if os.path.realpath(folder) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(folder))
        folders.sort()
        for name in sorted(names + folders):
            if name.lower().endswith(".md"):
                yield os.path.join(folder, name)


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, without code blocks, inline code and comments."""
    closer = ""
    for number, line in enumerate(text.split("\n"), 1):
        start = line.lstrip()
        if closer:
            closer = "" if closer in line else closer
        elif start.startswith("<!--"):
            closer = "" if "-->" in line else "-->"
        elif start.startswith(("```", "~~~")):
            closer = start[: len(start) - len(start.lstrip(start[0]))]
        else:
            yield number, " ".join(line.split("`")[::2])


def _is_note(path: str, project: str) -> bool:
    if not path.lower().endswith(".md"):
        return False
    # The client's folder may be a link to anywhere, but it has its index.
    if os.path.exists(os.path.join(os.path.dirname(path), INDEX_NAME)):
        return True
    folders = [os.path.join(project, ".claude", name) for name in (*NOTE_FOLDERS, "skills")]
    folders += [os.path.join(environment.client_folder(), "projects"), chosen_folder(project)]
    starts = tuple(os.path.realpath(folder) + os.sep for folder in folders if folder)
    return os.path.realpath(path).startswith(starts)


def _existing(folders: list[str], *names: str) -> list[str]:
    paths = (os.path.join(folder, *name.split("/")) for folder in folders for name in names)
    return list(filter(os.path.lexists, paths))


def _imports(rule_file: str) -> Iterator[str]:
    """Yield the files that a rule file pulls in with `@path`."""
    text = text_or_none(rule_file) or ""
    if "@" not in text:
        return
    for _, line in prose_lines(text):
        # A backslash keeps a space within the path.
        for word in line.replace("\\ ", "\0").split():
            word = word.strip("*").replace("\0", " ")
            if not word.startswith("@"):
                continue
            name = os.path.expanduser(word[1:].partition("#")[0].rstrip(".,;:!?)"))
            path = os.path.normpath(os.path.join(os.path.dirname(rule_file), name))
            if os.path.isfile(path):
                yield path


def _raise_if_present(error: OSError) -> None:
    if os.path.isdir(error.filename):
        raise error
