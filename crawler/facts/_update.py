"""Bring the stored index up to a plan. The slow reading comes first, and holds no lock."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import count

from crawler.facts import _listing, _rows
from crawler.facts._links import Linker
from crawler.facts._plan import Plan, Survey
from crawler.facts._pool import Pool
from crawler.facts.mentions import Mention
from crawler.reading.models import Models
from store import _indexing, facts
from store._indexing import PageRow, Update
from store.database import Store
from store.facts import IndexedPage, MentionRow


def prepare(
    store: Store, plan: Plan, known: Mapping[str, Survey], pages: list[IndexedPage], models: Models | None
) -> Update:
    """With nothing `known`, the update replaces the whole index."""
    update = Update([_page_row(plan, page) for page in pages], is_whole=not known)
    new = _compare(store, plan, known, update)
    bereft = _bereft(store, plan, update)
    update.relinked = set(bereft)
    for aside in (False, True):
        own = {id: mention for id, mention in new.items() if (mention.url in plan.aside) == aside}
        pool = Pool(store if known else None, own, update.gone, aside=aside)
        found = Linker(plan, pool, models).link(
            id for id, url in bereft.items() if (url in plan.aside) == aside
        )
        update.links += found.links
        update.vectors += found.vectors
        update.conflicts += [(*ids, reason) for ids, reason in found.conflicts.items()]
    return update


def commit(store: Store, update: Update, fingerprint: str, basis: str) -> None:
    @cache
    def mention(id: int) -> Mention:
        return _rows.mention_of(facts.mentions(store, [id])[0][0])

    with store.write():
        _indexing.apply(store, update)
        conflicts = _indexing.conflicts(store)
        links = _indexing.links_of(store, {id for a, b, _ in conflicts for id in (a, b)})
        _indexing.set_disputes(
            store, [(id, *why) for id, why in _listing.disputes(conflicts, links, mention).items()]
        )
        listed = [
            *_listing.confirmed(_indexing.undisputed_links(store)),
            *_listing.conflicting(conflicts, mention),
        ]
        _indexing.conclude(store, fingerprint, basis, listed)


def _page_row(plan: Plan, page: IndexedPage) -> PageRow:
    if (survey := plan.surveys.get(page.url)) is None:
        return PageRow(page)
    return PageRow(page, json.dumps(vars(survey)), survey.document, page.url in plan.aside)


def _compare(store: Store, plan: Plan, known: Mapping[str, Survey], update: Update) -> dict[int, Mention]:
    """The new mentions. One that reads as it did keeps its id, and with it its links and vector."""
    ids, new = count(_indexing.last_id(store) + 1 if known else 1), {}
    for url in known.keys() - plan.surveys.keys():
        update.gone.update(row.id for row in _indexing.of_page(store, url))
    for url, mentions in plan.read.items():
        stored = _indexing.of_page(store, url) if url in known else []
        update.gone.update(row.id for row in stored)
        kept: dict[str, list[MentionRow]] = defaultdict(list)
        for row in stored if stored and known[url].standing == plan.surveys[url].standing else ():
            kept[_rows.identity(row)].append(row)
        for mention in mentions:
            row = _rows.row_of(0, mention)
            if same := kept and kept.get(_rows.identity(row)):
                update.shifted.append(row._replace(id=same.pop(0).id))
            else:
                update.added.append(row._replace(id=next(ids)))
                new[update.added[-1].id] = mention
    update.gone -= {row.id for row in update.shifted}
    return new


def _bereft(store: Store, plan: Plan, update: Update) -> dict[int, str]:
    """The claims that stay but lose a second: it is gone, or its page has become a copy of theirs."""
    links = _indexing.links_of(store, [*update.gone, *(row.id for row in update.shifted)])
    links = [link for link in links if link.claim_id not in update.gone]
    urls = {row.id: row.url for row, _ in facts.mentions(store, {id for link in links for id in link[:2]})}
    return {
        claim: urls[claim]
        for claim, second, *_ in links
        if second in update.gone or not plan.different(urls[claim], urls[second])
    }
