"""The analyser's entry. It loads a parser, so callers ask `CommandLine` first."""

from readfirst.core.files import Files
from readfirst.shell.effects import Effects, TooComplex
from readfirst.shell.programs import BASH, POWERSHELL


def analyse(command: str, cwd: str, files: Files, dialect: str = BASH) -> Effects:
    """Tell what the command would do to files. Whatever cannot be resolved is left out."""
    if dialect != POWERSHELL:
        from readfirst.shell.bash.walk import run
    else:
        from readfirst.shell.powershell.walk import run
    effects = Effects(files)
    try:
        run(command, cwd, effects, dialect)
    except TooComplex as error:
        effects.gave_up = str(error)
    except RecursionError:
        effects.gave_up = "it is nested too deeply"
    effects.finish()
    return effects
