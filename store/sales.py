"""The payment ledger.

    claimed ─┬─ failed (may be claimed again)
             └─ pending ─┬─ settled, and then delivered
                         ├─ expired
                         └─ failed, if the facilitator would not take the request

A pending sale that has plainly failed is listed as declined. It can still settle until it expires.

Each step is one durable transaction that checks the state it leaves, so it holds across processes.
"""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, get_args

from store import briefs
from store.clock import iso
from store.database import Store

DAY = 86400
Status = Literal["delivered", "undelivered", "pending", "declined", "expired", "failed", "claimed"]
Failure = Literal["reported", "plain"]
STATUSES: tuple[Status, ...] = get_args(Status)
HUNG_UP = "buyer_gone"
_TURNED_AWAY = "the facilitator gave "


@dataclass(frozen=True)
class Order:
    """A payment authorization, and the one request that it pays for."""

    payer: str
    nonce: str
    payment_sha256: str
    request_sha256: str
    item: str
    network: str
    asset: str
    pay_to: str
    amount: int
    valid_before: float


@dataclass(frozen=True)
class Sale(Order):
    id: int
    state: Literal["claimed", "failed", "pending", "settled", "expired"]
    attempt: int
    worker_pid: int
    busy_until: float
    transaction_hash: str | None
    reason: str | None
    brief_id: str | None
    created_at: float
    resolved_at: float | None
    delivered_at: float | None
    failure: Failure | None = None
    hang_ups: int = 0


_SALES = f"SELECT {', '.join(field.name for field in fields(Sale))} FROM sales"
# A worker whose claim was taken over changes nothing, because the attempt has moved on.
_STILL_MINE = "id = :id AND attempt = :attempt AND state = 'claimed'"
_UNSOLD = """sale = 'held' AND NOT EXISTS (
    SELECT 1 FROM sales WHERE brief_id = briefs.id AND state IN ('pending', 'settled'))"""
# A brief is saved a moment before its sale names it.
_MAY_BE_HELD = "EXISTS (SELECT 1 FROM sales WHERE state = 'claimed' AND created_at <= briefs.created_at + 1)"


def find(store: Store, payer: str, nonce: str) -> Sale | None:
    row = store.row(f"{_SALES} WHERE payer = ? AND nonce = ?", (payer, nonce))
    return Sale(**row) if row else None


def result(store: Store, sale: Sale) -> str:
    return str(store.rows("SELECT result FROM sales WHERE id = ?", (sale.id,))[0][0])


def unresolved(store: Store) -> list[Sale]:
    return [Sale(**row) for row in store.rows(f"{_SALES} WHERE state IN ('claimed', 'pending')")]


def failures(store: Store, payer: str, now: float) -> list[float]:
    """When this payer's requests counted towards the cap in the last day, newest first."""
    rows = store.rows(
        "SELECT failed_at FROM sale_failures WHERE payer = ? AND failed_at > ? ORDER BY failed_at DESC",
        (payer, now - DAY),
    )
    return [row[0] for row in rows]


def claim(
    store: Store, order: Order, now: float, busy_until: float, reclaimable: Callable[[Sale], bool]
) -> Sale | None:
    """Take the payment for this process. None if the ledger has it and it is not `reclaimable`."""
    with store.write(durable=True) as db:
        known = find(store, order.payer, order.nonce)
        if known is not None and not reclaimable(known):
            return None
        db.execute(
            """INSERT INTO sales (payer, nonce, payment_sha256, request_sha256, item, network, asset, pay_to,
                                  amount, valid_before, state, worker_pid, busy_until, created_at)
               VALUES (:payer, :nonce, :payment_sha256, :request_sha256, :item, :network, :asset, :pay_to,
                       :amount, :valid_before, 'claimed', :pid, :busy_until, :now)
               ON CONFLICT (payer, nonce) DO UPDATE
               SET state = 'claimed', attempt = attempt + 1, worker_pid = :pid, busy_until = :busy_until""",
            {**asdict(order), "pid": os.getpid(), "busy_until": busy_until, "now": now},
        )
        return find(store, order.payer, order.nonce)


def abandon(store: Store, sale: Sale) -> None:
    """Give up a claim that came to nothing. An earlier failure stays on record."""
    with store.write(durable=True) as db:
        db.execute(f"DELETE FROM sales WHERE {_STILL_MINE} AND resolved_at IS NULL", asdict(sale))
        db.execute(f"UPDATE sales SET state = 'failed' WHERE {_STILL_MINE}", asdict(sale))


def fail(store: Store, sale: Sale, reason: str, now: float, cap: int | None) -> bool:
    """Record a failed result. False if the payer has reached the cap; with no cap, it does not count."""
    with store.write(durable=True) as db:
        db.execute(
            f"""UPDATE sales SET state = 'failed', reason = :reason, resolved_at = :now,
                    hang_ups = hang_ups + :gone WHERE {_STILL_MINE}""",
            {**asdict(sale), "reason": reason, "now": now, "gone": reason == HUNG_UP},
        )
        if cap is None:
            return True
        if len(failures(store, sale.payer, now)) >= cap:
            return False
        db.execute("INSERT INTO sale_failures VALUES (?, ?)", (sale.payer, now))
        return True


def hold(store: Store, sale: Sale, result: str, brief_id: str | None, busy_until: float) -> bool:
    """Keep the result, before any money moves. False if the claim was lost, and then nothing may settle."""
    with store.write(durable=True) as db:
        changed = db.execute(
            f"""UPDATE sales SET state = 'pending', result = :result, brief_id = :brief_id,
                    busy_until = :busy_until, reason = NULL, resolved_at = NULL WHERE {_STILL_MINE}""",
            {**asdict(sale), "result": result, "brief_id": brief_id, "busy_until": busy_until},
        )
        return changed.rowcount == 1


def leave_pending(
    store: Store, sale: Sale, transaction: str | None, reason: str, failure: Failure | None = None
) -> None:
    with store.write(durable=True) as db:
        db.execute(
            """UPDATE sales SET busy_until = 0, transaction_hash = ?, reason = ?, failure = ?
               WHERE id = ? AND state = 'pending'""",
            (transaction, reason, failure, sale.id),
        )


def turn_away(store: Store, sale: Sale, reply: str, now: float) -> None:
    """The facilitator would not take the request, so the payment is as unspent as before."""
    with store.write(durable=True) as db:
        changed = db.execute(
            """UPDATE sales SET state = 'failed', reason = ?, resolved_at = ?, result = NULL, brief_id = NULL
               WHERE id = ? AND state = 'pending'""",
            (_TURNED_AWAY + reply, now, sale.id),
        )
        if changed.rowcount and sale.brief_id:
            discard_brief(store, sale.brief_id)


def turned_away(store: Store, since: float) -> str | None:
    """What the facilitator said, if it has refused a settlement since then and settled none after it."""
    row = store.row(
        """SELECT reason FROM sales WHERE state = 'failed' AND reason LIKE :kind AND resolved_at >= :since
           AND resolved_at > (SELECT coalesce(max(resolved_at), 0) FROM sales WHERE state = 'settled')
           ORDER BY resolved_at DESC LIMIT 1""",
        {"kind": f"{_TURNED_AWAY}%", "since": since},
    )
    return row[0].removeprefix(_TURNED_AWAY) if row else None


def discard_brief(store: Store, brief_id: str) -> None:
    """Remove a brief that was made for a sale that did not go ahead."""
    with store.write() as db:
        db.execute(f"DELETE FROM briefs WHERE id = ? AND {_UNSOLD}", (brief_id,))


def settle(store: Store, sale: Sale, transaction: str, now: float) -> None:
    """Record the charge and, in the same transaction, make the brief readable by its id."""
    with store.write(durable=True) as db:
        changed = db.execute(
            """UPDATE sales SET state = 'settled', transaction_hash = ?, resolved_at = ?, reason = NULL
               WHERE id = ? AND state IN ('pending', 'expired') RETURNING brief_id""",
            (transaction, now, sale.id),
        ).fetchall()
        if changed and changed[0][0] is not None:
            briefs.release(store, changed[0][0])


def expire(store: Store, sale: Sale, now: float) -> None:
    with store.write(durable=True) as db:
        db.execute(
            "UPDATE sales SET state = 'expired', resolved_at = ? WHERE id = ? AND state = 'pending'",
            (now, sale.id),
        )


def mark_delivered(store: Store, sale_id: int, now: float) -> None:
    with store.write(durable=True) as db:
        db.execute("UPDATE sales SET delivered_at = ? WHERE id = ? AND delivered_at IS NULL", (now, sale_id))


def listing(
    store: Store, *, status: str | None = None, before: int | None = None, limit: int = 100
) -> list[dict[str, Any]]:
    """Newest first. `status` is one of STATUSES, and `before` is a sale's id."""
    return _entries(
        store,
        "(:status IS NULL OR status = :status) AND (:before IS NULL OR id < :before)",
        {"status": status, "before": before, "limit": limit},
    )


def summary(store: Store, since: float) -> dict[str, Any]:
    """Counts and atomic USDC revenue since then. Pending and undelivered sales count however old."""
    rows = store.rows(
        """SELECT status, count(*), sum(iif(state = 'settled' AND resolved_at >= :since, sales.amount, 0))
           FROM sales JOIN sales_view USING (id)
           WHERE coalesce(resolved_at, created_at) >= :since OR status IN ('pending', 'undelivered')
           GROUP BY status""",
        {"since": since},
    )
    return {
        **dict.fromkeys(STATUSES, 0),
        **{row[0]: row[1] for row in rows},
        "revenue": str(sum(row[2] for row in rows)),
        "facilitator_error": turned_away(store, since),
        "attention": _entries(store, "status IN ('pending', 'undelivered')", {"limit": 100}),
    }


def prune(store: Store, before: float) -> None:
    """Failures go, and results that nobody paid for. A sale that was sent for settlement keeps its row."""
    with store.write() as db:
        # The payer chooses validBefore, which may be centuries away.
        db.execute(
            """UPDATE sales SET state = 'expired', resolved_at = created_at
               WHERE state = 'pending' AND failure = 'plain' AND created_at < ?""",
            (before,),
        )
        db.execute(
            """UPDATE sales SET result = NULL, brief_id = NULL
               WHERE state = 'expired' AND created_at < ? AND result IS NOT NULL""",
            (before,),
        )
        db.execute(f"DELETE FROM briefs WHERE created_at < ? AND {_UNSOLD} AND NOT {_MAY_BE_HELD}", (before,))
        db.execute("DELETE FROM sales WHERE state = 'failed' AND resolved_at < ?", (before,))
        db.execute("DELETE FROM sale_failures WHERE failed_at < ?", (before - DAY,))


def _entries(store: Store, condition: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    rows = store.rows(
        f"""SELECT id, status, item, amount, asset, network, payer, nonce, pay_to,
                   transaction_hash AS "transaction", reason, brief_id,
                   created_at, valid_before, resolved_at, delivered_at
            FROM sales JOIN (SELECT id, status FROM sales_view) USING (id)
            WHERE {condition} ORDER BY id DESC LIMIT :limit""",
        parameters,
    )
    times = ("created_at", "valid_before", "resolved_at", "delivered_at")
    return [
        {**row, "amount": str(row["amount"]), **{name: row[name] and iso(row[name]) for name in times}}
        for row in rows
    ]
