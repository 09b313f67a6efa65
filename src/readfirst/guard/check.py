"""The fast path before a tool runs. It can only pass a call, or hand it to the careful path."""

from __future__ import annotations

import os

from readfirst.client import tools
from readfirst.client.payload import tell_user
from readfirst.core.changes import OTHER_WRITE
from readfirst.core.files import basename, inside
from readfirst.system import state
from readfirst.system.disk import BINARY, Disk, Unreadable, read_text, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.payload import Answer, Payload
    from readfirst.client.tools import Call
    from readfirst.core.changes import Change
    from readfirst.core.files import Files
    from readfirst.core.text import Text
    from readfirst.guard.ledger import Ledger

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/folders")
# These bring a file that is not the agent's own work to a new name, or out of git.
_MOVERS = frozenset(
    (
        "ln",
        "mv",
        "rename",
        "checkout",
        "switch",
        "restore",
        "stash",
        "pull",
        "merge",
        "rebase",
        "reset",
    )
)


class Objection:
    """Why a change does not pass: lines that are unseen, or a file that cannot be compared."""

    def __init__(self, change: Change, text: Text | None, rows: list[int], why: str = "") -> None:
        self.change, self.text, self.rows, self.why = change, text, rows, why


def before_tool(payload: Payload, call: Call, ledger: Ledger) -> Answer:
    if call.tool == "Bash":
        return _before_command(payload, call, ledger)
    from readfirst.client import writes

    change = writes.change(call, call.path(Disk()))
    return _judge(payload, call, [change] if change else [], ledger)[0]


def objection(change: Change, ledger: Ledger, strict_edit: bool) -> Objection | None:
    from readfirst.core.rule import lines_to_read

    seen = ledger[change.path]
    try:
        content = read_text(change.path)
    except Unreadable as error:
        passes = change.by_shell and (str(error) == BINARY or seen.made)
        return None if passes else Objection(change, None, [], str(error))
    if content is None:
        return None
    text = tools.as_text(change.path, content)
    rows = lines_to_read(change, text, seen, strict_edit)
    return Objection(change, text, rows) if rows else None


def is_scratch(change: Change, project: str, files: Files) -> bool:
    """A shell command may do as it likes with a temp file outside the project."""
    if not change.by_shell or change.kind == OTHER_WRITE:
        return False
    named = (os.environ.get(name, "") for name in ("TMPDIR", "TEMP"))
    temps = [files.real(folder) for folder in (*_TEMP_FOLDERS, *named) if folder]
    home = files.home and files.real(files.home)
    # A home may lie in a temp folder, and on Windows the temp folder lies in the home.
    temps = [temp for temp in temps if inside(temp, home) or not inside(change.path, home)]
    in_temp = any(inside(change.path, temp) for temp in temps)
    return in_temp and not inside(change.path, files.real(project))


def _judge(
    payload: Payload, call: Call, changes: list[Change], ledger: Ledger
) -> tuple[Answer, bool]:
    """The answer, and whether the call goes ahead."""
    strict_edit = bool(changes) and _may_be_strict(payload.project)
    if not any(objection(change, ledger, strict_edit) for change in changes):
        return {}, True
    from readfirst.guard import careful

    return careful.judge(payload, call, changes, ledger)


def _may_be_strict(project: str) -> bool:
    """Only `edit = "full"` makes the rule stricter. Spotting the word spares us a TOML parser."""
    texts = (Disk().read(path) or "" for path in state.config_files(project))
    return any("full" in text.lower() or "\\" in text for text in texts)


def _before_command(payload: Payload, call: Call, ledger: Ledger) -> Answer:
    from readfirst.guard import feed, running
    from readfirst.shell.names import named
    from readfirst.shell.prefilter import could_touch, words

    disk, command = Disk(), call.text("command")
    denied = {str(denial.get("path")) for denial in ledger.notes("denials")}
    held = [p for p in sorted(denied) if could_touch(command, basename(p)) and ledger[p].wanted]
    answer: Answer = {}
    new = []
    if not _MOVERS.intersection(words(command)):
        new = [path for path in named(command, call.cwd, disk)[0] if stamp(path) is None]
    if effects := feed.effects(call, disk, held):
        changes = [c for c in effects.changes if not is_scratch(c, payload.project, disk)]
        answer, goes_ahead = _judge(payload, call, changes, ledger)
        if not goes_ahead:
            return answer
        if effects.gave_up and not answer:
            note = f"readfirst: this command was not fully checked, as {effects.gave_up}."
            answer = tell_user([note])
    running.start(call, new, effects, ledger)
    return answer
