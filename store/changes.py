"""What happened to pages: added, edited, moved or removed. A suspect version is never a change."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from store.database import Store

_LARGEST_ID = 2**63 - 1


class Change(NamedTuple):
    id: int
    page_id: int
    url: str
    kind: str
    weight: str
    reason: str
    old_version_id: int | None
    new_version_id: int | None
    detected_at: float


class Event(NamedTuple):
    """What a change did to one fact."""

    change_id: int
    effect: str  # made, broke or conflicted
    text: str


_SELECT = f"SELECT {', '.join(Change._fields)} FROM changes"


def get(store: Store, change_id: int) -> Change | None:
    row = store.row(f"{_SELECT} WHERE id = ?", [change_id]) if 0 < change_id <= _LARGEST_ID else None
    return Change(*row) if row else None


def listing(
    store: Store,
    *,
    since: float = 0,
    after_id: int = 0,
    page_id: int | None = None,
    limit: int | None = None,
) -> list[Change]:
    """Newest first."""
    of_page = "" if page_id is None else "AND page_id = :page_id"
    rows = store.rows(
        f"{_SELECT} WHERE detected_at >= :since AND id > :after_id {of_page} ORDER BY id DESC LIMIT :limit",
        {"since": since, "after_id": after_id, "page_id": page_id, "limit": -1 if limit is None else limit},
    )
    return [Change(*row) for row in rows]


def add(
    store: Store,
    page_id: int,
    kind: str,
    weight: str,
    reason: str,
    old_version_id: int | None,
    new_version_id: int | None,
    detected_at: float,
) -> None:
    with store.write() as db:
        db.conn.execute(
            "INSERT INTO changes (page_id, url, kind, weight, reason, old_version_id, new_version_id,"
            " detected_at) SELECT id, url, ?, ?, ?, ?, ?, ? FROM pages WHERE id = ?",
            [kind, weight, reason, old_version_id, new_version_id, detected_at, page_id],
        )


def page_once_at(store: Store, url: str) -> int | None:
    """The page that last changed under this address, whatever its address is now."""
    row = store.row("SELECT page_id FROM changes WHERE url = ? ORDER BY id DESC LIMIT 1", [url])
    return row[0] if row else None


def newest_id(store: Store) -> int:
    return int(store.rows("SELECT coalesce(max(id), 0) FROM changes")[0][0])


def leading_to(store: Store, url: str, body_sha256: str) -> int | None:
    """The newest change that left a page with this body. A removed page has '' for its body."""
    found: int | None = store.rows(
        "SELECT max(c.id) FROM changes c LEFT JOIN versions v ON v.id = c.new_version_id"
        " WHERE c.url = ? AND c.kind != 'moved' AND coalesce(v.body_sha256, '') = ?",
        [url, body_sha256],
    )[0][0]
    return found


def not_indexed(store: Store, through_id: int) -> list[Change]:
    """Changes of text that the fact index has not taken in, oldest first."""
    rows = store.rows(
        f"{_SELECT} WHERE id <= ? AND kind != 'moved' AND id NOT IN (SELECT change_id FROM indexed_changes)"
        " ORDER BY id",
        [through_id],
    )
    return [Change(*row) for row in rows]


def mark_indexed(store: Store, overtaken: Mapping[int, bool], caused: Iterable[Event]) -> None:
    """`overtaken` says of each change whether its page changed again before the index read it."""
    with store.write() as db:
        db.conn.executemany("INSERT OR IGNORE INTO indexed_changes VALUES (?, ?)", overtaken.items())
        db.conn.executemany("INSERT OR IGNORE INTO fact_events VALUES (?, ?, ?)", caused)


def indexed(store: Store, change_ids: Iterable[int]) -> dict[int, bool]:
    """Those that the fact index has taken in, and whether each was overtaken."""
    sql = "SELECT i.* FROM json_each(?) JOIN indexed_changes i ON change_id = value"
    return {row[0]: bool(row[1]) for row in store.rows(sql, [json.dumps(list(change_ids))])}


def events(store: Store, change_ids: Iterable[int]) -> list[Event]:
    sql = "SELECT e.* FROM json_each(?) JOIN fact_events e ON change_id = value"
    return [Event(*row) for row in store.rows(sql, [json.dumps(list(change_ids))])]
