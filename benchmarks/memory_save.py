"""Time of the hook's check when a note is saved among 200.

    python -m benchmarks.memory_save [FOLDER ...]

The notes come from these memory folders, or else are generated, at the size of real ones.
"""

import json
import os
import sys
import tempfile
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks.dedup import Writer
from benchmarks.timing import BARE, Run, Table, in_turn, installed, run

NOTES = 200
HEADER = "---\nname: note\ndescription: {}\ntype: project\n---\n"


def notes(folders: list[str]) -> list[bytes]:
    if folders:
        paths = [path for folder in folders for path in sorted(Path(folder).glob("*.md"))]
        return [path.read_bytes() for path in islice(cycle(paths), NOTES)]
    writer = Writer()
    texts = (writer.sentences(30) for _ in range(NOTES))
    return [(HEADER.format(summary) + "".join(body)).encode() for summary, *body in texts]


def environment(project: Path) -> dict[str, str]:
    """Give a project a home folder of its own, beside it."""
    places = ("HOME", "USERPROFILE", "XDG_STATE_HOME", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR")
    homes = dict.fromkeys(places, str(project.parent / "home"))
    return {**os.environ, **homes, "CLAUDE_PROJECT_DIR": str(project)}


def save(project: Path, note: Path, sessions: count) -> Run:
    session = {"session_id": f"session-{next(sessions)}", "cwd": str(project)}
    text = note.read_text("utf-8")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(note), "content": text}}
    env = environment(project)
    hook = [installed("readfirst-hook")]
    note.unlink()
    run(hook, json.dumps({**session, "hook_event_name": "PreToolUse", **call}).encode(), env)
    note.write_text(text, "utf-8")
    after = {**session, "hook_event_name": "PostToolBatch", "tool_calls": [call]}
    done = run(hook, json.dumps(after).encode(), env)
    if b"is a copy of" not in done.output:
        raise SystemExit("the hook did not report the copy")
    return done


def main() -> int:
    texts = notes(sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        folder = project / ".claude" / "memory"
        folder.mkdir(parents=True)
        for number, text in enumerate(texts):
            (folder / f"{number}.md").write_bytes(text)
        (folder / "copy.md").write_bytes(texts[-1])
        check = partial(save, project, folder / "copy.md", count())
        bare, saved = in_turn(15, partial(run, BARE), check)
    table = Table()
    name = f"a save among {NOTES} notes, against `python -c pass`"
    note = f"{saved.seconds:.2f} s, {sum(map(len, texts)) // 1000} KB of notes"
    table.row(name, saved.seconds / bare.seconds, "x", 40, note)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
