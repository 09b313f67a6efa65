"""The one place where a tool call becomes changes and events.

The live hook, the catch-up and the audit all come here. Each branch imports what it needs, as
most calls need very little.
"""

from __future__ import annotations

from readfirst.quick.client import tools
from readfirst.quick.core.events import Made, Quoted, Wrote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.tools import Call
    from readfirst.quick.core.changes import Change
    from readfirst.quick.core.events import FileEvent, Shown
    from readfirst.quick.core.files import Files
    from readfirst.quick.system.deadline import Deadline
    from readfirst.shell.effects import Effects


def effects(call: Call, files: Files, deadline: Deadline | None = None) -> Effects | None:
    """Analyse a shell call that may write or remove a file. A call is parsed at most once."""
    if call.kind != tools.SHELL or call.effects:
        return call.effects
    line = call.line
    if line.could_write or line.could_remove or line.has_typed_python:
        try:
            from readfirst.shell.analyser import analyse

            call.effects = analyse(line.text, call.cwd, files, line.dialect, deadline)
        except ModuleNotFoundError:  # a plugin without its packages said so at the session's start
            return None
    return call.effects


def changes(call: Call, files: Files, analysed: Effects | None) -> list[Change]:
    """List what a call asks to do to files. `analysed` is its result from `effects`."""
    if call.kind in tools.FILE_CHANGES:
        from readfirst.quick.client import file_tools

        change = file_tools.change(call, call.path(files))
        return [change] if change else []
    return analysed.changes if analysed else []


def written(call: Call, files: Files, analysed: Effects | None = None) -> list[FileEvent]:
    """List what a call that ran typed, copied or made. `analysed` is its result from `effects`."""
    if call.kind in tools.FILE_CHANGES:
        from readfirst.client import past_changes

        return past_changes.written(call, files)
    if analysed is None:
        return []
    if call.failed:
        return [event.unconfirmed() for event in analysed.events]
    typed = {event.path for event in analysed.events if isinstance(event, Wrote) and event.whole}
    return [*analysed.events, *(Made(path) for path in analysed.produced if path not in typed)]


def shown(call: Call, files: Files, past: bool = False) -> list[Shown]:
    """List what a call showed of which files, whether it succeeded or failed.

    A `past` call's file may have changed since, so its record must tell whether it was whole.
    """
    if call.kind == tools.READ or call.kind in tools.FILE_CHANGES:
        from readfirst.quick.client import reads

        view = reads.shown(call, call.path(files), past)
        return [view] if view else []
    if call.kind not in (tools.SHELL, tools.SEARCH) or not call.output:
        return []
    from readfirst.quick.shell.names import named
    from readfirst.quick.shell.views import views

    if call.kind == tools.SHELL:
        names, folders = named(call.line, call.cwd, files)
    else:
        names, folders = [tools.resolve(call.text("path"), call.cwd, files)], [call.cwd]
    found = views(call.output, names, folders, files)
    for view in found:
        if tools.is_notebook(view.path):
            from readfirst.quick.client.notebook import source_lines

            view.lines = source_lines(view.lines, files.read(view.path) if view.whole else None)
    return found


def quoted(call: Call) -> Quoted:
    """Get the text that a past call brought into the conversation, whichever file it is from."""
    if call.kind in tools.FILE_CHANGES:
        from readfirst.quick.client import file_tools

        return Quoted("" if call.failed else file_tools.typed_text(call), call.named_file)
    about = "\n".join(tools.strings_in(call.arguments))
    if call.kind == tools.MCP:
        return Quoted(_with_json_unpacked(call.output), about)
    printed = call.kind in (tools.SHELL, tools.SEARCH)
    return Quoted(call.output, about, printed=printed, relayed=call.relays_output)


def _with_json_unpacked(output: str) -> str:
    """Add the strings of an output that is JSON, in which a file's lines are escaped."""
    import json

    try:
        return "\n".join([output, *tools.strings_in(json.loads(output))])
    except (ValueError, RecursionError):
        return output
