"""The versions of a file that Writes replaced."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from readfirst.audit.recorded import is_named
from readfirst.audit.spellings import Spellings
from readfirst.client import jsonl, patches, transcript, writes
from readfirst.client.patches import Replaced
from readfirst.client.transcript import PastCall
from readfirst.core.files import Files
from readfirst.system.errors import UserError

_PLAIN = frozenset(range(32, 127)) - set(b"'\\!")


class Version(NamedTuple):
    call: str
    time: str
    path: str
    old: Replaced  # indented by what the Write alone tells
    source: Path


def command_for(call: PastCall, path: str, source: Path) -> str | None:
    """The command that prints what this call replaced, if the transcript has it."""
    has_text = writes.original(call) or call.result.get("structuredPatch")
    if call.tool != "Write" or not has_text:
        return None
    # The call's id is enough by itself, so a name that a terminal would mangle is left out.
    name = [path] if path.isprintable() and not path.startswith("-") else []
    words = ["readfirst", "recover", *name, f"--call={call.id}", f"--from={source}"]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A byte that a terminal cannot show is written as bash and zsh read it."""
    if word.isprintable():
        return shlex.quote(word)
    try:
        data = os.fsencode(word)
    except UnicodeError:
        data = word.encode(errors="backslashreplace")
    return "$'" + "".join(chr(b) if b in _PLAIN else f"\\x{b:02x}" for b in data) + "'"


def versions(sources: list[Path], names: list[str], call_id: str | None) -> list[Version]:
    """Oldest first. A file matches if its path is one of `names`, or ends in a relative one."""
    found = {
        (version.call, version.time): version
        for source in sources
        if source.is_file()
        for version in _versions_in(source, [name.replace("\\", "/") for name in names], call_id)
    }
    return sorted(found.values(), key=lambda version: version.time)


def text_of(version: Version) -> Replaced:
    """Where the indentation is a guess, the session's earlier calls may improve it."""
    if not version.old.unsure_lines:
        return version.old
    spellings = Spellings(version.path)
    with jsonl.opened(version.source) as file:
        for _, step in transcript.steps(file, 0, sidechains=True):
            if not isinstance(step, PastCall):
                continue
            with suppress(*transcript.MALFORMED):
                found = (step.id, str(step.time)) == (version.call, version.time)
                if found and (old := patches.replaced(step, spellings.known())):
                    return old
                spellings.take(step)
    raise UserError(f"{version.source} has changed, and no longer holds that text")


def _versions_in(source: Path, names: list[str], call_id: str | None) -> Iterator[Version]:
    with suppress(OSError), jsonl.opened(source) as file:
        for _, step in transcript.steps(file, 0, sidechains=True):
            if not isinstance(step, PastCall) or step.failed or step.tool != "Write":
                continue
            with suppress(*transcript.MALFORMED):
                path = step.path(Files())
                wanted = call_id in (None, step.id) and (not names or is_named(path, names))
                if wanted and (old := patches.replaced(step)) and old.text:
                    yield Version(step.id, str(step.time), path, old, source)
