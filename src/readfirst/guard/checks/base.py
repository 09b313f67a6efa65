"""What a check is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from readfirst.guard.catch_up import CatchUp
from readfirst.quick.client.tools import Call, visible_text
from readfirst.quick.context import Context
from readfirst.quick.core.changes import Change
from readfirst.quick.core.seen import Seen
from readfirst.quick.core.text import Text
from readfirst.quick.guard.ledger import Ledger
from readfirst.quick.system.disk import Unreadable, read_text
from readfirst.quick.system.state import Record


class Target:
    """One change that a call asks for, with the file as it is now."""

    def __init__(self, change: Change, call: Call, context: Context, ledger: Ledger) -> None:
        self.change = change
        self.call = call
        self.context = context
        self.ledger = ledger
        self.text: Text | None = None  # None where the file is missing or unreadable
        self.unreadable = ""  # why, completing "the file ..."
        try:
            if (content := read_text(change.path)) is not None:
                self.text = visible_text(change.path, content)
        except Unreadable as error:
            self.unreadable = str(error)

    @property
    def seen(self) -> Seen:
        return self.ledger[self.change.path]

    @property
    def subject(self) -> str:
        """The call, as messages name it."""
        return "this command" if self.change.by_shell else f"this {self.call.tool}"


@dataclass(frozen=True)
class Explanation:
    """An objection in words. It never quotes the file, which may be a secret."""

    problem: str  # for the model: what is wrong
    advice: str  # for the model: a step that succeeds, or why there is none
    loss: str  # for the user: what would be lost
    hopeless: bool = False  # the model can do nothing about it, so the user is asked


class Objection(ABC):
    """A reason to stop a change. Each check has a subclass."""

    check = ""  # the check's name, in logs and in `status`
    once = False  # the same change goes through when it is sent again, and the user is told
    grounds: Sequence[str] = ()  # a change with no other grounds than these counts as the same

    def __init__(self, target: Target) -> None:
        self.target = target

    @abstractmethod
    def explain(self, name: str) -> Explanation | None:
        """Put it in words, given the file's printable name. None withdraws the objection."""

    def reconsider(self, catch_up: CatchUp) -> "Objection | None":
        """Look in the transcript for what lifts the objection, and return what is left of it."""
        return self

    def details(self, explanation: Explanation) -> Record:
        """Give the fields to log if the call is stopped."""
        return {}
