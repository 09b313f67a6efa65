"""The `--since` flag that `status` and `audit` share."""

import argparse
from datetime import UTC, datetime, timedelta

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def add_since(parser: argparse._ActionsContainer, about: str) -> None:
    about += ": 30m, 12h, 7d or 2w ago, or a date such as 2026-03-01"
    parser.add_argument("--since", metavar="WHEN", type=_moment, help=about)


def _moment(text: str) -> datetime:
    number, unit = text[:-1], _UNITS.get(text[-1:].lower())
    try:
        if unit and number.isdecimal():
            return datetime.now(UTC) - timedelta(**{unit: int(number)})
        return datetime.fromisoformat(text).astimezone(UTC)
    except OverflowError:
        raise argparse.ArgumentTypeError(f"{text!r} is too long ago") from None
    except (ValueError, OSError):
        problem = f"{text!r} is neither a span such as 7d nor a date such as 2026-03-01"
        raise argparse.ArgumentTypeError(problem) from None
