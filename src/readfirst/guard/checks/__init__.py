"""The list of checks. Each looks at one change before it is made, and may object.

Config, the catch-up and the answer are handled once for all of them, in `guard.decide`.
"""

from __future__ import annotations

import os

from readfirst.guard.checks import unseen_lines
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

CHECKS = (unseen_lines.check,)


def objections(
    changes: Iterable[Change], call: Call, config: Config, ledger: Ledger, budget: Budget
) -> Iterator[Objection]:
    """Yield the first objection to each change.

    Once the budget is spent, a file that the ledger knows passes. Any other is still checked,
    which is quick to object.
    """
    for number, change in enumerate(changes):
        if number and budget.spent and _is_known(change.path, ledger):
            continue
        if objection := first_objection(Target(change, call, config, ledger)):
            yield objection


def first_objection(target: Target) -> Objection | None:
    for check in CHECKS:
        if objection := check(target):
            return objection
    return None


def _is_known(path: str, ledger: Ledger) -> bool:
    return not os.path.exists(path) or ledger[path].was_full or ledger[path].made
