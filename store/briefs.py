"""Briefs as they were delivered, and the quotes that they hold."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from store.database import Store

_PRUNE_BATCH = 2000


class Quote(NamedTuple):
    url: str
    body_sha256: str
    quote: str


class NewBrief(NamedTuple):
    id: str
    created_at: float
    type: str
    status: str
    seconds: float  # how long it took to make
    json: str
    quotes: Sequence[Quote] = ()


class Quoted(NamedTuple):
    brief_id: str
    quote: str
    created_at: float
    charged: bool


class Receipt(NamedTuple):
    transaction: str
    network: str
    amount: int  # atomic USDC units


def add(store: Store, brief: NewBrief, *, paid: bool = False) -> None:
    """A paid brief is durable, is never pruned, and is hidden until `release`."""
    with store.write(durable=paid) as db:
        db.conn.execute(
            "INSERT INTO briefs (id, created_at, type, status, seconds, brief, sale)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*brief[:6], "held" if paid else "free"),
        )
        for quote in brief.quotes:
            db.conn.execute(
                "INSERT INTO brief_quotes (brief_id, url, body_sha256, quote) VALUES (?, ?, ?, ?)",
                (brief.id, *quote),
            )


def get(store: Store, id: str) -> dict[str, Any] | None:
    """The brief's JSON, unless it is hidden."""
    row = store.row("SELECT brief FROM briefs WHERE id = ? AND sale != 'held'", (id,))
    return None if row is None else dict(json.loads(row["brief"]))


def release(store: Store, id: str) -> dict[str, Any] | None:
    """Its payment has settled: mark it charged, make it readable, and return it. Safe to repeat."""
    with store.write(durable=True) as db:
        # Clause 5: a brief that did not pass is never charged.
        db.conn.execute(
            "UPDATE briefs SET sale = 'charged', brief = json_set(brief, '$.charged', json('true'))"
            " WHERE id = ? AND sale = 'held' AND status = 'pass'",
            (id,),
        )
    return get(store, id)


def receipt(store: Store, id: str) -> Receipt | None:
    """What was paid for this brief, if anything."""
    sql = "SELECT transaction_hash, network, amount FROM sales WHERE brief_id = ? AND state = 'settled'"
    row = store.row(sql, (id,))
    return Receipt(*row) if row else None


def cites(store: Store, id: str, sha256: str) -> bool:
    """Whether a readable brief quotes this body."""
    found = store.row(
        "SELECT 1 FROM briefs JOIN brief_quotes ON brief_id = id"
        " WHERE id = ? AND body_sha256 = ? AND sale != 'held' LIMIT 1",
        (id, sha256),
    )
    return found is not None


def quoting(store: Store, url: str, limit: int = 10_000) -> list[Quoted]:
    """What delivered briefs quoted from a page, newest first."""
    rows = store.rows(
        "SELECT DISTINCT id, quote, created_at, sale FROM brief_quotes JOIN briefs ON id = brief_id"
        " WHERE url = ? AND status = 'pass' AND sale != 'held' ORDER BY created_at DESC LIMIT ?",
        (url, limit),
    )
    return [Quoted(row["id"], row["quote"], row["created_at"], row["sale"] == "charged") for row in rows]


def stats(store: Store, since: float) -> dict[str, Any]:
    """Counts, pass rate and latency since this time. With no briefs, the rate and the times are None."""
    rows = store.rows(
        "SELECT type, count(*) AS total, sum(status = 'pass') AS passed FROM briefs"
        " WHERE created_at >= ? GROUP BY type ORDER BY type",
        (since,),
    )
    total, passed = sum(row["total"] for row in rows), sum(row["passed"] for row in rows)
    return {
        "total": total,
        "passed": passed,
        "failed": total - passed,
        "pass_rate": passed / total if total else None,
        "p50_ms": _milliseconds(store, since, math.ceil(total * 0.5)),
        "p95_ms": _milliseconds(store, since, math.ceil(total * 0.95)),
        "by_type": {row["type"]: {"total": row["total"], "passed": row["passed"]} for row in rows},
    }


def prune(store: Store, before: float) -> int:
    """Remove free briefs made before this time, in batches so that other writers get their turn."""
    removed = 0
    while True:
        with store.write() as db:
            batch = db.conn.execute(
                "DELETE FROM briefs WHERE rowid IN"
                " (SELECT rowid FROM briefs WHERE created_at < ? AND sale = 'free' LIMIT ?)",
                (before, _PRUNE_BATCH),
            ).rowcount
        removed += batch
        if batch < _PRUNE_BATCH:
            return removed


def _milliseconds(store: Store, since: float, rank: int) -> float | None:
    row = store.row(
        "SELECT seconds FROM briefs WHERE created_at >= ? ORDER BY seconds LIMIT 1 OFFSET ?",
        (since, max(rank - 1, 0)),
    )
    return None if row is None else round(float(row["seconds"]) * 1000, 1)
