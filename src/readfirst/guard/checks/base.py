"""What a check is given, and what it returns."""

from __future__ import annotations

from readfirst.client.tools import visible_text
from readfirst.system.disk import Unreadable, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from readfirst.client.tools import Call
    from readfirst.config import Config
    from readfirst.core.changes import Change
    from readfirst.core.text import Text
    from readfirst.guard.ledger import Ledger
    from readfirst.system.state import Record


class Target:
    """One change that a call asks for, with the file as it is now."""

    def __init__(self, change: Change, call: Call, config: Config, ledger: Ledger) -> None:
        self.change, self.call, self.config, self.ledger = change, call, config, ledger
        self.text: Text | None = None  # None where the file is missing or unreadable
        self.unreadable = ""  # why, completing "the file ..."
        try:
            if (content := read_text(change.path)) is not None:
                self.text = visible_text(change.path, content)
        except Unreadable as error:
            self.unreadable = str(error)

    @property
    def subject(self) -> str:
        """The call, as messages name it."""
        return "this command" if self.change.by_shell else f"this {self.call.tool}"


class Explanation:
    """An objection in words. It never quotes the file, which may be a secret."""

    def __init__(self, problem: str, advice: str, loss: str, hopeless: bool = False) -> None:
        self.problem = problem  # for the model: what is wrong
        self.advice = advice  # for the model: a step that succeeds, or why there is none
        self.loss = loss  # for the user: what would be lost
        self.hopeless = hopeless  # the model can do nothing about it, so the user is asked


class Objection:
    """A reason to stop a change. Each check has a subclass."""

    check = ""  # the check's name, in logs and in `status`
    needs_history = False  # the transcript may hold what lifts it, so the check is run again
    once = False  # the same change goes through when it is sent again, and the user is told
    grounds: Sequence[str] = ()  # a change with no other grounds than these counts as the same

    def __init__(self, target: Target) -> None:
        self.target = target

    def explain(self, name: str) -> Explanation | None:
        """Put it in words, given the file's printable name. None withdraws the objection."""
        raise NotImplementedError

    def reconsider(self) -> Objection | None:
        """Run the check again after the catch-up, if it `needs_history`."""
        return self

    def uphold(self, explanation: Explanation) -> Record:
        """Act on the call being stopped, and return any fields to log with that."""
        return {}
