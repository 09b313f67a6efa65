"""The code that a command ran and the agent typed: inline, or in a script of its own."""

import os
import re
from dataclasses import dataclass, field

from readfirst.history import lines
from readfirst.history.contents import text_on_disk
from readfirst.history.losses import Judge
from readfirst.quick.client import interpret
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.events import Wrote
from readfirst.quick.history.records import TYPED, CallRecord
from readfirst.quick.shell.arguments import Invocation, is_assignment
from readfirst.quick.shell.names import script_paths
from readfirst.quick.shell.programs import UNKNOWN_PROGRAM


@dataclass
class TypedCode:
    text: str = ""  # with its arguments, and the values of the shell's variables
    has_company: bool = False  # a program that may write any file ran in the same command
    redirected: set[str] = field(default_factory=set)  # names that other output was sent to

    def wrote(self, path: str, new: str) -> bool:
        """Whether it is this code that gave a file its new text, as far as anyone can tell."""
        name = os.path.basename(path)
        is_named = re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", self.text)
        if not is_named or name in self.redirected:
            return False
        if not self.has_company:
            return True
        words = lines.words([new])
        return bool(words) and words <= lines.words([self.text, self.text.replace("\\n", " ")])


def typed_code(context: Context, call: Call, record: CallRecord, judge: Judge) -> TypedCode:
    code, parts = TypedCode(), []
    for command, called in call.line.called:
        if called.takes_code(command.has_input):
            parts += [*command.words, *command.writes, command.typed_input]
            continue
        paths = script_paths(command, called, call.line, call.cwd, context.disk)
        scripts = [_own_script(path, context, call, record, judge) for path in paths]
        if any(scripts):
            parts += [*command.words, *command.writes, *scripts]
        else:
            code.has_company |= _may_write_anything(called)
            code.redirected.update(map(os.path.basename, command.writes))
    if parts:
        parts += filter(is_assignment, call.line.words)
        parts += [" ".join(each.words) for each, called in call.line.called if called.name == "for"]
    code.text = "\n".join(parts)
    return code


def _may_write_anything(called: Invocation) -> bool:
    if called.program is UNKNOWN_PROGRAM or called.name == "make" or called.script:
        return True
    return called.program.foreign and called.name != "mv"


def _own_script(path: str, context: Context, call: Call, record: CallRecord, judge: Judge) -> str:
    """Get the text of a script that this command or this session typed. Any other gives none."""
    effects = interpret.effects(call, context.disk, context.deadline)
    if effects and path in effects.produced:
        written = [event for event in effects.events if isinstance(event, Wrote)]
        return "".join(event.text for event in written if event.path == path)
    changes = [change for _, change in judge.provenance.earlier(path, record.ended + 1)]
    is_typed = any(change.author == TYPED for change in changes)
    if not (is_typed and judge.provenance.made_by_session(path, record.ended + 1)):
        return ""
    return text_on_disk(path) or judge.contents.text(changes[-1].after or changes[-1].before) or ""
