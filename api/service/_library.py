"""The stored pages, to search and to read. None of this is verified, and nothing is fetched."""

import json

from pydantic import BaseModel, Field

from api.briefs.routing import MAX_LENGTH
from crawler.pages.finding import stored_text
from crawler.reading.statement import read
from store import _passages, reviews, snapshots
from store.clock import iso
from store.database import Store
from store.errors import NotFound, SecondsourceError

PAGE_CHARACTERS = 20_000


class Passage(BaseModel):
    url: str
    text: str
    scope: dict[str, str] = Field(description="The version, scheme or network that it is about.")


class Passages(BaseModel):
    passages: list[Passage]


class StoredPage(BaseModel):
    url: str
    title: str
    fetched_at: str
    body_sha256: str
    length: int
    text: str = Field(description="The body, with a line break for the space between two blocks.")
    next_offset: int | None


class Change(BaseModel):
    """What happened to the page. What the operator made of it is not for everyone."""

    id: int
    url: str
    kind: str
    weight: str
    reason: str
    detected_at: str


class Changes(BaseModel):
    changes: list[Change]


def search(store: Store, words: str, limit: int) -> Passages:
    if not words.strip() or len(words) > MAX_LENGTH:
        raise SecondsourceError("invalid_q", f"Search for 1 to {MAX_LENGTH} characters.")
    hits = _passages.search(store, read(words).terms, limit)
    return Passages(passages=[Passage(url=h.url, text=h.text, scope=json.loads(h.scope)) for h in hits])


def page(store: Store, url: str, offset: int) -> StoredPage:
    found = snapshots.snapshot(store, url.strip().partition("#")[0]) if url.isprintable() else None
    if found is None:
        raise NotFound("No current page has this address. Search results and briefs give addresses.")
    text, end = stored_text(store, found.version_id), offset + PAGE_CHARACTERS
    lines = "\n".join(text.body[block.start : block.end] for block in text.blocks)
    return StoredPage(
        url=found.url,
        title=text.title,
        fetched_at=iso(found.last_success_at),
        body_sha256=found.body_sha256,
        length=len(lines),
        text=lines[offset:end],
        next_offset=end if end < len(lines) else None,
    )


def changes(store: Store, weight: str | None, before: int | None, limit: int) -> Changes:
    found = [
        entry.change for entry in reviews.queue(store, reviews.Choice(weight=weight, before=before), limit)
    ]
    return Changes(changes=[Change(**{**c._asdict(), "detected_at": iso(c.detected_at)}) for c in found])
