"""Who reviewed which change, and the queue of those that nobody has."""

from typing import NamedTuple

from store.changes import Change
from store.database import Store

_UNREAD = "NOT EXISTS (SELECT 1 FROM reviews WHERE change_id = changes.id)"
_CHOSEN = f"""
    (NOT :unread OR {_UNREAD}) AND (:weight IS NULL OR weight = :weight)
    AND (:page_id IS NULL OR page_id = :page_id) AND (:before IS NULL OR id < :before)
"""


class Review(NamedTuple):
    reviewer: str
    note: str
    reviewed_at: float


class Choice(NamedTuple):
    """Which changes are meant. The defaults choose them all."""

    unread: bool = False
    weight: str | None = None
    page_id: int | None = None
    before: int | None = None  # a change's id


class Entry(NamedTuple):
    change: Change
    unread: bool


def queue(store: Store, choice: Choice, limit: int | None = None) -> list[Entry]:
    """Newest first."""
    rows = store.rows(
        f"SELECT {', '.join(Change._fields)}, {_UNREAD} FROM changes WHERE {_CHOSEN}"
        " ORDER BY id DESC LIMIT :limit",
        {**choice._asdict(), "limit": -1 if limit is None else limit},
    )
    return [Entry(Change(*row[:-1]), bool(row[-1])) for row in rows]


def unread_counts(store: Store) -> dict[str, int]:
    rows = store.rows(f"SELECT weight, count(*) FROM changes WHERE {_UNREAD} GROUP BY weight")
    return {"material": 0, "minor": 0} | {row[0]: row[1] for row in rows}


def unread_by_page(store: Store) -> dict[int, int]:
    rows = store.rows(f"SELECT page_id, count(*) FROM changes WHERE {_UNREAD} GROUP BY page_id")
    return {row[0]: row[1] for row in rows}


def of_change(store: Store, change_id: int) -> list[Review]:
    """Oldest first."""
    sql = "SELECT reviewer, note, reviewed_at FROM reviews WHERE change_id = ? ORDER BY id"
    return [Review(*row) for row in store.rows(sql, [change_id])]


def reviewed_version(store: Store, page_id: int) -> int | None:
    """The version that the page's newest reviewed change left it at."""
    row = store.row(
        f"SELECT coalesce(new_version_id, old_version_id) FROM changes WHERE page_id = ? AND NOT {_UNREAD}"
        " ORDER BY id DESC LIMIT 1",
        [page_id],
    )
    return row[0] if row else None


def add(store: Store, change_id: int, review: Review) -> None:
    with store.write() as db:
        db.conn.execute(
            "INSERT INTO reviews (change_id, reviewer, note, reviewed_at) VALUES (?, ?, ?, ?)",
            [change_id, *review],
        )


def add_to_unread(store: Store, choice: Choice, review: Review) -> int:
    """Review every chosen change that is unread, and say how many there were."""
    with store.write() as db:
        added = db.conn.execute(
            "INSERT INTO reviews (change_id, reviewer, note, reviewed_at)"
            f" SELECT id, :reviewer, :note, :reviewed_at FROM changes WHERE {_CHOSEN}",
            {**choice._replace(unread=True)._asdict(), **review._asdict()},
        )
        return int(added.rowcount)
