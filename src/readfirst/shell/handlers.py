"""The handlers of the programs that any shell can run."""

from readfirst.shell import file_commands, git, lists, python, writers

HANDLERS = (
    file_commands.HANDLERS | git.HANDLERS | lists.HANDLERS | python.HANDLERS | writers.HANDLERS
)
