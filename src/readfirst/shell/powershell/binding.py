"""From a cmdlet's arguments to its parameters, and from their values to paths."""

import re
from dataclasses import dataclass

from readfirst.quick.core.files import expand_home
from readfirst.quick.shell.programs import Program
from readfirst.shell.command import Context
from readfirst.shell.powershell.values import as_items, as_text, of_text
from readfirst.shell.stream import Stream
from readfirst.shell.words import UNRESOLVED, as_glob

# Parameters that several cmdlets have. A cmdlet's own win where a short form could mean either.
_VALUED = (
    *("path", "literalpath", "lp", "filter", "include", "exclude", "encoding", "inputobject"),
    *("totalcount", "head", "first", "tail", "last", "depth", "width", "delimiter", "pathtype"),
    *("erroraction", "ea", "warningaction", "wa", "errorvariable", "ev", "outvariable", "ov"),
)
_SWITCHES = ("force", "recurse", "raw", "append", "nonewline", "noclobber", "directory", "file")
_ALIASES = {"wi": "whatif", "lp": "literalpath", "filepath": "path", "type": "itemtype"}
_OTHER_DRIVE = re.compile(r"\w{2,}:")  # Env:, HKLM: and the like hold no files


@dataclass
class Argument:
    value: Stream
    bare: str = ""  # its text, if it was typed without quotes


@dataclass
class Cmdlet(Context):
    """What a cmdlet's handler is given."""

    bound: dict[str, Stream]  # by each parameter's full name, in lower case

    def has(self, switch: str) -> bool:
        return switch in self.bound and self.text(switch) not in ("False", "")

    def text(self, parameter: str) -> str:
        return as_text(self.bound.get(parameter, Stream()))

    def location(self, parameter: str) -> str:
        """A parameter that is one path, and no glob."""
        return to_path(self.text(parameter), self)

    def content(self, parameter: str) -> Stream:
        """What is to be written: the parameter, or else what is piped in."""
        stream = Stream()
        stream.add(self.bound.get(parameter, self.stdin))
        if self.has("nonewline"):
            stream.typed = stream.typed.removesuffix("\n")
        return stream

    @property
    def items(self) -> Stream:
        """What the cmdlet is to work on: `-Path`, `-LiteralPath`, or else what is piped in."""
        return self.bound.get("path") or self.bound.get("literalpath") or self.stdin

    @property
    def words(self) -> list[str]:
        """The items as paths. In `-Path`, a wildcard counts even in quotes."""
        paths = [to_path(item, self) for item in as_items(self.items)]
        return paths if "literalpath" in self.bound else [as_glob(path) for path in paths]


def to_path(word: str, context: Context) -> str:
    """Spell a path with forward slashes, as PowerShell takes either kind on every system."""
    if _OTHER_DRIVE.match(word):
        return UNRESOLVED
    share = "\\\\" if word.startswith("\\\\") else ""
    path = share + word.removeprefix(share).replace("\\", "/")
    return expand_home(path, context.sketch.files.home or UNRESOLVED)


def bind(arguments: list[Argument], program: Program) -> dict[str, Stream]:
    """Give each argument to its parameter, by a name that may be cut short, or by position."""
    own = f"{program.positional} {program.valued}".split()
    bound: dict[str, Stream] = {}
    by_position = []
    rest = iter(arguments)
    for argument in rest:
        if not re.fullmatch(r"-[a-zA-Z]\w*:?", argument.bare):
            by_position.append(argument.value)
            continue
        name = _full_name(argument.bare.strip("-:").lower(), own)
        if (name in (*own, *_VALUED) and name not in _SWITCHES) or argument.bare.endswith(":"):
            value = next(rest, Argument(Stream())).value
        else:
            value = of_text("True")
        bound[_ALIASES.get(name, name)] = value
    taken = {*bound, "path"} if "literalpath" in bound else {*bound}
    positional = (_ALIASES.get(name, name) for name in program.positional.split())
    free = [name for name in positional if name not in taken]
    return bound | dict(zip(free, by_position, strict=False))


def _full_name(given: str, own: list[str]) -> str:
    if given in _ALIASES:
        return given
    for names in (own, sorted((*_VALUED, *_SWITCHES, "whatif"), key=len)):
        for name in names:
            if name.startswith(given):
                return name
    return given
