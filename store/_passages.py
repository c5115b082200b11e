"""Keyword search of the indexed passages, for those who want to read and not to buy."""

from collections.abc import Iterable
from typing import NamedTuple

from store.database import Store


class Hit(NamedTuple):
    url: str
    text: str
    scope: str  # JSON


def search(store: Store, terms: Iterable[str], limit: int) -> list[Hit]:
    """Best first, by BM25. `terms` are stemmed, as the index has them."""
    anything = " OR ".join(
        '"{}"'.format(term.replace('"', "")) for term in sorted(terms) if term.isprintable()
    )
    if not anything:
        return []
    rows = store.rows(
        "SELECT url, text, scope FROM mention_search JOIN mentions ON mentions.id = mention_search.rowid"
        " WHERE mention_search MATCH ? ORDER BY bm25(mention_search, 1, 1, 0.3), mentions.id LIMIT ?",
        (anything, limit),
    )
    return [Hit(*row) for row in rows]
