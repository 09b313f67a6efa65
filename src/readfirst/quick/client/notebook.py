"""Notebooks, which the client shows and edits cell by cell."""

from __future__ import annotations

from readfirst.quick.core.text import Cell, Text, split_lines
from readfirst.quick.system.shims import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def parse(content: str) -> Text:
    """Join the cells of a notebook file. One that does not parse is plain text."""
    sources, cells, row = [], [], 0
    try:
        for index, cell in enumerate(loads(content)["cells"]):
            source = "".join(cell.get("source") or "").removesuffix("\n") + "\n"
            names = {f"cell-{index}", str(cell.get("id", f"cell-{index}"))}
            height = source.count("\n")
            cells.append(Cell(names, range(row, row + height)))
            sources.append(source)
            row += height
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return Text(content)
    return Text("".join(sources), cells)


def cells_shown(output: str) -> list[str]:
    """List the source of each cell in a Read's output."""
    sources, rest = [], output
    while rest := rest.partition('<cell id="')[2]:
        name, _, rest = rest.partition('">')
        source, _, rest = rest.partition(f'</cell id="{name}">')
        for tag in ("cell_type", "language"):
            if source.startswith(f"<{tag}>"):
                source = source.partition(f"</{tag}>")[2]
        sources.append(source)
    return sources


def source_lines(shown: Sequence[str], whole: str | None) -> list[str]:
    """Pick the cells' lines from a notebook's JSON. `whole` is the file, if all was shown."""
    if whole is not None:
        return parse(whole).lines
    lines = []
    for line in shown:
        try:
            lines += split_lines(loads(line.strip(" ,").removeprefix('"source":')))
        except (ValueError, AttributeError, RecursionError):
            continue
    return lines
