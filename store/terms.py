"""The dated history of what x402 resources ask to be paid."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from store.clock import iso
from store.database import Store
from store.offers import Offer, differences

Kind = Literal["catalogue", "probe", "capture"]
UNDATED = 0.0

_PRUNE_BATCH = 5000
_NEWEST = "ORDER BY observed_at DESC, id DESC LIMIT 1"
_WITH_TERMS = "FROM observations WHERE resource = :resource AND offers IS NOT NULL"
_HISTORY = f"""
    SELECT *,
        (SELECT count(*) FROM observations WHERE resource = :resource) AS observations,
        (SELECT count(*) {_WITH_TERMS}) AS with_terms,
        (SELECT count(*) FROM term_changes WHERE resource = :resource) AS changes
    FROM observations WHERE id IN (
        (SELECT id FROM observations WHERE resource = :resource {_NEWEST}),
        (SELECT id FROM observations WHERE resource = :resource AND status IS NOT NULL {_NEWEST}),
        (SELECT id {_WITH_TERMS} {_NEWEST}))
"""


class Observation(NamedTuple):
    resource: str
    kind: Kind
    source: str  # the catalogue's address, else the resource's
    observed_at: float  # when the terms held, by the source's account, or UNDATED
    retrieved_at: float  # when we last read that account
    status: str | None
    offers: tuple[Offer, ...]


class History(NamedTuple):
    latest: Observation
    latest_reply: Observation | None  # from the resource itself, not from a catalogue
    latest_terms: Observation | None
    observations: int
    with_terms: int
    changes: int


class Recorded(NamedTuple):
    added: int
    changes: int


def record(store: Store, observations: Iterable[Observation]) -> Recorded:
    """Add what is new, in one transaction. The order of arrival does not matter."""
    added = 0
    with store.write() as db:
        changed: set[int] = set()
        for observation in sorted(observations, key=lambda observation: observation.observed_at):
            offers = json.dumps(observation.offers) if observation.offers else None
            values = {**observation._asdict(), "offers": offers}
            if _seen_again(store, values):
                continue
            added += 1
            values["id"] = db.conn.execute(
                """INSERT INTO observations
                (resource, kind, source, observed_at, retrieved_at, status, offers) VALUES
                (:resource, :kind, :source, :observed_at, :retrieved_at, :status, :offers)""",
                values,
            ).lastrowid
            if offers:
                _link(store, values, changed)
    return Recorded(added, len(changed))


def history(store: Store, resource: str) -> History | None:
    rows = store.rows(_HISTORY, {"resource": resource})
    if not rows:
        return None
    rows.sort(key=lambda row: (row["observed_at"], row["id"]), reverse=True)
    found = [_observation(row) for row in rows]
    return History(
        latest=found[0],
        latest_reply=next((observation for observation in found if observation.status), None),
        latest_terms=next((observation for observation in found if observation.offers), None),
        observations=rows[0]["observations"],
        with_terms=rows[0]["with_terms"],
        changes=rows[0]["changes"],
    )


def changes(store: Store, since: float, limit: int = 500) -> list[dict[str, Any]]:
    """Changed terms that we learnt of at or after `since`, newest first. `summary` is one plain sentence."""
    rows = store.rows(
        """SELECT c.resource, c.detected_at, new.kind, new.observed_at, old.offers AS old, new.offers AS new
        FROM term_changes c
        JOIN observations old ON old.id = c.before_id JOIN observations new ON new.id = c.after_id
        WHERE c.detected_at >= ? ORDER BY c.detected_at DESC, c.after_id DESC LIMIT ?""",
        (since, limit),
    )
    return [_change(row) for row in rows]


def last_probed(store: Store) -> dict[str, float]:
    sql = "SELECT resource, max(observed_at) FROM observations WHERE kind = 'probe' GROUP BY resource"
    return {row[0]: row[1] for row in store.rows(sql)}


def prune(store: Store, before: float) -> int:
    """Drop what was last read before then, except each resource's latest terms and both sides of a change."""
    rows = store.rows(
        f"""SELECT id FROM observations o WHERE retrieved_at < ?
        AND id IS NOT (SELECT id FROM observations WHERE resource = o.resource {_NEWEST})
        AND id IS NOT (
            SELECT id FROM observations WHERE resource = o.resource AND offers IS NOT NULL {_NEWEST})""",
        (before,),
    )
    dropped = 0
    for start in range(0, len(rows), _PRUNE_BATCH):
        with store.write() as db:
            dropped += db.conn.executemany(
                """DELETE FROM observations WHERE id = :id
                AND NOT EXISTS (SELECT 1 FROM term_changes WHERE after_id = :id OR before_id = :id)""",
                map(dict, rows[start : start + _PRUNE_BATCH]),
            ).rowcount
    return dropped


def _seen_again(store: Store, values: dict[str, Any]) -> bool:
    rows = store.rows(
        """SELECT id, status IS :status AND offers IS :offers AS same FROM observations
        WHERE resource = :resource AND observed_at = :observed_at AND kind = :kind AND source = :source
        ORDER BY id DESC""",
        values,
    )
    if values["kind"] != "catalogue":
        return any(row["same"] for row in rows)
    # A listing can change, and change back, under one date. Only its last state is a repeat.
    if not rows or not rows[0]["same"]:
        return False
    sql = "UPDATE observations SET retrieved_at = ? WHERE id = ?"
    store.db.conn.execute(sql, (values["retrieved_at"], rows[0]["id"]))
    return True


def _link(store: Store, new: dict[str, Any], changed: set[int]) -> None:
    """Compare new terms with both neighbours, since a late import can land between two known ones."""
    earlier = store.row(
        f"SELECT id, offers {_WITH_TERMS} AND observed_at <= :observed_at AND id != :id {_NEWEST}", new
    )
    later = store.row(
        f"SELECT id, offers {_WITH_TERMS} AND observed_at > :observed_at ORDER BY observed_at, id LIMIT 1",
        new,
    )
    connection = store.db.conn
    for before, after in ((earlier, new), (new, later)):
        if before is None or after is None:
            continue
        if not differences(_offers(before["offers"]), _offers(after["offers"])):
            connection.execute("DELETE FROM term_changes WHERE after_id = ?", (after["id"],))
            changed.discard(after["id"])
            continue
        known = store.row("SELECT 1 FROM term_changes WHERE after_id = ?", (after["id"],))
        connection.execute(
            """INSERT INTO term_changes VALUES (?, ?, ?, ?)
            ON CONFLICT (after_id) DO UPDATE SET before_id = excluded.before_id""",
            (after["id"], before["id"], new["resource"], new["retrieved_at"]),
        )
        if not known:
            changed.add(after["id"])


def _offers(stored: str | None) -> tuple[Offer, ...]:
    return tuple(Offer(*offer) for offer in json.loads(stored)) if stored else ()


def _observation(row: sqlite3.Row) -> Observation:
    return Observation(*(row[field] for field in Observation._fields))._replace(offers=_offers(row["offers"]))


def _change(row: sqlite3.Row) -> dict[str, Any]:
    before, after = _offers(row["old"]), _offers(row["new"])
    changed = differences(before, after)
    what = " and ".join(changed).replace(" and ", ", ", max(len(changed) - 2, 0))
    return {
        "url": row["resource"],
        "changed": changed,
        "summary": f"The {what} changed. Before: {_only_in(before, after)}. Now: {_only_in(after, before)}.",
        "before": [offer._asdict() for offer in before],
        "after": [offer._asdict() for offer in after],
        "source": row["kind"],
        "observed_at": None if row["observed_at"] == UNDATED else iso(row["observed_at"]),
        "detected_at": iso(row["detected_at"]),
    }


def _only_in(offers: Sequence[Offer], others: Sequence[Offer]) -> str:
    """The offers that the other side lacks, or all of them when it lacks none."""
    common = {offer.folded() for offer in others}
    shown = [offer for offer in offers if offer.folded() not in common] or offers
    return "; ".join(dict.fromkeys(map(str, shown)))
