"""What is no loss, although it is now nowhere. To add an exception, add a function to the list.

Each gets a `Suspect`, and returns the keys of the removed lines that it excuses.
"""

import os
import re
import stat
from collections.abc import Collection
from dataclasses import replace

from readfirst.core.secrets import usually_holds_secrets
from readfirst.history import conflicts, lines
from readfirst.history.contents import text_on_disk
from readfirst.history.imports import imported_names
from readfirst.history.output import is_by_product, is_scratch
from readfirst.history.provenance import Author
from readfirst.history.suspect import WHOLE, Suspect
from readfirst.quick.core.text import is_generated
from readfirst.quick.history.records import BROUGHT, TYPED, FileChange

_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0")
_A_FEW_LINES = 4
_UNFINISHED = re.compile(r"\b(?:todo|fixme)\b|(?:not ?(?:yet )?|un)implemented", re.IGNORECASE)


def spelled_out(suspect: Suspect) -> Collection[str]:
    """An Edit or a typed replacement quoted it, short of gutting the user's uncommitted work."""
    if not suspect.change.quoted:
        return ()
    added = sum(len(hunk.added) for hunk in suspect.hunks if hunk.removed)
    if suspect.removed.total() - added <= _A_FEW_LINES:  # whoever wrote them
        return suspect.removed
    had = suspect.users_part(lines.keys(suspect.old or "") - suspect.committed)
    shrinkage = suspect.users_part(suspect.removed).total() - added
    is_gutted = shrinkage > _A_FEW_LINES and 2 * shrinkage > had.total()
    return () if is_gutted else suspect.removed


def reworked(suspect: Suspect) -> Collection[str]:
    """A similar line took its place. A line put back to an earlier state is not reworked."""
    change = suspect.change
    is_own_work = bool(change.source) and _is_own_draft(suspect, change.source)
    if change.after is None or (change.restored and not is_own_work):
        return ()
    if WHOLE in suspect.removed:
        return [WHOLE] if _is_much_the_same(suspect) else ()
    if is_own_work and all(len(hunk.removed) == len(hunk.added) for hunk in suspect.hunks):
        return suspect.removed  # it went through a filter, line by line
    if usually_holds_secrets(change.path):  # a placeholder looks much like the key that it replaces
        return ()
    earlier = {*suspect.committed, *suspect.authors}.difference(lines.keys(suspect.old or ""))
    return lines.reworked(suspect.replacements, suspect.removed, earlier)


def unformatted(suspect: Suspect) -> Collection[str]:
    """A program had made it out of the words of other lines, and those lines are back."""
    if not suspect.new:
        return ()
    has, excused = lines.keys(suspect.new), set[str]()
    for old, new in suspect.provenance.program_changes(suspect.change.path, suspect.moment):
        missing = lines.keys(old) - has
        for hunk in lines.text_hunks(old, new):
            if missing.keys().isdisjoint(map(lines.key, hunk.removed)):
                words = lines.words(hunk.removed)
                excused |= {lines.key(line) for line in hunk.added if lines.words([line]) <= words}
    return excused


def filled_in(suspect: Suspect) -> Collection[str]:
    """The agent typed a body, and no shorter one, for an uncommitted stub that stays."""
    if suspect.change.author != TYPED or not (suspect.old and suspect.new) or suspect.puts_back:
        return ()
    headers, kept = lines.headers(suspect.old), lines.keys(suspect.new) - suspect.committed
    excused: set[str] = set()
    for hunk in suspect.replacements:
        if len(hunk.added) < len(hunk.removed) or not _is_stub(hunk.removed, headers):
            continue
        for key in map(lines.key, hunk.removed):
            if headers.get(key) in kept or headers.get(key) in excused:
                excused.add(key)
    return excused


def idle(suspect: Suspect) -> Collection[str]:
    """It did nothing, as a linter's fix finds: a `pass`, or an import of names that are unused."""
    if suspect.change.restored or not suspect.new:
        return ()
    used, excused = lines.words([suspect.new]), ["pass"]
    for hunk in suspect.hunks:
        kept = [imported_names(line) for line in hunk.added]
        for line in hunk.removed:
            names = imported_names(line).difference(*kept)
            if names and used.isdisjoint(names):
                excused.append(lines.key(line))
    return excused


def output(suspect: Suspect) -> Collection[str]:
    """A program made it: the history saw it do so, or the file or its place says so."""
    if WHOLE in suspect.removed:
        is_program_made = suspect.provenance.is_program_made(suspect.change, suspect.moment)
        return [WHOLE] if is_program_made or is_output(suspect) else ()
    return suspect.removed if is_output(suspect) else suspect.made_by(Author.PROGRAM)


def draft(suspect: Suspect) -> Collection[str]:
    """This session typed it, and then typed over it or removed its own file by name.

    What git or a script sweeps away is still a loss.
    """
    change = suspect.change
    if change.after is None:
        is_meant = suspect.provenance.made_by_session(change.named, suspect.moment)
    else:
        is_by_git = change.author == BROUGHT and not change.source
        is_meant = change.author == TYPED or (bool(change.named) and not is_by_git)
    is_link = change.before and stat.S_ISLNK(change.before.mode)
    if is_link and change.after is None:
        return suspect.removed if is_meant else ()
    return suspect.made_by(Author.SESSION) if is_meant else ()


def own_cut_taken_back(suspect: Suspect) -> Collection[str]:
    """This session had only cut lines from a committed file, and restored that file by name."""
    change = suspect.change
    if not (WHOLE in suspect.removed and suspect.puts_back and change.named == change.path):
        return ()
    return [WHOLE] if suspect.provenance.is_changed_by_session_alone(change, suspect.moment) else ()


def experiment(suspect: Suspect) -> Collection[str]:
    """In one turn, the agent typed one change, ran code on it, and restored the file by name.

    With a second change in the file, it may have meant to take back only the last.
    """
    change = suspect.change
    is_by_name = change.restored and change.named == change.path
    if not (is_by_name and suspect.provenance.ends_experiment(change, suspect.moment)):
        return ()
    return [WHOLE] if WHOLE in suspect.removed else suspect.made_by(Author.SESSION)


def resolved_conflict(suspect: Suspect) -> Collection[str]:
    """It stood between a conflict's marks, where git had put it, and the agent typed over them."""
    if suspect.change.author != TYPED or not (suspect.old and suspect.new):
        return ()
    return conflicts.from_commits(suspect.change.path, suspect.old)


def spare_copy(suspect: Suspect) -> Collection[str]:
    """It is a copy of another file, which still has the line or has since been excused of it."""
    copied = suspect.provenance.copied(suspect.change.path, suspect.moment)
    if copied is None or not os.path.lexists(copied.source):
        return ()
    since_copied = _worked_over(suspect, copied.source, since=copied.moment)
    return lines.keys(text_on_disk(copied.source)).keys() | since_copied


def outdated(suspect: Suspect) -> Collection[str]:
    """The index or a stash had an older state of the file, which has been excused of the line."""
    return _worked_over(suspect, suspect.change.path) if suspect.is_shelved else ()


def renamed(suspect: Suspect) -> Collection[str]:
    """One call moved the file and changed it, and the line would be excused had it stayed."""
    change = suspect.change
    moved = suspect.provenance.moves.get((change.path, suspect.moment))
    if change.after is not None or moved is None:
        return ()
    in_place = replace(suspect, change=FileChange(change.path, change.before, moved.after))
    return suspect.removed.keys() - unexcused(in_place)


EXCEPTIONS = (
    spelled_out,
    output,
    draft,
    reworked,  # the slowest, so it comes after those that excuse whole files
    unformatted,
    filled_in,
    idle,
    own_cut_taken_back,
    experiment,
    resolved_conflict,
    spare_copy,
    outdated,
    renamed,
)


def unexcused(suspect: Suspect) -> set[str]:
    """List the keys of the removed lines to which no exception applies."""
    left = set(suspect.removed)
    for exception in EXCEPTIONS:
        if left:
            left.difference_update(exception(suspect))
    return left


def is_output(suspect: Suspect) -> bool:
    """Whether a file's name, place or first bytes say that a program made it."""
    path, project = suspect.change.path, suspect.contents.store.project
    if is_by_product(path) or is_generated(suspect.old or ""):
        return True
    if is_scratch(path, project, suspect.files):
        return not suspect.provenance.copied(path, suspect.moment)
    data = suspect.contents.data(suspect.change.before) if suspect.old is None else None
    return bool(data and data.startswith(_COMPILED))


def _is_stub(body: list[str], headers: dict[str, str]) -> bool:
    """Whether some lines say that they are unfinished, or a function only does `return None`."""
    is_bare = len(body) == 1 and len(lines.words(body)) <= 2
    header = headers.get(lines.key(body[0]), "") if is_bare else ""
    body_lines = sum(each == header for each in headers.values())  # one may be a docstring
    return ("(" in header and body_lines <= 2) or any(map(_UNFINISHED.search, body))


def _worked_over(suspect: Suspect, path: str, since: int = 0) -> set[str]:
    """List the lines that earlier changes took from a file with an excuse."""
    excused: set[str] = set()
    for call, change in suspect.provenance.earlier(path, suspect.moment):
        if call.ended >= since and change.before:
            earlier = replace(suspect, change=change, moment=call.ended, is_shelved=False)
            excused |= earlier.removed.keys() - unexcused(earlier)
    return excused


def _is_own_draft(suspect: Suspect, path: str) -> bool:
    """Whether the session wrote a file afresh, as on its way to replacing another with it."""
    provenance, moment = suspect.provenance, suspect.moment
    return provenance.made_by_session(path, moment) and not provenance.copied(path, moment)


def _is_much_the_same(suspect: Suspect) -> bool:
    """Compare two versions that have no lines. Where one was not kept, only their sizes tell."""
    before, after = suspect.change.before, suspect.change.after
    assert before
    assert after
    if before.is_folder:
        return False  # it was only watched, and has fewer entries
    if not before.is_file:
        return True  # a link that points elsewhere
    old, new = suspect.contents.data(before), suspect.contents.data(after)
    if old is None or new is None:
        return 2 * after.size >= before.size or bool(after.repo)
    return lines.is_mostly_in(old, new)
