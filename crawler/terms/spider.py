"""Read the configured catalogues and probe resources. Scrapy schedules and throttles; `Client` sends."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import cast

from scrapy import Request, Spider, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.pages.settings import CrawlSettings
from crawler.pages.spider import scrapy_settings
from crawler.terms.catalogue import CatalogueReader
from crawler.terms.challenge import parse_challenge
from crawler.terms.client import Call, Client, NoReply, Reply
from crawler.terms.outcome import Outcome
from crawler.terms.settings import TermsSettings
from crawler.web._resting import retry_after
from crawler.web.addresses import origin
from store import terms
from store.database import Store
from store.terms import Observation

Answer = Reply | NoReply

_BATCH = 1000  # rows in a transaction, so that other writers get their turn
_PAGE_RETRIES = 3
_LONGEST_WAIT = 60
_BUSY = (429, 500, 502, 503, 504)
_NO_ANSWER = 599  # for Scrapy's throttle, which goes by status


async def run_spider(store: Store, settings: TermsSettings, client: Client) -> Outcome:
    handlers = {"http": _Handler, "https": _Handler}
    runner = AsyncCrawlerRunner(
        {
            **scrapy_settings(CrawlSettings(delay=settings.delay)),
            "DOWNLOAD_HANDLERS_BASE": handlers,
            "DOWNLOAD_HANDLERS": handlers,
            "RETRY_TIMES": _PAGE_RETRIES,
            "RETRY_HTTP_CODES": _BUSY,
        }
    )
    bugs: list[Failure] = []

    def on_error(failure: Failure) -> None:
        # Scrapy would only log it, and a run that could store nothing would end well.
        bugs.append(failure)

    crawler, outcome = runner.create_crawler(TermsSpider), Outcome()
    crawler.signals.connect(on_error, signals.spider_error)
    await runner.crawl(crawler, store, settings, client, outcome)
    if bugs:
        bugs[0].raiseException()
    return outcome


class TermsSpider(Spider):
    name = "terms"

    def __init__(self, store: Store, wanted: TermsSettings, client: Client, outcome: Outcome) -> None:
        super().__init__()
        self.client = client
        self._store = store
        self._wanted = wanted
        self._outcome = outcome
        self._probed: set[str] = set()

    async def start(self) -> AsyncIterator[Request]:
        self._probed.update(probe.url for probe in self._wanted.probes)
        for probe in self._wanted.probes:
            yield self._probe(Call(probe.url, probe.method))
        for catalogue in self._wanted.catalogues:
            yield self._page(CatalogueReader(catalogue))

    def _page(self, reader: CatalogueReader) -> Request:
        return self._request(
            reader.catalogue.address, Call(reader.next_url, wanted=200), partial(self._on_page, reader)
        )

    def _on_page(self, reader: CatalogueReader, answer: Answer) -> Iterator[Request]:
        try:
            if isinstance(answer, NoReply) or answer.status != 200:
                raise ValueError(_why_not(answer))
            more = reader.read(answer.body, time.time())
        except ValueError as error:
            self._fail(reader.catalogue.address, str(error))
            more = False
        if more:
            yield self._page(reader)
            return
        self._outcome.listings += len(reader.listings)
        self._outcome.skipped += reader.skipped
        self._record([listing.observation for listing in reader.listings.values()])
        if reader.catalogue.probe_listed:
            yield from self._probe_listed(reader)

    def _probe_listed(self, reader: CatalogueReader) -> Iterator[Request]:
        """Those that have waited longest go first, so that runs work through the whole catalogue."""
        last = terms.last_probed(self._store)
        due = [
            url for url, listing in reader.listings.items() if listing.can_probe and url not in self._probed
        ]
        due = sorted(due, key=lambda url: last.get(url, 0))[: reader.catalogue.probe_listed]
        self._probed.update(due)
        for url in due:
            yield self._probe(Call(url, reader.listings[url].method, listed=True))

    def _probe(self, call: Call, first: Reply | None = None) -> Request:
        return self._request(call.url, call, partial(self._on_probe, call, first))

    def _on_probe(self, call: Call, first: Reply | None, answer: Answer) -> Iterator[Request]:
        if isinstance(answer, Reply) and self._may_fall_back(call, answer):
            yield self._probe(call._replace(method="POST"), answer)
            return
        if first and (isinstance(answer, NoReply) or answer.status != 402):
            answer = first  # the guess did not help, so it is the GET's answer that counts
        offers = parse_challenge(*answer) if isinstance(answer, Reply) else ()
        status, now = str(answer.status) if isinstance(answer, Reply) else "unreachable", time.time()
        self._outcome.probes += 1
        self._record([Observation(call.url, "probe", call.url, now, now, status, offers)])
        # Many listings are dead. That is history, and no fault of this run.
        if not offers and not call.listed:
            self._fail(call.url.partition("?")[0], _why_not(answer))

    def _may_fall_back(self, call: Call, reply: Reply) -> bool:
        wrong_method = reply.status in (200, 400, 401, 403, 404, 405)
        return self._wanted.post_fallback and call.method == "GET" and wrong_method

    def _request(self, label: str, call: Call, then: Callable[[Answer], Iterable[Request]]) -> Request:
        """Scrapy logs `label`, and never sees a catalogue's query."""
        meta = {"call": call, "then": then, "download_slot": origin(label), "dont_retry": call.wanted == 402}
        return Request(label, self._answered, errback=self._broke, meta=meta, dont_filter=True)

    def _answered(self, response: Response) -> Iterator[Request]:
        yield from response.meta["then"](response.meta.pop("answer"))

    def _broke(self, failure: Failure) -> None:
        failure.raiseException()

    def _record(self, observations: Sequence[Observation]) -> None:
        for start in range(0, len(observations), _BATCH):
            recorded = terms.record(self._store, observations[start : start + _BATCH])
            self._outcome.added += recorded.added
            self._outcome.changes += recorded.changes

    def _fail(self, url: str, error: str) -> None:
        self._outcome.failures.append({"url": url, "error": error})


class _Handler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        meta = request.meta
        if isinstance(refused := meta.get("answer"), Reply):
            # Scrapy retries at once, so the pause is made here.
            asked = _retry_after(refused)
            await asyncio.sleep(2 ** (meta["retry_times"] - 1) if asked is None else asked)
        started = time.monotonic()
        answer = meta["answer"] = await cast(TermsSpider, self.crawler.spider).client.send(meta["call"])
        if isinstance(answer, NoReply):
            return Response(request.url, status=_NO_ANSWER)
        meta["download_latency"] = time.monotonic() - started
        meta["dont_retry"] |= (_retry_after(answer) or 0) > _LONGEST_WAIT
        # The throttle speeds up only after a 200, and a challenge is as good a sign.
        return Response(request.url, status=200 if answer.status == 402 else answer.status)


def _retry_after(reply: Reply) -> float | None:
    return retry_after(reply.headers.get("retry-after"), time.time())


def _why_not(answer: Answer) -> str:
    if isinstance(answer, NoReply):
        return answer.reason
    if 300 <= answer.status < 400:
        return f"it redirects ({answer.status}); configure the address that it leads to"
    return f"it answered {answer.status}, with no terms that could be read"
