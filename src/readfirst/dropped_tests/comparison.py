"""Which tests a set of rewrites drops.

Names alone would cry wolf, as most tests that lose their name were renamed or moved. So a file
has dropped tests only if it has fewer, and the missing ones are neither in another file nor rows
of a parametrised test. A test that is still there and no longer runs is dropped whatever the count.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from readfirst.dropped_tests.cases import MAX_CHARACTERS, Case, find_tests, without_comments
from readfirst.dropped_tests.languages import subject_of

_WORD = re.compile(r"\w+")
# A string with % or { is a failure's message, and no part of the case.
_VALUE = re.compile(r"""(["'])(?:(?:(?!\1)[^\n])*[%{].*?|(.*?))\1|\b(\d+(?:\.\d+)?)\b""")
_PARAMETRISED = re.compile(
    r"(?i:parametri[sz]e|parameteri[sz]e|dataprovider|test_case)|subTest|\.each\b|\.for\(|\.Run\("
    r"|rstest|InlineData|MemberData|TestCase(?:Source)?\(|DataRow|TestWith|arguments:|TEST_P"
    r"""|\w\.test\(\s*["'`].{0,200}["'`]\s*,"""  # a subtest of tape or node:test
)
_LOOP = re.compile(r"\bfor(?:each|Each)?\b.{0,200}(?:\b(?:in|of|as|range)\b|:|=>)")
_USE = re.compile(r"\b(\w++)(?=[({<])|(?<=\.)(\w++)|\b([A-Z]\w*+)")
_SHORT_BODY = 4  # words. Many tests have the same short body.


@dataclass
class Rewrite:
    """A file's text, or a part of it, before and after. A missing file is empty."""

    path: str
    old: str
    new: str

    @cached_property
    def before(self) -> list[Case]:
        """The tests that ran."""
        return [case for case in self._old_cases if case.runs]

    @cached_property
    def after(self) -> list[Case]:
        """The tests that run now."""
        return [case for case in self._new_cases if case.runs]

    @property
    def shortfall(self) -> int:
        return len(self.before) - len(self.after)

    def skips_added(self) -> Counter[str]:
        """Count by name how many more tests are skipped. An entry may be negative."""
        counts = Counter(case.name for case in self._new_cases if not case.runs)
        counts.subtract(case.name for case in self._old_cases if not case.runs)
        return counts

    def has_as_row(self, case: Case) -> bool:
        """Whether the new text has made a row of a parametrised test out of this one."""
        if not self._table_words:
            return False
        words = _words(case.body)
        if self._is_named_in_row(words):
            return True
        values = _values(case.body)
        has_values = _share(values or words, self._table_words) > 0.6
        return has_values and _share(words - values or words, self._new_words) > 0.5

    def _is_named_in_row(self, words: set[str]) -> bool:
        """Whether a changed test has all these words, but for some that are quoted in a table.

        Such rows name a function or an attribute, where others give values.
        """
        rest = words - self._table_values
        if not len(words) / 2 < len(rest) < len(words):
            return False
        return any(rest <= body and not words <= body for body in self._changed_bodies)

    @cached_property
    def _changed_bodies(self) -> list[set[str]]:
        """The words of each test that is new or has changed."""
        old_bodies = {case.body for case in self.before}
        return [_words(case.body) for case in self.after if case.body not in old_bodies]

    @cached_property
    def _table_words(self) -> set[str]:
        return _words(self._table)

    @cached_property
    def _table_values(self) -> set[str]:
        return _values(self._table)

    @cached_property
    def _table(self) -> str:
        """The added lines, if they may be a table of cases."""
        old, new = (without_comments(self.path, text) for text in (self.old, self.new))
        added = "\n".join(set(new.split("\n")).difference(old.split("\n")))
        has_table = _PARAMETRISED.search(new) or _LOOP.search(added)
        return added if has_table else ""

    @cached_property
    def _new_words(self) -> set[str]:
        return _words(self.new)

    @cached_property
    def _old_cases(self) -> list[Case]:
        return find_tests(self.path, self.old) if self._is_comparable else []

    @cached_property
    def _new_cases(self) -> list[Case]:
        return find_tests(self.path, self.new) if self._is_comparable else []

    @property
    def _is_comparable(self) -> bool:
        if self.old == self.new or max(len(self.old), len(self.new)) > MAX_CHARACTERS:
            return False
        # A conflict holds both sides' tests, and to resolve it drops none.
        return "\n<<<<<<< " not in f"\n{self.old}"


@dataclass(frozen=True)
class Drop:
    """The tests that one file has lost."""

    path: str
    removed: int  # how many fewer it has, apart from those that moved
    missing: list[str]  # the names that are gone, which may be more, as some were renamed
    skipped: list[str]  # the names of those that are still there, but no longer run

    @property
    def count(self) -> int:
        return self.removed + len(self.skipped)

    @property
    def names(self) -> list[str]:
        return [*self.skipped, *self.missing]


class Comparison:
    """What some rewrites did to the tests.

    A test may also have moved to an `earlier` one, or gone with the `removed_code` that it used.
    """

    def __init__(
        self,
        rewrites: Sequence[Rewrite],
        earlier: Sequence[Rewrite] = (),
        removed_code: Collection[str] = (),
    ) -> None:
        files = _by_file(rewrites)
        self._removed_code = set(removed_code)
        self._arrived = _Arrivals(files.values())
        self._arrived_earlier = _Arrivals(_by_file(earlier).values())
        self._tables = [each for each in rewrites if each.after]
        # How many tests were removed from all the files together, less those that were added.
        self.net_removed = sum(each.shortfall for each in rewrites)
        drops = [self._compare(path, own) for path, own in files.items()]
        self.drops = [drop for drop in drops if drop.count]

    def _compare(self, path: str, rewrites: list[Rewrite]) -> Drop:
        skipped, missing = _split_off_skipped(_without(*_both_sides(rewrites)), rewrites)
        self.net_removed -= len(skipped)
        removed = sum(each.shortfall for each in rewrites) - len(skipped)
        if removed <= 0:
            return Drop(path, 0, [], skipped)
        gone, rows = [], set[str]()
        for case in missing:
            if new_place := self._arrived.take(case):
                if new_place != path:  # a rename within the file is in the count already
                    removed -= 1
            elif self._arrived_earlier.take(case) or self._became_row(case, rows):
                removed -= 1
                self.net_removed -= 1
            else:
                gone.append(case)
        if 0 < removed <= self._count_obsolete(gone, rewrites[-1]):
            self.net_removed -= removed
            removed = 0
        names = [case.name for case in gone]
        return Drop(path, removed, names, skipped) if removed > 0 else Drop(path, 0, [], skipped)

    def _count_obsolete(self, gone: list[Case], last: Rewrite) -> int:
        """Count the tests that used removed code, of which the file's other tests say nothing."""
        if not self._removed_code:
            return 0
        if not last.new and subject_of(last.path) in self._removed_code:
            return len(gone)
        names = self._removed_code.difference(*(_used(case.body) for case in last.after))
        return sum(not names.isdisjoint(_used(case.body)) for case in gone)

    def _became_row(self, case: Case, rows: set[str]) -> bool:
        """`rows` collects the bodies, as one row cannot stand for many tests that look alike."""
        if case.body in rows or not any(each.has_as_row(case) for each in self._tables):
            return False
        rows.add(case.body)
        return True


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


def _split_off_skipped(gone: list[Case], rewrites: list[Rewrite]) -> tuple[list[str], list[Case]]:
    """Part the tests that no longer run into the names of skipped ones, and the rest."""
    skips = Counter[str]()
    for each in rewrites:
        skips.update(each.skips_added())
    skipped, rest = [], []
    for case in gone:
        if skips[case.name] > 0:
            skips[case.name] -= 1
            skipped.append(case.name)
        else:
            rest.append(case)
    return skipped, rest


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


def _used(body: str) -> set[str]:
    """List the functions, members and classes that some code uses, unlike its own variables."""
    return {"".join(groups) for groups in _USE.findall(body)}


def _values(text: str) -> set[str]:
    """List the words of a text's strings and numbers."""
    return _words(" ".join(m[2] or m[3] or "" for m in _VALUE.finditer(text)))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0
