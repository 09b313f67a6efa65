"""Signs that one text contradicts another on the same subject.

Each check returns a phrase about the first text, such as "adds the negation 'not'", or None.
"""

import re
from collections import Counter
from itertools import accumulate

import regex

from readfirst.memory.diff import Unit, edits, quote, quote_units, units
from readfirst.memory.lexicon import NEGATION, RESTRICTION, SCALES
from readfirst.memory.literals import absent_names, numbers
from readfirst.memory.terms import stem
from readfirst.memory.words import CJK, CLAUSE, fold, tidy

_VERB_LAST = regex.compile(r"[\p{Hangul}\p{Hiragana}]")
_SYMMETRIC = {
    "and",
    "or",
    "the",
    "a",
    "an",
    "와",
    "과",
    "및",
    "と",
    "や",
    "和",
    "与",
    "或",
    "y",
    "und",
}
_STEPS = {
    stem(word) if word.isascii() else word: (scale, step)
    for scale, steps in enumerate(SCALES)
    for step, words in enumerate(steps)
    for word in words
}
_CJK_STEP = regex.compile(r"\L<words>", words=[word for word in _STEPS if CJK.match(word)])
_OPPOSING_PREFIXES = ("un", "non", "dis", "de", "in", "im", "비", "불", "미")


def conflict(ours: str, theirs: str) -> str | None:
    ours, theirs = tidy(ours), tidy(theirs)
    for check in (_number, _name, _order, _negation, _opposite):
        if found := check(ours, theirs):
            return found
    return None


def likely_conflict(ours: str, theirs: str) -> str | None:
    """As `conflict`, without the statements that only one side makes."""
    common = _shared(ours, theirs)
    these, those = (
        "; ".join(part for part in tidy(text).split("; ") if _keys(part) & common)
        for text in (ours, theirs)
    )
    return conflict(these, those)


def denial(ours: str, theirs: str) -> str | None:
    """For texts with little in common: the first negates a word that the second affirms."""
    ours, theirs = fold(tidy(ours)), fold(tidy(theirs))
    denied = _negated(ours) & _keys(theirs) - _negated(theirs)
    return "negates what the note says" if denied else None


def restriction(ours: str, theirs: str) -> str | None:
    return _comes_or_goes(RESTRICTION, "restriction", fold(ours), fold(theirs))


def difference(ours: str, theirs: str) -> str | None:
    """The longest difference in wording, whatever it means. None if the words are the same."""
    found = edits(units(ours), units(theirs))
    if not found:
        return None
    changed = sum(len(edit.ours) + len(edit.theirs) for edit in found)
    if len(found) > (1 if 2 * changed > len(units(ours)) + len(units(theirs)) else 2):
        return "is worded differently"
    new, old = max(found, key=lambda edit: sum(not u.filler for u in edit.ours + edit.theirs))
    if new and old:
        return f"has {quote_units(ours, new)} in place of {quote_units(theirs, old)}"
    return f"adds {quote_units(ours, new)}" if new else f"leaves out {quote_units(theirs, old)}"


def synonyms(one: str, other: str) -> bool:
    return one in _STEPS and _STEPS[one] == _STEPS.get(other)


def _replaced(new: list[str], old: list[str]) -> str | None:
    return f"has {quote(new[0])} in place of {quote(old[0])}" if new and old else None


def _number(ours: str, theirs: str) -> str | None:
    these, those = numbers(ours), numbers(theirs)
    new, old = Counter(these) - Counter(those), Counter(those) - Counter(these)
    if {*new, *old} == {"-"}:
        return "changes the sign of a number"
    return _replaced(list(new), list(old))


def _name(ours: str, theirs: str) -> str | None:
    return _replaced(absent_names(ours, theirs), absent_names(theirs, ours))


def _order(ours: str, theirs: str) -> str | None:
    """Two words that change places around a third. A phrase that only moves has no third."""
    these, those = _once(units(ours)), _once(units(theirs))
    shared = [key for key in these if key in those]
    if len(shared) < 0.7 * max(len(these), len(those)):
        return None
    places = [those[key].start for key in shared]
    latest = list(accumulate(places, max))
    earliest = list(accumulate(reversed(places), min))[::-1]
    for at, key in enumerate(shared):
        if latest[at] > places[at] > earliest[at] and key not in _SYMMETRIC:
            first, last = (these[shared[places.index(p)]] for p in (latest[at], earliest[at]))
            if not first.filler and not last.filler:
                return f"swaps {quote_units(ours, [first])} and {quote_units(ours, [last])}"
    return None


def _once(found: list[Unit]) -> dict[str, Unit]:
    counts = Counter(unit.key for unit in found)
    return {unit.key: unit for unit in found if counts[unit.key] == 1}


def _negation(ours: str, theirs: str) -> str | None:
    ours, theirs = fold(ours), fold(theirs)
    if found := _comes_or_goes(NEGATION, "negation", ours, theirs):
        return found
    these, those = _negated(ours), _negated(theirs)
    moved = these and those and not these & those and (these | those) & _shared(ours, theirs)
    return "negates something else" if moved else None


def _negated(text: str) -> set[str]:
    """Korean and Japanese negate the words before the mark, and the others those after it."""
    scopes = (NEGATION.split(clause) for clause in CLAUSE.split(text))
    backwards = _VERB_LAST.search(text)
    return _keys(" ".join(part for s in scopes for part in (s[:-1] if backwards else s[1:])))


def _keys(text: str) -> set[str]:
    return {unit.key for unit in units(text) if not unit.filler}


def _shared(one: str, other: str) -> set[str]:
    return _keys(one) & _keys(other)


def _comes_or_goes(words: re.Pattern[str], what: str, ours: str, theirs: str) -> str | None:
    these, those = words.findall(ours), words.findall(theirs)
    if len(these) > len(those):
        return f"adds the {what} {quote(_surplus(these, those))}"
    if len(these) < len(those):
        return f"drops the {what} {quote(_surplus(those, these))}"
    return None


def _surplus(more: list[str], fewer: list[str]) -> str:
    return next(iter(Counter(more) - Counter(fewer)))


def _opposite(ours: str, theirs: str) -> str | None:
    these, those = _spellings(ours), _spellings(theirs)
    new = {key: word for key, word in these.items() if key not in those}
    old = {key: word for key, word in those.items() if key not in these}
    dropped = {_STEPS[key]: word for key, word in old.items() if key in _STEPS}
    kept = {_STEPS.get(key) for key in those}
    for key, word in new.items():
        if key in _STEPS and _STEPS[key] not in kept:
            rivals = [other for step, other in dropped.items() if step[0] == _STEPS[key][0]]
        else:
            forms = [form for p in _OPPOSING_PREFIXES for form in (p + key, key.removeprefix(p))]
            rivals = [old[form] for form in forms if form in old and len(form) > 1]
        if rivals:
            return _replaced([word], rivals)
    return None


def _spellings(text: str) -> dict[str, str]:
    found = {unit.key: text[unit.start : unit.end] for unit in units(text)}
    return found | {word: word for word in _CJK_STEP.findall(text)}
