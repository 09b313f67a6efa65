"""Handlers for programs that change files in ways that the rule does not judge.

What they report is backed up, and is refused only as a way around a denial.
"""

import re
from itertools import dropwhile, takewhile

from readfirst.core.changes import OTHER_WRITE, REMOVE
from readfirst.core.files import MISSING, basename
from readfirst.shell.command import Command, Status, by_name
from readfirst.shell.effects import Stream
from readfirst.shell.file_commands import remove
from readfirst.shell.search import Search
from readfirst.shell.words import as_typed

_CHANGING_CODE = re.compile(
    r"""[,(=]\s*["'](?:[wax][bt+]{0,2}|r[bt]?\+[bt]?)["']|["']\+?>|O_(?:WRONLY|RDWR|TRUNC)
      | write_(?:text|bytes)|(?:write|append|copy)(?:Text)?File|File\.(?:write|delete)
      | file_put_contents|createWriteStream|inplace|unlink|rename|truncate|\brm(?:Sync|tree)?\b
      | (?:os|Deno)\.(?:remove|replace)|shutil\.(?:copy|move)""",
    re.VERBOSE,
)
_LAST_WORD_OF_STRING = re.compile(r"""(?<![^\s"'`(>])[^\s"'`(>;]{1,1024}+(?=["'`;]| &&)""")
_CHANGING_PROGRAM = re.compile(
    r"\b(?:(?P<removes>rm|rmdir|unlink|mv)|shred|truncate|tee|(?:sed|perl) -\w*i)\b"
)
_BEFORE_PROGRAM = re.compile(r"-.*|\d+|\W+|\w+=.*|env|nice|sudo|time|timeout|command", re.DOTALL)
_PATCHED_FILE = re.compile(r"^(?:---|\+\+\+) (?:[ab]/)?([^\t\n]+)", re.MULTILINE)
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_FILTERS = frozenset(("!", "-not", "-path", "-ipath", "-wholename", "-regex", "-iregex"))


def run_program(command: Command) -> Status:
    """Run a program that has no handler. It may have read any file that it was given."""
    effects = command.effects
    inputs = set(command.stdin.inputs)
    for word in command.arguments[-50:]:
        if path := command.path(word):
            inputs |= effects.inputs(path)
    # It may filter a search's results. Of a search for everything, nothing is known after that.
    searches = [search for search in command.stdin.searches if search.patterns]
    command.stdout.add(Stream(inputs=inputs, searches=searches, computed=True))
    effects.ran_program |= not command.called.only_reads()
    return None


def editor(command: Command) -> Status:
    """Editors, `patch` and `git apply`."""
    command.overwrite(OTHER_WRITE, [*command.operands, *_PATCHED_FILE.findall(command.stdin.typed)])
    return run_program(command)


def download(command: Command) -> Status:
    command.overwrite(OTHER_WRITE, [command.value(*command.called.program.valued.split())])
    return run_program(command)


def interpreter(command: Command) -> Status:
    """Inline code that changes some file may change any file that it names."""
    words = [as_typed(word) for word in command.arguments]
    code = " ".join(f"'{word}'" for word in words) + "\n" + command.stdin.typed
    here = command.fork()

    def names(path: str) -> bool:
        name = basename(path)
        if name not in code or not _CHANGING_CODE.search(code):
            return False
        found = {word for word in _LAST_WORD_OF_STRING.findall(code) if word.endswith(name)}
        # A bare name may be the last part of a path that the code puts together.
        if name in found and here.effects.files.kind(here.path(name) or path) == MISSING:
            return True
        return path in map(here.path, found)

    if "-m" not in words[:2]:
        command.effects.touch(names)
    return run_program(command)


def find(command: Command) -> Status:
    words = [as_typed(word) for word in command.arguments]
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    expression = words[len(roots) :]
    tests = list(takewhile(lambda word: word not in _FIND_RUNS, expression))
    kind = REMOVE if "-delete" in tests else _change_by(expression[len(tests) + 1 :])
    for word in command.arguments[: len(roots)] or ["."]:
        for root in command.paths(word):
            if search := _search(root, tests):
                command.stdout.searches.append(search)
                if kind:
                    command.effects.change_found(kind, search)
    command.stdout.computed = True
    return None


def _search(root: str, tests: list[str]) -> Search | None:
    """Read the names that `find` selects. With other filters and no name, nothing is known.

    The expression is not evaluated. This much keeps `find . -name '*.pyc' -delete` from
    counting against every file below it.
    """
    patterns = []
    for at, test in enumerate(tests[:-1]):
        excludes = tests[at - 1] in ("!", "-not") or "-prune" in tests[at + 2 : at + 3]
        if test in ("-name", "-iname") and not excludes:
            patterns.append(tests[at + 1])
    only_folders = "-type d" in " ".join(tests) and "-prune" not in tests
    if "-empty" in tests or (not patterns and (only_folders or _FIND_FILTERS & {*tests})):
        return None
    return Search(root, patterns, only_folders, ignore_case="-iname" in tests)


def xargs(command: Command) -> Status:
    if kind := _change_by(command.arguments):
        for word in command.stdin.typed.split():
            if kind == REMOVE:
                remove(command, word)
            else:
                command.overwrite(kind, [word])
        for search in command.stdin.searches:
            command.effects.change_found(kind, search)
        listed = set(command.stdin.inputs)  # as by `ls a b` or `grep -l x a b`
        command.effects.touch(lambda path: path in listed)
    return run_program(command)


def _change_by(words: list[str]) -> str | None:
    """The kind of change that a command of `xargs` or `find -exec` makes to its files."""
    words = list(dropwhile(_BEFORE_PROGRAM.fullmatch, words))
    if not words:
        return None
    line = " ".join([basename(words[0]), *words[1:]])
    wrapped = line.startswith(("sh ", "bash ", "git "))
    match = _CHANGING_PROGRAM.search(line) if wrapped else _CHANGING_PROGRAM.match(line)
    if not match:
        return None
    return REMOVE if match["removes"] else OTHER_WRITE


HANDLERS = by_name(editor, download, interpreter, find, xargs) | {"python": interpreter}
