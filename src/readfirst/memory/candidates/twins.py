"""Candidates of one batch that differ only in a number.

Both may be new to memory, and saving both would save a contradiction.
"""

from collections import defaultdict
from typing import NamedTuple

from readfirst.memory.candidates.batch import Group
from readfirst.memory.candidates.model import Candidate
from readfirst.memory.text.lexicon import NUMBER_WORDS
from readfirst.memory.text.words import WORD, caseless


class _Reading(NamedTuple):
    wording: str  # The words, with 0 for each number.
    numbers: str


def remarks(groups: list[Group]) -> list[str | None]:
    """Give each group a remark that names its twin, or None."""
    readings = {}
    # For each wording, the first candidate with each set of numbers.
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for at, group in enumerate(groups):
        if isinstance(survivor := group.members[0], Candidate):
            reading = readings[at] = _read(survivor.content)
            versions[reading.wording].setdefault(reading.numbers, survivor.candidate_id)
    found: list[str | None] = [None] * len(groups)
    for at, reading in readings.items():
        for numbers, name in versions[reading.wording].items():
            if numbers != reading.numbers:
                found[at] = f"differs from candidate {name:.80} only in a number"
                break
    return found


def _read(content: str) -> _Reading:
    wording, numbers = [], []
    for match in WORD.finditer(caseless(content)):
        word = NUMBER_WORDS.get(match[0], match[0])
        if word[0].isdigit():
            wording.append("0")
            numbers.append(word)
        else:
            wording.append(word)
    return _Reading(" ".join(wording), " ".join(numbers))
