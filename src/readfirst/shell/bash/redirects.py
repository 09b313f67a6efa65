"""Redirects: where a command's input comes from, and what its output does to a file."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from readfirst.quick.core.changes import REPLACE
from readfirst.shell.bash.expansion import Expander
from readfirst.shell.bash.syntax import HEREDOC, HERESTRING, Heredoc
from readfirst.shell.command import Context, text
from readfirst.shell.sketch import Sketch
from readfirst.shell.stream import Stream
from readfirst.shell.words import UNRESOLVED


@dataclass
class Redirect:
    descriptor: str
    operator: str
    word: str
    path: str | None  # what the word named before the command ran
    arguments: list[Node]  # the grammar hands the command's later words to the redirect

    @property
    def gives_stdin(self) -> bool:
        return self.operator == "<" and self.descriptor in ("", "0")

    @property
    def takes_stdout(self) -> bool:
        return ">" in self.operator and self.descriptor in ("", "1")


def parse(node: Node, context: Context, expander: Expander) -> Redirect:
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
    path = None if word.startswith((HEREDOC, HERESTRING)) else context.path(word)
    return Redirect(text(descriptor) if descriptor else "", operator, word, path, targets[1:])


def read(source: Redirect, sketch: Sketch, heredocs: list[Heredoc], expander: Expander) -> Stream:
    if source.word.startswith(HEREDOC):
        heredoc = heredocs[int(source.word[1:])]
        return Stream(expander.heredoc(heredoc.body) if heredoc.expands else heredoc.body)
    if source.word.startswith(HERESTRING):
        return Stream(source.word[1:] + "\n")
    if source.path:
        return sketch.read(source.path)
    return Stream(computed=source.word != "/dev/null")


def write(redirects: list[Redirect], output: Stream, context: Context) -> None:
    """Send a command's output to the last redirect that takes it, or else pass it on."""
    taker = next((each for each in reversed(redirects) if each.takes_stdout), None)
    for redirect in redirects:
        if redirect is taker:
            _write_to(redirect, output, context)
        elif ">" in redirect.operator:
            computed = output.computed or not redirect.takes_stdout
            _write_to(redirect, Stream(computed=computed), context)
    if not taker:
        context.stdout.add(output)


def _write_to(target: Redirect, stream: Stream, context: Context) -> None:
    sketch, path = context.sketch, target.path
    if not path:
        context.write(target.word, stream, append=target.operator.endswith(">>"))
    elif target.operator.endswith(">>"):
        sketch.append(path, stream)
    else:
        sketch.write(path, stream, REPLACE if _reads_too_late(path, stream, sketch) else None)


def _reads_too_late(path: str, stream: Stream, sketch: Sketch) -> bool:
    """In `sort f > f` the file is emptied before it can be read. Through a copy, it is not."""
    if path not in stream.inputs:
        return False
    copied_first = any(path in sketch.inputs(other) for other in stream.inputs - {path})
    return path in stream.copied or (stream.computed and not copied_first)
