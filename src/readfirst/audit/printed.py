"""Whether a past call printed a line of a file whose text the transcript does not hold.

The guard compares the output with the file. Here the form of the call has to tell.
"""

import re
from fnmatch import fnmatchcase

from readfirst.audit.recorded import is_named
from readfirst.client.conversation import PastCall
from readfirst.quick.client import tools
from readfirst.quick.core.files import basename
from readfirst.quick.shell.scanner import SimpleCommand, flatten

_SEARCHES = {"grep", "egrep", "rg", "git grep"}
_PRINTERS = {"cat", "head", "tail", "nl", "sed", "awk", *_SEARCHES}
_QUIET_SEARCH = re.compile(r"-[a-zA-Z]*[lLcq][a-zA-Z]*|--(?:count|quiet|files.*)")
_IN_PLACE = re.compile(r"-[a-zA-Z]*i.*|--in-place.*")
_NOTHING = "(Bash completed with no output)"


def printed_from(call: PastCall, path: str) -> bool:
    name = basename(path)
    if call.output.strip() in ("", _NOTHING) or f"{name}: No such file" in call.output:
        return False
    is_search = call.kind == tools.SEARCH or _SEARCHES.intersection(call.line.programs)
    if is_search and name in call.output and _has_match_in(call.output, path):
        return True
    if call.kind == tools.SEARCH:
        shows_lines = call.text("output_mode") == "content" and "No matches" not in call.output
        return shows_lines and _names(call.text("path"), path)
    commands = flatten(call.line.script)
    return any(
        _prints(command)
        and any(_names(word, path) for word in (*command.words[1:], *command.reads))
        and _reaches_the_model(commands[number + 1 :])
        for number, command in enumerate(commands)
    )


def _has_match_in(output: str, path: str) -> bool:
    """Look for a search's `path:12:text` or `path-12-text`. A compiler adds a column."""
    name = re.escape(basename(path))
    matches = re.finditer(rf"(?m)^([^:\n]*{name})[:-]\d+[:-](?!\d+:).*\w", output)
    return any(_names(match[1], path) for match in matches)


def _names(word: str, path: str) -> bool:
    word = word.removeprefix("./")
    if "*" in word:
        return fnmatchcase(path, word if word.startswith("/") else f"*/{word}")
    return is_named(path, [word])


def _prints(command: SimpleCommand) -> bool:
    program, *arguments = command.words or [""]
    if program not in _PRINTERS or any(target != "/dev/null" for target in command.writes):
        return False
    if program in _SEARCHES:
        return not any(map(_QUIET_SEARCH.fullmatch, arguments))
    return program != "sed" or not any(map(_IN_PLACE.fullmatch, arguments))


def _reaches_the_model(later: list[SimpleCommand]) -> bool:
    """Whether the rest of a pipeline passes lines on, as `head` does and `wc` does not."""
    for command in later:
        if not command.has_input:
            break
        if not _prints(command):
            return False
    return True
