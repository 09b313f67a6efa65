"""A change that may be a loss, with all that the rule asks about it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from readfirst.history import lines
from readfirst.history.contents import Contents
from readfirst.history.provenance import Author, Provenance
from readfirst.quick.core.files import Files
from readfirst.quick.history.records import FileChange

WHOLE = ""  # stands for a file that has no lines to tell apart, among the keys of lines


@dataclass
class Suspect:
    change: FileChange
    moment: int  # when its call ended
    contents: Contents
    provenance: Provenance
    files: Files
    is_shelved: bool = False  # only the index or a stash had the old version

    @cached_property
    def old(self) -> str | None:
        """The text before the change. None for a file that is binary, large or not kept."""
        is_file = self.change.before and self.change.before.is_file
        return self.contents.text(self.change.before) if is_file else None

    @cached_property
    def new(self) -> str | None:
        return self.contents.text(self.change.after)

    @cached_property
    def committed(self) -> Counter[str]:
        return lines.keys(self.contents.text(self.change.base) or "")

    @cached_property
    def removed(self) -> Counter[str]:
        """The uncommitted lines that the change removed, by their keys, or else `WHOLE`."""
        if self.old is None or self.new is None:
            return Counter([WHOLE])
        had, has = lines.keys(self.old), lines.keys(self.new)
        if not had - has and self._is_reverted:
            return Counter([WHOLE])  # the work was a deletion, a reordering or punctuation
        if had.keys() <= has.keys() and not self.puts_back:
            return Counter()  # only repeats went, and no line was put back in their place
        return had - (has | self.committed)

    @cached_property
    def hunks(self) -> list[lines.Hunk]:
        return lines.text_hunks(self.old or "", self.new or "")

    @cached_property
    def replacements(self) -> list[lines.Hunk]:
        """Each removed stretch with what took its place, also in a block that has moved."""
        return [*self.hunks, *lines.moved_hunks(self.old or "", self.new or "")]

    @cached_property
    def authors(self) -> dict[str, Author]:
        return self.provenance.authors(self.change.path, self.moment)

    @cached_property
    def puts_back(self) -> bool:
        """Whether the change brought back a committed line that had gone."""
        return bool((lines.keys(self.new or "") - lines.keys(self.old or "")) & self.committed)

    def made_by(self, author: Author) -> set[str]:
        """Pick the removed lines that this author made, and did not just move here."""
        return self._not_moved_in({key for key in self.removed if self.authors.get(key) == author})

    def users_part(self, keys: Counter[str]) -> Counter[str]:
        """Pick the lines that neither this session nor a program made, or that were only moved."""
        made = {key for key in keys if self.authors.get(key, Author.USER) != Author.USER}
        made = self._not_moved_in(made)
        return Counter({key: number for key, number in keys.items() if key not in made})

    def _not_moved_in(self, keys: set[str]) -> set[str]:
        return keys and keys - self.provenance.moved_in(self.change.path, self.moment, keys)

    @property
    def _is_reverted(self) -> bool:
        """Whether more than spacing was put back to the committed text."""
        if not (self.change.restored and self.change.base and self.old and self.new):
            return False
        is_spacing = "".join(self.old.split()) == "".join(self.new.split())
        return not is_spacing and self.new == self.contents.text(self.change.base)
