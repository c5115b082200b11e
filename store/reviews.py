"""Who reviewed which change, and the queue of those that nobody has."""

from itertools import takewhile
from typing import NamedTuple

from store.changes import Change
from store.database import Store

_UNREAD = "NOT EXISTS (SELECT 1 FROM reviews WHERE change_id = changes.id AND undone_at IS NULL)"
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


class Batch(NamedTuple):
    """The reviews that one click or command made. They share their time."""

    reviewer: str
    reviewed_at: float
    changes: int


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


def of_change(store: Store, change_id: int, *, undone: bool = False) -> list[Review]:
    """Those that stand, or else those that were undone. Oldest first."""
    rows = store.rows(
        "SELECT reviewer, note, reviewed_at FROM reviews"
        " WHERE change_id = ? AND (undone_at IS NOT NULL) = ? ORDER BY id",
        [change_id, undone],
    )
    return [Review(*row) for row in rows]


def latest_batch(store: Store) -> Batch | None:
    row = store.row(
        "SELECT reviewer, reviewed_at, count(*) FROM reviews WHERE undone_at IS NULL"
        " AND reviewed_at = (SELECT reviewed_at FROM reviews ORDER BY id DESC LIMIT 1) GROUP BY reviewer"
    )
    return Batch(*row) if row else None


def reviewed_version(store: Store, page_id: int) -> int | None:
    """The version before the page's oldest unread change, or None if it has no review at all.

    Its first sighting does not count as unread: nothing lies before that.
    """
    history = queue(store, Choice(page_id=page_id))[::-1]
    if all(entry.unread for entry in history):
        return None
    last, _ = [history[0], *takewhile(lambda entry: not entry.unread, history[1:])][-1]
    return last.new_version_id or last.old_version_id


def add(store: Store, change_id: int, review: Review) -> None:
    with store.write() as db:
        db.conn.execute(
            "INSERT INTO reviews (change_id, reviewer, note, reviewed_at) VALUES (?, ?, ?, ?)",
            [change_id, *review],
        )


def add_to_unread(store: Store, choice: Choice, review: Review, shown_at: float | None = None) -> int:
    """Review every chosen change that is unread, and say how many there were.

    With `shown_at`, those that were unread then get the note too, though another has reviewed them since.
    """
    with store.write() as db:
        added = db.conn.execute(
            f"""INSERT INTO reviews (change_id, reviewer, note, reviewed_at)
            SELECT id, :reviewer, :note, :reviewed_at FROM changes WHERE {_CHOSEN} AND NOT EXISTS (
                SELECT 1 FROM reviews WHERE change_id = changes.id AND undone_at IS NULL AND (
                    :shown_at IS NULL OR reviewed_at <= :shown_at OR :note = ''
                    OR (reviewer, note) = (:reviewer, :note)))""",
            {**choice._replace(unread=False)._asdict(), **review._asdict(), "shown_at": shown_at},
        )
        return int(added.rowcount)


def undo(store: Store, change_id: int, now: float) -> None:
    _undo(store, "change_id", change_id, now)


def undo_batch(store: Store, reviewed_at: float, now: float) -> None:
    _undo(store, "reviewed_at", reviewed_at, now)


def _undo(store: Store, column: str, value: float, now: float) -> None:
    with store.write() as db:
        db.conn.execute(
            f"UPDATE reviews SET undone_at = ? WHERE {column} = ? AND undone_at IS NULL", [now, value]
        )
