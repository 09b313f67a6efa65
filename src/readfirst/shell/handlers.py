"""Finds the handler of a program that any shell can run."""

from collections.abc import Callable
from importlib import import_module

from readfirst.shell import file_commands, git, writers
from readfirst.shell.command import Command, Status

_HANDLERS = file_commands.HANDLERS | git.HANDLERS | writers.HANDLERS
# Few commands need these modules, and they are slow to load.
_LOADED_ON_USE = {"find": "lists", "xargs": "lists", "python": "python"}


def handler(name: str) -> Callable[[Command], Status]:
    """Get a handler by its name in the registry."""
    if name in _LOADED_ON_USE:
        module = import_module(f"readfirst.shell.{_LOADED_ON_USE[name]}")
        loaded: Callable[[Command], Status] = getattr(module, name)
        return loaded
    return _HANDLERS.get(name, Command.run_unknown)
