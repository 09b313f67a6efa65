"""Handlers for git's subcommands. The rule judges none, as git mostly keeps what it replaces."""

from dataclasses import replace

from readfirst.core.changes import OTHER_WRITE, REMOVE, Change
from readfirst.core.files import FILE, FOLDER, inside
from readfirst.shell.command import Command, Status, by_name
from readfirst.shell.effects import Clean
from readfirst.shell.file_commands import Transfer, remove, rm, transfer
from readfirst.shell.indirect_writes import editor, run_program
from readfirst.shell.words import UNRESOLVED, as_typed


def git_mv(command: Command) -> Status:
    command = _in_its_folder(command)
    if len(command.operands) < 2 or command.has("-n", "--dry-run"):
        return None
    *sources, target = command.operands
    taken = command.effects.kind(command.path(target) or "") == FILE
    if taken and not command.has("-f", "--force"):
        return False
    return transfer(command, sources, target, Transfer(move=True, judged=False))


def git_rm(command: Command) -> Status:
    if not command.has("--cached", "-n", "--dry-run"):
        for word in command.operands:
            remove(_in_its_folder(command), word)
    return run_program(command)


def git_restore(command: Command) -> Status:
    """`git restore` and `git checkout`. Of a folder, they change only what git tracks."""
    if command.has("--staged", "-S") and not command.has("--worktree", "-W"):
        return run_program(command)
    here, effects = _in_its_folder(command), command.effects
    paths = [path for word in command.operands for path in here.paths(word)]
    effects.touch(lambda other: any(inside(other, path) for path in paths))
    for path in paths:
        if effects.kind(path) != FOLDER:
            effects.doom(path, removed=True)
            effects.change(OTHER_WRITE, path)
    return run_program(command)


def git_clean(command: Command) -> Status:
    """Report the folders for the backups' sake. Only git can tell which of their files go."""
    here = _in_its_folder(command)
    everything = ["."] if command.has("-x", "-X") else []
    if not command.has("-n", "--dry-run"):
        if folder := here.path("."):
            arguments = ["." if UNRESOLVED in w else as_typed(w) for w in command.arguments]
            command.effects.cleans.append(Clean(folder, arguments))
        for word in command.operands or everything:
            found = here.paths(word)
            command.effects.changes += [Change(REMOVE, path, by_shell=True) for path in found]
    return run_program(command)


def git_apply(command: Command) -> Status:
    if command.has("--check", "--stat"):
        return run_program(command)
    return editor(_in_its_folder(command))


def git_worktree_remove(command: Command) -> Status:
    return rm(_in_its_folder(command))


def _in_its_folder(command: Command) -> Command:
    folder = command.called.global_flags.get("-C")
    if folder is None:
        return command
    return replace(command, scope=replace(command.scope, cwd=command.path(folder)))


HANDLERS = by_name(git_mv, git_rm, git_restore, git_clean, git_apply, git_worktree_remove)
