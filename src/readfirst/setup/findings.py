"""What `readfirst doctor` reports, and the commands that it advises."""

import os
import re
import shutil
import sysconfig
from typing import NamedTuple

from readfirst.client.registration import quote_program

OK, NOTE, FAIL = "ok", "note", "FAIL"


class Finding(NamedTuple):
    level: str
    text: str
    fix: str = ""


def own_command(arguments: str) -> str:
    """Spell a readfirst command so that it works in the user's terminal."""
    beside_us = shutil.which("readfirst", path=sysconfig.get_path("scripts"))
    on_path = shutil.which("readfirst")
    if not beside_us or (on_path and os.path.samefile(on_path, beside_us)):
        return f"`readfirst {arguments}`"
    return f"`{quote_program(beside_us)} {arguments}`"


def parse_version(text: str) -> tuple[int, ...]:
    """Find the first version number in a text. Without one, the result is empty."""
    match = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, match.groups())) if match else ()
