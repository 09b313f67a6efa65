"""Where the client keeps its memory of a project, and which rule files it loads.

`likely_memory` runs after every write, so this module imports only what the fast path may.
"""

from __future__ import annotations

import os

from readfirst.client.payload import AFTER_TOOL, Payload
from readfirst.client.tools import strings_in
from readfirst.system.disk import Disk
from readfirst.system.shims import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from pathlib import Path
    from typing import Any

INDEX_NAME = "MEMORY.md"
INDEX_LINES, INDEX_BYTES = 200, 25_000  # The client loads no more of an index than this.
SKILL_NAME = "SKILL.md"
RULE_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")

_DEEPEST_IMPORT = 4
_NOTE_FOLDERS = ("memory", "agent-memory", "agent-memory-local")


def likely_memory(paths: list[str], project: str) -> list[str]:
    """A cheap filter that lets every memory file through, and hardly another file."""
    rules = set(map(os.path.realpath, _rule_files(project, lambda _: False)))
    return [path for path in paths if os.path.realpath(path) in rules or _is_note(path, project)]


def text_before(payload: Payload) -> str | None:
    """What the file held before the write. The client tells only for a file tool's small file."""
    from readfirst.client.file_tools import original

    return original(payload.call()) if payload.event == AFTER_TOOL else None


def text_typed(payload: Payload) -> str:
    """All that the model wrote in the calls that have just run."""
    calls = [payload.call()] if payload.event == AFTER_TOOL else payload.batch()
    return "\n".join(strings_in([call.arguments for call in calls]))


def is_attended() -> bool:
    """Whether a person sees this session, unlike a run of `claude -p` or the SDK."""
    if attended := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return attended != "0"
    return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")  # Older clients.


def note_folders(project: Path) -> list[Path]:
    """The folders that may hold notes: the project's, its subagents', and the client's own."""
    return [*(project / ".claude" / name for name in _NOTE_FOLDERS), memory_dir(project)]


def memory_dir(project: Path) -> Path:
    """The client's own folder, which all worktrees and subfolders of a repository share."""
    from pathlib import Path

    from readfirst.client.folders import repository_root, transcripts_dir

    if chosen := _chosen_folder(str(project)):
        return Path(chosen)
    return transcripts_dir(repository_root(project.resolve())) / "memory"


def skill_files(project: Path) -> list[Path]:
    return sorted(project.glob(f".claude/skills/*/{SKILL_NAME}"))


def loaded_rule_files(project: str) -> list[str]:
    """The rule files and their imports, without those that `claudeMdExcludes` names."""
    globs = [
        glob
        for value in _settings(project, "claudeMdExcludes")
        if isinstance(value, list)
        for glob in value
        # The client matches absolute paths, so a relative glob matches nothing.
        if isinstance(glob, str) and (glob.startswith("**") or os.path.isabs(glob))
    ]
    if not globs:
        return _rule_files(project, lambda _: False)
    from pathspec import GitIgnoreSpec

    return _rule_files(project, GitIgnoreSpec.from_lines(globs).match_file)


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
    folders = [os.path.join(project, ".claude", name) for name in (*_NOTE_FOLDERS, "skills")]
    folders += [os.path.join(_config_dir(), "projects"), _chosen_folder(project)]
    starts = tuple(os.path.realpath(folder) + os.sep for folder in folders if folder)
    return os.path.realpath(path).startswith(starts)


def _rule_files(project: str, is_excluded: Callable[[str], bool]) -> list[str]:
    """The project's, those of the folders above it and the user's, then what they import."""
    folders = [os.path.abspath(project)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    personal = os.path.join(_config_dir(), "CLAUDE.md")
    named = _existing(folders, "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    if set(named) <= {personal, os.path.join(Disk().home, ".claude", "CLAUDE.md")}:
        named += _existing(folders, "AGENTS.md", ".claude/AGENTS.md")
    named += _existing([_config_dir()], "CLAUDE.md")
    for folder in _existing(folders, ".claude/rules") + _existing([_config_dir()], "rules"):
        named += markdown_under(folder)

    found: list[str] = []
    for _ in range(_DEEPEST_IMPORT + 1):
        new = [path for path in dict.fromkeys(named) if path not in found and not is_excluded(path)]
        found += new
        named = [imported for path in new for imported in _imports(path)]
    return found


def _existing(folders: list[str], *names: str) -> list[str]:
    paths = (os.path.join(folder, *name.split("/")) for folder in folders for name in names)
    return list(filter(os.path.lexists, paths))


def _imports(rule_file: str) -> Iterator[str]:
    """Yield the files that a rule file pulls in with `@path`."""
    text = Disk().read(rule_file) or ""
    for _, line in prose_lines(text if "@" in text else ""):
        # A backslash keeps a space within the path.
        for word in line.replace("\\ ", "\0").split() if "@" in line else ():
            word = word.strip("*").replace("\0", " ")
            name = os.path.expanduser(word[1:].partition("#")[0].rstrip(".,;:!?)"))
            path = os.path.normpath(os.path.join(os.path.dirname(rule_file), name))
            if word.startswith("@") and os.path.isfile(path):
                yield path


def _raise_if_present(error: OSError) -> None:
    if os.path.isdir(error.filename):
        raise error


def _config_dir() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def _settings(project: str, key: str) -> list[Any]:
    """The values that the settings files give a key, the one that overrides the others first."""
    files = _existing([project], ".claude/settings.local.json", ".claude/settings.json")
    values = []
    for path in files + _existing([_config_dir()], "settings.json"):
        try:
            values.append(loads(Disk().read(path) or "{}")[key])
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    return values


def _chosen_folder(project: str) -> str:
    """The folder that `autoMemoryDirectory` names. The client drops a relative one."""
    for value in _settings(project, "autoMemoryDirectory"):
        if value and isinstance(value, str):
            folder = os.path.expanduser(value)
            return folder if os.path.isabs(folder) else ""
    return ""
