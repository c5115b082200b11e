"""The passages that may bear on a question, each with the passages that confirm it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from api.briefs.model import Tier
from crawler.facts import scope
from crawler.facts.scope import Scope
from crawler.facts.statement import near_pairs
from store import facts
from store.database import Store


@dataclass(frozen=True, eq=False)
class Indexed:
    """A mention, as the index keeps it."""

    id: int
    url: str
    text: str
    scope: Scope
    terms: frozenset[str]
    content: frozenset[str]
    agent: frozenset[str]
    key: frozenset[str]
    context: frozenset[str]
    nearby: frozenset[str]
    mechanisms: frozenset[str]
    pairs: frozenset[frozenset[str]]  # its terms that stand near each other
    values: dict[str, str]
    stands_alone: bool
    offset: int
    page: facts.IndexedPage


class Second(NamedTuple):
    mention: Indexed
    tier: Tier
    scope: Scope  # where both passages apply


@dataclass(eq=False)
class Candidate:
    mention: Indexed
    seconds: list[Second] = field(default_factory=list)  # best first
    rival: Indexed | None = None  # a passage that conflicts with it
    dispute: str = ""


def find(store: Store, terms: Iterable[str], *, confirmed: int, unconfirmed: int) -> list[Candidate]:
    """Up to so many of each sort. A confirmed passage is found by the words of its seconds too."""
    wanted = set(terms)
    ids = facts.search(store, wanted, confirmed=True, limit=confirmed)
    links = facts.confirmations(store, ids)
    if unconfirmed:
        ids += facts.search(store, wanted, confirmed=False, limit=unconfirmed)
    disputes = facts.disputes(store, ids)
    rows = facts.mentions(store, {*ids, *(link[1] for link in links), *(dispute[1] for dispute in disputes)})
    mentions = {row.id: _indexed(row, page) for row, page in rows}
    found = {id: Candidate(mentions[id]) for id in ids}
    for claim, second, tier, where in links:
        named: Tier = "official" if tier == "official" else "publisher-confirmed"
        found[claim].seconds.append(Second(mentions[second], named, _scope(where)))
    for id, rival, reason in disputes:
        found[id].rival, found[id].dispute = mentions[rival], reason
    return list(found.values())


@lru_cache(maxsize=4000)
def _indexed(row: facts.MentionRow, page: facts.IndexedPage) -> Indexed:
    *joined, line, values, stands_alone, offset = json.loads(row.reading)
    sets = dict(
        zip(("terms", "content", "agent", "key", "context", "nearby", "mechanisms"), joined, strict=True)
    )
    return Indexed(
        id=row.id,
        url=row.url,
        text=row.text,
        scope=_scope(row.scope),
        pairs=near_pairs(line.split(), 2),
        values=values,
        stands_alone=stands_alone,
        offset=offset,
        page=page,
        **{name: frozenset(terms.split()) for name, terms in sets.items()},
    )


@lru_cache(maxsize=1000)
def _scope(stored: str) -> Scope:
    return scope.parse(json.loads(stored))
