"""The fact index as it was built: whole, in memory, by rules alone."""

import json
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from api._released.fact_tables import Tables
from crawler.facts import _listing, _rows
from crawler.facts._links import Linker
from crawler.facts._plan import Plan
from crawler.facts._pool import Pool
from crawler.facts.confirm import Confirmation
from crawler.facts.mentions import Mention
from crawler.pages.settings import Source
from crawler.reading import scope
from crawler.text.model import Text
from store.facts import Link


@dataclass(frozen=True, eq=False)
class Page:
    url: str
    source: Source
    document: str
    runs: "array[int]"


class Library:
    def __init__(
        self, listed: Sequence[tuple[str, Source]], text_of: Callable[[str], Text], sources: Sequence[Source]
    ) -> None:
        plan = self._plan = Plan([(url, source, 0) for url, source in listed], text_of, sources, {})
        self.pages = {
            url: Page(url, plan.sources[url], survey.document, plan.likeness(url).runs)
            for url, survey in plan.surveys.items()
        }
        self.mentions = [mention for found in plan.read.values() for mention in found]
        self.originals = plan.originals

    def different(self, a: Mention, b: Mention) -> bool:
        return self._plan.different(a.url, b.url)


@dataclass
class Links:
    seconds: dict[int, list[tuple[int, Confirmation]]] = field(default_factory=dict)
    conflicts: dict[tuple[int, int], str] = field(default_factory=dict)
    disputes: dict[int, tuple[int, str]] = field(default_factory=dict)


def link(library: Library) -> Links:
    found = Linker(
        library._plan, Pool(None, dict(enumerate(library.mentions)), set(), aside=False), None
    ).link()
    links = Links(conflicts=found.conflicts)
    links.disputes = _listing.disputes(_conflicts(links), found.links, library.mentions.__getitem__)
    for each in found.links:
        links.seconds.setdefault(each.claim_id, []).append((each.second_id, _confirmation(each)))
    return links


def groups(library: Library, links: Links) -> Iterator[tuple[int, list[int], Confirmation]]:
    for members in _listing.groups(
        each for each in _flat(library, links) if each.claim_id not in links.disputes
    ):
        yield members[0].claim_id, [each.second_id for each in members], _confirmation(members[0])


def tabulate(library: Library) -> Tables:
    links, found = link(library), library.mentions
    flat, quotes = _flat(library, links), [{"quote": mention.text, "url": mention.url} for mention in found]
    quoted = [(e, quotes[e.claim_id], quotes[e.second_id]) for e in flat if e.claim_id not in links.disputes]
    return Tables(
        mentions=[_rows.row_of(*each) for each in enumerate(found)],
        confirmations=[each[:4] for each in flat],
        disputes=[(id, *why) for id, why in links.disputes.items()],
        facts=[*_listing.confirmed(quoted), *_listing.conflicting(_conflicts(links), found.__getitem__)],
    )


def _flat(library: Library, links: Links) -> list[Link]:
    return [
        Link(id, other, tier, json.dumps(scope.shown(where)), library.mentions[id].statement.text)
        for id, seconds in links.seconds.items()
        for other, (tier, where) in seconds
    ]


def _conflicts(links: Links) -> list[tuple[int, int, str]]:
    return [(*ids, reason) for ids, reason in sorted(links.conflicts.items())]


def _confirmation(link: Link) -> Confirmation:
    tier = "official" if link.tier == "official" else "publisher-confirmed"
    return Confirmation(tier, scope.parse(json.loads(link.scope)))  # type: ignore[arg-type]
