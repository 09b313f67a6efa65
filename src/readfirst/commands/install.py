"""Register readfirst-hook with Claude Code, or bring an earlier registration up to date.

Every other setting and hook stays as it is.
"""

import argparse
import os
import shutil
from pathlib import Path

from readfirst import config
from readfirst.client.folders import project_root
from readfirst.client.registration import HOOK, handler_for, personal, shared
from readfirst.client.settings import settings_path
from readfirst.commands.scope import add_arguments as add_arguments
from readfirst.core.files import inside
from readfirst.setup import settings_file, trial
from readfirst.system.errors import UserError
from readfirst.system.terminal import say, warn

EXAMPLE = "readfirst install --user"


def run(args: argparse.Namespace) -> int:
    project = project_root()
    path = settings_path(args.scope, project)
    before = settings_file.read(path)  # a file that cannot be parsed is the first thing to report
    command = _working_command(project, shared=args.scope == "project")
    hooks = personal(handler_for(command))
    if command == HOOK:
        hooks = shared("Install readfirst with pipx or uv, as its README says.", required=False)
    changed = settings_file.register(path, hooks)
    say(f"readfirst is {'now' if changed else 'already'} installed in {path}")
    say(f"Checked: {command} denies a blind Write.")
    if args.scope == "project" and command != HOOK:
        say(
            f"No working {HOOK} is on PATH, so that absolute path was written. It will not work "
            "on a teammate's machine: put it on PATH and install again, or use --local."
        )
    if command == HOOK and inside(shutil.which(HOOK) or "", os.environ.get("VIRTUAL_ENV", "")):
        say("It is in the active virtual environment, so start Claude Code from there too.")
    if reason := before.why_ignored():
        warn(f"{reason}. Nothing is guarded until you correct that.")
    for problem in config.load(str(project)).problems:
        warn(problem)
    return 0


def _working_command(project: Path, shared: bool) -> str:
    """Your own files get an absolute path, which works whatever PATH the client starts with."""
    if shared and shutil.which(HOOK) and not trial.fault(handler_for(HOOK), project):
        return HOOK
    command = trial.own_hook()
    if fault := trial.fault(handler_for(command), project):
        raise UserError(f"{command} does not work: {fault}. The settings are unchanged.")
    return command
