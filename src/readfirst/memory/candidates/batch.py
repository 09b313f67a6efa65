"""Duplicates within one batch of candidates."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from readfirst.memory.candidates.arrays import Fields, Item
from readfirst.memory.candidates.model import Band, Candidate, Hint, validate
from readfirst.memory.notes.files import Warn
from readfirst.memory.text.copies import is_copy, letters

_HINT_FIELDS = set(Hint(Band.LOW, "").as_fields())
_MOST_SPELLINGS = 8


class _Link(NamedTuple):
    """The positions of two candidates that become one."""

    one: int
    other: int


class _Span(NamedTuple):
    """A candidate's turns, doubled to keep the middle whole. Spans sort by their middle."""

    middle: int
    start: int
    end: int
    position: int


@dataclass(frozen=True)
class Group:
    """One item of the output: its fields, and each candidate in it or what is wrong with that."""

    fields: Fields
    members: list[Candidate | str]


def merge(items: list[Item], warn: Warn) -> list[Group]:
    """Group the items in input order. A group's first survives; a malformed item stays alone."""
    parsed = [validate(item.fields) for item in items]
    valid = {at: each for at, each in enumerate(parsed) if isinstance(each, Candidate)}
    for item, each in zip(items, parsed, strict=True):
        if isinstance(each, str):
            name = item.fields.get("candidate_id")
            where = f"{item.where} ({name!s:.80})" if name else item.where
            warn(f"{where}: {each}; marked manual")

    copies = list(_copies(valid))
    by_content = _group_leaders(len(items), copies)
    first_named: dict[str, int] = {}
    mergeable = {}
    for at, each in valid.items():
        if by_content[first_named.setdefault(each.candidate_id, at)] == by_content[at]:
            mergeable[at] = each
        else:
            warn(
                f"{items[at].where}: candidate_id {each.candidate_id:.80} was used before "
                "for other content; both are kept"
            )
    overlaps = list(_overlaps(mergeable))
    overlapping = {at for link in overlaps for at in link}

    groups: dict[int, list[int]] = defaultdict(list)
    for at, first in enumerate(_group_leaders(len(items), copies + overlaps)):
        groups[first].append(at)
    merged = []
    for first, positions in groups.items():
        if first not in valid:
            merged.append(Group(items[first].fields, [parsed[first]]))
            continue
        survivor, *absorbed = (one for at in positions for one in _unmerged(items[at].fields))
        rationales = [valid[at].rationale for at in positions[1:] if at in overlapping]
        survivor = _with_rationales(survivor, rationales)
        fields = {**survivor, "merged_from": absorbed} if absorbed else survivor
        merged.append(Group(fields, [valid[first], *map(validate, absorbed)]))
    return merged


def _copies(candidates: dict[int, Candidate]) -> Iterator[_Link]:
    """Yield a link from each copy to the first candidate with its content."""
    originals: dict[str, list[int]] = defaultdict(list)
    for at, each in candidates.items():
        earlier = originals[letters(each.content)]
        alike = [one for one in earlier if is_copy(each.content, candidates[one].content)]
        if alike:
            yield _Link(alike[0], at)
        elif len(earlier) < _MOST_SPELLINGS:
            earlier.append(at)


def _overlaps(candidates: dict[int, Candidate]) -> Iterator[_Link]:
    """Yield links enough to join every two ranges on one track that share half of the shorter.

    That happens exactly when one range holds the other's midpoint. So, in order of midpoints,
    each range joins one unbroken run of its neighbours.
    """
    tracks = defaultdict(list)
    for at, each in candidates.items():
        if each.turn_range:
            start, end = each.turn_range.start, each.turn_range.stop
            tracks[each.track_hint].append(_Span(start + end, 2 * start, 2 * end, at))
    for spans in tracks.values():
        spans.sort()
        middles = [span.middle for span in spans]
        linked = 0
        for span in sorted(spans, key=lambda span: (span.start, span.end)):
            first, past = bisect_left(middles, span.start), bisect_right(middles, span.end)
            for one, other in pairwise(spans[max(first, linked) : past]):
                yield _Link(one.position, other.position)
            linked = max(linked, past - 1)


def _group_leaders(count: int, links: list[_Link]) -> list[int]:
    """Find for each position the earliest one that a chain of links joins it to."""
    parents = list(range(count))

    def first(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    for link in links:
        earlier, later = sorted(map(first, link))
        parents[later] = earlier
    return [first(at) for at in range(count)]


def _unmerged(fields: Fields) -> list[Fields]:
    """List a candidate and those it absorbed in an earlier run, without that run's hints."""
    absorbed = fields.get("merged_from") or []
    dropped = {"merged_from"} if absorbed else set()
    if "dedup_version" in fields:
        dropped |= _HINT_FIELDS
    return [{key: value for key, value in fields.items() if key not in dropped}, *absorbed]


def _with_rationales(fields: Fields, rationales: list[object]) -> Fields:
    own = fields.get("rationale") or ""
    given = dict.fromkeys(line for rationale in rationales for line in _lines(rationale))
    new = [line for line in given if line not in _lines(own)]
    if new and isinstance(own, list):
        return {**fields, "rationale": own + new}
    if new and isinstance(own, str):
        return {**fields, "rationale": "\n".join(_lines(own) + new)}
    return fields


def _lines(rationale: object) -> list[str]:
    lines = rationale if isinstance(rationale, list) else [rationale]
    return [line for line in lines if isinstance(line, str) and line.strip()]
