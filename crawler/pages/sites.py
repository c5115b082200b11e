"""The spider for web sites: known pages first, then whatever listings and links lead to."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from scrapy import Request

from crawler.pages import _asking, finding, listings
from crawler.pages.fetched import Fetched, FetchFailed
from crawler.pages.finding import Finding, Visit
from crawler.pages.recorder import OUTSIDE
from crawler.pages.settings import Source, scope_of, source_of
from crawler.pages.spider import Answer, Crawl, PageSpider
from store import snapshots

# llms-full.txt repeats every page of its site, so it would seem to second each of them.
_NOT_A_PAGE = re.compile(
    r"(?:\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|map|woff2?|ttf|zip|tgz|tar\.gz|mp[34]|webm|rss|atom)"
    r"|/llms-(?:full|ctx[\w-]*)\.txt|/robots\.txt)(?:\?|$)",
    re.IGNORECASE,
)


class _Lead(NamedTuple):
    """An address that is not known to be a page."""

    url: str
    source: Source
    depth: int  # 0 for a start address


class SiteSpider(PageSpider):
    name = "sites"

    def __init__(self, crawl: Crawl, sources: Sequence[Source]) -> None:
        super().__init__(crawl, sources)
        self._seen: set[str] = set()
        self._counts: Counter[str] = Counter()
        # Leads wait for their source's known pages, so that a move is seen before its new address is.
        self._unanswered: Counter[str] = Counter()
        self._waiting: dict[str, list[_Lead]] = {source.name: [] for source in sources}

    def first_requests(self) -> Iterator[Request]:
        known = [
            (page.url, source)
            for page in snapshots.current(self.crawl.store)
            if (source := source_of(page.url, self.crawl.sources)) and source.name in self._waiting
        ]
        self._seen.update(url for url, _ in known)
        self._counts.update(source.name for _, source in known)
        self._unanswered.update(self._counts)
        for source in self.sources:
            starts = [url for url in dict.fromkeys(source.start) if not self._is_page(url)]
            self._waiting[source.name] += [_Lead(url, source, 0) for url in starts]
        self._seen.update(url for source in self.sources for url in source.start)
        yield from self._release()
        for url, source in known:
            visit = self.visit(url, source)
            ask = _asking.page(source, url, scope_of(source, self.crawl.sources), _conditions(visit))
            yield self.ask(ask, partial(self._revisited, visit, source))

    def _revisited(self, visit: Visit, source: Source, answer: Answer) -> Iterator[Request]:
        found = self._judge(visit, source, answer)
        if found.moved_to and snapshots.page(self.crawl.store, found.moved_to) is None:
            self._seen.add(found.moved_to)
        self.crawl.recorder.add(found)
        self._follow(_links(found), 1)
        self._unanswered[source.name] -= 1
        return self._release()

    def _explored(self, lead: _Lead, answer: Answer) -> Iterator[Request]:
        try:
            self._explore(lead, answer)
        except FetchFailed as failure:
            if lead.depth == 0:
                self.crawl.recorder.fail(lead.source, lead.url, str(failure))
            else:
                visit = self.visit(lead.url, lead.source)
                self.crawl.recorder.add(finding.failed(visit, failure, time.time()))
        return self._release()

    def _explore(self, lead: _Lead, answer: Answer) -> None:
        if isinstance(answer, FetchFailed):
            raise answer
        if failure := answer.failure():
            raise failure
        if answer.url != lead.url and answer.url in self._seen:
            return
        self._seen.add(answer.url)
        listed = listings.listed(answer, self.crawl.settings.max_bytes, is_start=lead.depth == 0)
        if listed == [] or (listed is None and listings.is_named_listing(answer.url)):
            raise FetchFailed("it lists no pages")
        if listed is not None:
            self._report_left_out(listed, lead.source)
            self._follow(listed, lead.depth + 1)
        elif source_of(answer.url, self.crawl.sources) is not lead.source:
            self._follow(finding.read(answer)[1], lead.depth + 1)  # a start page outside `allow`
        else:
            self._first_visit(lead, answer)

    def _first_visit(self, lead: _Lead, fetched: Fetched) -> None:
        found = self._judge(self.visit(fetched.url, lead.source), lead.source, fetched)
        if found.text and not found.text.body and found.links:
            self._follow(found.links, lead.depth + 1)  # nothing but navigation
            return
        self.crawl.recorder.add(found)
        if found.error and lead.source.keep and not found.suspect:
            # A table of contents may lack what `keep` asks for, and still lead to the pages.
            self._follow(finding.read(fetched)[1], lead.depth + 1)
        elif found.error and lead.depth == 0:
            raise FetchFailed(found.error)
        else:
            self._follow(_links(found), lead.depth + 1)

    def _report_left_out(self, listed: list[str], lister: Source) -> None:
        for url in listed:
            if source_of(url, self.crawl.sources) is None:
                self.crawl.recorder.skip(lister, url, OUTSIDE)
            elif _NOT_A_PAGE.search(url):
                self.crawl.recorder.skip(lister, url, "it is not a kind of file that is read as a page")

    def _judge(self, visit: Visit, source: Source, answer: Answer) -> Finding:
        if isinstance(answer, FetchFailed):
            return finding.failed(visit, answer, time.time())
        return finding.assess(self.crawl.store, visit, answer, partial(self.crawl.recorder.vanished, source))

    def _follow(self, links: Iterable[str], depth: int) -> None:
        settings, recorder = self.crawl.settings, self.crawl.recorder
        for link in links:
            if link in self._seen:
                continue
            source = None if _NOT_A_PAGE.search(link) else source_of(link, self.crawl.sources)
            url = _twin(link, source) if source else link
            if source is None or source.name not in self._waiting or url in self._seen:
                self._seen.add(link)
            elif depth > settings.max_depth:
                recorder.note(source, f"Links over {settings.max_depth} deep were left (crawl.max_depth).")
            elif self._counts[source.name] >= settings.max_pages:
                recorder.note(
                    source, f"Discovery stopped at {settings.max_pages} addresses (crawl.max_pages)."
                )
            else:
                self._seen.update((link, url))
                self._counts[source.name] += 1
                self._waiting[source.name].append(_Lead(url, source, depth))

    def _release(self) -> Iterator[Request]:
        for name, leads in self._waiting.items():
            if leads and not self._unanswered[name]:
                self._waiting[name] = []
                for lead in leads:
                    # A page may have moved here while this lead waited.
                    if not self._is_page(lead.url):
                        ask = _asking.page(lead.source, lead.url, scope_of(lead.source, self.crawl.sources))
                        yield self.ask(ask, partial(self._explored, lead))

    def _is_page(self, url: str) -> bool:
        return snapshots.snapshot(self.crawl.store, url) is not None


def _links(found: Finding) -> list[str]:
    """Those of the last good text, so that an unchanged page still leads to what could not be fetched."""
    moved = [found.moved_to] if found.moved_to else []
    if found.links is not None and not found.error:
        return [*moved, *found.links]
    return snapshots.unpack_links(found.visit.page.links if found.visit.page else None)


def _conditions(visit: Visit) -> dict[str, str]:
    page = visit.page
    if page is None or not finding.can_revalidate(page, visit.selection):
        return {}
    if page.etag:
        return {"If-None-Match": page.etag}
    return {"If-Modified-Since": page.last_modified} if page.last_modified else {}


def _twin(url: str, source: Source) -> str:
    if not source.twin:
        return url
    address = url.partition("?")[0].rstrip("/")
    has_ending = re.search(r"\.(?:mdx?|txt|xml|gz|html?|json|ya?ml|pdf)$", address)
    twin = address if has_ending else address + source.twin
    return twin if source.allows(twin) else url
