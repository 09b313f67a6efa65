"""Whether a candidate with all four text fields contradicts a note, or only rewords it."""

from readfirst.memory import changes
from readfirst.memory.copies import is_copy, letters
from readfirst.memory.diff import Edit, edits, quote, quote_units, units
from readfirst.memory.lesson import TEXT_FIELDS, Lesson
from readfirst.memory.lexicon import NEGATION, is_listed_language
from readfirst.memory.literals import absent_names, numbers
from readfirst.memory.words import CLAUSE, fold, jaccard, sentences, tidy, tokens

# Fields that share less than this are on different subjects, and the table has counted that.
_RELATED = 0.2
# A rewording touches many places. No more than this many edits is a deliberate change.
_FEW_EDITS = 2


def change(ours: Lesson, theirs: Lesson, content: list[tuple[str, str]]) -> str | None:
    """`content` pairs the sentences of the candidate's content with the note's."""
    pairs = [(name, ours.dimension(name), theirs.dimension(name)) for name in TEXT_FIELDS]
    pairs += [("content", new, old) for new, old in content]
    known = tidy("\n".join(theirs.parts()))
    related = jaccard(tokens(ours.text), tokens(theirs.text)) >= _RELATED
    if related and (found := _addition(tidy(ours.text), known)):
        return f"its content {found}"
    advice = theirs.dimension("solution")
    if NEGATION.match(fold(ours.text)) and (found := changes.denial(ours.text, advice)):
        return f"its content {found}"
    lone: dict[str, str] = {}
    distinct = set()
    for name, new, old in pairs:
        if is_copy(new, old):
            continue
        if letters(new) == letters(old):
            return f"its {name} spells a number, name or path differently"
        new, old = tidy(new), tidy(old)
        if name != "content" and jaccard(tokens(new), tokens(old)) < _RELATED:
            if found := changes.denial(new, old):
                return f"its {name} {found}"
            continue
        found = changes.conflict(new, old) or changes.restriction(new, old)
        if found := found or _addition(new, known):
            return f"its {name} {found}"
        meant = _meaningful_edits(new, old)
        distinct |= {tuple(tuple(unit.key for unit in run) for run in edit) for edit in meant}
        if len(meant) == 1 and (found := _lone_edit(meant[0], new, old)):
            lone[name] = f"its {name} {found}"
    return next(iter(lone.values()), None) if len(distinct) <= _FEW_EDITS else None


def _addition(text: str, known: str) -> str | None:
    """A number, a name or a whole statement that the note has nowhere."""
    stated = {"1", *numbers(known)}  # "One" is as often an article as a number.
    new = [each for each in numbers(text) if each not in stated]
    new += [name for name in absent_names(text, known) if not name.isalpha()]
    keys = {unit.key for unit in units(known)}
    whole = letters(text)
    for sentence in sentences(text):
        for clause in CLAUSE.split(sentence):
            words = [unit.key for unit in units(clause) if not unit.filler]
            unseen = sum(word not in keys for word in words)
            if letters(clause) != whole and unseen >= max(2, 0.6 * len(words)):
                new.append(clause)
    return f"adds {quote(new[0])}" if new else None


def _meaningful_edits(new: str, old: str) -> list[Edit]:
    """Those that remain without filler, and without words that only moved."""
    these, those = ([unit for unit in units(text) if not unit.filler] for text in (new, old))
    both = {unit.key for unit in these} & {unit.key for unit in those}
    found = (
        Edit(*([unit for unit in run if unit.key not in both] for run in edit))
        for edit in edits(these, those)
    )
    return [edit for edit in found if edit.ours or edit.theirs]


def _lone_edit(edit: Edit, new: str, old: str) -> str | None:
    if edit.ours and edit.theirs:
        if any(changes.synonyms(a.key, b.key) for a in edit.ours for b in edit.theirs):
            return None
        return f"has {quote_units(new, edit.ours)} in place of {quote_units(old, edit.theirs)}"
    # In a language without a list, any word that comes or goes may be a negation.
    return None if is_listed_language(old + " " + new) else changes.difference(new, old)
