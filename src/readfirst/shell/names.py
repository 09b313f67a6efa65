"""The files that a command names. Naming one too many is harmless: the output decides."""

from __future__ import annotations

from readfirst.core.files import FOLDER, MISSING, expand_home, join, normalize_path
from readfirst.shell.prefilter import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.core.files import Files

MAX_NAMES = 300
_INSIDE_WORD = str.maketrans(dict.fromkeys("\"'`;|&()<>=:,", " "))


def named(command: str, cwd: str, files: Files) -> tuple[list[str], list[str]]:
    """The paths that the command's words could be, and the folders that it works in."""
    paths: dict[str, None] = {}
    folders, outer, variables, before = [cwd], [], {"HOME": files.home, "PWD": cwd}, ""
    pending = words(command)[::-1]
    earlier: list[str] = []  # for `cd -` and `popd`
    aside = ""  # the folder of a `-C`, which holds for one command
    while pending and len(paths) < MAX_NAMES:
        word = pending.pop()
        if before.endswith("c") and before[0] == "-" and " " in word:  # bash -c '...'
            pending += (")", *words(word)[::-1], "(")
        elif word == "(":
            outer.append(cwd)
        elif word == ")":
            cwd = outer.pop() if outer else cwd
        elif word == ";":
            cwd, aside = files.home or cwd if before == "cd" else cwd, ""
        elif word == "popd" or (before, word) == ("cd", "-"):
            cwd = earlier.pop() if earlier else cwd
        else:
            word = expand_home(_substitute(word, variables), files.home)
            name, equals, value = word.partition("=")
            if equals:
                variables[name] = expand_home(value, files.home)
            if before in ("cd", "pushd", "-C"):
                if files.kind(folder := normalize_path(join(cwd, word))) != MISSING:
                    folders.append(folder)
                    earlier += [] if before == "-C" else [cwd]
                    cwd, aside = (cwd, folder) if before == "-C" else (folder, "")
            else:
                # In "$(git rev-parse --show-toplevel)/a.py", the folder is mostly this one.
                tail = word.rpartition(")/")[2]
                for part in (word, tail, *word.translate(_INSIDE_WORD).split()):
                    if part[:1] not in "-" and len(part) < 1024:
                        paths[join(aside or cwd, part)] = None
        before = word
    return list(paths), folders


def expand(pattern: str, files: Files) -> list[str]:
    """The paths that an absolute glob matches. A class or a brace list matches like `*`."""
    for opening, closing in ("[]", "{}"):
        while 0 <= (start := pattern.find(opening)) < (end := pattern.find(closing, start)):
            pattern = f"{pattern[:start]}*{pattern[end + 1 :]}"
    wild = min((pattern.find(mark) for mark in "*?" if mark in pattern), default=-1)
    if wild < 0:
        return []
    cut = max(pattern.rfind("/", 0, wild), pattern.rfind("\\", 0, wild)) + 1
    found = [pattern[:cut]]
    for part in pattern[cut:].split("/"):
        found = [
            join(folder, name)
            for folder in found
            if files.kind(folder) == FOLDER
            for name in ([part] if part in (".", "..") else files.names(folder))
            if fits(name, part) and (name[0] != "." or part[0] == ".")
        ][:MAX_NAMES]
    return found


def fits(name: str, pattern: str) -> bool:
    """Matches `*` and `?`. Importing `fnmatch` would double the time of a hook call."""
    at = position = 0
    star = retry = -1
    while at < len(name):
        wanted = pattern[position : position + 1]
        if wanted == "*":
            star, retry, position = position, at, position + 1
        elif wanted in ("?", name[at]):
            at, position = at + 1, position + 1
        elif star >= 0:
            at = retry = retry + 1
            position = star + 1
        else:
            return False
    return not pattern[position:].strip("*")


def _substitute(word: str, variables: dict[str, str]) -> str:
    """An unknown variable becomes `*`, as long as the word still says something."""
    result, *parts = word.split("$")
    for part in parts:
        if part.startswith("{"):
            name, _, rest = part[1:].partition("}")
        else:
            end = next((i for i, c in enumerate(part) if not (c.isalnum() or c == "_")), len(part))
            name, rest = part[:end], part[end:]
        result += (variables.get(name, "*") if name else "$") + rest
    return result[:1024] if result.strip("*/") or not parts else ""
