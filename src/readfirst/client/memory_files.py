"""Where the client keeps its memory of a project, and what a write to it tells."""

import os
from pathlib import Path

from pathspec import GitIgnoreSpec

from readfirst.client.folders import repository_root, transcripts_dir
from readfirst.client.past_changes import text_before_edits
from readfirst.quick.client import memory
from readfirst.quick.client.payload import Payload
from readfirst.quick.client.tools import strings_in
from readfirst.quick.system.disk import Disk

INDEX_LINES, INDEX_BYTES = 200, 25_000  # The client loads no more of an index than this.
SKILL_NAME = "SKILL.md"


def note_folders(project: Path) -> list[Path]:
    """List the folders that may hold notes: the project's, its subagents', and the client's own."""
    return [*(project / ".claude" / name for name in memory.NOTE_FOLDERS), memory_dir(project)]


def memory_dir(project: Path) -> Path:
    """Return the client's own folder, which all worktrees and subfolders of a repository share."""
    if chosen := memory.chosen_folder(str(project)):
        return Path(chosen)
    return transcripts_dir(repository_root(project.resolve())) / "memory"


def subagent_of(path: Path) -> str | None:
    """Name the subagent whose memory a file is, as in `agent-memory/NAME/note.md`."""
    for folder in path.parents:
        if folder.parent.name in memory.SUBAGENT_FOLDERS:
            return folder.name
    return None


def skill_files(project: Path) -> list[Path]:
    return sorted(project.glob(f".claude/skills/*/{SKILL_NAME}"))


def loaded_rule_files(project: Path) -> list[Path]:
    """List the rule files and their imports, without those that `claudeMdExcludes` names."""
    globs = []
    for value in memory.setting(str(project), "claudeMdExcludes"):
        if isinstance(value, list):
            globs += [glob for glob in value if isinstance(glob, str)]
    # The client matches absolute paths, so a relative glob matches nothing.
    absolute = [glob for glob in globs if glob.startswith("**") or os.path.isabs(glob)]
    excluded = GitIgnoreSpec.from_lines(absolute)
    return [Path(path) for path in memory.rule_files(str(project), excluded.match_file)]


def texts_before(payload: Payload) -> dict[str, str] | None:
    """Return what the files held before the calls that have just run, where those tell."""
    return text_before_edits(payload.batch(), Disk())


def text_typed(payload: Payload) -> str:
    """Return all that the model wrote in the calls that have just run."""
    calls = payload.batch()
    return "\n".join(strings_in([call.arguments for call in calls]))
