"""The list of checks. Each looks at one change before it is made, and may object.

Config, the catch-up and the answer are handled once for all of them, in `guard.decide`.
"""

import os
from collections.abc import Iterable, Iterator

from readfirst.guard.checks import dropped_tests, placeholders, unseen_lines
from readfirst.guard.checks.base import Objection, Target
from readfirst.quick.client.tools import Call
from readfirst.quick.context import Context
from readfirst.quick.core.changes import Change
from readfirst.quick.guard.ledger import Ledger

CHECKS = (unseen_lines.check, dropped_tests.check, placeholders.check)


def objections(
    changes: Iterable[Change], call: Call, context: Context, ledger: Ledger
) -> Iterator[Objection]:
    """Yield the objections to each change.

    Past the deadline, a file that the ledger knows passes. Any other is still checked, which is
    quick to object.
    """
    for number, change in enumerate(changes):
        if number and context.deadline.passed and _is_known(change.path, ledger):
            continue
        target = Target(change, call, context, ledger)
        yield from filter(None, (check(target) for check in CHECKS))


def _is_known(path: str, ledger: Ledger) -> bool:
    seen = ledger[path]
    return not os.path.exists(path) or seen.editable.whole_file or seen.own.is_output
