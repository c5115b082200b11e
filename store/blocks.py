"""What the nodes said at each height, and its compact row."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from store.database import Store

Status = Literal["unavailable", "confirmed", "unconfirmed", "disputed"]
HeaderCheck = Literal["verified", "unchecked", "failed"]

VALUES = ("base_fee", "gas_limit", "usdc_supply")
MAX_BLOCK = 2**53 - 1

# The position is the stored code.
_STATUSES: tuple[Status, ...] = ("unavailable", "confirmed", "unconfirmed", "disputed")
_SHARED = ("hash", "parent", "timestamp", *VALUES)

CONFIRMED_SQL = "(base_fee_status = 1 AND gas_limit_status = 1 AND usdc_supply_status = 1)"
DISPUTED_SQL = "(3 IN (base_fee_status, gas_limit_status, usdc_supply_status))"


class Reply(NamedTuple):
    """What one node said about one block, in wei, gas and atomic USDC units."""

    operator: str
    number: int
    hash: str
    parent: str
    timestamp: int
    base_fee: int | None
    gas_limit: int
    usdc_supply: int | None
    header_check: HeaderCheck
    header_at: float  # when the node last gave this header
    supply_at: float | None


class Reading(NamedTuple):
    number: int
    replies: tuple[Reply, ...]
    statuses: dict[str, Status]  # of each of VALUES

    @property
    def hash(self) -> str | None:
        """None while the nodes name different blocks."""
        hashes = {reply.hash for reply in self.replies}
        return hashes.pop() if len(hashes) == 1 else None

    @property
    def timestamp(self) -> int:
        return self.replies[0].timestamp

    @property
    def confirmed(self) -> bool:
        return all(status == "confirmed" for status in self.statuses.values())

    def value(self, name: str) -> int | None:
        """None when it is disputed or unavailable."""
        said = {getattr(reply, name) for reply in self.replies} - {None}
        return said.pop() if said and self.statuses[name] != "disputed" else None


def get(store: Store, chain: str, number: int) -> Reading | None:
    row = store.row("SELECT * FROM readings WHERE chain = ? AND number = ?", (chain, number))
    return None if row is None else _reading(row)


def between(
    store: Store, chain: str, first: int = 0, last: int = MAX_BLOCK, limit: int = -1, *, newest: bool = False
) -> list[Reading]:
    """In block order, or from the top down with `newest`."""
    order = "DESC" if newest else "ASC"
    sql = f"SELECT * FROM readings WHERE chain = ? AND number BETWEEN ? AND ? ORDER BY number {order} LIMIT ?"
    return [_reading(row) for row in store.rows(sql, (chain, first, last, limit))]


def number_at(store: Store, chain: str, moment: float) -> int:
    """A height that parts the readings made before `moment` from the rest, which start at or above it."""
    sql = "SELECT number, timestamp FROM readings WHERE chain = ? AND number >= ? ORDER BY number LIMIT 1"
    top = store.row("SELECT number FROM readings WHERE chain = ? ORDER BY number DESC LIMIT 1", (chain,))
    low, high = 0, top["number"] + 1 if top else 0
    # Time never falls as the height rises, so bisection does the work of an index.
    while low < high:
        middle = (low + high) // 2
        row = store.row(sql, (chain, middle))
        if row is None or row["timestamp"] >= moment:
            high = middle
        else:
            low = row["number"] + 1
    return low


def put(store: Store, chain: str, readings: Iterable[Reading]) -> None:
    """A reading with no replies removes its row."""
    with store.write() as db:
        for reading in readings:
            if not reading.replies:
                db.conn.execute(
                    "DELETE FROM readings WHERE chain = ? AND number = ?", (chain, reading.number)
                )
                continue
            row = _row(chain, reading)
            db.conn.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            if reading.statuses["gas_limit"] == "confirmed":
                # The chain can return to a block that it left.
                db.conn.execute(
                    "DELETE FROM orphaned_readings WHERE chain = ? AND number = ? AND hash = ?",
                    (chain, reading.number, hash_bytes(reading.replies[0].hash)),
                )


def orphan(store: Store, chain: str, readings: Iterable[Reading], now: float) -> None:
    with store.write() as db:
        db.conn.executemany(
            "INSERT OR IGNORE INTO orphaned_readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(*_row(chain, reading), now) for reading in readings],
        )


def orphans(store: Store, chain: str) -> list[Reading]:
    sql = "SELECT * FROM orphaned_readings WHERE chain = ? ORDER BY number"
    return [_reading(row) for row in store.rows(sql, (chain,))]


def orphaned_at(store: Store, chain: str, number: int, block_hash: str) -> float | None:
    sql = "SELECT orphaned_at FROM orphaned_readings WHERE chain = ? AND number = ? AND hash = ?"
    row = store.row(sql, (chain, number, hash_bytes(block_hash)))
    return row[0] if row else None


def hash_bytes(block_hash: str) -> bytes:
    return bytes.fromhex(block_hash.removeprefix("0x"))


def _row(chain: str, reading: Reading) -> tuple[Any, ...]:
    first = reading.replies[0]
    supplies = (reply.usdc_supply for reply in reading.replies if reply.usdc_supply is not None)
    shared = first._replace(usdc_supply=next(supplies, None), header_check="verified")
    said = []
    for reply in reading.replies:
        supply_ms = None if reply.supply_at is None else round((reply.supply_at - reply.header_at) * 1000)
        entry: list[Any] = [reply.operator, round((reply.header_at - first.timestamp) * 1000), supply_ms]
        differences = {
            name: getattr(reply, name)
            for name in (*_SHARED, "header_check")
            if getattr(reply, name) != getattr(shared, name)
        }
        said.append([*entry, differences] if differences else entry)
    return (
        chain,
        reading.number,
        *(_STATUSES.index(reading.statuses[name]) for name in VALUES),
        hash_bytes(shared.hash),
        hash_bytes(shared.parent),
        shared.timestamp,
        *(None if (value := getattr(shared, name)) is None else str(value) for name in VALUES),
        json.dumps(said, separators=(",", ":")),
    )


def _reading(row: sqlite3.Row) -> Reading:
    shared = {
        "number": row["number"],
        "hash": "0x" + row["hash"].hex(),
        "parent": "0x" + row["parent"].hex(),
        "timestamp": row["timestamp"],
        "header_check": "verified",
        **{name: None if row[name] is None else int(row[name]) for name in VALUES},
    }
    replies = []
    for operator, header_ms, supply_ms, *differences in json.loads(row["said"]):
        header_at = row["timestamp"] + header_ms / 1000
        supply_at = None if supply_ms is None else header_at + supply_ms / 1000
        fields = shared | differences[0] if differences else shared
        replies.append(Reply(operator=operator, header_at=header_at, supply_at=supply_at, **fields))
    statuses = {name: _STATUSES[row[f"{name}_status"]] for name in VALUES}
    return Reading(row["number"], tuple(replies), statuses)
