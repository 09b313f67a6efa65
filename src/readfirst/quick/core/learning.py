"""What each event adds to what an agent has seen."""

from readfirst.quick.core.edits import Applied, Replacement, apply
from readfirst.quick.core.events import Copied, Edited, FileEvent, Made, Shown, Wrote
from readfirst.quick.core.placement import consecutive
from readfirst.quick.core.seen import Seen, Store
from readfirst.quick.core.text import has_substance, lines_at, skeleton, split_lines

_CONTEXT = 2  # lines around an edit that fix its place


def learn(event: FileEvent, store: Store, forgotten: bool = False) -> None:
    """Apply one event. One that the model has `forgotten` counts only for an Edit."""

    def seen_of(path: str) -> Seen:
        return store[path].out_of_context() if forgotten else store[path]

    seen = seen_of(event.path)
    if isinstance(event, Shown):
        _learn_view(event, seen)
    elif isinstance(event, Wrote):
        lines = split_lines(event.text)
        seen.add_passage(lines, 0)
        if event.whole:
            seen.set_full(lines)
    elif isinstance(event, Edited):
        _learn_edits(event, seen)
    elif isinstance(event, Copied):
        for source, path in copied_paths(event, store):
            _copy_views(store[source], seen_of(path), event.whole)
    elif isinstance(event, Made):
        seen.own.is_output = True


def copied_paths(event: Copied, store: Store) -> list[tuple[str, str]]:
    """List the old and new path of each known file that was copied."""
    sources = [event.source]
    if event.folder:
        folder = (event.source + "/", event.source + "\\")
        sources += [path for path in store.paths() if path.startswith(folder)]
    return [(path, event.path + path.removeprefix(event.source)) for path in sources]


def _learn_view(view: Shown, seen: Seen) -> None:
    seen.add_passage(view.lines, view.span[0] - 1 if view.span else 0)
    if view.span:
        seen.views.spans.add(view.span)
    if view.whole and not seen.withheld:
        seen.set_full(view.lines)


def _copy_views(source: Seen, copy: Seen, whole: bool) -> None:
    copy.allow_edit(source.editable.lines)
    copy.add(source.views.lines)
    copy.views.loose_lines |= source.views.loose_lines
    copy.views.passages |= source.views.passages
    if whole:
        copy.own.lines |= source.own.lines  # a part may be the target's own text, copied back
        copy.editable.whole_file |= source.editable.whole_file
        copy.own.is_output |= source.own.is_output
        copy.views.full_versions = set(source.views.full_versions)


def _learn_edits(event: Edited, seen: Seen) -> None:
    text = event.before
    for edit in event.edits:
        if seen.editable.lines != seen.views.lines:
            _allow_edit_of(apply(text, edit, seen.was_seen).lines, seen)
        if not edit.new:  # the client takes the newline with it, which may join two lines
            with_newline = Replacement(edit.old + "\n", "", edit.everywhere)
            _learn_typed(apply(text, with_newline, seen.in_view), seen)
        applied = apply(text, edit, seen.in_view)
        _learn_typed(applied, seen)
        text = applied.text
    full = seen.views.full_versions
    if event.whole and full and seen.version(split_lines(event.before)) in full:
        seen.set_full(split_lines(text))


def _learn_typed(applied: Applied, seen: Seen) -> None:
    """Count an edit's new lines as seen, and keep their place among the lines around them."""
    nearby = {row + step for row in applied.rows for step in range(-_CONTEXT, _CONTEXT + 1)}
    lines = lines_at(applied.text, [row for row in nearby if row >= 0])
    typed = [lines[row] for row in applied.rows]
    seen.add(seen.marks(typed))
    if not seen.editable.whole_file:
        seen.add(seen.marks(_skeletons(typed)))
    for first_row, run in consecutive(lines):
        seen.place(run, first_row)


def _allow_edit_of(typed: list[str], seen: Seen) -> None:
    seen.allow_edit(seen.marks(typed))
    if not seen.editable.whole_file:
        seen.allow_edit(seen.marks(_skeletons(typed)))


def _skeletons(typed: list[str]) -> list[str]:
    """Get the forms by which typed lines are still known after a formatter."""
    return [skeleton(line) for line in typed if has_substance(line)]
