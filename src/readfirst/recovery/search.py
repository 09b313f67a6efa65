"""Finding a file's earlier versions in all three sources, each version once."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from readfirst.client.checkpoints import Checkpoint, checkpoints
from readfirst.client.patches import as_recorded
from readfirst.quick.history.records import covering
from readfirst.quick.history.store import Unavailable, digest_of
from readfirst.quick.system.disk import text_or_none
from readfirst.recovery import backups, transcripts
from readfirst.recovery.versions import AFTER, Content, Earlier, Query, Source

_CHECKPOINT_ID = "checkpoint-"


def search(query: Query, sources: list[Path]) -> list[Earlier]:
    """The versions in the backups, the checkpoints and the transcripts, each oldest first."""
    kept = list(backups.versions(query))
    if query.call and kept:
        return _distinct(kept, query)
    found = [*kept, *(each for source in sources for each in _in_session(source, query))]
    places = query.places
    exact = [each for each in found if covering(each.path, places)]
    found = sorted(exact or found, key=lambda each: (list(Source).index(each.source), each.time))
    return _distinct(found, query)


def _in_session(source: Path, query: Query) -> Iterator[Earlier]:
    if not source.is_file():
        return
    copies = [copy for copy in checkpoints(source) if query.resembles(copy.path)]
    for each in transcripts.versions(source, query):
        if query.call in (None, each.call):
            yield _with_exact_bytes(each, copies)
    for copy in copies:
        call = _CHECKPOINT_ID + copy.copy.name
        if query.call in (None, call):
            read = partial(_read, copy.copy)
            yield Earlier(call, copy.time, copy.path, "(for /rewind)", Source.CHECKPOINT, read)


def _with_exact_bytes(version: Earlier, copies: list[Checkpoint]) -> Earlier:
    """Take a version from a checkpoint with the same text, which also has its tabs and CRs."""
    own = [copy for copy in copies if copy.path == version.path]
    if not own:
        return version
    with suppress(Unavailable):
        recorded = version.read()
        from_patch = bool(recorded.unsure_lines)
        text = as_recorded(recorded.data, from_patch)
        for copy in reversed(own):
            if as_recorded(_read(copy.copy).data, from_patch) == text:
                return version._replace(source=Source.CHECKPOINT, read=partial(_read, copy.copy))
    return version


def _distinct(found: list[Earlier], query: Query) -> list[Earlier]:
    """Give each call's version once, and one that no call ended only if its text is new."""
    by_call: dict[tuple[str, str], Earlier] = {}
    for each in found:
        by_call.setdefault((each.call, each.path), each)
    unique = list(by_call.values())
    if query.call:
        return unique
    loose = [each for each in unique if each.call.startswith((AFTER, _CHECKPOINT_ID))]
    paths = {each.path for each in loose}
    repeats = set(loose)
    seen = {(path, _text_digest(_today(path))) for path in paths}
    seen |= {_key(each) for each in unique if each.path in paths and each not in repeats}
    for each in loose:
        if (key := _key(each)) not in seen:
            seen.add(key)
            repeats.remove(each)
    return [each for each in unique if each not in repeats]


def _key(version: Earlier) -> tuple[str, str]:
    try:
        return version.path, _text_digest(version.read().data)
    except Unavailable:
        return version.path, version.call


def _text_digest(data: bytes) -> str:
    return digest_of(as_recorded(data).encode(errors="surrogatepass"))


def _today(path: str) -> bytes:
    return (text_or_none(path) or "").encode()


def _read(path: Path) -> Content:
    try:
        return Content(path.read_bytes())
    except OSError as error:
        raise Unavailable(f"cannot be read from {path} ({error.strerror})") from error
