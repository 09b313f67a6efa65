"""The checks that wait for a session's end. They leave notices for the next session."""

from pathlib import Path

from readfirst.memory import notices
from readfirst.memory.candidates import wrap
from readfirst.quick.system import state


def check(project: str, queue: str) -> None:
    """Check the memory that a session wrote, and the candidates that its wrap-up left."""
    records = state.records(queue)
    if written := [str(record["path"]) for record in records if "path" in record]:
        notices.for_user(Path(project), written, queue)
    for session in {str(record["wrap"]) for record in records if "wrap" in record}:
        wrap.merge_output(Path(project), session)
