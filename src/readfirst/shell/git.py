"""Handlers for git's subcommands. The rule judges none, as git mostly keeps what it replaces."""

from dataclasses import replace

from readfirst.quick.core.changes import OTHER_WRITE
from readfirst.quick.core.files import FILE
from readfirst.shell.command import Command, Status, by_name
from readfirst.shell.effects import Clean
from readfirst.shell.file_commands import Transfer, remove, rm, transfer
from readfirst.shell.words import UNRESOLVED, as_typed


def git_mv(command: Command) -> Status:
    command = _in_its_folder(command)
    if len(command.operands) < 2 or command.has("-n", "--dry-run"):
        return None
    *sources, target = command.operands
    taken = command.sketch.kind(command.path(target) or "") == FILE
    if taken and not command.has("-f", "--force"):
        return False
    return transfer(command, sources, target, Transfer(move=True, judged=False))


def git_rm(command: Command) -> Status:
    if not command.has("--cached", "-n", "--dry-run"):
        for word in command.operands:
            remove(_in_its_folder(command), word)
    return command.run_unknown()


def git_restore(command: Command) -> Status:
    """`git restore` and `git checkout`. A folder is passed over: only git knows what it tracks."""
    if command.has("--worktree", "-W") or not command.has("--staged", "-S"):
        _in_its_folder(command).overwrite(OTHER_WRITE, command.operands, by_rename=True)
    return command.run_unknown()


def git_clean(command: Command) -> Status:
    folder = _in_its_folder(command).path(".")
    if folder and not command.has("-n", "--dry-run"):
        arguments = ["." if UNRESOLVED in word else as_typed(word) for word in command.arguments]
        command.sketch.effects.cleans.append(Clean(folder, arguments))
    return command.run_unknown()


def git_worktree_remove(command: Command) -> Status:
    command = _in_its_folder(command)
    marks = [command.path(f"{word}/.git") for word in command.operands]
    if not (marks and all(mark and command.sketch.kind(mark) == FILE for mark in marks)):
        command.sketch.effects.removes_some_worktree = True
    return rm(command)


def _in_its_folder(command: Command) -> Command:
    folder = command.called.global_flags.get("-C")
    if folder is None:
        return command
    return replace(command, scope=replace(command.scope, cwd=command.path(folder)))


HANDLERS = by_name(git_mv, git_rm, git_restore, git_clean, git_worktree_remove)
