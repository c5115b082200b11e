"""What a benchmark reports. Each benchmark module has `measure() -> list[Row]`."""

import math
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str
    target: str
    met: bool | None  # None where there is no target


def ratio_row(work, ours, theirs, unit, baseline, limit):
    """The ratio is rounded up, so that a miss never reads as the target."""
    ratio = ours / theirs
    measured = f"{_figure(ours)} {unit}, {math.ceil(ratio * 100) / 100:.2f}×"
    target, met = (f"{limit}× or less", ratio <= limit) if limit else ("", None)
    return Row(work, measured, f"{_figure(theirs)} {unit}, {baseline}", target, met)


def size_row(work, size, unit, limit, baseline=""):
    """The size is rounded up."""
    return Row(work, f"{math.ceil(size)} {unit}", baseline, f"{limit} {unit} or less", size <= limit)


def _figure(value):
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
