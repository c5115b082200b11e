"""Low, median, high and change over a period, from confirmed readings only."""

import time

from pydantic import BaseModel, Field

from api.config.settings import Settings
from api.service.readings import period
from crawler.chain.networks import NETWORKS, Network
from store import readings
from store.clock import iso
from store.database import Store
from store.errors import SecondsourceError
from store.readings import Spread, Summary

DEFAULT_SINCE = "24h"
TIME_HELP = "An age like 24h or 30d, ISO 8601 or epoch seconds."


class Figures(BaseModel):
    """Integer strings in `unit`. They are null if no reading of the period is confirmed."""

    unit: str
    low: str | None = None
    median: str | None = Field(default=None, description="Of two in the middle, the lower.")
    high: str | None = None
    first: str | None = None
    last: str | None = None
    change: str | None = Field(default=None, description="`last` less `first`.")
    change_percent: float | None = None
    exact: bool = Field(default=True, description="False if the median comes from hourly summaries.")
    confirmed: int = Field(default=0, description="How many readings these figures are of.")
    coverage: float = Field(default=0, description="Their share of the period's blocks.")


class History(BaseModel):
    chain: str
    since: str
    until: str
    first_block: int | None
    last_block: int | None
    blocks: int = Field(description="In the period. Before and after the record, by the usual block time.")
    coverage: float = Field(description="The share of them with all three values confirmed.")
    base_fee: Figures
    gas_limit: Figures
    usdc_supply: Figures


def check_offered(settings: Settings) -> None:
    """For every caller but the operator."""
    if not settings.public.history:
        raise SecondsourceError("history_off", "This service does not publish chain history.", status=404)


def history(store: Store, chain: str, since: str | None, until: str | None) -> History:
    """Both bounds are inclusive. This reads the store: call it off the event loop."""
    now, chain = time.time(), chain.lower()
    start, end = period(chain, since or DEFAULT_SINCE, until or None, now)
    start, end = max(start or 0, 0), now if end is None else min(end, now)
    if start > end:
        raise SecondsourceError("invalid_range", "The period must lie between 1970 and now.")
    found = readings.summary(store, chain, start, end // 1 + 1)
    if found:  # an hour whose readings are pruned counts whole
        start, end = min(start, found.first_at), max(end, found.last_at)
    blocks = _blocks(NETWORKS[chain], found, start, end)
    spreads = found.spreads if found else {}
    return History(
        chain=chain,
        since=iso(start),
        until=iso(end),
        first_block=found.first_block if found else None,
        last_block=found.last_block if found else None,
        blocks=blocks,
        coverage=found.confirmed / blocks if found else 0,
        base_fee=_figures("wei", spreads.get("base_fee"), blocks),
        gas_limit=_figures("gas", spreads.get("gas_limit"), blocks),
        usdc_supply=_figures("atomic USDC", spreads.get("usdc_supply"), blocks),
    )


def _blocks(network: Network, found: Summary | None, start: float, end: float) -> int:
    """An hour's record must not pass for a whole day's, so the time at either end counts too."""
    if found is None:
        return int((end - start) / network.block_seconds)
    before, after = (
        int(max(seconds - network.fresh_seconds, 0) / network.block_seconds)
        for seconds in (found.first_at - start, end - found.last_at)
    )
    return min(before, max(found.first_block - 1, 0)) + found.last_block - found.first_block + 1 + after


def _figures(unit: str, spread: Spread | None, blocks: int) -> Figures:
    if spread is None:
        return Figures(unit=unit)
    figures = Figures(
        unit=unit,
        low=str(spread.low),
        median=str(spread.median),
        high=str(spread.high),
        exact=spread.exact,
        confirmed=spread.size,
        coverage=spread.size / blocks,
    )
    if spread.first is not None and spread.last is not None:
        change = spread.last - spread.first
        figures.first, figures.last, figures.change = str(spread.first), str(spread.last), str(change)
        figures.change_percent = round(100 * change / spread.first, 4) if spread.first else None
    return figures
