"""What a run of readings comes to, in a form that can be merged, so that a long period needs few rows."""

import json
import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from store.blocks import CONFIRMED_SQL, DISPUTED_SQL, VALUES
from store.database import Store

# A stored spread keeps this many values, each the middle one of an equal share of the readings.
# A median made from them is a real reading, and is out by at most 1 in 128 of the readings.
_KEPT = 64


class Spread(NamedTuple):
    """The confirmed readings of one value."""

    first: int | None
    last: int | None
    low: int
    high: int
    counts: dict[int, int]  # how many readings each value stands for
    exact: bool  # each stands only for itself

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    @property
    def median(self) -> int:
        """Of two in the middle, the lower."""
        return self._ranked([(self.size - 1) // 2])[0]

    def thinned(self) -> "Spread":
        if len(self.counts) <= _KEPT:
            return self
        size, counts = self.size, Counter[int]()
        shares = list(pairwise(size * step // _KEPT for step in range(_KEPT + 1)))
        for value, (start, end) in zip(self._ranked([sum(s) // 2 for s in shares]), shares, strict=True):
            counts[value] += end - start
        return self._replace(counts=counts, exact=False)

    def _ranked(self, ranks: Sequence[int]) -> list[int]:
        values = sorted(self.counts)
        reached = list(accumulate(self.counts[value] for value in values))
        return [values[bisect_right(reached, rank)] for rank in ranks]


class Summary(NamedTuple):
    first_block: int
    last_block: int
    first_at: int
    last_at: int
    blocks: int
    confirmed: int  # in all of its values
    disputed: int  # in any
    disputes: dict[str, int]  # by value
    spreads: dict[str, Spread]  # of the values that were ever confirmed


def of_rows(store: Store, chain: str, first: int, last: int) -> Summary | None:
    # Values may pass 64 bits, so SQLite cannot compare them. One text is far quicker to fetch than rows.
    listed = (f"group_concat(iif({name}_status = 1, {name}, NULL))" for name in VALUES)
    disputes = (f"sum({name}_status = 3)" for name in VALUES)
    [row] = store.rows(
        "SELECT min(number), max(number), min(timestamp), max(timestamp), count(*),"
        f" sum({CONFIRMED_SQL}), sum({DISPUTED_SQL}), {', '.join([*disputes, *listed])}"
        " FROM (SELECT * FROM readings WHERE chain = ? AND number BETWEEN ? AND ? ORDER BY number)",
        (chain, first, last),
    )
    if row[0] is None:
        return None
    spreads = {}
    for name, text in zip(VALUES, row[10:], strict=True):
        if text:
            values = list(map(int, text.split(",")))
            counts = Counter(values)
            spreads[name] = Spread(values[0], values[-1], min(counts), max(counts), counts, True)
    return Summary._make([*row[:7], dict(zip(VALUES, row[7:10], strict=True)), spreads])


def of_pruned(hour: sqlite3.Row) -> Summary:
    """A row of `reading_hours`."""
    if hour["summary"]:
        return loads(hour["summary"])
    # Release 0.1.0 kept the fee's extremes and mean, and the last of the other two values.
    spreads, weight = {}, max(hour["confirmed"], 1)
    if hour["base_fee_mean"] is not None:
        low, mean, high = (int(hour[f"base_fee_{figure}"]) for figure in ("min", "mean", "max"))
        spreads["base_fee"] = Spread(None, None, low, high, {mean: weight}, False)
    for name in VALUES[1:]:
        if hour[name] is not None:
            last = int(hour[name])
            spreads[name] = Spread(last, last, last, last, {last: weight}, False)
    span = (hour["first_block"], hour["last_block"], hour["hour"], hour["hour"] + 3599)
    disputes = dict.fromkeys(VALUES, hour["disputed"])
    return Summary(*span, hour["blocks"], hour["confirmed"], hour["disputed"], disputes, spreads)


def merged(parts: Sequence[Summary]) -> Summary | None:
    """`parts` are in block order."""
    if len(parts) < 2:
        return parts[0] if parts else None
    spreads = {name: [part.spreads[name] for part in parts if name in part.spreads] for name in VALUES}
    return Summary(
        parts[0].first_block,
        parts[-1].last_block,
        parts[0].first_at,
        parts[-1].last_at,
        sum(part.blocks for part in parts),
        sum(part.confirmed for part in parts),
        sum(part.disputed for part in parts),
        {name: sum(part.disputes[name] for part in parts) for name in VALUES},
        {name: _joined(found) for name, found in spreads.items() if found},
    )


def dumps(summary: Summary) -> str:
    thinned = {name: spread.thinned() for name, spread in summary.spreads.items()}
    spreads = {
        name: [*s[:4], list(s.counts), list(s.counts.values()), s.exact] for name, s in thinned.items()
    }
    return json.dumps([*summary[:-1], spreads], separators=(",", ":"))


def loads(text: str) -> Summary:
    *figures, stored = json.loads(text)
    spreads = {
        name: Spread._make([*ends, dict(zip(values, weights, strict=True)), exact])
        for name, (*ends, values, weights, exact) in stored.items()
    }
    return Summary._make([*figures, spreads])


def _joined(spreads: Sequence[Spread]) -> Spread:
    counts = Counter[int]()
    for spread in spreads:
        counts.update(spread.counts)
    return Spread(
        next((spread.first for spread in spreads if spread.first is not None), None),
        next((spread.last for spread in reversed(spreads) if spread.last is not None), None),
        min(spread.low for spread in spreads),
        max(spread.high for spread in spreads),
        counts,
        all(spread.exact for spread in spreads),
    )
