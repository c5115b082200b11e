"""What both spiders share. Scrapy schedules, throttles and retries; the GET itself is the live fetcher's.

With one downloader, a page that a crawl could read is never refused live under different rules.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

from scrapy import Request, Spider
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.pages.download import Ask
from crawler.pages.fetched import Fetched, FetchFailed
from crawler.pages.finding import Visit
from crawler.pages.manners import PoliteDownloader
from crawler.pages.recorder import Recorder
from crawler.pages.settings import CrawlSettings, Source
from crawler.web.addresses import origin
from store import snapshots
from store.database import Store

Answer = Fetched | FetchFailed
Then = Callable[[Answer], Iterable[Request]]

# What a download that got no answer reports to Scrapy, whose throttle and retries go by status.
_NO_ANSWER = 599


@dataclass(frozen=True)
class Crawl:
    store: Store
    settings: CrawlSettings
    sources: Sequence[Source]
    downloader: PoliteDownloader
    recorder: Recorder

    @cached_property
    def turns(self) -> dict[str, asyncio.Semaphore]:
        return defaultdict(lambda: asyncio.Semaphore(self.settings.per_host))


class PageSpider(Spider):
    def __init__(self, crawl: Crawl, sources: Sequence[Source]) -> None:
        super().__init__()
        self.crawl = crawl
        self.sources = sources
        self._first: list[Request] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # Here an error ends the crawl. In start() Scrapy would only log it.
        spider._first = list(spider.first_requests())
        return spider

    async def start(self) -> AsyncIterator[Request]:
        for request in self._first:
            yield request
        self._first = []

    def first_requests(self) -> Iterator[Request]:
        raise NotImplementedError

    def ask(self, ask: Ask, then: Then, *, robots: bool = True, priority: int = 0) -> Request:
        """`then` gets the answer or the failure, so that no request ends unaccounted for."""
        self.crawl.recorder.asked += 1
        meta = {"ask": ask, "then": then, "robots": robots, "download_slot": origin(ask.url)}
        return Request(ask.url, self._answered, meta=meta, priority=priority, dont_filter=True)

    def visit(self, url: str, source: Source) -> Visit:
        return Visit(url, source.name, "crawl", snapshots.page(self.crawl.store, url), source)

    def _answered(self, response: Response) -> Iterator[Request]:
        self.crawl.recorder.answered += 1
        # Taken out, or the body would live as long as any reference cycle through the request.
        answer = response.meta.pop("answer")
        if not isinstance(answer, Fetched | FetchFailed):
            raise answer
        yield from response.meta["then"](answer)


class _Handler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        crawl = cast(PageSpider, self.crawler.spider).crawl
        try:
            # With no delay, Scrapy starts its whole queue before it counts any request against the cap.
            async with crawl.turns[request.meta["download_slot"]]:
                started = time.monotonic()
                answer = await crawl.downloader.get(request.meta["ask"], robots=request.meta["robots"])
        except Exception as failure:  # the spider raises again whatever is not a failed fetch
            request.meta["answer"] = failure
            return Response(request.url, status=_NO_ANSWER)
        request.meta.update(answer=answer, download_latency=time.monotonic() - started)
        # The throttle speeds up only after a 200, and an unchanged page is as good a sign.
        return Response(request.url, status=200 if answer.status == 304 else answer.status, body=answer.body)


def scrapy_settings(settings: CrawlSettings) -> dict[str, Any]:
    return {
        "TWISTED_REACTOR_ENABLED": False,
        # Only what is named here is loaded: no telnet, remote control, cookies, proxies, file: or s3:.
        "DOWNLOAD_HANDLERS_BASE": {"http": _Handler, "https": _Handler},
        "DOWNLOAD_HANDLERS": {"http": _Handler, "https": _Handler},
        "DOWNLOADER_MIDDLEWARES_BASE": {"scrapy.downloadermiddlewares.retry.RetryMiddleware": 550},
        "SPIDER_MIDDLEWARES_BASE": {},
        "EXTENSIONS_BASE": {"scrapy.extensions.throttle.AutoThrottle": 0},
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "CONCURRENT_REQUESTS": 4 * settings.per_host,
        "CONCURRENT_REQUESTS_PER_DOMAIN": settings.per_host,
        # Scrapy starts this many tasks for every response. Its 100 cost more than the download.
        "CONCURRENT_ITEMS": 1,
        "DOWNLOAD_DELAY": settings.delay,
        "DOWNLOAD_DELAY_JITTER": 0,
        "AUTOTHROTTLE_ENABLED": settings.delay > 0,
        "AUTOTHROTTLE_START_DELAY": settings.delay,
        "AUTOTHROTTLE_MAX_DELAY": max(settings.delay, 10),
        "AUTOTHROTTLE_TARGET_CONCURRENCY": 2,
        "RETRY_TIMES": 1,
        "RETRY_HTTP_CODES": [429, 500, 502, 503, 504],
        "RETRY_EXCEPTIONS": [],
        "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",  # the outcome reports it
        # Breadth first, so that a cap cuts off the remotest pages.
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "WARN_ON_GENERATOR_RETURN_VALUE": False,
    }
