"""The paths that a glob matches, as the shell would list them."""

import glob
import os
import re

from readfirst.shell.words import BRACKETS, WILDCARDS, as_typed

_OPEN, _CLOSE = BRACKETS[0], BRACKETS[1]
_NAMED_CLASS = re.compile(f"{_OPEN}:([a-z]+):{_CLOSE}")
_NAMED_CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "a-zA-Z"}
_NAMED_CLASSES |= {"alnum": "a-zA-Z0-9", "xdigit": "0-9a-fA-F", "space": " \t\n", "blank": " \t"}
_TOKEN = re.compile(f"{_OPEN}(?P<members>[!^]?[^/][^/{_CLOSE}]*){_CLOSE}|.", re.DOTALL)


def expand(word: str, recursive: bool = False, hidden: bool = False) -> list[str]:
    """List the matches of an absolute word, whose unquoted wildcards are marked.

    With `recursive`, `**/` stands for any depth of folders. With `hidden`, `*` matches dot files.
    """
    word = _NAMED_CLASS.sub(lambda match: _NAMED_CLASSES.get(match[1], "!-~"), word)
    return sorted(_matches(_TOKEN.sub(_translate, word), recursive, hidden))


def _translate(token: re.Match[str]) -> str:
    """Spell one character or class for `glob`, to which a quoted `*` would be a wildcard too."""
    if members := token["members"]:
        return f"[{re.sub(r'^[!^]', '!', as_typed(members))}]"
    if token[0] in WILDCARDS and token[0] not in BRACKETS:
        return as_typed(token[0])
    return glob.escape(as_typed(token[0]))


def _matches(pattern: str, recursive: bool, hidden: bool) -> set[str]:
    top, any_depth, rest = pattern.partition("/**/")
    if not (recursive and any_depth):
        return set(glob.glob(pattern, include_hidden=hidden))
    found = set()
    for start in glob.glob(f"{top}/", include_hidden=hidden):
        # The `**` of `glob` would follow links to folders, which no shell does.
        for folder, subfolders, _ in os.walk(start):
            subfolders[:] = [name for name in subfolders if hidden or not name.startswith(".")]
            found |= _matches(os.path.join(glob.escape(folder), rest), recursive, hidden)
    return found
