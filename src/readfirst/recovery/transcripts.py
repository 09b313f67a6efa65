"""The versions of files that a transcript holds: what calls replaced, and what the agent wrote."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from readfirst.client import patches
from readfirst.client.conversation import MALFORMED, PastCall
from readfirst.client.transcript import Transcript
from readfirst.quick.client import file_tools, interpret, tools
from readfirst.quick.core.events import Wrote
from readfirst.quick.core.files import Files
from readfirst.quick.history.store import Unavailable
from readfirst.recovery.indentation import Indentation
from readfirst.recovery.versions import AFTER, Content, Earlier, Query, Source

_PLAIN = frozenset(range(32, 127)) - set(b"'\\!")


def command_for(call: PastCall, path: str, source: Path, is_kept: bool = False) -> str | None:
    """The command that prints what this call replaced, if it `is_kept` or in the transcript."""
    has_text = file_tools.original(call) or call.result.get("structuredPatch")
    if not (is_kept or (call.kind == tools.WRITE and has_text)):
        return None
    # The call's id is enough by itself, so a name that a terminal would mangle is left out.
    name = [path] if path.isprintable() and not path.startswith("-") else []
    words = ["readfirst", "recover", *name, f"--call={call.id}", f"--from={source}"]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Quote a word. A byte that a terminal cannot show is written as bash and zsh read it."""
    if word.isprintable():
        return shlex.quote(word)
    try:
        data = os.fsencode(word)
    except UnicodeError:
        data = word.encode(errors="backslashreplace")
    return "$'" + "".join(chr(b) if b in _PLAIN else f"\\x{b:02x}" for b in data) + "'"


def versions(source: Path, query: Query) -> Iterator[Earlier]:
    """The versions of the queried files, from before each change and after it."""
    texts: dict[str, str | None] = {}  # each file as the agent last left it
    with suppress(OSError):
        for call in _calls(source):
            with suppress(*MALFORMED):
                if call.kind == tools.SHELL:
                    yield from _typed_in_shell(call, query, texts)
                elif call.kind in tools.FILE_CHANGES and query.resembles(call.path(Files())):
                    yield from _around_change(call, source, texts)


def _around_change(call: PastCall, source: Path, texts: dict[str, str | None]) -> Iterator[Earlier]:
    path = call.path(Files())
    original = file_tools.original(call)
    if original:
        read = partial(_content, original)
        yield Earlier(call.id, str(call.time), path, call.tool, Source.TRANSCRIPT, read)
    elif call.kind == tools.WRITE and (old := patches.replaced(call)) and old.text:
        read = partial(_rebuilt, call, source) if old.unsure_lines else partial(_content, old.text)
        yield Earlier(call.id, str(call.time), path, call.tool, Source.TRANSCRIPT, read)
    texts[path] = patches.text_after(call, original or texts.get(path))
    if text := texts[path]:
        yield _left_by(call, path, call.tool, text)


def _typed_in_shell(
    call: PastCall, query: Query, texts: dict[str, str | None]
) -> Iterator[Earlier]:
    """The files that a command wrote out in full, as with a heredoc."""
    if not (query.name or query.call == AFTER + call.id):
        return
    effects = interpret.effects(call, Files())
    for event in effects.events if effects else ():
        if isinstance(event, Wrote) and event.whole and query.resembles(event.path):
            texts[event.path] = event.text
            yield _left_by(call, event.path, call.line.first_writer or call.tool, event.text)


def _left_by(call: PastCall, path: str, label: str, text: str) -> Earlier:
    read = partial(_content, text)
    return Earlier(
        AFTER + call.id, str(call.time), path, f"(after) {label}", Source.TRANSCRIPT, read
    )


def _content(text: str, unsure_lines: int = 0) -> Content:
    return Content(text.encode(errors="replace"), unsure_lines=unsure_lines)


def _rebuilt(write: PastCall, source: Path) -> Content:
    """Rebuild a text from its patch, with the indentation that the earlier calls show."""
    indentation = Indentation(write.path(Files()))
    for call in _calls(source):
        with suppress(*MALFORMED):
            is_wanted = (call.id, call.time) == (write.id, write.time)
            if is_wanted and (old := patches.replaced(call, indentation.known())):
                return _content(old.text, old.unsure_lines)
            indentation.take(call)
    raise Unavailable(f"is no longer in {source}")


def _calls(source: Path) -> Iterator[PastCall]:
    for entry in Transcript(source).entries():
        inherited = entry.offset < 0
        if isinstance(entry.step, PastCall) and entry.step.ran and not inherited:
            yield entry.step
