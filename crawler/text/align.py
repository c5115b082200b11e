"""Line up two sequences at a bounded cost."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

# difflib is cubic at worst, so it only sees stretches of up to this many pairs.
_EXACT_PAIRS = 2_500


@dataclass
class Budget:
    """Steps left. Counted, not timed, so that the same texts always give the same result."""

    steps: int

    def spend(self, steps: int) -> bool:
        self.steps -= steps
        return self.steps >= 0


def gaps(old: Sequence[Hashable], new: Sequence[Hashable], budget: Budget) -> Iterator[tuple[range, range]]:
    """The stretches that differ, in order; what lies between them is equal.

    Items that occur once on each side are the anchors. When the budget runs out, the stretches are
    wider than they need be, and never narrower.
    """
    pending = [(0, len(old), 0, len(new))]
    while pending:
        a, a_end, b, b_end = pending.pop()
        while a < a_end and b < b_end and old[a] == new[b]:
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
        if a == a_end and b == b_end:
            continue
        matches = []
        if a < a_end and b < b_end and budget.spend(a_end - a + b_end - b):
            matches = _matches(old[a:a_end], new[b:b_end], budget)
        if not matches:
            yield range(a, a_end), range(b, b_end)
            continue
        for i, j in reversed(matches):
            if a + i + 1 < a_end or b + j + 1 < b_end:
                pending.append((a + i + 1, a_end, b + j + 1, b_end))
            a_end, b_end = a + i, b + j
        pending.append((a, a_end, b, b_end))


def _matches(old: Sequence[Hashable], new: Sequence[Hashable], budget: Budget) -> list[tuple[int, int]]:
    in_old, in_new = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if in_new[item] == 1 and in_old[item] == 1}
    if places:
        return _longest_rising([(i, places[item]) for i, item in enumerate(old) if item in places])
    if in_old.keys().isdisjoint(in_new):
        return []
    if len(old) * len(new) <= _EXACT_PAIRS and budget.spend(len(old) * len(new)):
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(i + step, j + step) for i, j, size in blocks for step in range(size)]
    return [(i, i) for i, (left, right) in enumerate(zip(old, new, strict=False)) if left == right]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of `pairs` whose second members rise, by patience sorting."""
    tops: list[int] = []
    ends: list[int] = []
    previous: list[int] = []
    for index, (_, j) in enumerate(pairs):
        pile = bisect_left(tops, j)
        previous.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [j]
        ends[pile : pile + 1] = [index]
    run, index = [], ends[-1]
    while index >= 0:
        run.append(pairs[index])
        index = previous[index]
    return run[::-1]
