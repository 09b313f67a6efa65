"""JSON, hashing and logging for the quick side, from the interpreter's built-in modules alone.

Importing `json`, `hashlib` or `logging` costs more than all the work of a usual hook call.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import blake2b as blake2b
    from typing import Any
else:
    try:
        from _blake2 import blake2b
    except ImportError:
        from hashlib import blake2b

_new_digest = blake2b(digest_size=8).copy


class _ScannerOptions:
    """What the C scanner expects to find on a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


try:
    from _json import encode_basestring_ascii, make_encoder, make_scanner

    _scan: Any = make_scanner(_ScannerOptions())  # type: ignore[arg-type]
    _encode: Any = make_encoder(
        None, str, encode_basestring_ascii, None, ":", ",", False, False, True
    )
except (ImportError, AttributeError, TypeError):
    _scan = _encode = None


def loads(text: str) -> Any:
    """Parse JSON. Only bad input loads `json`, which then names the error."""
    text = text.strip()
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except Exception:  # without `json` imported, the scanner cannot even name its errors
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """Write strings, integers, booleans, None and their containers as one line of ASCII JSON."""
    if _encode:
        return "".join(_encode(value, 0))
    import json

    return json.dumps(value, separators=(",", ":"))


def fingerprint(text: str) -> str:
    """Hash a text to 16 hex digits."""
    digest = _new_digest()
    digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()


def sha1(data: bytes) -> str:
    try:
        from _sha1 import sha1 as new  # type: ignore[import-not-found]
    except ImportError:
        from hashlib import sha1 as new
    return str(new(data).hexdigest())


def complain(message: str) -> None:
    """Write one line to stderr, which the client shows in its debug output."""
    print(f"readfirst-hook: {ascii(message[:500])[1:-1]}", file=sys.stderr)
