"""Which of a project's own tests some changes to its files have dropped."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from readfirst.dropped_tests.comparison import Comparison, Drop, Rewrite
from readfirst.dropped_tests.languages import may_hold_tests
from readfirst.quick.core.files import Files, is_temporary, short_name
from readfirst.quick.core.text import is_generated

# The project's own test run takes nothing from these.
_FOREIGN_FOLDERS = {
    *("vendor", "vendored", "_vendor", "third_party", "third-party", "node_modules"),
    *("site-packages", "dist", "generated", "__generated__", "testdata", "__fixtures__"),
}


@dataclass(frozen=True)
class ChangedFile:
    """A file's real path, and its text before and after. None stands for a missing file."""

    path: str
    old: str | None
    new: str | None


def find_drops(
    changed: Iterable[ChangedFile],
    project: str,
    files: Files,
    earlier: Iterable[ChangedFile] = (),
    removed_code: Collection[str] = (),
) -> list[Drop]:
    """List the files whose tests were removed or skipped, the worst first.

    Moves and renames are excused, also to a file that changed `earlier`, and tests of
    `removed_code`. So are removals where the project has as many tests as before, since a test may
    move and change all at once.
    Only a path for which `languages.language_of` has an answer can hold tests.
    """
    comparison = Comparison(
        own_rewrites(changed, project, files), own_rewrites(earlier, project, files), removed_code
    )
    drops = comparison.drops
    if comparison.net_removed <= 0:
        drops = [replace(drop, removed=0, missing=[]) for drop in drops if drop.skipped]
    return sorted(drops, key=lambda drop: -drop.count)


def own_rewrites(changed: Iterable[ChangedFile], project: str, files: Files) -> list[Rewrite]:
    """Pick the changes that bear on the project's own tests."""
    rewrites = (Rewrite(each.path, each.old or "", each.new or "") for each in changed)
    return [each for each in rewrites if bears_on_tests(each, project, files)]


def bears_on_tests(rewrite: Rewrite, project: str, files: Files) -> bool:
    """Whether a file has tests on either side, and is not vendored, generated or temporary."""
    path = rewrite.path
    if not (may_hold_tests(path, rewrite.old) or may_hold_tests(path, rewrite.new)):
        return False
    folders = short_name(path, project).replace("\\", "/").split("/")[:-1]
    if _FOREIGN_FOLDERS.intersection(folders) or is_generated(rewrite.old or rewrite.new):
        return False
    return not is_temporary(path, project, files)
