"""The versions of a file that Writes replaced."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from readfirst.audit.recorded import is_named
from readfirst.client import jsonl, patches, transcript, writes
from readfirst.client.patches import Replaced
from readfirst.client.transcript import PastCall
from readfirst.core.files import Files


class Version(NamedTuple):
    call: str
    time: str
    path: str
    old: Replaced


def command_for(call: PastCall, path: str, source: Path) -> str | None:
    """The command that prints what this call replaced, if the transcript has it."""
    has_text = writes.original(call) or call.result.get("structuredPatch")
    if call.tool != "Write" or not has_text:
        return None
    # The call's id is enough by itself, so a name that a terminal would mangle is left out.
    name = [path] if path.isprintable() and not path.startswith("-") else []
    return shlex.join(["readfirst", "recover", *name, f"--call={call.id}", f"--from={source}"])


def versions(sources: list[Path], names: list[str], call_id: str | None) -> list[Version]:
    """Oldest first. A file matches if its path is one of `names`, or ends in a relative one."""
    found = {
        (version.call, version.time): version
        for source in sources
        if source.is_file()
        for version in _versions_in(source, [name.replace("\\", "/") for name in names], call_id)
    }
    return sorted(found.values(), key=lambda version: version.time)


def _versions_in(source: Path, names: list[str], call_id: str | None) -> Iterator[Version]:
    files = Files()
    indented: dict[str, set[str]] = {}
    with suppress(OSError), jsonl.opened(source) as file:
        for _, step in transcript.steps(file, 0, sidechains=True):
            if not isinstance(step, PastCall) or step.failed or step.tool not in ("Read", "Write"):
                continue
            with suppress(*transcript.MALFORMED):
                path = step.path(files)
                if names and not is_named(path, names):
                    continue
                known = indented.setdefault(path, set())
                wanted = step.tool == "Write" and call_id in (None, step.id)
                if wanted and (old := patches.replaced(step, known)) and old.text:
                    yield Version(step.id, str(step.time), path, old)
                known.update(line for line in _lines(step) if line.startswith(("\t", "  ")))


def _lines(call: PastCall) -> list[str]:
    if call.tool == "Write":
        return call.text("content").split("\n")
    return [line.partition("\t")[2] for line in call.output.split("\n")]
