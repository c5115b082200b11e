"""The fact index as tables that were replaced whole, with its events kept by a page's address and body."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from store import _indexing, changes, facts
from store.database import Store
from store.facts import Fact


@dataclass
class Tables:
    """The store derives `fact_terms`, `fact_words` and `search` from the mentions."""

    fact_pages: list[facts.IndexedPage] = field(default_factory=list)
    mentions: list[facts.MentionRow] = field(default_factory=list)
    confirmations: list[tuple[int, int, str, str]] = field(default_factory=list)
    disputes: list[tuple[int, int, str]] = field(default_factory=list)
    fact_terms: list[tuple[str, int, int]] = field(default_factory=list)
    fact_words: list[tuple[str, str, int]] = field(default_factory=list)
    search: list[tuple[int, str, str, str]] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)


def confirmations(store: Store, claim_ids: Iterable[int]) -> list[tuple[int, int, str, str]]:
    return [link[:4] for link in facts.links(store, claim_ids)]


def replace(
    store: Store,
    fingerprint: str,
    tables: Tables,
    changed: Mapping[str, str],
    events: Sequence[tuple[str, str, str, str]],
) -> None:
    with store.write():
        pages = [_indexing.PageRow(page) for page in tables.fact_pages]
        links = [facts.Link(*row) for row in tables.confirmations]
        _indexing.apply(store, _indexing.Update(pages, is_whole=True, added=tables.mentions, links=links))
        _indexing.set_disputes(store, tables.disputes)
        _indexing.conclude(store, fingerprint, "{}", tables.facts)
        ids = {url: found for url, body in changed.items() if (found := changes.leading_to(store, url, body))}
        laid = [changes.Event(ids[url], effect, text) for url, _, effect, text in events if url in ids]
        changes.mark_indexed(store, dict.fromkeys(ids.values(), False), laid)


def events(store: Store, url: str, body_sha256: str) -> list[tuple[str, str]]:
    found = changes.events(store, [changes.leading_to(store, url, body_sha256) or 0])
    return [(event.effect, event.text) for event in found]
