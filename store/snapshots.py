"""Pages, their versions, and the attempts to fetch them."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from store import bodies
from store.database import Store
from store.errors import NotFound

_LARGEST_ID = 2**63 - 1


class Snapshot(NamedTuple):
    """A page's latest good version."""

    page_id: int
    url: str
    source: str
    version_id: int
    body_sha256: str
    last_success_at: float


class Version(NamedTuple):
    id: int
    page_id: int
    url: str
    fetched_at: float
    body_sha256: str
    layout_sha256: str
    raw_sha256: str
    content_type: str
    extractor: str
    suspect: str | None


class NewVersion(NamedTuple):
    """A version that is compressed and ready for `add_version`."""

    url: str
    fetched_at: float
    body: bodies.Packed
    layout: bodies.Packed
    raw: bodies.Packed
    content_type: str
    extractor: str
    suspect: str | None = None


class Page(NamedTuple):
    """A whole row of `pages`. Only the crawler needs this much."""

    id: int
    url: str
    source: str
    version_id: int | None
    suspect_id: int | None
    status: str
    since: float
    last_attempt_at: float
    last_success_at: float | None
    error: str | None
    misses: int
    raw_key: str | None
    etag: str | None
    last_modified: str | None
    links: bytes | None


class PageState(NamedTuple):
    page_id: int
    url: str
    source: str
    state: str  # fresh, suspect, failing, stale or removed
    since: float  # when it entered that state
    last_success_at: float
    last_attempt_at: float
    error: str | None
    last_change_at: float | None
    version_id: int
    suspect_id: int | None  # the version that awaits the operator


class Attempt(NamedTuple):
    at: float
    via: str
    outcome: str
    error: str | None


_SNAPSHOTS = """
    SELECT p.id, p.url, p.source, p.version_id, v.body_sha256, p.last_success_at
    FROM pages p JOIN versions v ON v.id = p.version_id WHERE p.status != 'removed'
"""
_PAGES = f"SELECT {', '.join(Page._fields)} FROM pages"
_VERSIONS = f"SELECT {', '.join(Version._fields)} FROM versions"
_SAVE_PAGE = f"UPDATE pages SET {', '.join(f'{name} = ?' for name in Page._fields[1:])} WHERE id = ?"


def current(store: Store) -> list[Snapshot]:
    return [Snapshot(*row) for row in store.rows(f"{_SNAPSHOTS} ORDER BY p.url")]


def snapshot(store: Store, url: str) -> Snapshot | None:
    row = store.row(f"{_SNAPSHOTS} AND p.url = ?", [url])
    return Snapshot(*row) if row else None


def page(store: Store, url: str) -> Page | None:
    row = store.row(f"{_PAGES} WHERE url = ?", [url])
    return Page(*row) if row else None


def page_by_id(store: Store, page_id: int) -> Page | None:
    row = store.row(f"{_PAGES} WHERE id = ?", [page_id]) if 0 < page_id <= _LARGEST_ID else None
    return Page(*row) if row else None


def page_states(store: Store, now: float, stale_after: float) -> list[PageState]:
    rows = store.rows(
        """
        SELECT id, url, source, iif(stale, 'stale', status), iif(stale, last_success_at + :limit, since),
               last_success_at, last_attempt_at, error,
               (SELECT max(detected_at) FROM changes WHERE page_id = p.id), version_id, suspect_id
        FROM (SELECT *, status != 'removed' AND :now - last_success_at > :limit AS stale FROM pages) p
        WHERE version_id IS NOT NULL ORDER BY url
        """,
        {"now": now, "limit": stale_after},
    )
    return [PageState(*row) for row in rows]


def version(store: Store, version_id: int) -> Version:
    row = store.row(f"{_VERSIONS} WHERE id = ?", [version_id]) if 0 < version_id <= _LARGEST_ID else None
    if row is None:
        raise NotFound(f"There is no version {version_id}.")
    return Version(*row)


def versions(store: Store, page_id: int) -> list[Version]:
    """Oldest first, suspect ones included."""
    rows = store.rows(f"{_VERSIONS} WHERE page_id = ? ORDER BY fetched_at, id", [page_id])
    return [Version(*row) for row in rows]


def good_versions(store: Store, *, latest_only: bool = False) -> Iterator[Version]:
    latest = "AND id IN (SELECT version_id FROM pages WHERE status != 'removed')" if latest_only else ""
    last = 0
    while rows := store.rows(
        f"{_VERSIONS} WHERE suspect IS NULL AND id > ? {latest} ORDER BY id LIMIT 1000", [last]
    ):
        yield from (Version(*row) for row in rows)
        last = rows[-1]["id"]


def read_by(store: Store, extractor: str) -> list[Version]:
    """The latest good versions that this extractor made."""
    latest = "SELECT version_id FROM pages WHERE status != 'removed'"
    return [
        Version(*row)
        for row in store.rows(f"{_VERSIONS} WHERE extractor = ? AND id IN ({latest})", [extractor])
    ]


def text_parts(store: Store, version_id: int) -> tuple[str, str]:
    """The body and the layout."""
    found = version(store, version_id)
    layout = bodies.read(store, "layouts", found.layout_sha256) or b""
    return bodies.body(store, found.body_sha256) or "", layout.decode()


def raw(store: Store, of: Version) -> bytes:
    return bodies.read(store, "raws", of.raw_sha256) or b""


def attempts(store: Store, page_id: int, limit: int = 50) -> list[Attempt]:
    """Newest first."""
    rows = store.rows(
        "SELECT at, via, outcome, error FROM attempts WHERE page_id = ? ORDER BY id DESC LIMIT ?",
        [page_id, limit],
    )
    return [Attempt(*row) for row in rows]


def times_held(store: Store, held: Version) -> int:
    """The crawls that have found its page suspect since this version was fetched."""
    sql = "SELECT count(*) FROM attempts WHERE page_id = ? AND at >= ?"
    sql += " AND via = 'crawl' AND outcome = 'suspect'"
    return int(store.rows(sql, [held.page_id, held.fetched_at])[0][0])


def held_bodies(store: Store, source: str, like: str) -> list[tuple[str, str]]:
    """A few of a source's held bodies, `like` first, each with the good one that it would replace."""
    rows = store.rows(
        """
        SELECT DISTINCT held.body_sha256, good.body_sha256 FROM pages p
        JOIN versions held ON held.id = p.suspect_id JOIN versions good ON good.id = p.version_id
        WHERE p.source = ? AND p.suspect_id IS NOT NULL AND p.status != 'removed'
        ORDER BY held.body_sha256 != ?, held.id DESC LIMIT 12
        """,
        [source, like],
    )
    return [(held, good) for held, good in rows]


def pack_links(links: Iterable[str]) -> bytes:
    return zlib.compress("\n".join(links).encode(), 1)


def unpack_links(packed: bytes | None) -> list[str]:
    return zlib.decompress(packed).decode().splitlines() if packed else []


def add_page(store: Store, url: str, source: str, at: float) -> Page:
    with store.write() as db:
        added = db.conn.execute(
            "INSERT INTO pages (url, source, status, since, last_attempt_at) VALUES (?, ?, 'suspect', ?, ?)"
            f" RETURNING {', '.join(Page._fields)}",
            [url, source, at, at],
        )
        return Page(*added.fetchall()[0])


def save_page(store: Store, changed: Page) -> None:
    with store.write() as db:
        db.conn.execute(_SAVE_PAGE, [*changed[1:], changed.id])


def add_version(store: Store, page_id: int, new: NewVersion) -> int:
    with store.write() as db:
        hashes = [bodies.put(store, part) for part in (new.body, new.layout, new.raw)]
        added = db.conn.execute(
            f"INSERT INTO versions ({', '.join(Version._fields[1:])}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [page_id, new.url, new.fetched_at, *hashes, new.content_type, new.extractor, new.suspect],
        )
        return int(added.lastrowid or 0)


def clear_suspicion(store: Store, version_id: int) -> None:
    with store.write() as db:
        db.conn.execute("UPDATE versions SET suspect = NULL WHERE id = ?", [version_id])


def add_attempt(store: Store, page_id: int, attempt: Attempt) -> None:
    with store.write() as db:
        db.conn.execute(
            "INSERT INTO attempts (page_id, at, via, outcome, error) VALUES (?, ?, ?, ?, ?)",
            [page_id, *attempt],
        )


def prune(store: Store, before: float) -> int:
    """Forget the attempts made before a time, and say how many. Versions and bodies stay for good."""
    with store.write() as db:
        db.conn.execute("DELETE FROM holds WHERE until < ?", [before])
        return int(db.conn.execute("DELETE FROM attempts WHERE at < ?", [before]).rowcount)
