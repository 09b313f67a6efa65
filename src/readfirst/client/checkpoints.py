"""The copies of files that the client makes for /rewind."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from readfirst.client import jsonl
from readfirst.client.conversation import MALFORMED
from readfirst.client.folders import config_dir
from readfirst.quick.core.files import basename, join

_FOLDER = "file-history"


class Checkpoint(NamedTuple):
    path: str
    time: str
    copy: Path


def checkpoints(transcript: Path) -> list[Checkpoint]:
    """The copies that a session's transcript names, as far as they still exist."""
    homes = (transcript.parent.parent.parent, config_dir())
    folders = [home / _FOLDER / transcript.stem for home in homes]
    folder = next((folder for folder in folders if folder.is_dir()), None)
    if folder is None:
        return []
    project, backups = "", {}
    with suppress(OSError), jsonl.opened(transcript) as file:
        for _, record in jsonl.read(file):
            if record is None:
                continue
            project = project or str(record.get("cwd", ""))
            with suppress(*MALFORMED):
                for name, backup in _backups(record):
                    if copy := backup["backupFileName"]:
                        backups[folder / os.path.basename(copy)] = (name, backup["backupTime"])
    return [
        Checkpoint(join(project, str(name)), str(time), copy)
        for copy, (name, time) in backups.items()
        if copy.is_file()
    ]


def _backups(record: jsonl.Record) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each tracked file in a record, by its path from the project, with its latest copy."""
    if record.get("type") == "file-history-delta":
        tracked = {record["trackingPath"]: record["backup"]}
    elif record.get("type") == "file-history-snapshot":
        tracked = record["snapshot"]["trackedFileBackups"]
    else:
        return
    for name, backup in tracked.items():
        folder = backup.get("realParentDir")
        yield (join(folder, basename(name)) if folder else name), backup
