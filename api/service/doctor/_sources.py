"""Whether each source answers as a crawl, and a brief's live fetch, would need it to."""

import asyncio

from api.config.settings import Settings
from api.service.doctor._check import Check
from crawler.pages import _asking
from crawler.pages.download import Ask
from crawler.pages.fetched import FetchFailed, Moved
from crawler.pages.manners import PoliteDownloader
from crawler.pages.settings import Source
from crawler.web._client import NoReply
from store.database import Store

_TOKEN = "Give the source a token, or set GITHUB_TOKEN."
_REMEDIES = {
    "certificate": "If your network inspects TLS, name its authority in network.ca_file.",
    "proxy": "Check network.proxy, or list this host in network.no_proxy.",
}


async def checks(settings: Settings, store: Store) -> list[Check]:
    downloader = PoliteDownloader(store, settings.crawl, crawling=False)
    try:
        return await asyncio.gather(
            *(
                (_repository if source.repository else _site)(source, downloader)
                for source in settings.sources
            )
        )
    finally:
        await downloader.close()


async def _site(source: Source, downloader: PoliteDownloader) -> Check:
    subject = f"source {source.name}"
    if not source.start:
        return Check(subject, "warning", "it has no start address, so only links from other sources reach it")
    asks = [_asking.page(source, url, source.allows) for url in source.start]
    failures = {ask.url: failure for ask in asks if (failure := (await _try(downloader, ask))[1])}
    if failures:
        return _failed(
            subject, failures, "Check its start and allow addresses, and that this machine can reach them."
        )
    return Check(subject, "ok", f"{', '.join(source.start)} answered")


async def _repository(source: Source, downloader: PoliteDownloader) -> Check:
    subject, commit, token = f"source {source.name}", _asking.commit(source), _asking.token(source)
    status, failure = await _try(downloader, commit, robots=False)
    if failure:
        remedy = "Check its repository, ref and token."
        if status == 401:
            remedy = "Its token, or GITHUB_TOKEN, is wrong or has expired."
        return _failed(
            subject, {commit.url: failure}, _TOKEN if status in (403, 429) and not token else remedy
        )
    # Briefs fetch from another host than the listing's. Any answer about a file shows that it serves us.
    file = _asking.page(source, source.file_url("README.md"), lambda _: False)
    status, failure = await _try(downloader, file)
    if failure and status != 404:
        remedy = "Check its raw_url, and that this machine can reach it."
        return _failed(subject, {file.url: failure}, _TOKEN if status == 429 and not token else remedy)
    if not token:
        finding = "it answered, but has no token: briefs fetch from it, and GitHub limits anonymous callers"
        return Check(subject, "warning", finding, _TOKEN)
    return Check(subject, "ok", f"{commit.url} and its files' host answered")


async def _try(
    downloader: PoliteDownloader, ask: Ask, *, robots: bool = True
) -> tuple[int, FetchFailed | None]:
    """The status, which is 0 if there was no answer, and what was wrong."""
    try:
        fetched = await downloader.get(ask, robots=robots)
    except FetchFailed as failure:
        return 0, failure
    return fetched.status, fetched.failure()


def _failed(subject: str, failures: dict[str, FetchFailed], remedy: str) -> Check:
    for failure in failures.values():
        if isinstance(failure, Moved):
            remedy = f"If {failure.target} is still this publisher's, put it in start and allow."
        elif isinstance(failure.__cause__, NoReply):
            remedy = _REMEDIES.get(failure.__cause__.kind, remedy)
    return Check(subject, "failed", "; ".join(f"{url}: {why}" for url, why in failures.items()), remedy)
