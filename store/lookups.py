"""Versions looked up across pages, as only the console needs them."""

from typing import NamedTuple

from store.database import Store


class Held(NamedTuple):
    page_id: int
    url: str
    version_id: int
    reason: str
    fetched_at: float


def held(store: Store) -> list[Held]:
    """The suspect versions that await the operator. A page's removal ends the wait."""
    rows = store.rows(
        "SELECT p.id, p.url, v.id, v.suspect, v.fetched_at FROM pages p"
        " JOIN versions v ON v.id = p.suspect_id"
        " WHERE p.status != 'removed' OR v.fetched_at > p.since ORDER BY v.id DESC"
    )
    return [Held(*row) for row in rows]


def version_with_body(store: Store, sha256: str, url: str) -> int | None:
    """The newest version with this body, from this address if there is one."""
    row = store.row(
        "SELECT id FROM versions WHERE body_sha256 = ? ORDER BY url = ? DESC, id DESC LIMIT 1", [sha256, url]
    )
    return row[0] if row else None
