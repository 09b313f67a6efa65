"""The one context of a hook call, which is made once and passed down."""

from __future__ import annotations

from readfirst.quick.system.deadline import Deadline
from readfirst.quick.system.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from readfirst.quick.client.payload import Payload
    from readfirst.quick.config import Config


class Context:
    """A call's payload, disk, config and deadline."""

    def __init__(self, payload: Payload) -> None:
        self.payload = payload
        self.disk = Disk()
        self.deadline = Deadline()
        self._config: Config | None = None

    @property
    def config(self) -> Config:
        """The project's config. A call that only reads never loads it."""
        if self._config is None:
            from readfirst.quick.config import load

            self._config = load(self.payload.project)
        return self._config
