"""Rich output, for the commands that can count on their packages."""

from rich.console import Console


def console(*, stderr: bool = False) -> Console:
    """Styled on a terminal and plain in a pipe. Strings are never read as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
