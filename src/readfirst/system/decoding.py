"""The one decoder for files that people save: notes, candidates, config and settings."""

import math

from charset_normalizer import from_bytes

# Among all the code pages that exist, a short text would often be given a wrong one. With ASCII
# among them, the library stops early at plausible UTF-8.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1251", "cp949", "cp932", "gb18030", "big5"),
]


def decode(data: bytes) -> str:
    """Turn a file's bytes into text, with no BOM and with LF newlines.

    Valid UTF-8 is always read as UTF-8, however odd it looks. Bytes that are text in no known
    encoding raise `UnicodeError`, which is a `ValueError`.
    """
    readings = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        threshold=math.inf,  # A short text looks noisy in any encoding.
        preemptive_behaviour=False,  # A note may speak of an encoding that it is not in.
        steps=1,  # A small sample, since the hook decodes every note when one is saved.
        chunk_size=1024,
    )
    # The readings come best first, and `max` keeps the first among equals.
    best = max(readings, key=lambda each: "utf_8" in each.could_be_from_charset, default=None)
    if best is None:
        raise UnicodeError("not text in any known encoding")
    return str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
