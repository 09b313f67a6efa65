"""The analyser's entry. It loads a parser, so callers ask the prefilters first."""

from readfirst.core.files import Files
from readfirst.shell.bash import walk
from readfirst.shell.effects import Effects, TooComplex
from readfirst.shell.programs import BASH


def analyse(command: str, cwd: str, files: Files, dialect: str = BASH) -> Effects:
    """Tell what the command would do to files. Whatever cannot be resolved is left out."""
    effects = Effects(files)
    try:
        walk.run(command, cwd, effects)
    except TooComplex as error:
        effects.gave_up = str(error)
    except RecursionError:
        effects.gave_up = "it is nested too deeply"
    effects.finish()
    return effects
