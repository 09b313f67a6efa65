"""Whether a candidate with all four text fields changes what a note says, or only rewords it."""

import re

from readfirst.memory.notes.model import TEXT_FIELDS, Lesson
from readfirst.memory.text import conflicts
from readfirst.memory.text.copies import is_copy, letters
from readfirst.memory.text.diff import Edit, content_words, describe, edits, quote, words
from readfirst.memory.text.lexicon import NEGATION, RESTRICTION
from readfirst.memory.text.words import (
    CJK,
    CLAUSE_END,
    caseless,
    jaccard,
    normalize,
    sentences,
    tokens,
)

# Fields that share less than this are on different subjects, and the table has counted that.
_RELATED = 0.2
# A rewording touches many places. No more than this many edits is a deliberate change.
_FEW_EDITS = 2
_ENGLISH = re.compile(r"\b(?:the|and|with|from|when|that|was|are|of|use|before|after)\b", re.I)


def change(ours: Lesson, theirs: Lesson, content: list[tuple[str, str]]) -> str | None:
    """Name the change. `content` pairs the sentences of the candidate's content with the note's."""
    known = normalize(theirs.full_text())
    if _related(ours.text, theirs.text) and (found := _addition(normalize(ours.text), known)):
        return f"its content {found}"
    advice = theirs.dimension("solution")
    if NEGATION.match(caseless(ours.text)) and conflicts.denies(ours.text, advice):
        return "its content negates what the note says"

    pairs = [(name, ours.dimension(name), theirs.dimension(name)) for name in TEXT_FIELDS]
    pairs += [("content", new, old) for new, old in content]
    lone_edits = []
    all_edits = set()
    for name, new, old in pairs:
        if is_copy(new, old):
            continue
        if letters(new) == letters(old):
            return f"its {name} spells a number, name or path differently"
        new, old = normalize(new), normalize(old)
        if name != "content" and not _related(new, old):
            if conflicts.denies(new, old):
                return f"its {name} negates what the note says"
            continue
        restriction = conflicts.added_or_dropped(RESTRICTION, "restriction", new, old)
        if found := conflicts.conflict(new, old) or restriction or _addition(new, known):
            return f"its {name} {found}"
        changed = _meaningful_edits(new, old)
        all_edits |= {describe(edit, new, old).casefold() for edit in changed}
        if len(changed) == 1 and _may_change_meaning(changed[0], f"{new} {old}"):
            lone_edits.append(f"its {name} {describe(changed[0], new, old)}")
    return lone_edits[0] if lone_edits and len(all_edits) <= _FEW_EDITS else None


def _related(one: str, other: str) -> bool:
    return jaccard(tokens(one), tokens(other)) >= _RELATED


def _addition(text: str, known: str) -> str | None:
    """Name a number, a name or a whole statement that the note has nowhere."""
    stated = {"1", *conflicts.numbers(known)}  # "One" is as often an article as a number.
    new = [number for number in conflicts.numbers(text) if number not in stated]
    new += [name for name in conflicts.new_names(text, known) if not name.isalpha()]
    known_keys = {word.key for word in words(known)}
    clauses = [clause for each in sentences(text) for clause in CLAUSE_END.split(each.text)]
    for clause in clauses:
        keys = [word.key for word in content_words(clause)]
        unseen = sum(key not in known_keys for key in keys)
        if letters(clause) != letters(text) and unseen >= max(2, 0.6 * len(keys)):
            new.append(clause)
    return f"adds {quote(new[0])}" if new else None


def _meaningful_edits(new: str, old: str) -> list[Edit]:
    """List the edits that remain without filler, and without words that only moved."""
    these, those = content_words(new), content_words(old)
    in_both = {word.key for word in these} & {word.key for word in those}
    found = []
    for edit in edits(these, those):
        added = [word for word in edit.ours if word.key not in in_both]
        dropped = [word for word in edit.theirs if word.key not in in_both]
        if added or dropped:
            found.append(Edit(added, dropped))
    return found


def _may_change_meaning(edit: Edit, context: str) -> bool:
    if edit.ours and edit.theirs:
        return not any(conflicts.are_synonyms(a, b) for a in edit.ours for b in edit.theirs)
    # In a language that the lexicon hardly knows, any word that comes or goes may be a negation.
    return not _ENGLISH.search(context) and not CJK.search(context)
