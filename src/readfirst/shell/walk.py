"""The analyser as the guard still calls it."""

from readfirst.core.changes import IN_PLACE, OTHER_WRITE, REPLACE, Change
from readfirst.core.files import Files
from readfirst.shell import analyser
from readfirst.shell.effects import Effects


def analyse(command: str, cwd: str, files: Files, held: list[str] | None = None) -> Effects:
    effects = analyser.analyse(command, cwd, files)
    judged = [change for change in effects.changes if change.kind in (REPLACE, IN_PLACE)]
    touched = {*filter(effects.may_touch, held or [])} - {change.path for change in judged}
    effects.changes = judged + [Change(OTHER_WRITE, path, by_shell=True) for path in touched]
    return effects
