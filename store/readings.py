"""Readings as the rest of the service sees them: listings, health, history, charts and retention."""

import math
import sqlite3
from itertools import pairwise
from typing import Any

from store import _summaries, blocks, following
from store._summaries import Spread as Spread
from store._summaries import Summary as Summary
from store.blocks import CONFIRMED_SQL, DISPUTED_SQL, MAX_BLOCK, VALUES, Reading
from store.clock import iso
from store.database import Store

PAGE_ROWS = 1000
EXACT_BLOCKS = 60_000  # a period with up to this many readings is read row by row
_LISTED = 50  # gaps and disputes named in a health report; the totals count them all


def heights(
    store: Store, chain: str, first: int | None, last: int | None, since: float | None, until: float | None
) -> tuple[int, int]:
    """The inclusive range of heights within all of the given bounds, each of which is inclusive."""
    first, last = first or 0, MAX_BLOCK if last is None else last
    if since is not None:
        first = max(first, blocks.number_at(store, chain, since))
    if until is not None:
        last = min(last, blocks.number_at(store, chain, until // 1 + 1) - 1)
    return first, last


def page(
    store: Store, chain: str, first: int, last: int, size: int = PAGE_ROWS
) -> tuple[list[dict[str, Any]], int | None]:
    """Canonical blocks in order, and the height at which the next page starts."""
    found = blocks.between(store, chain, first, last, size + 1)
    finality = following.finality(store, chain)
    following_page = found[size].number if len(found) > size else None
    return [_listed(reading, finality) for reading in found[:size]], following_page


def health(store: Store, chain: str, since: float, now: float) -> dict[str, Any]:
    """How well the chain was followed since `since`. This scans the period: call it off the event loop."""
    span = (chain, _first_since(store, chain, since), MAX_BLOCK)
    within = "chain = ? AND number BETWEEN ? AND ?"
    [(first, last, recorded, confirmed, disputed)] = store.rows(
        f"SELECT min(number), max(number), count(*), total({CONFIRMED_SQL}), total({DISPUTED_SQL})"
        f" FROM readings WHERE {within}",
        span,
    )
    gaps = following.gaps(store, *span)
    if pruned := _summaries.merged(list(map(_summaries.of_pruned, _pruned(store, chain, since, now)))):
        first, last = pruned.first_block, last or pruned.last_block
        recorded += pruned.blocks
        confirmed += pruned.confirmed
        disputed += pruned.disputed
    # Heights that no node answered for count against coverage too.
    expected = (
        last - min([first, *(max(gap.first_block, span[1]) for gap in gaps[:1])]) + 1 if recorded else 0
    )
    newest = store.row(
        f"SELECT number, timestamp FROM readings WHERE chain = ? AND {CONFIRMED_SQL}"
        " ORDER BY number DESC LIMIT 1",
        (chain,),
    )
    disputes = store.rows(
        f"SELECT number FROM readings WHERE {within} AND {DISPUTED_SQL} ORDER BY number DESC LIMIT ?",
        (*span, _LISTED if disputed else 0),
    )
    [(orphaned,)] = store.rows(
        "SELECT count(*) FROM orphaned_readings WHERE chain = ? AND orphaned_at >= ?", (chain, since)
    )
    finality = following.finality(store, chain)
    return {
        "chain": chain,
        "confirmed_block": newest and newest["number"],
        "confirmed_block_at": newest and iso(newest["timestamp"]),
        "lag_seconds": newest and round(max(0.0, now - newest["timestamp"]), 1),
        "safe_block": finality["safe"],
        "finalized_block": finality["finalized"],
        "blocks": expected,
        "recorded": recorded,
        "confirmed": int(confirmed),
        "coverage": confirmed / expected if expected else None,
        "disputed": int(disputed),
        "disputed_blocks": [row["number"] for row in disputes],
        "orphaned": orphaned,
        "gap_blocks": sum(gap.last_block - max(gap.first_block, span[1]) + 1 for gap in gaps),
        "gaps": [gap._asdict() for gap in gaps[-_LISTED:]],
        "nodes": _nodes(store, chain, since),
    }


def summary(store: Store, chain: str, since: float, until: float) -> Summary | None:
    """The readings from `since` up to but not including `until`. A pruned hour counts whole."""
    first, beyond = (_first_since(store, chain, moment) for moment in (since, until))
    sql = "SELECT 1 FROM readings WHERE chain = ? AND number >= ? AND number < ? LIMIT 1 OFFSET ?"
    if store.row(sql, (chain, first, beyond, EXACT_BLOCKS)):
        summarise(store, chain, since, until)
        parts = _retained(store, chain, since, until, first, beyond)
    else:
        parts = list(filter(None, [_summaries.of_rows(store, chain, first, beyond - 1)]))
    return _summaries.merged([*map(_summaries.of_pruned, _pruned(store, chain, since, until)), *parts])


def summarise(store: Store, chain: str, since: float, until: float) -> None:
    """Keep a summary of each whole hour of the period that has readings and lacks one."""
    first = _first_since(store, chain, math.ceil(since / 3600) * 3600)
    while (oldest := blocks.between(store, chain, first, limit=1)) and oldest[
        0
    ].timestamp < until // 3600 * 3600:
        hour, first = oldest[0].timestamp // 3600 * 3600, oldest[0].number
        sql = "SELECT json_extract(summary, '$[1]') FROM reading_summaries WHERE chain = ? AND hour = ?"
        if known := store.row(sql, (chain, hour)):
            last = known[0]
        else:
            # Read under the lock, or a reading stored meanwhile would be missing from it for good.
            with store.write() as db:
                last = blocks.number_at(store, chain, hour + 3600) - 1
                if made := _summaries.of_rows(store, chain, first, last):
                    row = (chain, hour, _summaries.dumps(made))
                    db.conn.execute("REPLACE INTO reading_summaries VALUES (?, ?, ?)", row)
        first = max(first, last) + 1


def series(store: Store, chain: str, since: float, until: float, points: int) -> list[dict[str, Any]]:
    """`points` equal slices of the period, for a chart. Slices of an hour or more hold whole hours.

    Each has `at` (its start), the last confirmed `base_fee`, `gas_limit` and `usdc_supply` in it (None
    where there is none), the counts `blocks`, `confirmed` and `disputed`, and `gap`: whether it touches one.
    `low`, `high` and `disputes` give those figures for each value.
    """
    moments = [since + (until - since) * step / points for step in range(points + 1)]
    bounds = moments
    if until - since >= 3600 * points:
        bounds = [since, *(math.ceil(moment / 3600) * 3600 for moment in moments[1:-1]), until]
    edges = [(bound, _first_since(store, chain, bound)) for bound in bounds]
    slices = []
    for at, ((start, first), (end, beyond)) in zip(moments, pairwise(edges), strict=False):
        hours = _pruned(store, chain, start, end)
        retained = _retained(store, chain, start, end, first, beyond)
        parts = [*map(_summaries.of_pruned, hours), *retained]
        # A pruned hour shows in every slice that it touches, and is counted in the one where it starts.
        counted = parts[1:] if hours and hours[0]["hour"] < start else parts
        spreads = {name: [part.spreads[name] for part in parts if name in part.spreads] for name in VALUES}
        point: dict[str, Any] = {name: found[-1].last if found else None for name, found in spreads.items()}
        if not retained and (means := [hour["base_fee_mean"] for hour in hours if hour["base_fee_mean"]]):
            point["base_fee"] = int(means[-1])
        slices.append(
            {
                "at": at,
                **point,
                "blocks": sum(part.blocks for part in counted),
                "confirmed": sum(part.confirmed for part in counted),
                "disputed": sum(part.disputed for part in counted),
                "low": {name: min((s.low for s in found), default=None) for name, found in spreads.items()},
                "high": {name: max((s.high for s in found), default=None) for name, found in spreads.items()},
                "disputes": {name: sum(part.disputes[name] for part in counted) for name in VALUES},
                # A slice with no rows has no heights of its own: look at the one where they would begin.
                "gap": bool(following.gaps(store, chain, first, max(first, beyond - 1))),
            }
        )
    return slices


def keep(store: Store, chain: str, block: int, block_hash: str, free_brief_at: float | None = None) -> None:
    """A stored brief cites this reading: keep it for good, or, for a free brief, until `release`."""
    with store.write() as db:
        # max() of a NULL is NULL, so for good stays for good.
        db.conn.execute(
            "INSERT INTO kept_readings VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET free_brief_at = max(free_brief_at, excluded.free_brief_at)",
            (chain, block, blocks.hash_bytes(block_hash), free_brief_at),
        )


def release(store: Store, before: float) -> None:
    """The free briefs made before `before` are gone, so their readings may be pruned."""
    with store.write() as db:
        db.conn.execute("DELETE FROM kept_readings WHERE free_brief_at < ?", (before,))


def prune(store: Store, before: float) -> int:
    """Replace each whole hour before `before` with its summary. Returns how many readings went."""
    cutoff = int(before) // 3600 * 3600
    removed = 0
    for (chain,) in store.rows("SELECT chain FROM chains"):
        # An hour to a transaction, so that the poller never waits long for the lock.
        while (count := _summarise_next_hour(store, chain, cutoff)) is not None:
            removed += count
        floor = _first_since(store, chain, 0)
        with store.write() as db:
            # Backfill may have added rows to an hour that was already summarised.
            removed += _delete_unkept(store, "readings", chain, 0, floor - 1)
            _delete_unkept(store, "orphaned_readings", chain, 0, floor - 1)
            db.conn.execute("DELETE FROM rereads WHERE chain = ? AND number < ?", (chain, floor))
            db.conn.execute("DELETE FROM reading_gaps WHERE chain = ? AND recorded_at < ?", (chain, cutoff))
            db.conn.execute("DELETE FROM node_faults WHERE chain = ? AND hour < ?", (chain, cutoff))
    return removed


def _listed(reading: Reading, finality: dict[str, int | None]) -> dict[str, Any]:
    agreed = reading.statuses["gas_limit"] == "confirmed"
    reached = (tag for tag in ("finalized", "safe") if (height := finality[tag]) and reading.number <= height)
    return {
        "block": reading.number,
        "hash": reading.hash,
        "timestamp": iso(reading.timestamp),
        **{name: {"status": reading.statuses[name], "value": _text(reading.value(name))} for name in VALUES},
        "finality": next(reached, "unsafe") if agreed else "unsafe",
        "nodes": [
            {
                "operator": reply.operator,
                "hash": reply.hash,
                "header_check": reply.header_check,
                **{name: _text(getattr(reply, name)) for name in VALUES},
                "header_at": iso(reply.header_at),
                "supply_at": None if reply.supply_at is None else iso(reply.supply_at),
            }
            for reply in reading.replies
        ],
    }


def _text(value: int | None) -> str | None:
    return None if value is None else str(value)


def _first_since(store: Store, chain: str, since: float) -> int:
    """Where the period starts, above the summarised hours, whose kept readings are not a record."""
    [(summarised,)] = store.rows("SELECT max(last_block) FROM reading_hours WHERE chain = ?", (chain,))
    return max(blocks.number_at(store, chain, since), 0 if summarised is None else summarised + 1)


def _pruned(store: Store, chain: str, since: float, until: float) -> list[sqlite3.Row]:
    sql = "SELECT * FROM reading_hours WHERE chain = ? AND hour > ? AND hour < ? ORDER BY hour"
    return store.rows(sql, (chain, since - 3600, until))


def _retained(store: Store, chain: str, since: float, until: float, first: int, beyond: int) -> list[Summary]:
    """The period's unpruned heights, `first` up to `beyond`: from summaries where there are any."""
    sql = "SELECT summary FROM reading_summaries WHERE chain = ? AND hour BETWEEN ? AND ? ORDER BY hour"
    parts = []
    for (text,) in store.rows(sql, (chain, since, until - 3600)):
        if (hour := _summaries.loads(text)).first_block >= first:
            parts += [_summaries.of_rows(store, chain, first, hour.first_block - 1), hour]
            first = hour.last_block + 1
    return list(filter(None, [*parts, _summaries.of_rows(store, chain, first, beyond - 1)]))


def _nodes(store: Store, chain: str, since: float) -> list[dict[str, Any]]:
    sql = (
        "SELECT kind, sum(count) FROM node_faults WHERE chain = ? AND hour > ? AND operator = ? GROUP BY kind"
    )
    return [
        {
            "operator": node.operator,
            "head": node.head,
            "asked_at": iso(node.asked_at),
            "problem": node.problem,
            "faults": {row[0]: row[1] for row in store.rows(sql, (chain, since - 3600, node.operator))},
        }
        for node in following.nodes(store, chain)
    ]


def _summarise_next_hour(store: Store, chain: str, cutoff: int) -> int | None:
    """None when no hour before `cutoff` is left."""
    with store.write() as db:
        oldest = blocks.between(store, chain, _first_since(store, chain, 0), limit=1)
        # An old block that was only just read, as from a development chain, gets its full term too.
        if not oldest or max(oldest[0].timestamp, oldest[0].replies[0].header_at) >= cutoff:
            return None
        hour, first = oldest[0].timestamp // 3600 * 3600, oldest[0].number
        last = max(first, blocks.number_at(store, chain, hour + 3600) - 1)
        parts = [*map(_summaries.of_pruned, _pruned(store, chain, hour, hour + 1))]
        made = _summaries.merged([*parts, *filter(None, [_summaries.of_rows(store, chain, first, last)])])
        assert made is not None
        figures: list[int | None] = [None] * 3
        if fees := made.spreads.get("base_fee"):
            figures = [
                fees.low,
                sum(fee * count for fee, count in fees.counts.items()) // fees.size,
                fees.high,
            ]
        figures += [made.spreads[name].last if name in made.spreads else None for name in VALUES[1:]]
        counts = (made.first_block, made.last_block, made.blocks, made.confirmed, made.disputed)
        db.conn.execute(
            "REPLACE INTO reading_hours VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (chain, hour, *counts, *map(_text, figures), _summaries.dumps(made)),
        )
        return _delete_unkept(store, "readings", chain, first, last)


def _delete_unkept(store: Store, table: str, chain: str, first: int, last: int) -> int:
    with store.write() as db:
        count: int = db.conn.execute(
            f"DELETE FROM {table} WHERE chain = ?1 AND number BETWEEN ?2 AND ?3 AND number NOT IN"
            " (SELECT number FROM kept_readings WHERE chain = ?1 AND number BETWEEN ?2 AND ?3)",
            (chain, first, last),
        ).rowcount
        return count
