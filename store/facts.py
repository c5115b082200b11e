"""Read the fact index."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from store.database import Store

# A mention's own terms are in one of the first two. A confirmed one has its seconds' terms too.
Column = Literal["confirmed", "unconfirmed", "context"]
_PAGE = "url, version_id, body_sha256, originals"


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


class Link(NamedTuple):
    """A second mention confirms a claim."""

    claim_id: int
    second_id: int
    tier: str
    scope: str  # JSON: where both apply
    text: str | None = None  # the claim as shown; None is the whole passage
    chance: float | None = None  # that both passages state it; None where no model read them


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


def basis(store: Store) -> str:
    """JSON: the rules and models that built the index."""
    row = store.row("SELECT basis FROM fact_index")
    return row[0] if row else "{}"


def size(store: Store) -> int:
    """How many mentions a question is searched in."""
    row = store.row("SELECT mentions FROM fact_index")
    return row[0] if row else 0


def pages(store: Store) -> list[IndexedPage]:
    return [IndexedPage(*row) for row in store.rows(f"SELECT {_PAGE} FROM fact_pages")]


def page(store: Store, url: str) -> IndexedPage | None:
    row = store.row(f"SELECT {_PAGE} FROM fact_pages WHERE url = ?", [url])
    return IndexedPage(*row) if row else None


def copies(store: Store, url: str) -> list[str]:
    """The pages that are declared to copy this one."""
    sql = "SELECT url FROM fact_pages WHERE instr(' ' || originals || ' ', ' ' || ? || ' ') ORDER BY url"
    return [row[0] for row in store.rows(sql, [url])]


def page_scopes(store: Store) -> list[dict[str, str]]:
    sql = "SELECT json_extract(survey, '$.scope') FROM fact_pages WHERE survey NOT NULL AND NOT aside"
    return [json.loads(row[0]) for row in store.rows(sql)]


def listed(store: Store, status: str) -> list[Fact]:
    rows = store.rows("SELECT * FROM facts WHERE status = ? ORDER BY rowid", [status])
    return [Fact(r[0], r[1], r[2], json.loads(r[3]), json.loads(r[4]), r[5]) for r in rows]


def confirmed_texts(store: Store) -> set[str]:
    """Every wording that is confirmed, whether or not it heads a listed fact."""
    rows = store.rows(
        "SELECT coalesce(c.text, m.text) FROM confirmations c JOIN mentions m ON m.id = claim_id"
        " WHERE claim_id NOT IN (SELECT mention_id FROM disputes)"
    )
    return {row[0] for row in rows}


def confirmed_ids(store: Store) -> set[int]:
    return {row[0] for row in store.rows("SELECT DISTINCT claim_id FROM confirmations")}


def linked_ids(store: Store) -> list[tuple[int, int]]:
    return [(row[0], row[1]) for row in store.rows("SELECT DISTINCT claim_id, second_id FROM confirmations")]


def counts(store: Store) -> dict[str, int]:
    return {row[0]: row[1] for row in store.rows("SELECT status, count(*) FROM facts GROUP BY status")}


def term_counts(store: Store, terms: Iterable[str]) -> dict[str, tuple[int, int]]:
    """In how many mentions, and in how many documents, each known term stands."""
    sql = (
        "SELECT sum(instr(' ' || json_extract(reading, '$[0]') || ' ', ' ' || ?1 || ' ') > 0),"
        " count(DISTINCT coalesce(document, url)) FROM mention_search"
        " JOIN mentions m ON m.id = mention_search.rowid JOIN fact_pages USING (url)"
        " WHERE mention_search MATCH ?2"
    )
    found = {term: store.rows(sql, [term, _anything([term])])[0] for term in terms}
    return {term: (row[0], row[1]) for term, row in found.items() if row[1]}


def spellings(store: Store, words: Iterable[str]) -> dict[str, tuple[str, int]]:
    """How the documents write each known lower-case word, and how often."""
    sql = (
        "SELECT word, spelling, max(uses) FROM json_each(?) j"
        " JOIN fact_spellings ON word = j.value GROUP BY word"
    )
    return {row[0]: (row[1], row[2]) for row in store.rows(sql, [json.dumps(list(set(words)))])}


def having(store: Store, terms: Iterable[str], column: Column) -> set[int]:
    """The mentions that have any of `terms` in that column."""
    if not (anything := _anything(terms)):
        return set()
    found = "SELECT rowid AS id FROM mention_search WHERE mention_search MATCH ?1"
    sql = {
        "context": found,
        "unconfirmed": f"{found} EXCEPT SELECT claim_id FROM confirmations",
        "confirmed": "SELECT claim_id AS id FROM confirmations"
        f" WHERE claim_id IN ({found}) OR second_id IN ({found})",
    }[column]
    query = f"{'context' if column == 'context' else 'own'}: ({anything})"
    return set(json.loads(store.rows(f"SELECT json_group_array(id) FROM ({sql})", [query])[0][0]))


def vectors(store: Store, *, aside: bool = False) -> list[tuple[int, bytes]]:
    sql = (
        "SELECT v.* FROM mention_vectors v JOIN mentions USING (id)"
        " JOIN fact_pages USING (url) WHERE aside = ?"
    )
    return [(row[0], row[1]) for row in store.rows(sql, [aside])]


def mentions(store: Store, ids: Iterable[int]) -> list[tuple[MentionRow, IndexedPage]]:
    sql = (
        f"SELECT m.*, {_PAGE} FROM json_each(?) j"
        " JOIN mentions m ON m.id = j.value JOIN fact_pages USING (url)"
    )
    return [(MentionRow(*row[:5]), IndexedPage(*row[5:])) for row in store.rows(sql, [json.dumps(list(ids))])]


def confirmed_on(store: Store, url: str) -> list[int]:
    sql = "SELECT id FROM mentions WHERE url = ? AND id IN (SELECT claim_id FROM confirmations)"
    return [row[0] for row in store.rows(sql, [url])]


def links(store: Store, claim_ids: Iterable[int]) -> list[Link]:
    """Best first for each claim."""
    sql = "SELECT c.* FROM json_each(?) j JOIN confirmations c ON claim_id = j.value ORDER BY c.rowid"
    return [Link(*row) for row in store.rows(sql, [json.dumps(list(claim_ids))])]


def disputes(store: Store, mention_ids: Iterable[int]) -> list[tuple[int, int, str]]:
    sql = "SELECT d.* FROM json_each(?) j JOIN disputes d ON mention_id = j.value ORDER BY d.rowid"
    return [tuple(row) for row in store.rows(sql, [json.dumps(list(mention_ids))])]


def _anything(terms: Iterable[str]) -> str:
    return " OR ".join('"{}"'.format(term.replace('"', "")) for term in terms)


if not TYPE_CHECKING:

    def __getattr__(name):
        # Released names. The store lies below `crawler._moved`, so it cannot use `retired`.
        if name not in ("Tables", "confirmations", "events", "replace"):
            raise AttributeError(name)
        return getattr(import_module("api._released.fact_tables"), name)
