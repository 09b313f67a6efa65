"""The tests that one transcript's calls dropped, from start to end."""

from collections.abc import Iterator
from dataclasses import dataclass

from readfirst.audit.agent import Agent
from readfirst.client import past_changes, patches
from readfirst.client.conversation import PastCall
from readfirst.dropped_tests.cases import has_switch
from readfirst.dropped_tests.comparison import Comparison, Drop, Rewrite
from readfirst.dropped_tests.languages import is_named_as_test, language_of, may_hold_tests
from readfirst.dropped_tests.project import ChangedFile, own_rewrites
from readfirst.quick.client import file_tools, interpret, tools
from readfirst.quick.core.changes import EDIT, REMOVE, REPLACE, Change
from readfirst.quick.core.edits import edited
from readfirst.quick.core.events import Copied
from readfirst.quick.core.files import inside
from readfirst.shell.effects import Effects


@dataclass(frozen=True)
class _Step:
    shortfall: int
    call: PastCall
    agent: Agent


class ChangesToTests:
    """Collects the changes to tests. A command leaves no old text, so the last known is kept."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.rewrites: list[Rewrite] = []
        self._worst: dict[str, _Step] = {}

    def take(self, call: PastCall, effects: Effects | None, agent: Agent, counts: bool) -> None:
        """Learn a call that ran. Unless it `counts`, only the texts that it reveals are kept."""
        if call.kind == tools.READ:
            self._take_read(call, agent)
            return
        changed = [
            ChangedFile(change.path, old, new)
            for change in self._changes(call, effects, agent)
            for old, new in self._versions(change, call)
        ]
        if counts:
            recorded = agent.guarded.changed_sources(call.id)  # which has a script's work too
            changed = changed if recorded is None else recorded
            for rewrite in own_rewrites(changed, agent.conversation.project, agent.files):
                self._add(rewrite, call, agent)

    def drops(self) -> Iterator[tuple[Drop, PastCall, Agent]]:
        """Yield each file that ends with fewer tests, with the call that took the most."""
        drops = Comparison(self.rewrites).drops
        sessions = {self._worst[drop.path].agent.guarded for drop in drops}
        if removed := set[str]().union(*(each.removed_code() for each in sessions)):
            drops = Comparison(self.rewrites, removed_code=removed).drops
        for drop in drops:
            worst = self._worst[drop.path]
            yield drop, worst.call, worst.agent

    def _add(self, rewrite: Rewrite, call: PastCall, agent: Agent) -> None:
        self.rewrites.append(rewrite)
        worst = self._worst.get(rewrite.path)
        if worst is None or rewrite.shortfall > worst.shortfall:
            self._worst[rewrite.path] = _Step(rewrite.shortfall, call, agent)

    def _take_read(self, call: PastCall, agent: Agent) -> None:
        """Keep a test file's whole view, or else its first part."""
        name = call.named_file
        is_news = name not in self.texts or not call.arguments.keys() & {"offset", "limit"}
        if language_of(name) and is_news and is_named_as_test(name):
            for view in interpret.shown(call, agent.files, past=True):
                self.texts[view.path] = "\n".join(view.lines)

    def _changes(self, call: PastCall, effects: Effects | None, agent: Agent) -> list[Change]:
        if call.kind != tools.SHELL:
            is_source = language_of(call.named_file)
            return interpret.changes(call, agent.files, None) if is_source else []
        if not effects or call.failed:
            return []
        moved = {event.source for event in effects.events if isinstance(event, Copied)}
        return [
            Change(REPLACE, path, new_text=change.new_text or "", by_shell=True)
            for change in effects.changes
            if (change.kind == REMOVE and change.path not in moved) or change.new_text is not None
            for path in (change.path, *(p for p in self.texts if inside(p, change.path)))
        ]

    def _versions(self, change: Change, call: PastCall) -> list[tuple[str, str]]:
        """List the old and new texts, which for most Edits are their own strings."""
        path, known = change.path, self.texts.pop(change.path, "")
        if change.kind == EDIT:
            before = file_tools.original(call) or known
            after = patches.text_after(call, before) if before else None
            if known and after:
                self.texts[path] = after
            parts = [(edit.old, edit.new) for edit in change.edits]
            if not any(has_switch(path, f"{old}\n{new}") for old, new in parts):
                return parts
            if after is None:
                before = past_changes.excerpt(call) or ""
                after = edited(before, change.edits)
            return [(before, after)] if before else parts
        new = change.new_text or ""
        if may_hold_tests(path, new):
            self.texts[path] = new
        replaced = None if change.by_shell else patches.replaced(call)
        return [(replaced.text if replaced else known, new)]
