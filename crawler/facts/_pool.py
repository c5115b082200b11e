"""The mentions of the index that is being built: those in the store that stay, and the new ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from heapq import nsmallest
from itertools import combinations
from typing import TYPE_CHECKING

from crawler.facts import _rows
from crawler.facts.mentions import Mention
from store import _indexing, facts
from store.database import Store

if TYPE_CHECKING:
    from crawler.reading._vectors import Vectors

# Each mention meets a bounded number of others, which keeps the cost linear.
_PROBES = 4
_POSTINGS = 5000
_HITS = 400
_LOADED = 100


class Pool:
    """Pages on another subject have a pool of their own."""

    def __init__(
        self, store: Store | None, new: Mapping[int, Mention], gone: set[int], *, aside: bool
    ) -> None:
        """With no store, the new mentions are all that there are."""
        self.new, self.has_older = new, store is not None
        self._store, self._gone, self._aside = store, gone, aside
        self._loaded = dict(new)
        self._postings = cache(self._read_postings)
        self._new_postings: dict[str, list[int]] = defaultdict(list)
        for id, mention in new.items():
            for term in mention.statement.terms:
                self._new_postings[term].append(id)

    def __getitem__(self, id: int) -> Mention:
        if id not in self._loaded and self._store:
            [(row, _)] = facts.mentions(self._store, [id])
            self._loaded[id] = _rows.mention_of(row)
        return self._loaded[id]

    def sharing(self, content: frozenset[str], enough: float) -> Iterator[int]:
        """The mentions with most of these terms first, found by the rarest ones."""
        postings = sorted(((term, self._postings(term)) for term in content), key=lambda p: (len(p[1]), p[0]))
        probes = [ids for _, ids in postings if len(ids) > 1][:_PROBES]
        hits = set().union(*(a & b for a, b in combinations(probes, 2)))
        hits = set(nsmallest(_HITS, hits)) if len(hits) > _HITS else hits
        common = Counter(id for _, ids in postings for id in ids & hits)
        best = nsmallest(_LOADED, ((-count, id) for id, count in common.items() if count >= enough))
        return (id for *_, id in sorted((count, len(self[id].text), id) for count, id in best))

    def vectors(self, new: Iterable[tuple[int, bytes]]) -> "Vectors":
        from crawler.reading._vectors import Vectors

        older = facts.vectors(self._store, aside=self._aside) if self._store else []
        return Vectors([*(row for row in older if row[0] not in self._gone), *new])

    def _read_postings(self, term: str) -> set[int]:
        older = _indexing.with_term(self._store, term, aside=self._aside) if self._store else []
        return set([*older, *self._new_postings.get(term, ())][:_POSTINGS]) - self._gone
