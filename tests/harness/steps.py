"""The words that tests tell their stories in. Paths are relative to the project."""

import json
from dataclasses import dataclass, field, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Use:
    """A tool call. It is expected to go through unless `expect` says otherwise."""

    tool: str
    arguments: dict
    expect: str = "passes"
    says: str = ""
    script: tuple = ()  # a subagent's own steps
    as_typed: bool = False  # its path is sent as it is


class Outside(NamedTuple):
    """Another program runs this shell command in the project, between two messages."""

    command: str


class Restart(NamedTuple):
    """The client exits, and is started again on the same session."""

    prompt: str = "go on"
    flags: tuple = ()


FOLLOW = "make the Read that the last denial asked for"
READ_SAVED_OUTPUT = "read the file in which the client last saved the output of a command"
FILL_CONTEXT = "the next message fills the context, so that the client compacts it"


@dataclass(frozen=True)
class Story:
    """A step is one of the above, or a list of calls that make up one message."""

    name: str
    steps: list
    files: dict = field(default_factory=dict)
    prompt: str = "go"
    model: str = "claude-opus-5"
    setup: str = ""  # a shell command to run first
    config: str = ""
    hooks: dict = field(default_factory=dict)
    flags: tuple = ()
    env: dict = field(default_factory=dict)
    beyond_audit: str = ""  # why the transcript alone cannot give the guard's answers


def lines(count, word="line"):
    return "".join(f"{word} {number} ends here\n" for number in range(1, count + 1))


def notebook(*sources):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [
        {**code, "id": f"c{n}", "source": s.splitlines(True)} for n, s in enumerate(sources, 1)
    ]
    return json.dumps(
        {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1
    )


def read(path="a.py", **options):
    return Use("Read", {"file_path": path, **options})


def write(path="a.py", content="replaced\n"):
    return Use("Write", {"file_path": path, "content": content})


def edit(old, new="edited", path="a.py", **options):
    return Use("Edit", {"file_path": path, "old_string": old, "new_string": new, **options})


def edit_cell(cell, source="edited", path="n.ipynb", **options):
    arguments = {"notebook_path": path, "cell_id": cell, "new_source": source, **options}
    return Use("NotebookEdit", arguments)


def bash(command):
    return Use("Bash", {"command": command})


def grep(pattern, **options):
    return Use("Grep", {"pattern": pattern, "output_mode": "content", **options})


def subagent(*steps, **options):
    return Use(
        "Agent", {"description": "help", "run_in_background": False, **options}, script=steps
    )


def denied(use, says=""):
    return replace(use, expect="denied", says=says)


def asked(use, says=""):
    return replace(use, expect="asked", says=says)


def fails(use):
    """For a reason of its own, and not because of the guard."""
    return replace(use, expect="fails")


def as_typed(use):
    return replace(use, as_typed=True)
