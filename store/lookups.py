"""Look-ups across subjects, as only the console needs them."""

import json
from collections.abc import Iterable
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


def page_ids(store: Store) -> dict[str, int]:
    """By address, with those that a page has moved from."""
    earlier = store.rows("SELECT DISTINCT url, page_id FROM changes")
    return {row[0]: row[1] for row in [*earlier, *store.rows("SELECT url, id FROM pages")]}


def questions(store: Store, brief_ids: Iterable[str | None]) -> dict[str, str]:
    """By the brief's id, even while its sale is pending."""
    sql = "SELECT b.id, json_extract(brief, '$.question') FROM json_each(?) JOIN briefs b ON b.id = value"
    return {row[0]: row[1] for row in store.rows(sql, [json.dumps(list(brief_ids))])}


def sale_of(store: Store, brief_id: str) -> int | None:
    row = store.row("SELECT id FROM sales WHERE brief_id = ?", [brief_id])
    return row[0] if row else None
