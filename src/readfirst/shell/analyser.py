"""The analyser's entry, and the one door from the quick reading of a command to its parser."""

from importlib import import_module

from readfirst.quick.core.files import Files
from readfirst.quick.shell.programs import BASH, POWERSHELL
from readfirst.quick.system.deadline import Deadline
from readfirst.shell.effects import Effects
from readfirst.shell.sketch import Sketch, TooComplex


def analyse(
    command: str, cwd: str, files: Files, dialect: str = BASH, deadline: Deadline | None = None
) -> Effects:
    """Tell what the command would do to files."""
    grammar = "powershell" if dialect == POWERSHELL else "bash"  # each is slow to load
    sketch = Sketch(files, deadline or Deadline())
    try:
        import_module(f"readfirst.shell.{grammar}.walk").run(command, cwd, sketch, dialect)
    except TooComplex as error:
        sketch.effects.gave_up = str(error)
    except RecursionError:
        sketch.effects.gave_up = "it is nested too deeply"
    return sketch.finish()
