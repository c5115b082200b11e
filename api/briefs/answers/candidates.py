"""The passages that may bear on a question, each with the passages that confirm it."""

import json
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from api.briefs.answers.question_words import RELATED
from api.briefs.model import Tier
from crawler.reading import scope
from crawler.reading.scope import Scope
from crawler.reading.statement import near_pairs
from store import facts
from store.database import Store

# How much of a question's word a passage accounts for when a heading has it, or it has only a related word.
HEADING_SHARE = 0.8
RELATED_SHARE = 0.8

_BATCH = 15
_TERMS_KEPT = 4000
_CANDIDATES_KEPT = 4000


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
    line: str  # its content in order
    values: dict[str, str]
    stands_alone: bool
    offset: int
    page: facts.IndexedPage

    @cached_property
    def pairs(self) -> frozenset[frozenset[str]]:
        """Its terms that stand near each other."""
        return near_pairs(self.line.split(), 2)

    @cached_property
    def scope_names(self) -> frozenset[str]:
        return scope.terms(self.scope).union(map(initials, self.scope.get("extension", ())))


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


class Index:
    """One build of the fact index. It never changes, so what was read from it is kept, within bounds."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._presence = lru_cache(maxsize=_TERMS_KEPT)(self._read_presence)
        self._candidates: dict[int, Candidate] = {}

    def ranked(self, weights: Mapping[str, float], *, confirmed: bool, limit: int) -> Iterator[Candidate]:
        """Those that have most of the terms come first. A confirmed passage has its seconds' terms too."""
        scores: dict[int, float] = {}
        score = scores.get
        for term in sorted(weights):
            for share, ids in self._presence(term, confirmed):
                gain = share * weights[term]
                for id in ids:
                    scores[id] = score(id, 0.0) + gain
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
        for start in range(0, len(best), _BATCH):
            yield from self._load(best[start : start + _BATCH])

    def _read_presence(self, term: str, confirmed: bool) -> list[tuple[float, "array[int]"]]:
        """The mentions that have a term, by how much of it they account for."""
        column: facts.Column = "confirmed" if confirmed else "unconfirmed"
        found, seen = [], set[int]()
        for share, terms, in_context in (
            (1, [term], False),
            (RELATED_SHARE, RELATED.get(term, ()), False),
            (HEADING_SHARE, [term], True),
            (HEADING_SHARE * RELATED_SHARE, RELATED.get(term, ()), True),
        ):
            ids = facts.having(self.store, terms, "context" if in_context else column) - seen
            ids = ids & self._confirmed if confirmed else ids - self._confirmed
            found.append((share, array("I", sorted(ids))))
            seen |= ids
        return found

    @cached_property
    def _confirmed(self) -> set[int]:
        return facts.confirmed_ids(self.store)

    def _load(self, ids: list[int]) -> list[Candidate]:
        if len(self._candidates) > _CANDIDATES_KEPT:
            self._candidates.clear()
        if new := [id for id in ids if id not in self._candidates]:
            self._candidates |= _read(self.store, new)
        return [self._candidates[id] for id in ids]


@lru_cache(maxsize=1)
def index_of(store: Store, fingerprint: str | None) -> Index:
    return Index(store)


def initials(name: str) -> str:
    return "".join(word[:1] for word in name.split("-"))


def _read(store: Store, ids: list[int]) -> dict[int, Candidate]:
    links, disputes = facts.confirmations(store, ids), facts.disputes(store, ids)
    rows = facts.mentions(store, {*ids, *(link[1] for link in links), *(dispute[1] for dispute in disputes)})
    mentions = {row.id: _indexed(row, page) for row, page in rows}
    found = {id: Candidate(mentions[id]) for id in ids}
    for claim, second, tier, where in links:
        named: Tier = "official" if tier == "official" else "publisher-confirmed"
        found[claim].seconds.append(Second(mentions[second], named, _scope(where)))
    for id, rival, reason in disputes:
        found[id].rival, found[id].dispute = mentions[rival], reason
    return found


@lru_cache(maxsize=_CANDIDATES_KEPT)  # one copy, however many claims and builds have it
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
        line=line,
        values=values,
        stands_alone=stands_alone,
        offset=offset,
        page=page,
        **{name: frozenset(terms.split()) for name, terms in sets.items()},
    )


@lru_cache(maxsize=1000)
def _scope(stored: str) -> Scope:
    return scope.parse(json.loads(stored))
