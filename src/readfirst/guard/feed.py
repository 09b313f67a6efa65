"""From a finished call to events. The live hooks, the catch-up and the audit all come here."""

from __future__ import annotations

from readfirst.client import reads, tools
from readfirst.core.events import Made, Shown, Wrote
from readfirst.core.text import split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.client.tools import Call
    from readfirst.core.events import Event
    from readfirst.core.files import Files
    from readfirst.shell.effects import Effects


def shown(call: Call, files: Files) -> list[Shown]:
    """What a call showed to the model, whether it succeeded or failed."""
    if reads.shows_numbered_lines(call):
        view = reads.shown(call, call.path(files))
        return [view] if view else []
    if call.tool not in ("Bash", "Grep") or not call.output:
        return []
    from readfirst.shell.names import named
    from readfirst.shell.views import views

    if call.tool == "Bash":
        names, folders = named(call.text("command"), call.cwd, files)
    else:
        names, folders = [tools.resolve(call.text("path"), call.cwd, files)], [call.cwd]
    found = views(call.output, names, folders, files)
    for view in found:
        if tools.is_notebook(view.path):
            from readfirst.client.notebook import source_lines

            view.lines = source_lines(view.lines, files.read(view.path) if view.whole else None)
    return found


def shown_on_record(call: Call, files: Files) -> list[Shown]:
    """For a past call. Its file may have changed, so only the record can say it was whole."""
    views = shown(call, files)
    if views and call.tool == "Read" and (extent := reads.extent(call)):
        views[0].whole = reads.is_whole(extent)
    elif not views and call.tool == "Read" and not (call.failed or reads.is_notice(call)):
        return [Shown(call.path(files), split_lines(call.output))]  # a form with no line numbers
    return views


def effects(call: Call, files: Files, held: list[str] | None = None) -> Effects | None:
    """What a Bash call does to files. The parser is loaded only if it might find something."""
    from readfirst.shell.prefilter import could_write

    command = call.text("command")
    if not (held or could_write(command)):
        return None
    from readfirst.shell.walk import analyse

    return analyse(command, call.cwd, files, held)


def typed_or_made(done: Effects, failed: bool) -> list[Event]:
    """The events of a past command, whose files can no longer be looked at."""
    if failed:
        return [event.unconfirmed() for event in done.events]
    typed = {event.path for event in done.events if isinstance(event, Wrote) and event.whole}
    return [*done.events, *(Made(path) for path in done.produced if path not in typed)]
