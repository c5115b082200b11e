"""The fact index: replaced whole, read by search."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from store.database import Store

# A mention's own terms are in one of the first two. A confirmed one has its seconds' terms too.
Column = Literal["confirmed", "unconfirmed", "context"]


class MentionRow(NamedTuple):
    id: int
    url: str
    text: str
    scope: str
    reading: str


class IndexedPage(NamedTuple):
    """A page as it was when the index was built."""

    url: str
    version_id: int
    body_sha256: str
    originals: str  # the pages that it is declared to copy, with spaces between


class Fact(NamedTuple):
    status: str  # confirmed or conflict
    text: str
    tier: str | None
    scope: dict[str, str]
    quotes: list[dict[str, str]]
    reason: str | None = None


@dataclass
class Tables:
    """The rows of one index, in the column order of their tables."""

    fact_pages: list[IndexedPage] = field(default_factory=list)
    mentions: list[MentionRow] = field(default_factory=list)
    confirmations: list[tuple[int, int, str, str]] = field(default_factory=list)
    disputes: list[tuple[int, int, str]] = field(default_factory=list)
    fact_terms: list[tuple[str, int, int]] = field(default_factory=list)
    fact_words: list[tuple[str, str, int]] = field(default_factory=list)
    search: list[tuple[int, str, str, str]] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)


def swap(store: Store, fingerprint: str, tables: Tables) -> None:
    plain: dict[str, Sequence[Sequence[Any]]] = {
        **{name: rows for name, rows in vars(tables).items() if name != "search"},
        "facts": [
            (*fact[:3], json.dumps(fact.scope), json.dumps(fact.quotes), fact.reason) for fact in tables.facts
        ],
        "fact_index": [(fingerprint, time.time(), len(tables.mentions))],
    }
    with store.write() as db:
        for name, rows in plain.items():
            db.conn.execute(f"DELETE FROM {name}")
            if rows:
                db.conn.executemany(f"INSERT INTO {name} VALUES ({_marks(rows[0])})", rows)
        db.conn.execute("INSERT INTO mention_search (mention_search) VALUES ('delete-all')")
        db.conn.executemany(
            "INSERT INTO mention_search (rowid, confirmed, unconfirmed, context) VALUES (?, ?, ?, ?)",
            tables.search,
        )


@contextmanager
def one_index(store: Store) -> Iterator[None]:
    """Reads inside see one index, even if a crawl swaps in the next meanwhile."""
    store.rows("BEGIN")
    try:
        yield
    finally:
        store.db.conn.rollback()


def fingerprint(store: Store) -> str | None:
    row = store.row("SELECT fingerprint FROM fact_index")
    return row[0] if row else None


def size(store: Store) -> int:
    row = store.row("SELECT mentions FROM fact_index")
    return row[0] if row else 0


def pages(store: Store) -> list[IndexedPage]:
    return [IndexedPage(*row) for row in store.rows("SELECT * FROM fact_pages")]


def page(store: Store, url: str) -> IndexedPage | None:
    row = store.row("SELECT * FROM fact_pages WHERE url = ?", [url])
    return IndexedPage(*row) if row else None


def listed(store: Store, status: str) -> list[Fact]:
    rows = store.rows("SELECT * FROM facts WHERE status = ? ORDER BY rowid", [status])
    return [Fact(r[0], r[1], r[2], json.loads(r[3]), json.loads(r[4]), r[5]) for r in rows]


def confirmed_texts(store: Store) -> set[str]:
    """Every wording that is confirmed, whether or not it heads a listed fact."""
    rows = store.rows(
        "SELECT text FROM mentions WHERE id IN (SELECT claim_id FROM confirmations)"
        " AND id NOT IN (SELECT mention_id FROM disputes)"
    )
    return {row[0] for row in rows}


def confirmed_ids(store: Store) -> set[int]:
    return {row[0] for row in store.rows("SELECT DISTINCT claim_id FROM confirmations")}


def counts(store: Store) -> dict[str, int]:
    return {row[0]: row[1] for row in store.rows("SELECT status, count(*) FROM facts GROUP BY status")}


def term_counts(store: Store, terms: Iterable[str]) -> dict[str, tuple[int, int]]:
    """In how many mentions, and in how many documents, each known term stands."""
    rows = store.rows(
        "SELECT t.* FROM json_each(?) j JOIN fact_terms t ON term = j.value", [json.dumps(list(terms))]
    )
    return {row[0]: (row[1], row[2]) for row in rows}


def spellings(store: Store, words: Iterable[str]) -> dict[str, tuple[str, int]]:
    """How the documents write each known lower-case word, and how often."""
    rows = store.rows(
        "SELECT w.* FROM json_each(?) j JOIN fact_words w ON word = j.value", [json.dumps(list(words))]
    )
    return {row[0]: (row[1], row[2]) for row in rows}


def having(store: Store, terms: Iterable[str], column: Column) -> set[int]:
    """The mentions that have any of `terms` in that column of the search table."""
    anything = " OR ".join('"{}"'.format(term.replace('"', "")) for term in terms)
    if not anything:
        return set()
    sql = "SELECT json_group_array(rowid) FROM mention_search WHERE mention_search MATCH ?"
    return set(json.loads(store.rows(sql, [f"{column}: ({anything})"])[0][0]))


def mentions(store: Store, ids: Iterable[int]) -> list[tuple[MentionRow, IndexedPage]]:
    sql = (
        "SELECT m.*, p.* FROM json_each(?) j JOIN mentions m ON m.id = j.value JOIN fact_pages p USING (url)"
    )
    return [(MentionRow(*row[:5]), IndexedPage(*row[5:])) for row in store.rows(sql, [json.dumps(list(ids))])]


def confirmations(store: Store, claim_ids: Iterable[int]) -> list[tuple[int, int, str, str]]:
    """Best first for each claim."""
    sql = "SELECT c.* FROM json_each(?) j JOIN confirmations c ON claim_id = j.value ORDER BY c.rowid"
    return [tuple(row) for row in store.rows(sql, [json.dumps(list(claim_ids))])]


def disputes(store: Store, mention_ids: Iterable[int]) -> list[tuple[int, int, str]]:
    sql = "SELECT d.* FROM json_each(?) j JOIN disputes d ON mention_id = j.value ORDER BY d.rowid"
    return [tuple(row) for row in store.rows(sql, [json.dumps(list(mention_ids))])]


def _marks(row: Sequence[Any]) -> str:
    return ", ".join("?" * len(row))


if not TYPE_CHECKING:

    def __getattr__(name):
        # Released names. The store lies below `crawler._moved`, so it cannot use `retired`.
        if name not in ("replace", "events"):
            raise AttributeError(name)
        return getattr(import_module("api._released.fact_events"), name)
