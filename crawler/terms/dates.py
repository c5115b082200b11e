"""The date that a listing or a capture claims."""

import re
from typing import Any

from store.clock import parse_iso

_CLOCK_SKEW = 300
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def read_date(value: Any, now: float) -> float:
    """An ISO 8601 time, or Unix seconds. The ValueError completes "The date ..."."""
    unreadable = ValueError(f"{str(value)[:40]!r} is not a time written like 2026-01-31T09:30:00Z")
    if isinstance(value, str) and _ISO_DAY.match(value.strip()):
        try:
            value = parse_iso(value.strip().upper())
        except (ValueError, OverflowError):
            raise unreadable from None
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise unreadable
    # It would outrank every true observation until that day came.
    if value > now + _CLOCK_SKEW:
        raise ValueError("is in the future")
    return float(value)
