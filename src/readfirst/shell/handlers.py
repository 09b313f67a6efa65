"""The handlers of the programs that any shell can run."""

from readfirst.shell import file_commands, git, indirect_writes, writers

HANDLERS = file_commands.HANDLERS | git.HANDLERS | indirect_writes.HANDLERS | writers.HANDLERS
