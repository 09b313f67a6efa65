"""The list of checks. Each looks at one change before it is made, and may object.

Config, the catch-up and the answer are handled once for all of them, in `guard.decide`.
"""

from __future__ import annotations

import os

from readfirst.guard.checks import dropped_tests, placeholders, unseen_lines
from readfirst.guard.checks.base import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from readfirst.client.tools import Call
    from readfirst.config import Config
    from readfirst.core.changes import Change
    from readfirst.guard.checks.base import Objection
    from readfirst.guard.ledger import Ledger
    from readfirst.system.budget import Budget

CHECKS = (unseen_lines.check, dropped_tests.check, placeholders.check)


def objections(
    changes: Iterable[Change], call: Call, config: Config, ledger: Ledger, budget: Budget
) -> Iterator[Objection]:
    """Yield the objections to each change.

    Once the budget is spent, a file that the ledger knows passes. Any other is still checked,
    which is quick to object.
    """
    for number, change in enumerate(changes):
        if number and budget.spent and _is_known(change.path, ledger):
            continue
        target = Target(change, call, config, ledger)
        yield from filter(None, (check(target) for check in CHECKS))


def _is_known(path: str, ledger: Ledger) -> bool:
    return not os.path.exists(path) or ledger[path].was_full or ledger[path].made
