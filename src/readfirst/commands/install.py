"""Register readfirst-hook with Claude Code, or bring an earlier registration up to date.

With no flag it uses the project settings, or the local ones if readfirst-hook is not on PATH.
Every other setting and hook stays as it is.
"""

import argparse
import os
import shutil
from pathlib import Path

from readfirst.client import registration
from readfirst.client.registration import HOOK
from readfirst.client.settings import is_personal, settings_path, settings_root
from readfirst.commands.scope import add_scope
from readfirst.quick import config
from readfirst.quick.core.files import inside
from readfirst.quick.system import git
from readfirst.setup import hook_checks, origin, settings_file, skills, trial
from readfirst.setup.findings import own_command
from readfirst.system.errors import UserError
from readfirst.system.terminal import say, warn

EXAMPLE = "readfirst install --user"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument(
        "--required",
        action="store_true",
        help="in the project settings, block file changes for a teammate who lacks readfirst",
    )


def run(args: argparse.Namespace) -> int:
    project = settings_root()
    scope = args.scope or "project"
    if scope == "project" and is_personal(project):
        scope = "user"
    if scope != "project":
        _install_for_one(scope, project)
    elif shutil.which(HOOK) and not trial.fault([HOOK]):
        _install_for_team(project, args.required)
    elif args.scope or args.required:
        raise UserError(
            f"no working {HOOK} is on PATH, and a shared file must not hold this machine's path. "
            "Put it on PATH, or use --user or --local."
        )
    else:
        _fall_back_to_local(project)
    _warn_of_obstacles(project)
    return 0


def _install_for_team(project: Path, required: bool) -> None:
    before = settings_file.read(settings_path("project", project)).settings
    required = required or registration.fails_closed(before)  # an upgrade keeps the team's choice
    _register("project", project, registration.shared(origin.install_advice(), required), HOOK)
    if required:
        say("A teammate who lacks readfirst cannot change files, and is told how to install it.")
    if inside(shutil.which(HOOK) or "", os.environ.get("VIRTUAL_ENV", "")):
        say("It is in the active virtual environment, so start Claude Code from there too.")
    if not settings_file.is_registered(settings_path("user", project)):
        say(
            "Claude Code does not read that file when it starts in a subfolder. "
            f"To be guarded there too, run {own_command('install --user')}."
        )


def _install_for_one(scope: str, project: Path) -> None:
    """Register an absolute path, which works whatever PATH the client starts with."""
    executable = trial.own_hook()
    if fault := trial.fault([executable]):
        raise UserError(f"{executable} does not work: {fault}. The settings are unchanged.")
    hooks = registration.personal(registration.handler_for(executable))
    _register(scope, project, hooks, executable)
    if scope == "local" and _git_would_add(settings_path(scope, project)):
        say("That file holds this machine's path, so add it to .gitignore.")


def _fall_back_to_local(project: Path) -> None:
    """Use the local settings, and take out any path that an earlier release left to the team."""
    shared = settings_path("project", project)
    programs = registration.programs(settings_file.read(shared).settings)
    say(f"No working {HOOK} is on PATH, so the local settings are used, which are yours alone.")
    _install_for_one("local", project)
    if any(os.path.isabs(program.strip("'")) for program in programs):
        settings_file.unregister(shared)
        say(f"It is no longer in {shared}, which held one machine's path.")


def _register(scope: str, project: Path, hooks: registration.Hooks, program: str) -> None:
    path = settings_path(scope, project)
    changed = settings_file.register(path, hooks)
    say(f"readfirst is {'now' if changed else 'already'} installed in {path}")
    say(f"Checked: {program} denies a blind Write.")
    for line in skills.install(path.parent):
        say(line)


def _git_would_add(path: Path) -> bool:
    try:
        listed = git.run(str(path.parent), "ls-files", "-co", "--exclude-standard", path.name)
    except git.GitError:  # as outside a repository
        return False
    return bool(listed)


def _warn_of_obstacles(project: Path) -> None:
    sources, failures = hook_checks.read_sources(project)
    for failure in (*failures, *hook_checks.check_switches(sources)):
        warn(f"{failure.text}. To fix it, {failure.fix}.")
    for problem in config.load(str(project)).problems:
        warn(problem)
