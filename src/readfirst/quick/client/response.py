"""What a hook call has to say, and the JSON in which the client takes it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Answer

DENY, ASK = "deny", "ask"  # never "allow", which would skip the user's own prompt
# The client ignores this key but keeps it in the transcript, where the audit finds it.
OWN_KEY = "readfirst"


class Response:
    def __init__(self) -> None:
        self.decision = ""
        self.reason = ""  # the model reads that of a denial, and the user that of a question
        self.to_model: list[str] = []
        self.to_user: list[str] = []
        self.unseen: list[str] = []  # files that the call goes on to change unseen

    def as_json(self, event: str) -> Answer:
        specific = {}
        if self.decision:
            specific = {"permissionDecision": self.decision}
            specific["permissionDecisionReason"] = self.reason
        if self.to_model:
            specific["additionalContext"] = "\n".join(self.to_model)
        answer: Answer = {}
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
        if self.to_user:
            answer["systemMessage"] = "\n".join(self.to_user)
        if self.unseen:
            answer[OWN_KEY] = {"v": 1, "unseen": self.unseen}
        return answer
