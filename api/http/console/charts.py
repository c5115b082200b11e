"""The geometry of a chart. Positions are percentages of its width and height."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from api.briefs.onchain import MEASURES, Measure, exact
from api.http.console.wording import digits, stamp
from schedules.wording import counted

# Slices with no block are normal between Ethereum's blocks. A longer silence breaks the line.
_SILENCE_SECONDS = 60


class Band(NamedTuple):
    x: float
    width: float
    label: str


class _Range(NamedTuple):
    """From a slice's highest value to its lowest."""

    x: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Chart:
    title: str
    latest: str  # empty if no value was confirmed in the period
    lines: list[list[tuple[float, float]]]
    levels: list[str]  # the labels of the top, middle and bottom rules
    times: list[str]
    readings: list[Band]  # for the pointer
    gaps: list[Band]
    disputes: list[Band]
    ranges: list[_Range] = field(default_factory=list)
    extremes: str = ""  # empty if the value never moved


def chart(name: str, slices: Sequence[Mapping[str, Any]], since: float, until: float) -> Chart:
    """`slices` are equal parts of the period, as store.readings.series gives them."""
    measure = MEASURES[name]
    width, seconds = 100 / len(slices), (until - since) / len(slices)
    pattern = "%H:%M" if until - since <= 86400 else "%d %b %H:%M"
    valued = [part for part in slices if part[name] is not None]
    low = min((_of(part, "low", name) for part in valued), default=0)
    high = max((_of(part, "high", name) for part in valued), default=0)

    def height(value: int) -> float:
        return 100 * (high - value) / (high - low) if high > low else 50

    lines: list[list[tuple[float, float]]] = []
    readings, disputes, ranges = [], [], []
    joined_until = None
    for index, part in enumerate(slices):
        value, when, middle = part[name], stamp(part["at"], f"{pattern} UTC"), (index + 0.5) * width
        if disputed := part["disputes"][name] if "disputes" in part else part["disputed"]:
            disputes.append(Band(index * width, width, f"{when}: {counted(disputed, 'disputed block')}"))
        if value is not None:
            if joined_until is None or part["at"] > joined_until:
                lines.append([])
            lines[-1].append((middle, height(value)))
            label, least, most = (
                f"{when}: {_amount(measure, value)}",
                _of(part, "low", name),
                _of(part, "high", name),
            )
            if least < most:
                ranges.append(_Range(middle, height(most), height(least)))
                label += f" ({_between(measure, least, most)})"
            readings.append(Band(index * width, width, label))
            joined_until = part["at"] + 1.5 * seconds + _SILENCE_SECONDS
        elif part["gap"] or part["blocks"]:
            joined_until = None
    return Chart(
        measure.subject[0].upper() + measure.subject[1:],
        _amount(measure, valued[-1][name]) if valued else "",
        lines,
        _levels(measure, low, high) if valued else [],
        [stamp(moment, pattern) for moment in (since, (since + until) / 2, until)],
        readings,
        _gaps(slices, width, pattern),
        disputes,
        ranges,
        _between(measure, low, high) if low < high else "",
    )


def _of(part: Mapping[str, Any], end: str, name: str) -> int:
    """A slice that gives no extremes has only its one value."""
    return int(part.get(end, part)[name])


def _amount(measure: Measure, atomic: int) -> str:
    return f"{digits(exact(atomic, measure.decimals))} {measure.unit}"


def _between(measure: Measure, low: int, high: int) -> str:
    return f"{digits(exact(low, measure.decimals))} to {_amount(measure, high)}"


def _gaps(slices: Sequence[Mapping[str, Any]], width: float, pattern: str) -> list[Band]:
    bands, index = [], 0
    for gap, group in groupby(slices, key=lambda part: part["gap"]):
        parts = list(group)
        if gap:
            label = f"Blocks are missing from {stamp(parts[0]['at'], pattern)} UTC"
            bands.append(Band(index * width, len(parts) * width, label))
        index += len(parts)
    return bands


def _levels(measure: Measure, low: int, high: int) -> list[str]:
    """With just enough digits to tell the three apart."""
    top, bottom = (Decimal(value).scaleb(-measure.decimals) for value in (high, low))
    power, suffix = next(((p, s) for p, s in ((9, " bn"), (6, " m")) if top >= 10**p), (0, ""))
    top, bottom = top.scaleb(-power), bottom.scaleb(-power)
    if high == low:
        return ["", f"{Decimal(f'{top:.4g}').normalize():,f}{suffix}", ""]
    places = max(0, 1 - ((top - bottom) / 2).adjusted())
    return [f"{level:,.{places}f}{suffix}" for level in (top, (top + bottom) / 2, bottom)]
