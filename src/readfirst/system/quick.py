"""Every trick that keeps the hook's start-up short, each with its fallback.

Importing `json` or `hashlib` costs more than all the work of a usual hook call, so this module
goes straight to the C code behind them. Most of what remains is the import of our own modules.
"""

from __future__ import annotations

import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from hashlib import blake2b
    from importlib.machinery import ModuleSpec
    from importlib.util import MAGIC_NUMBER
    from types import ModuleType
    from typing import Any, NoReturn
else:
    try:
        from _frozen_importlib import ModuleSpec
        from _frozen_importlib_external import MAGIC_NUMBER
    except ImportError:
        from importlib.machinery import ModuleSpec
        from importlib.util import MAGIC_NUMBER
    try:
        from _blake2 import blake2b
    except ImportError:
        from hashlib import blake2b


_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_new_digest = blake2b(digest_size=8).copy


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
    digest = _new_digest()
    digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()


class _OwnModules:
    """Imports readfirst's modules straight from their bytecode, in two thirds of the usual time.

    Where the bytecode is missing or stale it finds nothing, and the usual importer takes over.
    """

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not (path and name.startswith("readfirst.")):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if os.access(package := f"{folder}{os.sep}{stem}", os.F_OK):
            folder, stem, spec.submodule_search_locations = package, "__init__", [package]
        spec.origin = f"{folder}{os.sep}{stem}.py"
        try:
            source = os.stat(spec.origin)
            file = os.open(f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", _READ)
            data = os.read(file, 32768)  # bytecode that is cut short does not load
            os.close(file)
            stamp = int(source.st_mtime) << 32 | source.st_size << 64
            if data[:16] == MAGIC_NUMBER + stamp.to_bytes(12, "little"):
                spec.loader_state = marshal.loads(data[16:])
                return spec
        except (OSError, EOFError, OverflowError, ValueError):
            pass
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        spec: Any = module.__spec__
        module.__file__ = spec.origin
        exec(spec.loader_state, module.__dict__)


def hurry() -> None:
    """For a process that will live only a few milliseconds."""
    gc.set_threshold(50_000)
    sys.meta_path.insert(0, _OwnModules())


def leave(status: int) -> NoReturn:
    """Exit without tearing the interpreter down. Every file has been closed by now."""
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105
            stream.flush()
        except (OSError, AttributeError):
            pass
    os._exit(status)
