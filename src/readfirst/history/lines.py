"""Comparing two texts by their lines. Spacing never counts."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import chain, pairwise

_WORD = re.compile(r"\w+")
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", ">>>>>>>")
_SIMILAR = 0.6  # difflib's own default for a close match
_COMPARED_CHARACTERS = 300
_NEIGHBOURS = 25  # on either side, among which a line's successor is looked for
_SEARCHED_LINES = 1000
_PROBE_BYTES, _MIN_PROBES, _SEARCHED_BYTES = 16, 32, 1 << 26


@dataclass(frozen=True)
class Hunk:
    """Some lines of the old text, and those that stand in their place in the new."""

    removed: list[str]
    added: list[str]


def key(line: str) -> str:
    """Reduce a line to what is compared. It is empty for a line with no letter or digit."""
    line = "".join(line.split())
    return line if _WORD.search(line) and not line.startswith(_CONFLICT_MARKS) else ""


def keys(text: str) -> Counter[str]:
    return Counter(filter(None, map(key, text.split("\n"))))


def words(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines).lower()))


def headers(text: str) -> dict[str, str]:
    """Map the key of each indented line to that of the line which opens its block."""
    found: dict[str, str] = {}
    open_blocks: list[tuple[int, str]] = []
    for line in filter(key, text.split("\n")):
        depth = len(line) - len(line.lstrip())
        while open_blocks and open_blocks[-1][0] >= depth:
            open_blocks.pop()
        if open_blocks:
            found[key(line)] = open_blocks[-1][1]
        open_blocks.append((depth, key(line)))
    return found


def hunks(old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Pair the stretches between lines that each text holds once, less what the two share.

    Unlike `difflib`, this takes linear time on any input.
    """
    old_start = new_start = 0
    for old_end, new_end in (*_in_order(_anchors(old, new)), (len(old), len(new))):
        if old_end > old_start or new_end > new_start:
            hunk = _difference(old[old_start:old_end], new[new_start:new_end])
            if hunk.removed or hunk.added:
                yield hunk
        old_start, new_start = old_end + 1, new_end + 1


def text_hunks(old: str, new: str) -> list[Hunk]:
    """Pair the changed stretches of two texts, leaving out the lines that have no `key`."""
    return list(hunks(_keyed_lines(old), _keyed_lines(new)))


def moved_hunks(old_text: str, new_text: str) -> list[Hunk]:
    """Pair the changed stretches inside moved blocks, which `text_hunks` sees as far apart."""
    old, new = _keyed_lines(old_text), _keyed_lines(new_text)
    anchors = _anchors(old, new)
    old_ends = dict(pairwise([*sorted(start for start, _ in anchors), len(old)]))
    new_ends = dict(pairwise([*(start for _, start in anchors), len(new)]))
    found = (
        _difference(old[start + 1 : old_ends[start]], new[arrival + 1 : new_ends[arrival]])
        for start, arrival in sorted(set(anchors).difference(_in_order(anchors)))
    )
    return [hunk for hunk in found if hunk.removed and hunk.added]


def reworked(found: list[Hunk], wanted: Collection[str], earlier: Collection[str] = ()) -> set[str]:
    """Pick the `wanted` keys whose line was reworded, rewrapped or had a name changed.

    A line that gave way to an `earlier` one was put back, and not reworked. A similar line stands
    for only one, as the rows of a table are all much alike.
    """
    surviving = words(line for hunk in found for line in hunk.added) | _renamed(found)
    done = set()
    for hunk in found:
        put_back = [line for line in hunk.added if key(line) in earlier]
        is_all_put_back = bool(put_back) and len(put_back) == len(hunk.added)
        unclaimed = list(hunk.added)
        for number, line in enumerate(hunk.removed):
            if key(line) not in wanted or is_all_put_back or has_similar(line, put_back, number):
                continue
            if words([line]) <= surviving:
                done.add(key(line))
            elif (successor := _find_similar(line, unclaimed, number)) is not None:
                unclaimed[successor] = ""
                done.add(key(line))
    return done


def renames(found: list[Hunk]) -> dict[str, str]:
    """Map the key of each line that only a rename has changed to its old key."""
    names = _renamed(found)
    return {
        key(new): key(old)
        for old, new, swaps in _swaps(found)
        if all(word.lower() in names for word, _ in swaps)
    }


def has_similar(line: str, others: list[str], near: int = 0) -> bool:
    """Whether one of the other lines around a position is much like this one."""
    return _find_similar(line, others, near) is not None


def has_close_match(line: str, others: list[str]) -> bool:
    """Whether a line much like this one is anywhere among the others."""
    shortened = [other[:_COMPARED_CHARACTERS] for other in others[:_SEARCHED_LINES]]
    return bool(get_close_matches(line[:_COMPARED_CHARACTERS], shortened, 1, _SIMILAR))


def is_mostly_in(old: bytes, new: bytes) -> bool:
    """Whether most of a file that has no lines, such as a database, is still in its successor."""
    wanted = max(_SEARCHED_BYTES // max(len(new), len(old), 1), _MIN_PROBES)
    starts = range(0, len(old), max(len(old) // wanted, _PROBE_BYTES))
    probes = [old[start : start + _PROBE_BYTES] for start in starts]
    probes = [probe for probe in probes if len(set(probe)) > 1]  # padding proves nothing
    if not probes:
        return 2 * len(new) >= len(old)
    return 2 * sum(probe in new for probe in probes) >= len(probes)


def _find_similar(line: str, others: list[str], near: int) -> int | None:
    matcher = SequenceMatcher(None, "", line[:_COMPARED_CHARACTERS], autojunk=False)
    start, positions = max(min(near, len(others)) - _NEIGHBOURS, 0), range(len(others))
    for position in chain(positions[near : near + 1], positions[start : start + 2 * _NEIGHBOURS]):
        matcher.set_seq1(others[position][:_COMPARED_CHARACTERS])
        if matcher.quick_ratio() >= _SIMILAR and matcher.ratio() >= _SIMILAR:
            return position
    return None


def _renamed(found: list[Hunk]) -> set[str]:
    """Find the words that one other word has replaced on several lines."""
    swaps = Counter(swap for _, _, own in _swaps(found) for swap in own)
    return {old.lower() for (old, _), count in swaps.items() if count > 1}


def _swaps(found: list[Hunk]) -> Iterator[tuple[str, str, set[tuple[str, str]]]]:
    """Yield each old and new line that differ in nothing but words, with those words."""
    for hunk in found:
        if len(hunk.removed) == len(hunk.added):
            for old, new in zip(hunk.removed, hunk.added, strict=True):
                if _WORD.sub("", key(old)) == _WORD.sub("", key(new)):
                    pairs = zip(_WORD.findall(old), _WORD.findall(new), strict=False)
                    yield old, new, {pair for pair in pairs if pair[0] != pair[1]}


def _keyed_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if key(line)]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Give both positions of each line that each text holds once, in the new text's order."""
    in_old, in_new = _unique_positions(old), _unique_positions(new)
    return [(in_old[line], position) for line, position in in_new.items() if line in in_old]


def _unique_positions(lines: list[str]) -> dict[str, int]:
    counts = Counter(lines)
    return {line: position for position, line in enumerate(lines) if counts[line] == 1}


def _in_order(anchors: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Keep the longest run of anchors that rises in both texts, as a patience diff does."""
    ends: list[int] = []  # for each length, the run's last anchor
    before: list[int] = []
    for number, (position, _) in enumerate(anchors):
        length = bisect_left(ends, position, key=lambda end: anchors[end][0])
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [number]
    run = []
    number = ends[-1] if ends else -1
    while number >= 0:
        run.append(anchors[number])
        number = before[number]
    return run[::-1]


def _difference(old: list[str], new: list[str]) -> Hunk:
    return Hunk(_without(old, new), _without(new, old))


def _without(lines: list[str], others: list[str]) -> list[str]:
    left = Counter(others)
    rest = []
    for line in lines:
        if left[line]:
            left[line] -= 1
        else:
            rest.append(line)
    return rest
