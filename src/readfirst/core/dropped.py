"""Which tests a set of rewrites drops.

Names alone would cry wolf, as most tests that lose their name were renamed or moved. So a file
has dropped tests only if it has fewer, and the missing ones are neither in another file nor rows
of a parametrised test.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from readfirst.core.testcases import MAX_CHARACTERS, Case, find_tests, without_comments

_WORD = re.compile(r"\w+")
# A string with % or { is a failure's message, and no part of the case.
_VALUE = re.compile(r"""(["'])(?:(?:(?!\1)[^\n])*[%{].*?|(.*?))\1|\b(\d+(?:\.\d+)?)\b""")
_PARAMETRISED = re.compile(
    r"(?i:parametri[sz]e|parameteri[sz]e|dataprovider|test_case)|subTest|\.each\b|\.for\(|\.Run\("
    r"|rstest|InlineData|MemberData|TestCase(?:Source)?\(|DataRow|TestWith|arguments:|TEST_P"
)
_LOOP = re.compile(r"\bfor(?:each|Each)?\b.{0,200}(?:\b(?:in|of|as|range)\b|:|=>)")
_SHORT_BODY = 4  # words. Many tests have the same short body.


class Rewrite:
    """A file's text, or a part of it, before and after. A missing file is empty."""

    def __init__(self, path: str, old: str, new: str) -> None:
        self.path, self.old, self.new = path, old, new
        # A conflict holds both sides' tests, and to resolve it drops none.
        is_conflict = "\n<<<<<<< " in f"\n{old}"
        passed_over = old == new or is_conflict or max(len(old), len(new)) > MAX_CHARACTERS
        self.before = [] if passed_over else find_tests(path, old)
        self.after = [] if passed_over else find_tests(path, new)

    @property
    def shortfall(self) -> int:
        return len(self.before) - len(self.after)

    def has_as_row(self, case: Case) -> bool:
        """Whether the new text has made a row of a parametrised test out of this one."""
        if not self._table_words:
            return False
        words = _words(case.body)
        values = _words(" ".join(m[2] or m[3] or "" for m in _VALUE.finditer(case.body)))
        has_values = _share(values or words, self._table_words) > 0.6
        return has_values and _share(words - values or words, self._new_words) > 0.5

    @cached_property
    def _table_words(self) -> set[str]:
        """The words of the added lines, if they may be a table of cases."""
        old, new = (without_comments(self.path, text) for text in (self.old, self.new))
        added = "\n".join(set(new.split("\n")).difference(old.split("\n")))
        has_table = _PARAMETRISED.search(new) or _LOOP.search(added)
        return _words(added) if has_table else set()

    @cached_property
    def _new_words(self) -> set[str]:
        return _words(self.new)


class Drop:
    """A file that is left with `count` tests too few. They are among those with these names."""

    def __init__(self, path: str, count: int, names: list[str]) -> None:
        self.path, self.count, self.names = path, count, names


class Comparison:
    """What some rewrites did to the tests. A test may also have moved to an `earlier` one."""

    def __init__(self, rewrites: Sequence[Rewrite], earlier: Sequence[Rewrite] = ()) -> None:
        self.drops: list[Drop] = []
        self.fewer = sum(each.shortfall for each in rewrites)  # in all the files together
        files, earlier_files = _by_file(rewrites), _by_file(earlier)
        arrived, arrived_earlier = _Arrivals(files.values()), _Arrivals(earlier_files.values())
        tables = [each for each in rewrites if each.after]
        for path, own in files.items():
            shortfall = sum(each.shortfall for each in own)
            if shortfall <= 0:
                continue
            lost, rows = [], set()
            for case in _missing(own):
                if origin := arrived.take(case):
                    shortfall -= origin != path  # a rename is in the count already
                elif arrived_earlier.take(case) or (
                    case.body not in rows and any(each.has_as_row(case) for each in tables)
                ):
                    rows.add(case.body)  # one row cannot stand for many tests that look alike
                    shortfall -= 1
                    self.fewer -= 1
                else:
                    lost.append(case.name)
            if shortfall > 0:
                self.drops.append(Drop(path, shortfall, lost))


class _Arrivals:
    """The tests that are new to their files. Each can stand for one test that has gone."""

    def __init__(self, files: Iterable[list[Rewrite]]) -> None:
        self._places: dict[str, list[tuple[str, Case]]] = {}
        self._taken: set[Case] = set()
        for rewrites in files:
            before, after = _both_sides(rewrites)
            for case in _without(after, before):
                for key in _keys(case):
                    self._places.setdefault(key, []).append((rewrites[0].path, case))

    def take(self, gone: Case) -> str:
        """Find the file that has gained a test of the same name or body, if one has."""
        for key in _keys(gone):
            places = self._places.get(key, [])
            while places:
                path, case = places.pop()
                if case not in self._taken:
                    self._taken.add(case)
                    return path
        return ""


def _by_file(rewrites: Sequence[Rewrite]) -> dict[str, list[Rewrite]]:
    files: dict[str, list[Rewrite]] = {}
    for each in rewrites:
        files.setdefault(each.path, []).append(each)
    return files


def _both_sides(rewrites: list[Rewrite]) -> tuple[list[Case], list[Case]]:
    before = [case for each in rewrites for case in each.before]
    return before, [case for each in rewrites for case in each.after]


def _missing(rewrites: list[Rewrite]) -> list[Case]:
    return _without(*_both_sides(rewrites))


def _without(cases: list[Case], others: list[Case]) -> list[Case]:
    """Take a case away for each of the others that has its name."""
    left = Counter(case.name for case in others)
    kept = []
    for case in cases:
        left[case.name] -= 1
        if left[case.name] < 0:
            kept.append(case)
    return kept


def _keys(case: Case) -> list[str]:
    body = [word for word in _WORD.findall(case.body) if word != "self"]
    return [case.name, "\n".join(body)] if len(body) >= _SHORT_BODY else [case.name]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0
