"""The scheduled jobs."""

import logging
from collections.abc import Sequence
from typing import Any

from crawler.pages.settings import CrawlSettings, Source
from crawler.terms.settings import TermsSettings
from schedules.scheduler import Busy, Job, recorded
from store import runs
from store.database import Store
from store.errors import SecondsourceError

log = logging.getLogger(__name__)


def crawl_job(store: Store, settings: CrawlSettings, sources: Sequence[Source]) -> Job:
    async def work(due_at: float) -> None:
        from crawler.pages.launch import crawl

        try:
            outcome = await crawl(store.path, settings, sources)
        except SecondsourceError as error:
            if error.code == "crawl_running":
                raise Busy from error
            raise
        await store.submit(runs.was_due, store, "crawl", due_at)
        log.info("Crawl finished%s.", "" if outcome.ok else " with failed fetches")

    return Job("crawl", settings.every, work, lambda: runs.last(store, "crawl", finished=True) is None)


def terms_job(store: Store, settings: TermsSettings) -> Job:
    async def work() -> tuple[bool, Any]:
        from crawler.terms.launch import collect

        await collect(store.path, settings)
        return True, None

    return Job(
        "terms",
        settings.every,
        recorded(store, "terms", work),
        lambda: runs.last(store, "terms", finished=True) is None,
    )
