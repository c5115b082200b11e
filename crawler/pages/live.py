"""Fetch a page for a brief (clause 5): in full, after the request arrived, with no fallback to the store."""

import asyncio
import logging
import time
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from crawler.pages import _asking, finding, history
from crawler.pages.download import Ask
from crawler.pages.fetched import Fetched, FetchFailed, Gone
from crawler.pages.finding import Finding, Visit
from crawler.pages.manners import PoliteDownloader
from crawler.pages.settings import CrawlSettings, Source, scope_of, source_of
from crawler.text.model import Text
from crawler.web.addresses import origin
from store import snapshots
from store.database import Store
from store.errors import StoreError

__all__ = ["FetchFailed", "LiveFetcher", "LivePage"]

_log = logging.getLogger(__name__)

_CACHED_CHARACTERS = 4_000_000
_NOTE_EVERY = 1.0  # seconds between two notes that one page is as it was
_PER_PAGE = 3  # GETs at once, so that one slow page cannot take all of its host's turns
_TOO_SLOW = "it gave no whole answer before the brief's deadline"


class LivePage(NamedTuple):
    url: str  # differs from the address asked for if the page has just moved
    text: Text
    retrieved_at: float
    version_id: int


@dataclass
class _Flight:
    """One GET, and the briefs that wait for it."""

    started: float | None = None  # None while it waits for a turn at its host
    waiters: int = 0
    task: asyncio.Task[LivePage] = field(init=False)


class LiveFetcher:
    def __init__(self, store: Store, crawl_settings: CrawlSettings, sources: Sequence[Source]) -> None:
        self._store = store
        self._sources = sources
        self._downloader = PoliteDownloader(store, crawl_settings, crawling=False)
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(crawl_settings.per_host)
        )
        self._page_turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_PER_PAGE))
        self._latest: dict[str, _Flight] = {}
        self._flying: set[asyncio.Task[LivePage]] = set()
        self._notes: dict[str, Finding] = {}
        self._noting: asyncio.Task[None] | None = None
        self._texts: OrderedDict[str, tuple[int, Text]] = OrderedDict()
        self._cached = 0

    async def fetch(self, url: str, *, arrived: float, deadline: float) -> LivePage:
        """`arrived` and `deadline` are `time.monotonic()`. Raises FetchFailed, which may be Resting."""
        source = source_of(url, self._sources)
        if source is None:
            raise FetchFailed("no configured source allows it")
        if deadline <= time.monotonic():
            raise FetchFailed("the brief's deadline had passed")
        if resting := self._downloader.resting(ask := self._ask(url, source)):
            raise resting
        flight = self._latest.get(url)
        if flight is None or (flight.started is not None and flight.started <= arrived):
            flight = self._take_off(ask, source)
        flight.waiters += 1
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return await asyncio.shield(flight.task)
        except TimeoutError:
            if flight.started is not None and flight.waiters == 1:
                self._note(finding.failed(self._visit(url, source), FetchFailed(_TOO_SLOW), time.time()))
            raise FetchFailed(_TOO_SLOW) from None
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                # Nobody is left, so a dripping origin must not keep its turn.
                flight.task.cancel()
                if self._latest.get(url) is flight:
                    del self._latest[url]

    def resting(self, url: str) -> bool:
        """Whether `fetch` would refuse it without a request, because its host is being left alone."""
        source = source_of(url, self._sources)
        return source is not None and self._downloader.resting(self._ask(url, source)) is not None

    async def close(self) -> None:
        for task in self._flying:
            task.cancel()
        await asyncio.gather(*self._flying, return_exceptions=True)
        if self._noting:
            await self._noting
        await self._downloader.close()

    def _ask(self, url: str, source: Source) -> Ask:
        return _asking.page(source, url, scope_of(source, self._sources), {"Cache-Control": "no-cache"})

    def _take_off(self, ask: Ask, source: Source) -> _Flight:
        flight = self._latest[ask.url] = _Flight()
        flight.task = asyncio.create_task(self._fly(flight, ask, source))
        self._flying.add(flight.task)
        flight.task.add_done_callback(self._flying.discard)
        return flight

    async def _fly(self, flight: _Flight, ask: Ask, source: Source) -> LivePage:
        url = ask.url
        try:
            async with self._page_turns[url], self._turns[origin(url)]:
                flight.started = time.monotonic()
                fetched = await self._downloader.get(ask)
        except FetchFailed as failure:
            self._note(finding.failed(self._visit(url, source), failure, time.time()))
            raise
        visit = self._visit(url, source)
        page = visit.page
        if (
            page
            and page.version_id
            and page.status != "removed"
            and finding.is_same_bytes(page, fetched, source.selection)
        ):
            if page.status != "fresh" or fetched.started_at - page.last_attempt_at > _NOTE_EVERY:
                self._note(Finding(visit, fetched.started_at, fetched))
            return self._page(url, page.version_id, fetched)
        return await self._differing(visit, fetched)

    async def _differing(self, visit: Visit, fetched: Fetched) -> LivePage:
        """Under the guards of a crawl, and stored before it is quoted, so that its hash can be audited."""
        if visit.page is None and fetched.url != visit.url:
            visit = visit._replace(url=fetched.url, page=snapshots.page(self._store, fetched.url))
        found = await asyncio.to_thread(finding.assess, self._store, visit, fetched)
        page = visit.page
        # Only the site's chrome differs, so the text is in the store already.
        as_stored = not (found.error or found.version or found.moved_to)
        if as_stored and page and page.version_id and page.status != "removed":
            self._note(found)
            return self._page(page.url, page.version_id, fetched)
        recorded = await self._store.submit(history.record, self._store, found)
        if recorded.error or recorded.version_id is None:
            # Text that came and was held as suspect may mean that the page is no longer what it was.
            raise FetchFailed(recorded.error or "it is gone", Gone.MAYBE if found.suspect else found.gone)
        return self._page(recorded.url, recorded.version_id, fetched)

    def _visit(self, url: str, source: Source) -> Visit:
        return Visit(url, source.name, "live", snapshots.page(self._store, url), source)

    def _page(self, url: str, version_id: int, fetched: Fetched) -> LivePage:
        """One text is kept for each page, so that its earlier versions do not fill the cache."""
        kept_id, kept = self._texts.get(url, (None, None))
        text = kept if kept and kept_id == version_id else finding.stored_text(self._store, version_id)
        self._texts[url] = version_id, text
        self._texts.move_to_end(url)
        self._cached += len(text.body) - (len(kept.body) if kept else 0)
        while self._cached > _CACHED_CHARACTERS and len(self._texts) > 1:
            _, (_, oldest) = self._texts.popitem(last=False)
            self._cached -= len(oldest.body)
        return LivePage(url, text, fetched.started_at, version_id)

    def _note(self, found: Finding) -> None:
        """Record it without making the brief wait. Notes on one page that pile up become the newest."""
        self._notes[found.visit.url] = found
        if self._noting is None or self._noting.done():
            self._noting = asyncio.create_task(self._write_notes())

    async def _write_notes(self) -> None:
        while self._notes:
            found = self._notes.pop(next(iter(self._notes)))
            try:
                await self._store.submit(history.record, self._store, found)
            except StoreError as error:
                _log.warning("A live fetch of %s was not recorded. %s", found.visit.url, error.message)
