"""How long to leave a host alone."""

import math
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

LONGEST_WAIT = 86400.0

# After each 429 in a row that names no time. GitHub asks for a minute at least, and then longer each time.
_RESTS = (5.0, 60.0, 120.0, 240.0, 480.0, 900.0)


def retry_after(header: str | None, now: float) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date (RFC 9110, 10.2.3)."""
    try:
        seconds = float(header or "")
    except ValueError:
        date = parsedate_tz(header or "")
        try:
            seconds = mktime_tz(date) - now if date else math.nan
        except (ValueError, OverflowError):
            return None
    return None if math.isnan(seconds) else min(max(seconds, 0.0), LONGEST_WAIT)


def wait_asked(headers: Mapping[str, str], now: float) -> float:
    """By Retry-After, or by GitHub's headers for a spent allowance. 0 if the answer names no time."""
    asked, reset = retry_after(headers.get("Retry-After"), now), headers.get("X-RateLimit-Reset", "")
    if asked is None and headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return min(max(float(reset) - now, 0.0), LONGEST_WAIT)
    return asked or 0.0


class Rests:
    """The rests of hosts that throttle without saying for how long."""

    def __init__(self, *, patient: bool) -> None:
        """A caller that can wait tries a short pause first."""
        self._first = 0 if patient else 1
        self._last: dict[str, tuple[int, float]] = {}  # each host's step, and when it was taken

    def throttled(self, host: str, asked_at: float, now: float) -> float:
        """The seconds to rest. Requests that were under way together count as one refusal."""
        step, taken_at = self._last.get(host, (self._first - 1, -math.inf))
        if asked_at > taken_at:
            step = min(step + 1, len(_RESTS) - 1)
            self._last[host] = step, now
        return _RESTS[step]

    def answered(self, host: str, asked_at: float) -> None:
        if host in self._last and asked_at > self._last[host][1]:
            del self._last[host]
