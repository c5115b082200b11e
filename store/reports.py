"""Stored freshness reports, open alerts, and the notifications that wait to be delivered."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from store.clock import iso
from store.database import Store


class Message(NamedTuple):
    kind: str  # "report", "alert" or "recovery"
    title: str
    body: str


class Waiting(NamedTuple):
    id: int
    tries: int
    message: Message


def add(store: Store, report: dict[str, Any], made_at: float, change_id: int) -> int:
    with store.write() as db:
        cursor = db.execute(
            "INSERT INTO reports (made_at, change_id, status, report) VALUES (?, ?, ?, ?)",
            (made_at, change_id, report["status"], json.dumps(report)),
        )
        return int(cursor.lastrowid or 0)


def get(store: Store, id: int) -> dict[str, Any] | None:
    row = store.row("SELECT report FROM reports WHERE id = ?", (id,)) if 0 < id < 2**63 else None
    return {"id": id, **json.loads(row["report"])} if row else None


def listing(store: Store, limit: int = 100) -> list[dict[str, Any]]:
    """Newest first."""
    rows = store.rows(
        "SELECT id, made_at, status, json_extract(report, '$.summary') AS summary"
        " FROM reports ORDER BY id DESC LIMIT ?",
        (limit,),
    )
    return [{**row, "made_at": iso(row["made_at"])} for row in rows]


def covered(store: Store) -> tuple[float, int] | None:
    """Where the newest report ended: its time, and the last change in it."""
    row = store.row("SELECT made_at, change_id FROM reports ORDER BY id DESC LIMIT 1")
    return (row[0], row[1]) if row else None


def first_sightings(store: Store, after_id: int) -> set[int]:
    """The changes that only record a page being found by its source's first crawl."""
    rows = store.rows(
        """
        WITH firsts AS (
            SELECT source, min(detected_at) AS at FROM changes JOIN pages ON pages.id = page_id
            GROUP BY source
        ), ends AS MATERIALIZED (
            SELECT source, (
                SELECT min(finished_at) FROM runs
                WHERE job IN ('crawl', 'crawl:' || source) AND finished_at >= at
                  AND json_extract(detail, '$.error') IS NULL
            ) AS at FROM firsts
        )
        SELECT changes.id FROM changes JOIN pages ON pages.id = page_id JOIN ends USING (source)
        WHERE changes.id > ? AND kind = 'added' AND (ends.at IS NULL OR detected_at <= ends.at)
        """,
        (after_id,),
    )
    return {row[0] for row in rows}


def open_alerts(store: Store) -> set[str]:
    return {row["subject"] for row in store.rows("SELECT subject FROM alerts")}


def move_alerts(store: Store, raised: Iterable[str], ended: Iterable[str], now: float) -> None:
    with store.write() as db:
        db.conn.executemany("INSERT INTO alerts VALUES (?, ?)", [(subject, now) for subject in raised])
        db.conn.executemany("DELETE FROM alerts WHERE subject = ?", [(subject,) for subject in ended])


def alerted_change(store: Store) -> int | None:
    """The newest change that has been considered for an alert."""
    row = store.row("SELECT change_id FROM alert_cursor")
    return int(row["change_id"]) if row else None


def set_alerted_change(store: Store, change_id: int) -> None:
    with store.write() as db:
        db.execute("REPLACE INTO alert_cursor VALUES (1, ?)", (change_id,))


def queue(store: Store, targets: Iterable[str], message: Message, now: float) -> None:
    with store.write() as db:
        db.conn.executemany(
            "INSERT INTO notifications (target, kind, title, body, queued_at, next_try_at)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            [(target, *message, now, now) for target in targets],
        )


def waiting_targets(store: Store) -> set[str]:
    return {row[0] for row in store.rows("SELECT DISTINCT target FROM notifications WHERE state = 'waiting'")}


def next_due(store: Store, target: str, now: float) -> Waiting | None:
    """Only ever the oldest, so that a recovery cannot overtake its alert."""
    row = store.row(
        "SELECT * FROM notifications WHERE target = ? AND state = 'waiting' ORDER BY id LIMIT 1", (target,)
    )
    if row is None or row["next_try_at"] > now:
        return None
    return Waiting(row["id"], row["tries"], Message(row["kind"], row["title"], row["body"]))


def tried(store: Store, id: int, error: str | None, next_try_at: float) -> None:
    with store.write() as db:
        db.execute(
            "UPDATE notifications SET tries = tries + 1, state = ?, error = ?, next_try_at = ? WHERE id = ?",
            ("waiting" if error else "sent", error, next_try_at, id),
        )


def abandon(store: Store, target: str, queued_before: float) -> int:
    """Give up on the messages that have waited too long."""
    with store.write() as db:
        return db.execute(
            "UPDATE notifications SET state = 'abandoned'"
            " WHERE target = ? AND state = 'waiting' AND queued_at < ?",
            (target, queued_before),
        ).rowcount


def delivery(store: Store, since: float) -> dict[str, Any]:
    """`{waiting, sent, abandoned, last_error}`"""
    rows = store.rows(
        "SELECT state, count(*) FROM notifications WHERE state = 'waiting' OR queued_at >= ? GROUP BY state",
        (since,),
    )
    failed = store.row(
        "SELECT error FROM notifications WHERE state = 'waiting' AND error NOTNULL ORDER BY id DESC LIMIT 1"
    )
    counts = {"waiting": 0, "sent": 0, "abandoned": 0} | {row[0]: row[1] for row in rows}
    return {**counts, "last_error": failed["error"] if failed else None}


def prune(store: Store, before: float) -> int:
    """The newest report stays, because the next one starts where it ended."""
    with store.write() as db:
        db.execute("DELETE FROM notifications WHERE queued_at < ? AND state != 'waiting'", (before,))
        return db.execute(
            "DELETE FROM reports WHERE made_at < ? AND id < (SELECT max(id) FROM reports)", (before,)
        ).rowcount
