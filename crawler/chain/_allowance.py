"""Keep the poller within what a node's operator allows. The caller passes the time."""

import math

from crawler.chain.settings import NodeSettings

_SAVED_BYTES_SECONDS = 600  # a daily allowance can be spent unevenly, and a rate cannot


class _Budget:
    """Earned steadily. It may be overdrawn, because a brief never waits for it."""

    def __init__(self, per_second: float, most: float) -> None:
        self._per_second, self._most = per_second, most
        self._balance, self._at = most, -math.inf
        self._spent = self._calls = 0

    def calls(self, now: float) -> float:
        """How many more it covers, at their mean cost so far."""
        return self._balance_at(now) * (self._calls + 1) / (self._spent + 1)

    def spend(self, amount: int, calls: int, now: float) -> None:
        self._balance, self._at = self._balance_at(now) - amount, now
        self._spent += amount
        self._calls += calls

    def _balance_at(self, now: float) -> float:
        return min(self._most, self._balance + (now - self._at) * self._per_second)


class Allowance:
    def __init__(self, settings: NodeSettings) -> None:
        calls, daily = settings.calls_per_second, settings.bytes_per_day
        self._calls = _Budget(calls, max(calls, 2)) if calls else None
        self._bytes = _Budget(daily / 86400, daily / 86400 * _SAVED_BYTES_SECONDS) if daily else None

    def spend(self, calls: int, reply_bytes: int, now: float) -> None:
        if self._calls:
            self._calls.spend(calls, calls, now)
        if self._bytes:
            self._bytes.spend(reply_bytes, calls, now)

    def blocks(self, now: float) -> float:
        """How many it covers now, at two calls each. Negative while it is overdrawn."""
        return min(
            (budget.calls(now) / 2 for budget in (self._calls, self._bytes) if budget), default=math.inf
        )
