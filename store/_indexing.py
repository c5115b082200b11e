"""Change the fact index in place: only the mentions that came or went, and their links."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from store.database import Store
from store.facts import Fact, IndexedPage, Link, MentionRow

WORD = re.compile(r"[A-Za-z]\w*(?:-\w+)*")
_AMONG = "IN (SELECT value FROM json_each(?))"


class PageRow(NamedTuple):
    page: IndexedPage
    survey: str | None = None
    document: str | None = None
    aside: bool = False


@dataclass
class Update:
    pages: list[PageRow]  # all of them
    is_whole: bool = False  # nothing stored is kept
    gone: set[int] = field(default_factory=set)
    added: list[MentionRow] = field(default_factory=list)
    shifted: list[MentionRow] = field(default_factory=list)  # the same mentions, at other offsets
    vectors: list[tuple[int, bytes]] = field(default_factory=list)
    relinked: set[int] = field(default_factory=set)  # claims whose links are all replaced
    links: list[Link] = field(default_factory=list)
    conflicts: list[tuple[int, int, str]] = field(default_factory=list)


def apply(store: Store, update: Update) -> None:
    gone = json.dumps(list(update.gone))
    with store.write() as db:
        run, run_many = db.conn.execute, db.conn.executemany
        if update.is_whole:
            for table in (
                "mentions",
                "mention_vectors",
                "mention_conflicts",
                "confirmations",
                "fact_spellings",
            ):
                run(f"DELETE FROM {table}")
            for table in ("mention_search", "aside_search"):
                run(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        _search(store, gone, -1)
        run(f"DELETE FROM mentions WHERE id {_AMONG}", [gone])
        run(f"DELETE FROM mention_vectors WHERE id {_AMONG}", [gone])
        run(f"DELETE FROM mention_conflicts WHERE first_id {_AMONG} OR second_id {_AMONG}", [gone, gone])
        run(
            f"DELETE FROM confirmations WHERE claim_id {_AMONG}",
            [json.dumps([*update.gone, *update.relinked])],
        )
        run(f"DELETE FROM confirmations WHERE second_id {_AMONG}", [gone])
        run("DELETE FROM fact_pages")
        run_many(
            "INSERT INTO fact_pages VALUES (?, ?, ?, ?, ?, ?, ?)", [(*p.page, *p[1:]) for p in update.pages]
        )
        run_many("INSERT OR REPLACE INTO mentions VALUES (?, ?, ?, ?, ?)", [*update.added, *update.shifted])
        run_many("INSERT INTO mention_vectors VALUES (?, ?)", update.vectors)
        run_many("INSERT INTO confirmations VALUES (?, ?, ?, ?, ?, ?)", update.links)
        run_many("INSERT INTO mention_conflicts VALUES (?, ?, ?)", update.conflicts)
        _search(store, json.dumps([row.id for row in update.added]), 1)


def set_disputes(store: Store, disputes: Sequence[tuple[int, int, str]]) -> None:
    with store.write() as db:
        db.conn.execute("DELETE FROM disputes")
        db.conn.executemany("INSERT INTO disputes VALUES (?, ?, ?)", disputes)


def conclude(store: Store, fingerprint: str, basis: str, facts: Sequence[Fact]) -> None:
    rows = [(*fact[:3], json.dumps(fact.scope), json.dumps(fact.quotes), fact.reason) for fact in facts]
    with store.write() as db:
        db.conn.execute("DELETE FROM facts")
        db.conn.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", rows)
        db.conn.execute("DELETE FROM fact_index")
        db.conn.execute(
            "INSERT INTO fact_index SELECT ?, ?, count(*), ? FROM mentions JOIN fact_pages USING (url)"
            " WHERE NOT aside",
            [fingerprint, time.time(), basis],
        )


def surveys(store: Store) -> dict[str, str]:
    return dict(map(tuple, store.rows("SELECT url, survey FROM fact_pages WHERE survey IS NOT NULL")))


def of_page(store: Store, url: str) -> list[MentionRow]:
    return [MentionRow(*row) for row in store.rows("SELECT * FROM mentions WHERE url = ? ORDER BY id", [url])]


def last_id(store: Store) -> int:
    return int(store.rows("SELECT coalesce(max(id), 0) FROM mentions")[0][0])


def with_term(store: Store, term: str, *, aside: bool) -> list[int]:
    table = "aside_search" if aside else "mention_search"
    sql = f"SELECT json_group_array(rowid) FROM {table} WHERE {table} MATCH ?"
    ids: list[int] = json.loads(store.rows(sql, ['own: "{}"'.format(term.replace('"', ""))])[0][0])
    return ids


def links_of(store: Store, ids: Iterable[int]) -> list[Link]:
    """Those in which any of these mentions is the claim or the second."""
    among = json.dumps(list(ids))
    sql = f"SELECT * FROM confirmations WHERE claim_id {_AMONG} OR second_id {_AMONG} ORDER BY rowid"
    return [Link(*row) for row in store.rows(sql, [among, among])]


def undisputed_links(store: Store) -> list[tuple[Link, dict[str, str], dict[str, str]]]:
    """Each with the quotes of its claim and of its second."""
    rows = store.rows(
        "SELECT c.*, a.text, a.url, b.text, b.url FROM confirmations c"
        " JOIN mentions a ON a.id = claim_id JOIN mentions b ON b.id = second_id"
        " WHERE claim_id NOT IN (SELECT mention_id FROM disputes) ORDER BY c.rowid"
    )
    return [(Link(*r[:6]), {"quote": r[6], "url": r[7]}, {"quote": r[8], "url": r[9]}) for r in rows]


def conflicts(store: Store) -> list[tuple[int, int, str]]:
    return [tuple(row) for row in store.rows("SELECT DISTINCT * FROM mention_conflicts ORDER BY 1, 2")]


def _search(store: Store, ids: str, sign: int) -> None:
    """Add these mentions' terms and spellings, or with a sign of -1 take them away."""
    run = store.db.conn.execute
    for aside, table in enumerate(("mention_search", "aside_search")):
        command, value = (f"{table}, ", "'delete', ") if sign < 0 else ("", "")
        run(
            f"INSERT INTO {table} ({command}rowid, own, context)"
            f" SELECT {value}id, own, context FROM mention_terms WHERE id {_AMONG} AND aside = ?",
            [ids, aside],
        )
    texts = run(
        f"SELECT text FROM mentions JOIN fact_pages USING (url) WHERE id {_AMONG} AND NOT aside", [ids]
    )
    uses = Counter(word for (text,) in texts for word in WORD.findall(text))
    store.db.conn.executemany(
        "INSERT INTO fact_spellings VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
        [(word.lower(), word, sign * count) for word, count in uses.items()],
    )
    run("DELETE FROM fact_spellings WHERE uses <= 0")
