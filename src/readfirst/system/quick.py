"""Every trick that keeps the hook's start-up short, each with its fallback.

Importing `json` or `hashlib` costs more than all the work of a usual hook call, so this module
goes straight to the C code behind them.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import blake2b
    from typing import Any, NoReturn
else:
    try:
        from _blake2 import blake2b
    except ImportError:
        from hashlib import blake2b


class _Options:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


try:
    from _json import encode_basestring_ascii as _quote
    from _json import make_scanner

    _scan: Any = make_scanner(_Options())  # type: ignore[arg-type]
except (ImportError, AttributeError):
    from json.encoder import encode_basestring_ascii as _quote

    _scan = None


def loads(text: str) -> Any:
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
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{_quote(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(dumps, value)) + "]"
    return "null" if value is None else str(value).lower()


def fingerprint(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def leave(status: int) -> NoReturn:
    """Exit without tearing the interpreter down. Every file has been closed by now."""
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105
            stream.flush()
        except (OSError, AttributeError):
            pass
    os._exit(status)
