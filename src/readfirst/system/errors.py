"""The one error that is meant for the user."""


class UserError(Exception):
    """Its message names the cause. A command prints it, without a traceback, and exits 1."""
