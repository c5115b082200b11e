"""Fetch as the publisher asks: robots.txt, Retry-After and rate limits. All are remembered in the store."""

import asyncio
import time
from collections import defaultdict
from typing import NamedTuple

from protego import Protego

from crawler._decoding import decode
from crawler.pages.download import Ask, Downloader
from crawler.pages.fetched import Fetched, FetchFailed, Gone, Resting
from crawler.pages.settings import CrawlSettings
from crawler.web._resting import Rests
from crawler.web.addresses import check, is_loopback, origin
from store import origins
from store.clock import iso
from store.database import Store

_ROBOTS_LIFE = 86400  # RFC 9309, section 2.4
_ROBOTS_RETRY = 300
_ROBOTS_BYTES = 512_000  # section 2.5
_CRAWL_PATIENCE = 10  # a crawl sits out a Retry-After of up to this many seconds
_LONGEST_CRAWL_DELAY = 60
_RAW_TYPE = "text/plain; charset=utf-8"  # as the raw host gives it, so that both ways read alike


class _Rules(NamedTuple):
    fetched_at: float
    parsed: Protego


class PoliteDownloader:
    """A crawl reads each robots.txt anew, and can wait. A live fetch uses the stored copy, and cannot."""

    def __init__(self, store: Store, settings: CrawlSettings, *, crawling: bool) -> None:
        self._store = store
        self._downloader = Downloader(settings)
        self._agent = settings.user_agent
        self._crawling = crawling
        self._made_at = time.time()
        self._rules: dict[str, _Rules] = {}
        self._robots_failed: dict[str, tuple[float, FetchFailed | None]] = {}
        self._robots_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._next_turn: dict[str, float] = defaultdict(float)
        self._rests = Rests(patient=crawling)

    async def get(self, ask: Ask, *, robots: bool = True) -> Fetched:
        if ask.spare is None:
            return await self._get(ask, robots)
        if not self._held(ask.url):
            fetched = await self._get(ask, robots)
            # GitHub's raw host answers 404 to a token that has expired. The API says what is wrong.
            if fetched.status not in (403, 404, 429):
                return fetched
        fetched = await self._get(ask.spare, robots=False)
        return fetched._replace(url=ask.url, content_type=_RAW_TYPE, etag=None, moved=False)

    def resting(self, ask: Ask) -> Resting | None:
        """Why `ask` would be refused without a request."""
        return None if ask.spare and not self._held(ask.spare.url) else _resting(self._held(ask.url))

    async def close(self) -> None:
        await self._downloader.close()

    async def _get(self, ask: Ask, robots: bool) -> Fetched:
        fetched = await self._downloader.get(ask, self._permit if robots else self._await_hold)
        site, now = origin(fetched.url), time.time()
        if fetched.wait:
            await self._hold(fetched)
        elif fetched.status == 429:
            rest = self._rests.throttled(site, fetched.started_at, now)
            await self._store.submit(origins.hold, self._store, site, now + rest)
        else:
            self._rests.answered(site, fetched.started_at)
        return fetched

    async def _permit(self, url: str) -> None:
        rules = await self._robots(origin(url))
        if not rules.can_fetch(url, self._agent):
            raise FetchFailed("robots.txt disallows it", Gone.PLAINLY)
        if self._crawling and (gap := rules.crawl_delay(self._agent)):
            turn = max(self._next_turn[origin(url)], time.monotonic())
            self._next_turn[origin(url)] = turn + min(gap, _LONGEST_CRAWL_DELAY)
            await asyncio.sleep(turn - time.monotonic())
        await self._await_hold(url)

    async def _await_hold(self, url: str) -> None:
        while resting := _resting(until := self._held(url)):
            if not self._crawling or until - time.time() > _CRAWL_PATIENCE:
                raise resting
            await asyncio.sleep(until - time.time())

    def _held(self, url: str) -> float:
        """Until when, or 0."""
        until = origins.held_until(self._store, url, origin(url))
        return until if until > time.time() else 0

    async def _hold(self, fetched: Fetched) -> None:
        """One page's Retry-After holds that page. A second page's shows that the whole origin is meant."""
        now, site = time.time(), origin(fetched.url)
        until = now + fetched.wait
        await self._store.submit(origins.hold, self._store, fetched.url, until)
        # A short pause costs a crawl nothing, so it extends it to the origin at once.
        brief_pause = self._crawling and fetched.wait <= _CRAWL_PATIENCE
        if brief_pause or origins.holds_other(self._store, fetched.url, site, now):
            await self._store.submit(origins.hold, self._store, site, until)

    async def _robots(self, site: str) -> Protego:
        if self._crawling and site in self._rules:
            return self._rules[site].parsed
        async with self._robots_locks[site]:
            fetched_at = origins.robots_fetched_at(self._store, site)
            oldest = self._made_at if self._crawling else time.time() - _ROBOTS_LIFE
            if fetched_at is None or fetched_at < oldest:
                fetched_at = await self._refresh(site, fetched_at)
            if site not in self._rules or self._rules[site].fetched_at != fetched_at:
                self._rules[site] = _Rules(fetched_at, Protego.parse(origins.robots(self._store, site)))
            return self._rules[site].parsed

    async def _refresh(self, site: str, stored_at: float | None) -> float:
        """While robots.txt is unreachable its last copy holds. With no copy, nothing is allowed."""
        failed_at, reason = self._robots_failed.get(site, (0, None))
        if time.time() - failed_at > _ROBOTS_RETRY or (stored_at is None and not self._crawling):
            try:
                rules, now = await self._read_robots(site), time.time()
                await self._store.submit(origins.save_robots, self._store, site, rules, now)
                return now
            except FetchFailed as failure:
                self._robots_failed[site] = (time.time(), reason := failure)
        if stored_at is None:
            raise FetchFailed(f"{reason} (asking for robots.txt)") from (reason.__cause__ if reason else None)
        return stored_at

    async def _read_robots(self, site: str) -> str:
        """It may redirect to any host (RFC 9309, 2.3.1.2), but cannot lead us into a private network."""
        own = check(site).host

        def vouches(url: str) -> bool:
            host = check(url).host
            return host == own or (is_loopback(host) and is_loopback(own))

        fetched = await self._get(Ask(f"{site}/robots.txt", lambda _: True, vouches=vouches), robots=False)
        if (failure := fetched.failure()) and (fetched.status >= 500 or fetched.status == 429):
            raise failure
        return decode(fetched.body[:_ROBOTS_BYTES], "utf-8")


def _resting(until: float) -> Resting | None:
    if not until:
        return None
    return Resting(f"its publisher asked for no requests until {iso(until)} (Retry-After, or HTTP 429)")
