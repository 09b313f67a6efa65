"""What the checker does by itself when a session ends."""

import contextlib
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from readfirst.memory import arrays, store
from readfirst.memory.checker import check
from readfirst.memory.lesson import VERDICTS
from readfirst.system.atomic import write_atomically
from readfirst.system.terminal import count, json_bytes, printable

ANALYSERS = ("tacit-extractor", "correction-recorder", "pattern-detector", "preference-tracker")

_SESSION_ID = re.compile(r"\w[\w.-]{0,199}", re.ASCII)


def wrap_up(project: Path, session_id: str, written: Iterable[Path]) -> str | None:
    """Merge this session's wrap output, and check the memory files among those it wrote.

    Returns one line for the user, or None when there is nothing to tell.
    """
    found = [_merge_wrap_output(project, session_id), _check_written(project, written)]
    return printable(f"readfirst: {' '.join(filter(None, found))}") if any(found) else None


def _merge_wrap_output(project: Path, session_id: str) -> str | None:
    if not _SESSION_ID.fullmatch(session_id):
        return None
    folder = project / ".claude" / "state" / "sessions" / session_id
    places = [
        folder / "candidates.raw.json",
        folder.with_name(f"{session_id}.candidates.raw.json"),
        *(folder / f"{analyser}.json" for analyser in ANALYSERS),
    ]
    if not (inputs := [path for path in places if os.path.exists(path)]):
        return None
    merged = folder / "candidates.merged.json"
    try:
        results = check(_read(inputs), project, None, _unheard)
        data = json_bytes(results)
        if _holds(merged, data):
            return None  # A resumed session ended again, and the user has been told.
        write_atomically(merged, data)
    except arrays.InvalidInputError as error:
        return f"wrap output was not merged ({error}). See {_dedup_command(inputs, project)}."
    except OSError as error:
        cause = f"{store.shown_path(merged, project)} could not be written ({error.strerror})"
        return f"{cause}. See {_dedup_command(inputs, project)}."
    if not results:
        return None
    verdicts = Counter(result["verdict_hint"] for result in results)
    tally = ", ".join(f"{verdicts[each]} {each}" for each in VERDICTS.values() if verdicts[each])
    command = _dedup_command([merged], project)
    return f"wrap left {count(len(results), 'memory candidate')} ({tally}). See {command}."


def _read(inputs: list[Path]) -> list[arrays.Item]:
    """A raw file often repeats the analysers' files, and that is no second candidate."""
    items: list[arrays.Item] = []
    for path in inputs:
        earlier = {json_bytes(item.fields) for item in items}
        found = arrays.read(path)
        items += [item for item in found if json_bytes(item.fields) not in earlier]
    return items


def _holds(path: Path, data: bytes) -> bool:
    with contextlib.suppress(OSError):
        return path.stat().st_size == len(data) and path.read_bytes() == data
    return False


def _check_written(project: Path, written: Iterable[Path]) -> str | None:
    paths = [project / path for path in written if path.suffix.casefold() == ".md"]
    if not paths:
        return None
    try:
        notes = store.load(project, None, _unheard)
    except store.UnscannableError as error:
        return f"{error}. See `readfirst memory`."
    if not (ours := store.among(paths, notes, project)):
        return None
    from readfirst.memory.review import review, summary

    findings = review(notes, ours).findings
    return f"new memory has {summary(findings)}. See `readfirst memory`." if findings else None


def _dedup_command(paths: list[Path], project: Path) -> str:
    names = (store.shown_path(path, project) for path in paths)
    return f"`{shlex.join(['readfirst', 'dedup', *names])}`"


def _unheard(warning: str) -> None:
    """Nobody reads stderr at the end of a session. The command in the notice warns again."""
