"""The heights that one node still owes, and which to ask for next. The caller passes the time."""

from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from crawler.chain.pace import MAX_BACKOFF
from store.following import Gap

# On a first start: as far back as a pruned node keeps state.
FIRST_BACKFILL = 128

_QUICK_TRIES, _MAX_TRIES = 8, 14
_SLOW_RETRY = 30.0


@dataclass(slots=True)
class _Debt:
    tries: int = 0
    due: float = 0.0
    cause: str | None = None  # the kind of its last fault


class Backlog:
    def __init__(self, operator: str, bound: int) -> None:
        self._operator = operator
        self._bound = bound  # in blocks behind the head
        self._top: int | None = None
        self._heights: list[int] = []
        self._debts: dict[int, _Debt] = {}
        self._rereads: set[int] = set()
        self._pruned = -1  # the newest height whose state the node said it had dropped
        self._step = 1
        self._gaps: list[Gap] = []
        # Why heights go unread, when they have no fault of their own.
        self.cause = "not_running"

    @property
    def owed_from(self) -> int | None:
        if self._top is None:
            return None
        return self._heights[0] if self._heights else self._top + 1

    def resume(self, top: int, owed: Iterable[int]) -> None:
        self._top = top
        for height in owed:
            self._add(height)

    def reach(self, head: int) -> None:
        """Owe everything up to `head`, and give up on what has fallen beyond the bound."""
        floor = max(1, head - self._bound)
        if self._top is None or self._top > head + self._bound:
            self._top = max(floor, head - FIRST_BACKFILL) - 1
        for height in self._heights[: bisect_left(self._heights, floor)]:
            if height not in self._rereads:
                self._give_up(height)
        if self._top + 1 < floor:
            self._gaps.append(Gap(self._top + 1, floor - 1, self._operator, self.cause))
            # No parent link will reach the old head, so ask whether it is still on the chain.
            self.reread([self._top])
        for height in range(max(self._top + 1, floor), head + 1):
            self._add(height)
        self._top = max(self._top, head)

    def reread(self, heights: Iterable[int]) -> None:
        """These come before all others, and are asked for even beyond the bound."""
        for height in heights:
            self._rereads.add(height)
            self._add(height)

    def owes(self, height: int) -> bool:
        return height in self._debts

    def next(self, count: int, head: int, shared: Collection[int], now: float) -> list[int]:
        """Up to `count` heights below the head, newest first.

        `shared` are heights that other nodes have just given. They go first, so that nodes which can
        only afford some of the blocks still read the same ones.
        """
        preferred = chain(sorted(self._rereads, reverse=True), sorted(shared, reverse=True))
        candidates = chain((height for height in preferred if height in self._debts), reversed(self._heights))
        return sorted(islice(self._due(candidates, head, now), count), reverse=True)

    def settle(self, height: int) -> None:
        if height <= self._pruned:
            # It was a passing fault, or came from a batch with an older block in it. Feel for the edge.
            position = bisect_left(self._heights, height) - self._step
            self._pruned = self._heights[position] if position >= 0 else -1
            self._step *= 4
        self._remove(height)

    def miss(self, height: int, cause: str, now: float) -> None:
        debt = self._debts.get(height)
        if debt is None:
            return
        debt.tries, debt.cause = debt.tries + 1, cause
        debt.due = now + (min(MAX_BACKOFF, 0.1 * 2**debt.tries) if debt.tries < _QUICK_TRIES else _SLOW_RETRY)
        if cause == "pruned":
            if height >= self._pruned:
                self._pruned, self._step = height, 1
            self._gaps.append(Gap(height, height, self._operator, cause))
        elif debt.tries >= _MAX_TRIES:
            self._give_up(height)

    def has_no_state(self, height: int) -> bool:
        """Below a pruned block, only headers are asked for, until that block gives its supply after all."""
        return height < self._pruned and self._pruned in self._debts

    def take_gaps(self) -> list[Gap]:
        """What was given up since the last call, with neighbours joined."""
        joined: list[Gap] = []
        for gap in sorted(self._gaps):
            if joined and (joined[-1].last_block + 1, joined[-1].cause) == (gap.first_block, gap.cause):
                gap = gap._replace(first_block=joined.pop().first_block)
            joined.append(gap)
        self._gaps = []
        return joined

    def _due(self, candidates: Iterable[int], head: int, now: float) -> Iterator[int]:
        seen = set()
        for height in candidates:
            debt = self._debts[height]
            if debt.cause == "pruned" and self.has_no_state(height):
                continue
            if height < head and debt.due <= now and height not in seen:
                seen.add(height)
                yield height

    def _add(self, height: int) -> None:
        if height not in self._debts:
            self._debts[height] = _Debt()
            insort(self._heights, height)

    def _remove(self, height: int) -> None:
        self._rereads.discard(height)
        if self._debts.pop(height, None):
            del self._heights[bisect_left(self._heights, height)]

    def _give_up(self, height: int) -> None:
        self._gaps.append(Gap(height, height, self._operator, self._debts[height].cause or self.cause))
        self._remove(height)
