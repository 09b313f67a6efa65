"""Changes as a patch that `git apply` takes, and as counts of lines."""

import base64
import difflib
import hashlib
import os
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass

from readfirst.history import lines
from readfirst.history.contents import Contents
from readfirst.history.reversal import Conflict, File, reverse
from readfirst.quick.history.records import FileChange, Version

_NO_BLOB = b"0" * 40
_CONTEXT = 3  # lines
_BINARY_LINE = 52  # bytes, in git's binary patches


@dataclass(frozen=True)
class LineCounts:
    added: int
    removed: int


def line_counts(change: FileChange, contents: Contents) -> LineCounts | None:
    """Count a change's lines. None for a file that is binary, large or no longer kept."""
    old, new = contents.text(change.before), contents.text(change.after)
    if old is None or new is None:
        return None
    sides = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    found = list(lines.hunks(*sides))
    return LineCounts(sum(len(h.added) for h in found), sum(len(h.removed) for h in found))


@dataclass(frozen=True)
class Patch:
    data: bytes
    is_mixed: bool  # it also has what someone else did between the changes


def patch(changes: list[FileChange], name: str, contents: Contents) -> Patch:
    """Write one file's changes, given in order, as one under a name. Raises `Unavailable`.

    It starts from what an undo would leave, so an edit between the changes is on both sides.
    """
    path = changes[0].path
    new = _file(path, changes[-1].after, contents)
    first = _file(path, changes[0].before, contents)
    if changes[1:]:
        with suppress(Conflict):
            old = _without(changes, new, contents)
            return Patch(_section(old, new, name, _context(old, new, first)), is_mixed=False)
    return Patch(_section(first, new, name), is_mixed=len(changes) > 1)


def _context(old: File | None, new: File | None, first: File | None) -> int:
    """Choose the most lines of context that leave a patch fitting the file's first version too."""
    if not (old and new and first):
        return _CONTEXT
    old_lines, new_lines = _lines(old.data), _lines(new.data)
    for context in range(_CONTEXT, 0, -1):
        hunks = difflib.SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(context)
        if all(b"".join(old_lines[hunk[0][1] : hunk[-1][2]]) in first.data for hunk in hunks):
            return context
    return _CONTEXT


def _file(path: str, version: Version | None, contents: Contents) -> File | None:
    """Read a version. To a patch, a folder is no file."""
    return (
        File(version, contents.exact(path, version)) if version and not version.is_folder else None
    )


def _without(changes: list[FileChange], file: File | None, contents: Contents) -> File | None:
    for change in reversed(changes):
        if change.before is None and file and not file.is_as_left_by(change):
            raise Conflict("is new, and so cannot be on both sides")
        is_file = change.before and not change.before.is_folder
        file = reverse(file, change, contents, force=False) if is_file else None
    return file


def _section(
    old_file: File | None, new_file: File | None, name: str, context: int = _CONTEXT
) -> bytes:
    before, after = (file.version if file else None for file in (old_file, new_file))
    if before and after and before.is_file != after.is_file:  # git has no patch for this
        return _section(old_file, None, name) + _section(None, new_file, name)
    old, new = (file.data if file else b"" for file in (old_file, new_file))
    old_mode, new_mode = _mode(before), _mode(after)
    if (old, old_mode) == (new, new_mode):
        return b""
    old_name, new_name = (_quoted(f"{side}/{name}") for side in "ab")
    out = [b"diff --git %s %s\n" % (old_name, new_name)]
    if before is None:
        out.append(b"new file mode %s\n" % new_mode)
    elif after is None:
        out.append(b"deleted file mode %s\n" % old_mode)
    elif old_mode != new_mode:
        out.append(b"old mode %s\nnew mode %s\n" % (old_mode, new_mode))
    if old == new:
        return b"".join(out)
    if b"\0" in old or b"\0" in new:
        ids = (_blob_id(old) if before else _NO_BLOB, _blob_id(new) if after else _NO_BLOB)
        return b"".join(
            [*out, b"index %s..%s\nGIT binary patch\n" % ids, _literal(new), _literal(old)]
        )
    names = (old_name if before else b"/dev/null", new_name if after else b"/dev/null")
    sides = _lines(old), _lines(new)
    for line in difflib.diff_bytes(difflib.unified_diff, *sides, *names, n=context):
        out.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(out)


def _lines(data: bytes) -> list[bytes]:
    """Split at LF alone, as git does."""
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + ([last] if last else [])


def _mode(version: Version | None) -> bytes:
    if version is None:
        return b""
    if stat.S_ISLNK(version.mode):
        return b"120000"
    return b"100755" if version.mode & stat.S_IXUSR else b"100644"


def _quoted(name: str) -> bytes:
    """Quote a name as git does, unless it is plain."""
    data = os.fsencode(name)
    if name.isprintable() and not set(name) & set(' "\\'):
        return data
    plain = set(range(32, 127)) - set(b'"\\')
    return b'"%s"' % b"".join(bytes([byte]) if byte in plain else b"\\%03o" % byte for byte in data)


def _blob_id(data: bytes) -> bytes:
    return (
        hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest().encode()
    )


def _literal(data: bytes) -> bytes:
    """Spell a whole binary file. Each line starts with a letter that gives its length."""
    packed, out = zlib.compress(data), [b"literal %d\n" % len(data)]
    for start in range(0, len(packed), _BINARY_LINE):
        piece = packed[start : start + _BINARY_LINE]
        length = ord("A") + len(piece) - 1 if len(piece) <= 26 else ord("a") + len(piece) - 27
        out.append(bytes([length]) + base64.b85encode(piece, pad=True) + b"\n")
    return b"".join(out) + b"\n"
