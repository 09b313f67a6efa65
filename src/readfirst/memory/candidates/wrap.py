"""The candidates that a session's wrap-up left in `.claude/state/sessions/`."""

import os
import re
import shlex
from collections import Counter
from pathlib import Path

from readfirst.memory.candidates import arrays
from readfirst.memory.candidates.check import check
from readfirst.memory.candidates.model import VERDICTS
from readfirst.memory.notes.files import ignore
from readfirst.memory.notes.places import shown_path
from readfirst.quick.memory.storage import notice_log
from readfirst.quick.system import state
from readfirst.system.atomic import write_atomically
from readfirst.system.terminal import count, json_bytes, printable

ANALYSERS = ("tacit-extractor", "correction-recorder", "pattern-detector", "preference-tracker")

_SESSION_ID = re.compile(r"\w[\w.-]{0,199}", re.ASCII)


def merge_output(project: Path, session: str) -> None:
    """Write the session's `candidates.merged.json`, and leave a notice of what it holds."""
    folder = project / ".claude" / "state" / "sessions" / session
    names = ["candidates.raw.json", *(f"{analyser}.json" for analyser in ANALYSERS)]
    places = [folder.parent / f"{session}.candidates.raw.json", *(folder / name for name in names)]
    inputs = [path for path in places if os.path.exists(path)]
    if not inputs or not _SESSION_ID.fullmatch(session):
        return

    def tell(news: str, paths: list[Path]) -> None:
        command = shlex.join(["readfirst", "dedup", *(shown_path(p, project) for p in paths)])
        text = printable(f"readfirst: {news}. See `{command}`.")
        state.append(notice_log(str(project)), {"text": text})

    merged = folder / "candidates.merged.json"
    try:
        results = check(_read(inputs), project, None, ignore)
        if merged.is_file() and merged.read_bytes() == json_bytes(results):
            return  # A resumed session ended again, and the user has been told.
        # The notice comes first, since the file is what marks this as done.
        if results:
            tell(f"wrap left {_tally(results)}", [merged])
        write_atomically(merged, json_bytes(results))
    except arrays.InvalidInputError as error:
        tell(f"wrap output was not merged ({error})", inputs)
    except OSError as error:
        tell(f"{shown_path(merged, project)} could not be written ({error.strerror})", inputs)


def _read(inputs: list[Path]) -> list[arrays.Item]:
    """Read all the inputs. What a raw file repeats from an analyser's is no second candidate."""
    items: list[arrays.Item] = []
    for path in inputs:
        earlier = {json_bytes(item.fields) for item in items}
        items += [item for item in arrays.read(path) if json_bytes(item.fields) not in earlier]
    return items


def _tally(results: list[arrays.Fields]) -> str:
    verdicts = Counter(result["verdict_hint"] for result in results)
    parts = (f"{verdicts[each]} {each}" for each in VERDICTS.values() if verdicts[each])
    return f"{count(len(results), 'memory candidate')} ({', '.join(parts)})"
