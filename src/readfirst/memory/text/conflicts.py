"""Signs that one text says something else than another: a value, an order or a negation.

`conflict` reports any sign, and keeps a candidate from being skipped. `contradiction` reports only
what is worth a person's time. Each returns a phrase about the first text, or None.
"""

import re
from collections import Counter
from itertools import accumulate

import regex
from rapidfuzz.distance import Hamming, LCSseq

from readfirst.memory.text.diff import Word, content_keys, content_words, quote, quote_words, words
from readfirst.memory.text.lexicon import (
    CONJUNCTIONS,
    NEGATION,
    OPPOSING_PREFIXES,
    SCALE_STEPS,
)
from readfirst.memory.text.terms import stem
from readfirst.memory.text.words import CJK, CLAUSE_END, WIKI_LINK, caseless, jaccard, normalize

# The share of their other words that two statements must have in common.
_SAME_BUT_FOR_A_NUMBER = 0.7
_SAME_BUT_FOR_A_NEGATION = 0.8

_VERB_LAST = regex.compile(r"[\p{Hangul}\p{Hiragana}]")
_SIGN = re.compile(r"(?<![\w.-])-(?=\d)|[<>]=?|[!=]=|[≤≥≠]")
_TOKEN = re.compile(
    r"""(?<=`)[^`\s]++(?=`)                                          # in backticks
    |(?<![\w./\\~-])(?:[.~/\\]++|--?)?[A-Za-z0-9]++(?:(?:[./\\_]++|-(?=\w))[A-Za-z0-9*]++)*+[+\#]*+
    """,
    re.VERBOSE | re.ASCII,
)
_LOOKS_LIKE_CODE = re.compile(r"^-|[./\\_+#]|[A-Za-z]-?\d|[a-z][A-Z]")
_CAPITAL_MID_SENTENCE = regex.compile(r"(?<=[\w,][ (`'\"]{1,3})[A-Z]")
# What tells one incident from another: a date, a ticket or a commit.
_INCIDENT = re.compile(
    r"""\b20\d\d[-/.]\d\d?[-/.]\d\d?|\d+\s*[월月]\s*\d+\s*[일日]|\#\d+|\b[A-Z]{2,}-\d{2,}
    |\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?\ \d\d?\b
    |\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b""",
    re.VERBOSE | re.ASCII,
)
_AFTER_A_KEY = re.compile(r"\W*[:：=]")  # "Timeout: 30"
# A number that a verb follows: "is", or any word that takes "the".
_BEFORE_A_VERB = re.compile(r"\W*[\w.]+ (?:(?:is|was|has|will)\b|\w+s the\b)")
_STEPS = {stem(word) if word.isascii() else word: step for word, step in SCALE_STEPS.items()}
_CJK_STEP = re.compile("|".join(sorted(filter(CJK.match, _STEPS), key=len, reverse=True)))


def conflict(ours: str, theirs: str) -> str | None:
    """Name the first sign of a changed fact in two normalized texts on one subject."""
    for check in (_number, _name, _order, _negation, _opposite):
        if found := check(ours, theirs):
            return found
    return None


def contradiction(ours: str, theirs: str, *, parallel: bool = False) -> str | None:
    """Name the value, order or negation that sets two nearly equal sentences apart.

    `parallel` sentences are items of one file, which often differ in one name by design.
    """
    if WIKI_LINK.match(ours) or WIKI_LINK.match(theirs):
        return None  # A line that points to another note states nothing.
    ours, theirs = normalize(WIKI_LINK.sub("", ours)), normalize(WIKI_LINK.sub("", theirs))
    if set(_INCIDENT.findall(ours)) != set(_INCIDENT.findall(theirs)):
        return None
    these, those = subject(ours), subject(theirs)
    if len(set(these) & set(those)) < 2:
        return None
    same_numbers = Counter(numbers(ours)) == Counter(numbers(theirs))
    if negation := _negation(ours, theirs):
        return negation if same_numbers and _is_denial(ours, theirs) else None
    if not same_numbers:
        return _number(ours, theirs) if _is_other_value(ours, theirs) else None
    if Counter(these) == Counter(those):
        # A list and a table row give the same words in any order.
        return _order(ours, theirs) if _frame(ours) == _frame(theirs) else None
    if parallel or len(these) != len(those) or Hamming.distance(these, those) > 1:
        return None
    if opposite := _opposite(ours, theirs):
        return opposite
    # Another name at the start is another subject, and not another value.
    return _name(ours, theirs) if these[:2] == those[:2] else None


def words_before_number(text: str, other: str) -> list[Word] | None:
    """List the words ahead of the first number that `other` lacks, which say whose value it is."""
    known = set(numbers(other))
    found = words(text)
    for at, word in enumerate(found):
        if word.key[0].isdigit() and word.key not in known:
            return found[:at]
    return None


def may_number_its_subject(text: str, other: str) -> bool:
    """Whether the first number that `other` lacks may tell which thing is meant, as in "Step 2".

    Words alone cannot tell "Worker 3 restarts" from "Allow 3 restarts".
    """
    lead = words_before_number(text, other)
    if not lead:
        return False
    rest = text[lead[-1].end :]
    if _AFTER_A_KEY.match(rest):
        return False
    return len(lead) == 1 or bool(_BEFORE_A_VERB.match(rest))


def denies(ours: str, theirs: str) -> bool:
    """Whether the first text negates a word that the second affirms."""
    return bool(content_keys(theirs).difference(_negated(theirs)).intersection(_negated(ours)))


def are_synonyms(one: Word, other: Word) -> bool:
    return one.key in _STEPS and _STEPS[one.key] == _STEPS.get(other.key)


def added_or_dropped(marks: re.Pattern[str], what: str, ours: str, theirs: str) -> str | None:
    """Name a negation or a restriction, if one text has more of them than the other."""
    these, those = Counter(marks.findall(caseless(ours))), Counter(marks.findall(caseless(theirs)))
    if these.total() > those.total():
        return f"adds the {what} {quote(min(these - those))}"
    if these.total() < those.total():
        return f"drops the {what} {quote(min(those - these))}"
    return None


def numbers(text: str) -> list[str]:
    """List the numbers in a text, and their signs and comparisons."""
    return [word.key for word in words(text) if word.key[0].isdigit()] + _SIGN.findall(text)


def subject(text: str) -> list[str]:
    """List the keys of a text's meaningful words, without its numbers and negations."""
    text = caseless(text)
    in_negation = {at for match in NEGATION.finditer(text) for at in range(*match.span())}
    affirmed = (word for word in content_words(text) if word.start not in in_negation)
    return [word.key for word in affirmed if word.key[0].isalpha()]


def new_names(text: str, other: str) -> list[str]:
    """List the paths, flags, identifiers and capitalised words that `other` lacks.

    Among Korean, Japanese or Chinese words, every Latin word is a name.
    """
    known = set(map(_name_key, _TOKEN.findall(other)))
    among_asian = CJK.search(text)
    found = []
    for match in _TOKEN.finditer(text):
        name, start = match[0], match.start()
        is_code = _LOOKS_LIKE_CODE.search(name) or text.endswith("`", 0, start)
        is_name = among_asian or is_code or _CAPITAL_MID_SENTENCE.match(text, start)
        if is_name and any(map(str.isalpha, name)) and _name_key(name) not in known:
            found.append(name)
    return found


def _name_key(name: str) -> str:
    """`APIs` is `api`, but `-D` is not `-d` and `src/tests` is not `src/test`."""
    if name.startswith("-"):
        return name
    return name.casefold().removesuffix("s") if name.isalpha() else name.casefold()


def _is_denial(ours: str, theirs: str) -> bool:
    """Whether two sentences say the same, but one denies it."""
    these, those = subject(ours), subject(theirs)
    alike = LCSseq.normalized_similarity(these, those) >= _SAME_BUT_FOR_A_NEGATION
    if not alike and Counter(these) != Counter(those):
        return False
    # How far a "never" reaches is a guess, so two that start at the same word are taken to agree.
    our_start, their_start = _negated(ours)[:1], _negated(theirs)[:1]
    if our_start and our_start == their_start:
        return False
    return denies(ours, theirs) or denies(theirs, ours)


def _is_other_value(ours: str, theirs: str) -> bool:
    """Whether two sentences differ in one number, and hardly otherwise."""
    these, those = Counter(numbers(ours)), Counter(numbers(theirs))
    if ((these - those) + (those - these)).total() > 2 or _name(ours, theirs):
        return False
    shared = jaccard(frozenset(subject(ours)), frozenset(subject(theirs)))
    return shared >= _SAME_BUT_FOR_A_NUMBER


def _frame(text: str) -> list[str]:
    """List the small words and the punctuation that hold a sentence's meaningful words."""
    gaps, end = [], 0
    for word in content_words(text):
        gaps.append(text[end : word.start])
        end = word.end
    return sorted(" ".join(gaps).casefold().split())


def _replaced(new: list[str], old: list[str]) -> str | None:
    return f"has {quote(new[0])} in place of {quote(old[0])}" if new and old else None


def _number(ours: str, theirs: str) -> str | None:
    these, those = Counter(numbers(ours)), Counter(numbers(theirs))
    new, old = list(these - those), list(those - these)
    return "changes the sign of a number" if new + old == ["-"] else _replaced(new, old)


def _name(ours: str, theirs: str) -> str | None:
    return _replaced(new_names(ours, theirs), new_names(theirs, ours))


def _order(ours: str, theirs: str) -> str | None:
    """Find two words that change places around a third. A phrase that only moves has no third."""
    these, those = _used_once(ours), _used_once(theirs)
    shared = [word for key, word in these.items() if key in those]
    if len(shared) < 0.7 * max(len(these), len(those)):
        return None
    places = [those[word.key].start for word in shared]
    latest_before = list(accumulate(places, max))
    earliest_after = list(accumulate(reversed(places), min))[::-1]
    by_place = dict(zip(places, shared, strict=True))
    for late, place, early in zip(latest_before, places, earliest_after, strict=True):
        first, pivot, last = by_place[late], by_place[place], by_place[early]
        if late > place > early and not (first.filler or last.filler or pivot.key in CONJUNCTIONS):
            return f"swaps {quote_words(ours, [first])} and {quote_words(ours, [last])}"
    return None


def _used_once(text: str) -> dict[str, Word]:
    counts = Counter(word.key for word in words(text))
    return {word.key: word for word in words(text) if counts[word.key] == 1}


def _negation(ours: str, theirs: str) -> str | None:
    if found := added_or_dropped(NEGATION, "negation", ours, theirs):
        return found
    these, those = set(_negated(ours)), set(_negated(theirs))
    moved = these and those and these.isdisjoint(those)
    if moved and (denies(ours, theirs) or denies(theirs, ours)):
        return "negates something else"
    return None


def _negated(text: str) -> list[str]:
    """List the words under a negation: before it in Korean and Japanese, elsewhere after it."""
    verb_last = _VERB_LAST.search(text)
    negated = []
    for clause in CLAUSE_END.split(caseless(text).replace(") ", ", ")):
        parts = NEGATION.split(clause)
        negated += parts[:-1] if verb_last else parts[1:]
    return [word.key for word in content_words(" ".join(negated))]


def _opposite(ours: str, theirs: str) -> str | None:
    these, those = _spellings(ours), _spellings(theirs)
    dropped = {key: word for key, word in those.items() if key not in these}
    their_steps = {_STEPS.get(key) for key in those}
    dropped_by_scale = {_STEPS[key].scale: word for key, word in dropped.items() if key in _STEPS}
    for key in [key for key in these if key not in those]:
        step = _STEPS.get(key)
        if step and step not in their_steps and step.scale in dropped_by_scale:
            return _replaced([these[key]], [dropped_by_scale[step.scale]])
        for prefix in OPPOSING_PREFIXES:
            for form in (prefix + key, key.removeprefix(prefix)):
                if form in dropped and len(form) > 1:
                    return _replaced([these[key]], [dropped[form]])
    return None


def _spellings(text: str) -> dict[str, str]:
    found = {word.key: text[word.start : word.end] for word in words(text)}
    return found | {word: word for word in _CJK_STEP.findall(text)}
