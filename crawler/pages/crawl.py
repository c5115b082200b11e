"""One pass over the sources. It runs in the child process that `launch` starts."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from scrapy import signals
from scrapy.crawler import AsyncCrawlerRunner
from twisted.python.failure import Failure

from crawler.pages.history import retire_signposts, retire_unlisted
from crawler.pages.manners import PoliteDownloader
from crawler.pages.outcome import CrawlOutcome, Progress
from crawler.pages.recorder import Recorder
from crawler.pages.repositories import RepositorySpider
from crawler.pages.settings import CrawlSettings, Source
from crawler.pages.sites import SiteSpider
from crawler.pages.spider import Crawl, scrapy_settings
from store.database import Store


async def crawl_pages(
    store: Store,
    settings: CrawlSettings,
    sources: Sequence[Source],
    report: Callable[[Progress], None],
    only: Sequence[str] | None = None,
) -> CrawlOutcome:
    """`only` names the sources to crawl. The others still own their pages."""
    retire_unlisted(store, sources)
    retire_signposts(store)
    chosen = [source for source in sources if only is None or source.name in only]
    recorder = Recorder(store, chosen, report)
    downloader = PoliteDownloader(store, settings, crawling=True)
    try:
        finished = await _run(Crawl(store, settings, sources, downloader, recorder), chosen)
    finally:
        await downloader.close()
    if not finished:
        limit = f"the crawl was stopped after {settings.max_duration:g} s (crawl.max_duration)"
        for source in chosen:
            recorder.fail(source, (source.start or source.prefixes)[0], limit)
    return recorder.outcome(chosen)


async def _run(crawl: Crawl, sources: Sequence[Source]) -> bool:
    """Whether the spiders finished in time."""
    runner = AsyncCrawlerRunner(scrapy_settings(crawl.settings))
    broken: asyncio.Future[Failure] = asyncio.get_running_loop().create_future()

    def on_error(failure: Failure) -> None:
        # Scrapy would log it and carry on, and a crawl that could store nothing would end well.
        if not broken.done():
            broken.set_result(failure)

    running = []
    for spider, for_repositories in ((SiteSpider, False), (RepositorySpider, True)):
        if own := [source for source in sources if bool(source.repository) == for_repositories]:
            crawler = runner.create_crawler(spider)
            crawler.signals.connect(on_error, signals.spider_error)
            running.append(runner.crawl(crawler, crawl, own))
    spiders = asyncio.gather(*running)
    endings: list[asyncio.Future[Any]] = [spiders, broken]
    done, _ = await asyncio.wait(
        endings, timeout=crawl.settings.max_duration, return_when=asyncio.FIRST_COMPLETED
    )
    if not spiders.done():
        await runner.stop()
    await spiders
    if broken.done():
        broken.result().raiseException()
    return bool(done)
