"""Handlers for programs that replace or rewrite the files named to them."""

import re
from dataclasses import replace

from readfirst.quick.core.changes import IN_PLACE, OTHER_WRITE, REPLACE
from readfirst.quick.shell.arguments import identify
from readfirst.shell.command import Command, Status, by_name
from readfirst.shell.stream import Stream
from readfirst.shell.words import is_plain

_PERL_FLAG = re.compile(r"-[\dalnpstTuUwWX]*(?:i(?P<suffix>.*)|[eE](?P<code>.*))", re.DOTALL)
_SED_SUFFIX = re.compile(r"^(-[nErsuz]*i|--in-place)=?(.+)")
# A script that only puts text before the first line or after the last.
_SED_ADDS = re.compile(r"(?:1 *i|\$ *a)(?:\\.|[^\\\n])*\n?", re.DOTALL)


def tee(command: Command) -> Status:
    for word in command.operands:
        command.write(word, command.stdin, append=command.has("-a", "--append"))
    command.stdout.add(command.stdin)
    return True


def truncate(command: Command) -> Status:
    grows = command.value("-s", "--size").startswith(("+", ">", "%"))
    if grows:
        command.change(OTHER_WRITE, command.operands)
    else:
        command.overwrite(REPLACE, command.operands)
    return None


def dd(command: Command) -> Status:
    settings = dict(word.split("=", 1) for word in command.arguments if "=" in word)
    computed = command.stdin.computed and "if" not in settings
    if "notrunc" in settings.get("conv", ""):
        kind = IN_PLACE
    elif computed or "append" in settings.get("oflag", ""):
        kind = OTHER_WRITE
    else:
        kind = REPLACE
    command.overwrite(kind, [settings.get("of", "")])
    return None


def sed(command: Command) -> Status:
    # The letters after -i are a suffix for the backup, and BSD sed takes that as a word.
    suffix = "".join(match[2] for match in map(_SED_SUFFIX.match, command.arguments) if match)
    words = [_SED_SUFFIX.sub(r"\1", word) for word in command.arguments if word]
    command = replace(command, called=identify(["sed", *words]))
    if not command.has("-i", "--in-place"):
        return command.run_unknown()
    has_script = command.has("-e", "-f", "--expression", "--file")
    script = "".join(command.operands[:1])
    only_adds = len(command.flags) == 1 and is_plain(script) and _SED_ADDS.fullmatch(script)
    files = command.operands if has_script else command.operands[1:]
    _rewrite(command, files, suffix, OTHER_WRITE if only_adds else IN_PLACE)
    return None


def perl(command: Command) -> Status:
    """perl and ruby. Their flags end at the first operand."""
    words = list(command.arguments)
    suffix, has_script = None, False
    while words and words[0].startswith("-"):
        flag = _PERL_FLAG.fullmatch(words.pop(0))
        if flag and flag["suffix"] is not None:
            suffix = flag["suffix"]
        elif flag:
            has_script = True
            if not flag["code"]:
                words = words[1:]
    if suffix is None:
        return command.run_unknown()
    _rewrite(command, words if has_script else words[1:], suffix)
    return None


def _rewrite(command: Command, words: list[str], suffix: str, kind: str = IN_PLACE) -> None:
    """Change files in place. With a suffix, a copy of each is left beside it first."""
    for path in map(command.path, words):
        if path and suffix:
            command.sketch.doomed.unlink(path + suffix)
            command.sketch.copy(path, path + suffix, judged=False)
    command.overwrite(kind, words, by_rename=True)


def awk(command: Command) -> Status:
    operands = command.operands
    if command.value("-i", "--include") == "inplace":
        command.overwrite(IN_PLACE, operands if command.has("-f") else operands[1:])
        return None
    return command.run_unknown()


def yq(command: Command) -> Status:
    if not command.has("-i", "--inplace", "--in-place"):
        return command.run_unknown()
    command.overwrite(IN_PLACE, command.operands[-1:])
    return None


def sort(command: Command) -> Status:
    if path := command.path(command.value("-o", "--output")):
        from_itself = path in map(command.path, command.operands)
        command.sketch.write(path, Stream(computed=True), IN_PLACE if from_itself else OTHER_WRITE)
    return command.run_unknown()


def download(command: Command) -> Status:
    command.overwrite(OTHER_WRITE, [command.value(*command.called.program.valued.split())])
    return command.run_unknown()


def uniq(command: Command) -> Status:
    """`uniq` and `xxd` write to a second operand, which may be a glob's second match."""
    operands = [match for word in command.operands for match in command.matches(word) or [word]]
    if len(operands) == 2 and command.operands[-1] != "-":
        command.write(operands[1], Stream(computed=True))
    return command.run_unknown()


HANDLERS = by_name(download, uniq, tee, truncate, dd, sed, perl, awk, yq, sort)
