"""How a file's lines were indented, for an old text that is rebuilt from a patch."""

from readfirst.client.conversation import PastCall
from readfirst.client.patches import by_form
from readfirst.quick.client import tools
from readfirst.quick.core.files import Files, basename


class Indentation:
    """The indented lines of one file, as the session last saw or typed them."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._latest: dict[str, set[str]] = {}

    def known(self) -> set[str]:
        return set().union(*self._latest.values())

    def take(self, call: PastCall) -> None:
        if call.ran:
            self._latest.update(by_form(self._lines(call)))

    def _lines(self, call: PastCall) -> list[str]:
        if call.kind == tools.SHELL:
            return call.output.split("\n") if basename(self._path) in call.command else []
        if call.kind == tools.SEARCH or call.path(Files()) != self._path:
            return []
        if call.kind == tools.READ:
            return [line.partition("\t")[2] for line in call.output.split("\n")]
        return (call.text("content") or call.text("new_string")).split("\n")
