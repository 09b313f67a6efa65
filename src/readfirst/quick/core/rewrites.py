"""What stays seen when the agent's own command, such as a script or a formatter, changes a file."""

from __future__ import annotations

from readfirst.quick.core.placement import unique_positions
from readfirst.quick.core.text import has_substance, skeleton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator

    from readfirst.quick.core.seen import Seen


def carry_over(
    seen: Seen, before: str, old: list[str], new: list[str], foreign: Collection[str] = ()
) -> None:
    """Count the new lines that stand for seen ones. Without `old`, only the version is known.

    `foreign` are lines that the command took from text that the agent has not seen.
    """
    if not foreign:
        seen.own.steps.add((before, seen.version(new)))
    if before in seen.views.full_versions or (old and not seen.unseen_rows(old)):
        seen.add_passage(["" if line in foreign else line for line in new], 0)
        if not foreign:
            seen.set_full(new)
    elif old:
        successors = set(_successors(old, new, seen.was_seen)).difference(foreign)
        seen.allow_edit(seen.marks(successors))


def _successors(old: list[str], new: list[str], saw: Callable[[str], bool]) -> Iterator[str]:
    """Yield the new lines that took the place of seen lines, or were added between old ones."""
    for removed, added in _hunks(old, new):
        if all(map(saw, removed)):
            yield from added
        elif len(removed) == len(added):
            yield from (after for line, after in zip(removed, added, strict=True) if saw(line))
        else:
            known = {skeleton(line) for line in removed if has_substance(line) and saw(line)}
            yield from (line for line in added if skeleton(line) in known)


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Pair the stretches that lie between lines that each text holds once.

    Unlike `difflib`, this takes linear time on any input.
    """
    old, new = list(filter(None, old)), list(filter(None, new))
    in_old = unique_positions(old)
    old_start = new_start = 0
    for line, position in unique_positions(new).items():
        if in_old.get(line, -1) >= old_start:
            yield old[old_start : in_old[line]], new[new_start:position]
            old_start, new_start = in_old[line] + 1, position + 1
    yield old[old_start:], new[new_start:]
