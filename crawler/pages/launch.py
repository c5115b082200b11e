"""Crawl once, in a child process, and record the run."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from crawler.child import Message, only_one, run_child
from crawler.pages.outcome import CrawlOutcome, Progress, SourceOutcome
from crawler.pages.settings import CrawlSettings, Source
from crawler.reading.settings import ModelSettings
from store import runs
from store.database import Store
from store.errors import SecondsourceError, StoreError

__all__ = ["CrawlOutcome", "crawl"]

_INDEXING_SECONDS = 3600  # allowed beyond crawl.max_duration, before a child counts as hung


async def crawl(
    store_path: Path | str,
    crawl_settings: CrawlSettings,
    sources: Sequence[Source],
    on_progress: Callable[[Progress], object] | None = None,
    *,
    job_name: str | None = None,
    models: ModelSettings | None = None,
) -> CrawlOutcome:
    """Crawl every source, or only those whose `job` is `job_name`.

    Cancelling this ends the child and leaves the run unfinished, so that the crawl is still due.
    """
    names = [job_name] if job_name else sorted({"crawl", *(source.job for source in sources)})
    # Opened here first, so that the store is migrated, or refused, before there is a child.
    with await asyncio.to_thread(Store, store_path) as store, only_one(store.path, "crawl") as lock:
        run_ids = [await store.submit(runs.start, store, name) for name in names]

        async def finish(ok: bool, detail: object) -> None:
            for run_id in run_ids:
                await store.submit(runs.finish, store, run_id, ok, detail)

        job = {
            "store": str(store.path),
            "crawl": crawl_settings.model_dump(),
            "sources": [_with_secrets(source) for source in sources],
            "only": [source.name for source in sources if source.job in names],
            "models": str(models.folder) if models and models.folder else None,
        }
        try:
            outcome = await _in_child(job, lock, on_progress) if job["only"] else CrawlOutcome([])
        except SecondsourceError as error:
            with contextlib.suppress(StoreError):
                await finish(False, error.as_json())
            raise
        await finish(outcome.ok, outcome.as_json())
        return outcome


def _with_secrets(source: Source) -> Message:
    token = source.token.get_secret_value() if source.token else None
    return {**source.model_dump(), "token": token, "headers": source.sent_headers()}


async def _in_child(
    job: Message, lock: int, on_progress: Callable[[Progress], object] | None
) -> CrawlOutcome:
    def on_message(message: Message) -> None:
        if on_progress and "progress" in message:
            on_progress(Progress(*message["progress"]))

    seconds = job["crawl"]["max_duration"] + _INDEXING_SECONDS
    sources = await run_child("crawl", "crawler", job, lock=lock, seconds=seconds, on_message=on_message)
    return CrawlOutcome([SourceOutcome(**source) for source in sources])
