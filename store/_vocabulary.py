"""Which words the indexed passages use, and which they use together."""

import json
from collections.abc import Iterable

from store.database import Store

_MATCHES = "FROM json_each(?) j JOIN mention_search s ON s.mention_search MATCH j.value"


def is_empty(store: Store) -> bool:
    return store.row("SELECT rowid FROM mention_search LIMIT 1") is None


def used(store: Store, terms: Iterable[str]) -> set[str]:
    """Those of `terms` that some passage has."""
    sql = "SELECT 1 FROM mention_search WHERE mention_search MATCH ? LIMIT 1"
    return {term for term in terms if store.row(sql, [_phrase(term)])}


def most_together(store: Store, terms: Iterable[str]) -> int:
    """The most of `terms` that one passage has, its headings included."""
    sql = f"SELECT count(*) AS n {_MATCHES} GROUP BY s.rowid ORDER BY n DESC LIMIT 1"
    row = store.row(sql, [json.dumps([*map(_phrase, terms)])])
    return row[0] if row else 0


def _phrase(term: str) -> str:
    return '"{}"'.format(term.replace('"', ""))
