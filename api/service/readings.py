"""Recorded blocks as the route and the command give them: ranges, JSON shapes and CSV."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, Field

from crawler.chain.networks import NETWORKS
from store import readings
from store.blocks import VALUES, HeaderCheck, Status
from store.clock import parse_iso
from store.database import Store
from store.errors import SecondsourceError
from store.settings import parse_duration

TIME_FORMS = "an age like 90m, 24h or 30d, a time like 2026-11-05T18:00:00Z, or epoch seconds"
CSV_HEADER = "block,hash,timestamp," + "".join(f"{name},{name}_status," for name in VALUES) + "finality\n"


class Value(BaseModel):
    status: Status
    value: str | None = Field(description="An integer in wei, gas or atomic USDC units, unless disputed.")


class NodeReply(BaseModel):
    operator: str
    hash: str
    header_check: HeaderCheck
    base_fee: str | None
    gas_limit: str
    usdc_supply: str | None
    header_at: str
    supply_at: str | None


class Block(BaseModel):
    block: int
    hash: str | None = Field(description="Null while the nodes name different blocks.")
    timestamp: str
    base_fee: Value
    gas_limit: Value
    usdc_supply: Value
    finality: Literal["unsafe", "safe", "finalized"]
    nodes: list[NodeReply]


def heights(
    store: Store, chain: str, first: int | None, last: int | None, since: str | None, until: str | None
) -> tuple[int, int]:
    """Check a request, and turn it into an inclusive range of heights."""
    start, end = period(chain, since, until, time.time())
    if first is not None and last is not None and first > last:
        raise SecondsourceError("invalid_range", "The range is backwards: `from` is above `to`.")
    return readings.heights(store, chain, first, last, start, end)


def period(chain: str, since: str | None, until: str | None, now: float) -> tuple[float | None, float | None]:
    """Check a request's chain and times."""
    if chain not in NETWORKS:
        message = f"There is no chain {chain[:40]!r}; the chains are {' and '.join(NETWORKS)}."
        raise SecondsourceError("unknown_chain", message, status=404)
    start, end = moment("since", since, now), moment("until", until, now)
    if start is not None and end is not None and start > end:
        raise SecondsourceError("invalid_range", "The range is backwards: `since` is after `until`.")
    return start, end


def every_block(store: Store, chain: str, first: int, last: int) -> Iterator[dict[str, Any]]:
    """A page at a time, because a week of Base does not fit in memory."""
    start: int | None = first
    while start is not None:
        rows, start = readings.page(store, chain, start, last)
        yield from rows


def csv_lines(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    """Every cell is a number, a hash, a time or one of our own words, so none needs quoting."""
    yield CSV_HEADER
    for row in rows:
        values = (cell for name in VALUES for cell in (row[name]["value"] or "", row[name]["status"]))
        yield (
            ",".join([str(row["block"]), row["hash"] or "", row["timestamp"], *values, row["finality"]])
            + "\n"
        )


def moment(name: str, text: str | None, now: float) -> float | None:
    """The time that the argument `name` gives, in any of the forms of TIME_FORMS."""
    if text is None:
        return None
    text = text.strip()
    if re.fullmatch(r"[0-9]{9,11}(\.[0-9]+)?", text):
        return float(text)
    with suppress(ValueError):
        return max(now - parse_duration(text), 0)
    try:
        # A "+" that was not escaped in a URL arrives as a space.
        return parse_iso(re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", text))
    except (ValueError, OverflowError):
        message = f"`{name}` must be {TIME_FORMS}, not {text[:40]!r}."
        raise SecondsourceError("invalid_range", message) from None
