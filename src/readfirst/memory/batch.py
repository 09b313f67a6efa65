"""Duplicates within one batch of candidates."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from readfirst.memory.arrays import Fields, Item
from readfirst.memory.candidates import Candidate, validate
from readfirst.memory.copies import is_copy, letters
from readfirst.memory.files import Warn

_HINT_FIELDS = {"overlap_band", "overlap_target", "overlap_reason", "verdict_hint", "dedup_version"}
_MOST_SPELLINGS = 8

Link = tuple[int, int]


@dataclass(frozen=True)
class Group:
    """One item of the output: its fields, and each candidate in it or what is wrong with that."""

    fields: Fields
    members: list[Candidate | str]


def merge(items: list[Item], warn: Warn) -> list[Group]:
    """Groups in input order. The first of a group survives, and a malformed one stays alone."""
    parsed = [validate(item.fields) for item in items]
    sound = {at: each for at, each in enumerate(parsed) if isinstance(each, Candidate)}
    for item, each in zip(items, parsed, strict=True):
        if isinstance(each, str):
            name = item.fields.get("candidate_id")
            warn(f"{item.where}{f' ({name!s:.80})' if name else ''}: {each}; marked manual")

    copies = list(_copies(sound))
    by_content = _firsts(len(items), copies)
    first_named: dict[str, int] = {}
    mergeable = {}
    for at, each in sound.items():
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
    for at, first in enumerate(_firsts(len(items), copies + overlaps)):
        groups[first].append(at)
    merged = []
    for first, positions in groups.items():
        if first not in sound:
            merged.append(Group(items[first].fields, [parsed[first]]))
            continue
        survivor, *absorbed = (one for at in positions for one in _unmerged(items[at].fields))
        rationales = [sound[at].rationale for at in positions[1:] if at in overlapping]
        survivor = _with_rationales(survivor, rationales)
        fields = {**survivor, "merged_from": absorbed} if absorbed else survivor
        merged.append(Group(fields, [sound[first], *map(validate, absorbed)]))
    return merged


def _copies(candidates: dict[int, Candidate]) -> Iterator[Link]:
    spellings: dict[str, list[int]] = defaultdict(list)
    exact: dict[str, int] = {}
    for at, each in candidates.items():
        earlier = spellings[letters(each.content)]
        alike = (one for one in earlier if is_copy(each.content, candidates[one].content))
        first = exact[each.content] if each.content in exact else next(alike, at)
        exact[each.content] = first
        if first != at:
            yield first, at
        elif len(earlier) < _MOST_SPELLINGS:
            earlier.append(at)


def _overlaps(candidates: dict[int, Candidate]) -> Iterator[Link]:
    """Links enough to join every two ranges on one track that share half of the shorter.

    That happens exactly when one range holds the other's midpoint. So, in order of midpoints,
    each range joins one unbroken run of its neighbours. Turns are doubled to keep them whole.
    """
    tracks = defaultdict(list)
    for at, each in candidates.items():
        if each.turn_range:
            start, end = each.turn_range[0], each.turn_range[1] + 1
            tracks[each.track_hint].append((start + end, 2 * start, 2 * end, at))
    for ranges in map(sorted, tracks.values()):
        middles = [middle for middle, *_ in ranges]
        runs = [(bisect_left(middles, lo), bisect_right(middles, hi)) for _, lo, hi, _ in ranges]
        done = 0
        for start, end in sorted(runs):
            yield from ((ranges[i][3], ranges[i + 1][3]) for i in range(max(start, done), end - 1))
            done = max(done, end - 1)


def _firsts(count: int, links: list[Link]) -> list[int]:
    """For each position, the earliest one that a chain of links joins it to."""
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
    """A candidate and those it absorbed in an earlier run, without that run's hints."""
    absorbed = fields.get("merged_from") or []
    dropped = {"merged_from"} if absorbed else set()
    if "dedup_version" in fields:
        dropped |= _HINT_FIELDS
    return [{key: value for key, value in fields.items() if key not in dropped}, *absorbed]


def _with_rationales(fields: Fields, rationales: list[object]) -> Fields:
    own = fields.get("rationale") or ""
    lines = own if isinstance(own, list) else [own] if own else []
    given = (line for each in rationales for line in (each if isinstance(each, list) else [each]))
    texts = dict.fromkeys(line for line in given if isinstance(line, str) and line.strip())
    new = [line for line in texts if line not in lines]
    if not new or not isinstance(own, str | list):
        return fields
    return {**fields, "rationale": own + new if isinstance(own, list) else "\n".join(lines + new)}
