"""One simple command: its wrappers, its redirects and the program behind them."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from readfirst.core.changes import IN_PLACE, OTHER_WRITE, REPLACE
from readfirst.core.files import MISSING
from readfirst.shell import detours
from readfirst.shell.builtins import BUILTINS
from readfirst.shell.effects import Effects, Stream
from readfirst.shell.expansion import UNRESOLVED, Expander, as_typed
from readfirst.shell.scope import Command, Status
from readfirst.shell.syntax import HEREDOC, HERESTRING, Heredoc, text
from readfirst.shell.writers import WRITERS

# Programs that run their arguments, each with its flags that take a value.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "time", "busybox"), ""),
    "sudo": "ugp",
    "env": "u",
    "nice": "n",
    "timeout": "sk",
    "stdbuf": "ioe",
}
_RUNNERS = ("uv", "poetry", "pipenv", "pdm")
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh")


@dataclass
class Redirect:
    descriptor: str
    operator: str
    word: str
    arguments: list[Node]  # the grammar hands the command's later words to the redirect

    @property
    def takes_stdout(self) -> bool:
        return ">" in self.operator and self.descriptor in ("", "1")


def redirect(node: Node, expander: Expander) -> Redirect:
    operator = next((child.type for child in node.children if not child.is_named), "")
    descriptor = node.child_by_field_name("descriptor")
    targets = node.children_by_field_name("destination")
    if targets and text(targets[0]).startswith(HERESTRING):
        words = [expander.value(targets[0])]
    else:
        words = expander.words(targets[:1])
    word = words[0] if len(words) == 1 else UNRESOLVED
    if "&" in operator[1:] and (not targets or re.fullmatch(r"\d+-?|-", word)):
        word = ""  # another descriptor, and no file
    return Redirect(text(descriptor) if descriptor else "", operator, word, targets[1:])


def read_from(
    source: Redirect, command: Command, heredocs: list[Heredoc], expander: Expander
) -> None:
    if source.word.startswith(HEREDOC):
        heredoc = heredocs[int(source.word[1:])]
        command.stdin = Stream(expander.heredoc(heredoc.body) if heredoc.expands else heredoc.body)
    elif source.word.startswith(HERESTRING):
        command.stdin = Stream(source.word[1:] + "\n")
    elif path := command.path(source.word):
        command.stdin = Stream(copied=[path], inputs=command.effects.inputs(path))
    else:
        command.stdin = Stream(computed=source.word != "/dev/null")


def write_to(target: Redirect, path: str, command: Command, stream: Stream) -> None:
    effects = command.effects
    if target.operator.endswith(">>"):
        effects.append(path, stream)
    elif not command.scope.noclobber or target.operator == ">|" or effects.kind(path) == MISSING:
        effects.write(path, stream, _kind_of_write(path, stream, effects))


def _kind_of_write(path: str, stream: Stream, effects: Effects) -> str:
    if path not in stream.inputs:
        return OTHER_WRITE if stream.computed else REPLACE
    # In `sort f > f` the file is emptied before it can be read. Through a copy, it is not.
    copied_first = any(path in effects.inputs(other) for other in stream.inputs - {path})
    read_now = path in stream.copied or (stream.computed and not copied_first)
    return REPLACE if read_now else IN_PLACE


def unwrap(command: Command, environment: dict[str, str]) -> None:
    """Drops `sudo`, `env A=1`, `timeout 5` and the like from the front."""
    while command.words:
        name, words = command.name, command.arguments
        if name in _RUNNERS and words[:1] == ["run"]:
            del words[0]
        elif name not in _WRAPPERS or words[:1] in (["-v"], ["-V"], ["-C"], []):
            return
        while words and (words[0].startswith("-") or re.match(r"\w+=", words[0])):
            word = words.pop(0)
            if not word.startswith("-"):
                environment.update([word.partition("=")[::2]])
            elif len(word) == 2 and word[1] in _WRAPPERS.get(name, ""):
                del words[:1]
        command.words = words[name == "timeout" :]


def inner_script(command: Command) -> tuple[str, list[str]] | None:
    """The code that `bash -c`, or `bash <<EOF`, runs, and its `$0`, `$1` and so on."""
    if command.name not in _SHELLS:
        return None
    flags, operands = command.options("o")
    if "n" in flags:
        return None
    if "c" in flags and operands:
        return as_typed(operands[0]), operands[1:]
    return (command.stdin.typed, []) if command.stdin.typed and not operands else None


def run(command: Command) -> Status:
    name = command.name
    return (BUILTINS.get(name) or WRITERS.get(name) or detours.handler(name))(command)
