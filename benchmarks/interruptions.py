"""How often the checks would have interrupted past sessions.

python -m benchmarks.interruptions FOLDER

It prints each interruption for you to judge, and each skipped test, which the end of the turn
would report. Dropped tests and placeholders are found only where the transcript has the old text.
"""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.timing import Table
from readfirst.audit.agent import Agent
from readfirst.audit.dropped_tests import ChangesToTests
from readfirst.audit.guarded import Guarded
from readfirst.audit.replay import replay as audit
from readfirst.audit.verdict import text_before
from readfirst.client.conversation import MALFORMED, PastCall
from readfirst.client.transcript import Transcript
from readfirst.dropped_tests.comparison import Comparison, Rewrite
from readfirst.guard.checks.placeholders import find_placeholders
from readfirst.quick.client import interpret
from readfirst.quick.core.changes import EDIT, IN_PLACE, REPLACE, Change
from readfirst.quick.core.edits import apply
from readfirst.quick.core.placeholders import may_add_placeholder


def versions(change: Change, call: PastCall, tests: ChangesToTests) -> tuple[str, str] | None:
    """The text before and after, or as much of it as the transcript has."""
    if change.kind == IN_PLACE:
        return None
    text = text_before(change, call)
    old = text.raw if text else tests.texts.get(change.path)
    if change.kind == REPLACE:
        return (old, change.new_text) if old and change.new_text is not None else None
    old = new = text.raw if text else "\n".join(edit.old for edit in change.edits)
    for edit in change.edits:
        new = apply(new, edit, knows=bool).text
    return old, new


def objections(change: Change, old: str, new: str, tests: ChangesToTests) -> list[str]:
    """The live check also excuses a file from the same turn, so this errs on the high side."""
    path, found = change.path, []
    if may_add_placeholder(path, old, new):
        found += [f"placeholder {each.comment!r}" for each in find_placeholders(path, old, new)]
    if change.kind == REPLACE:
        rewrite = Rewrite(path, old, new)
        elsewhere = [each for each in tests.rewrites if each.path != path]
        counts = f"{len(rewrite.before)} tests to {len(rewrite.after)}"
        found += [f"{counts}: {drop.names}" for drop in Comparison([rewrite], elsewhere).drops]
    return found


def replay(path: Path, totals: Counter, judged: set[tuple[str, str]]) -> None:
    tests, agents = ChangesToTests(), {}
    findings = audit(path).blind_changes
    blind = {(each.call, each.path) for each in findings if each.verdict == "blind"}
    for entry in Transcript(path).entries():
        call = entry.step
        if not (isinstance(call, PastCall) and call.ran):
            continue
        if entry.conversation not in agents:
            agents[entry.conversation] = Agent(entry.conversation, "", Guarded())
        agent = agents[entry.conversation]
        with suppress(*MALFORMED):
            effects = interpret.effects(call, agent.files)
            for change in interpret.changes(call, agent.files, effects):
                if change.kind not in (EDIT, REPLACE, IN_PLACE) or (call.id, change.path) in judged:
                    continue  # a resumed session repeats its history
                judged.add((call.id, change.path))
                totals["changes"] += 1
                texts = versions(change, call, tests)
                found = objections(change, *texts, tests) if texts else []
                if (call.id, change.path) in blind:
                    found.append("unseen lines")
                if found:
                    totals["interruptions"] += 1
                    print(f"{path.name} {call.id} {call.tool} {change.path}", *found, sep="\n  ")
            earlier = len(tests.rewrites)
            tests.take(call, effects, agent, counts=True)
            for drop in Comparison(tests.rewrites[earlier:]).drops:
                if drop.skipped:
                    totals["changes that skip a test"] += 1
                    print(f"{path.name} {call.id} {drop.path}\n  skips {drop.skipped}")
            agent.take_call(call, effects)


def main() -> int:
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        raise SystemExit(__doc__)
    totals, judged, table = Counter(), set(), Table()
    for path in sorted(Path(sys.argv[1]).rglob("*.jsonl")):
        replay(path, totals, judged)
    print(", ".join(f"{name}: {number:,}" for name, number in totals.items()))
    rate = 1000 * totals["interruptions"] / max(totals["changes"], 1)
    table.row("interruptions in 1,000 changes, deserved or not", rate, "")
    return table.missed


if __name__ == "__main__":
    sys.exit(main())
