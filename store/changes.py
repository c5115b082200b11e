"""What happened to pages: added, edited, moved or removed. A suspect version is never a change."""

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
