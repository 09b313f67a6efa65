"""Which actions of a `find` expression a file would reach."""

import re
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile

from readfirst.core.files import basename

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


def reached(expression: list[str], path: str) -> list[list[str]]:
    """Each as a command. `path` is as find would print it. A test that is not known may hold."""
    prints = not {*expression}.isdisjoint((*_RUNS, "-delete", "-print", "-print0", "-printf"))
    search = _Search(["(", *expression, ")", *([] if prints else ["-print"])], path)
    search.alternatives(live=True)
    return search.actions


class _Search:
    """Results are True, False or None for unknown. `live` says that find may get this far."""

    def __init__(self, words: list[str], path: str) -> None:
        self.words, self.path = words, path
        self.actions: list[list[str]] = []

    def alternatives(self, live: bool) -> bool | None:
        results = [self.conjunction(live)]
        while self.take() in ("-o", "-or", ","):
            results.append(self.conjunction(live and True not in results))
        return True in results or (None if None in results else False)

    def conjunction(self, live: bool) -> bool | None:
        results: set[bool | None] = set()
        while self.words and self.words[0] not in (")", "-o", "-or", ","):
            results.add(self.term(live and False not in results))
        return False not in results and (None if None in results else True)

    def term(self, live: bool) -> bool | None:
        word = self.take()
        if word == "(":
            return self.alternatives(live)
        if word in ("!", "-not"):
            result = self.term(live)
            return None if result is None else not result
        if word in _RUNS:
            action = list(takewhile(lambda part: part not in (";", "+"), iter(self.take, "")))
        elif word in ("-delete", "-print", "-print0", "-printf"):
            action = ["rm" if word == "-delete" else "echo"]
            del self.words[: word == "-printf"]
        else:
            return self.test(word)
        self.actions += [action] * live
        return True

    def test(self, word: str) -> bool | None:
        if word in ("-a", "-and", "-empty", "-prune"):
            return word != "-empty"
        has_value = self.words and not re.fullmatch(r"-[a-z].*|[()!,]", self.words[0])
        value = self.take() if has_value else ""
        if word == "-regex":
            with suppress(re.error):
                return bool(re.fullmatch(value, self.path)) or (None if "\\(" in value else False)
        if word in ("-name", "-iname", "-path", "-ipath"):
            subject = basename(self.path) if word.endswith("name") else self.path
            case = str.lower if word[1] == "i" else str
            return fnmatchcase(case(subject), case(value))
        return "f" in value if word == "-type" else None

    def take(self) -> str:
        return self.words.pop(0) if self.words else ""
