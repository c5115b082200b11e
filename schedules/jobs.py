"""The scheduled jobs."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from crawler.pages.launch import crawl
from crawler.terms.launch import collect
from crawler.terms.settings import TermsSettings
from schedules import _backups, alerts, freshness, health, notify, render, retention
from schedules._report import Report
from schedules.due import due_at as next_due
from schedules.health import Watched
from schedules.scheduler import Busy, Chore, Job, recorded
from schedules.settings import BackupSettings, NotifySettings, RetentionSettings
from schedules.threads import in_thread
from schedules.wording import counted
from store import changes, reports, runs
from store.database import Store
from store.errors import SecondsourceError
from store.reports import Message

log = logging.getLogger(__name__)

# After a start, the poller and a crawl that is due get this long to catch up before anything is called stale.
_CATCH_UP_SECONDS = 60.0


def crawl_job(
    store: Store, watched: Watched, afterwards: Callable[[], Awaitable[object]] | None, job: str = "crawl"
) -> Job:
    """For the sources whose `job` this is: one that has its own schedule, or all that have none."""
    own = [source for source in watched.sources if source.job == job]

    async def work(due_at: float) -> None:
        with _unless_running("crawl_running"):
            outcome = await crawl(
                store.path, watched.crawl, watched.sources, job_name=job, models=watched.models
            )
        await store.submit(runs.was_due, store, job, due_at)
        for source in outcome.sources:
            counts = {name: getattr(source, name) for name in ("added", "edited", "moved", "removed")}
            counts |= {"suspect": source.suspect, "failed": source.failed}
            told = [counted(source.pages, "page"), *(f"{n} {name}" for name, n in counts.items() if n)]
            cause = "".join(f" ({failure['url']}: {failure['error']})" for failure in source.failures[:1])
            level = logging.INFO if source.ok else logging.WARNING
            log.log(level, "Crawled %s: %s%s.", source.name, ", ".join(told), cause)
        if afterwards:
            await afterwards()

    def has_uncrawled_source() -> bool:
        """True too after a crawl that crashed, which names no source."""
        crawled = health.last_outcomes(store)
        return any(source.name not in crawled for source in own)

    return Job(job, (own and own[0].every) or watched.crawl.every, work, has_uncrawled_source)


def terms_job(store: Store, settings: TermsSettings) -> Job:
    async def work() -> tuple[bool, Any]:
        with _unless_running("collection_running"):
            outcome = await collect(store.path, settings)
        log.info("Collected payment terms%s.", "" if outcome.ok else ", with failures")
        return outcome.ok, outcome.as_json()

    def never_run() -> bool:
        return runs.last(store, "terms", finished=True) is None

    return Job("terms", settings.every, recorded(store, "terms", work), never_run)


def report_job(store: Store, watched: Watched, settings: NotifySettings) -> Job:
    catching_up = _CatchingUp(store, watched)

    async def work(due_at: float) -> None:
        if catching_up.pages() or catching_up.chains():
            raise Busy
        report = await in_thread(publish_report, store, watched, settings, due_at)
        log.info("Stored report %d. %s", report["id"], report["summary"])

    return Job("report", watched.report.every, work)


def publish_report(
    store: Store, watched: Watched, settings: NotifySettings, due_at: float | None = None
) -> Report:
    """Store a report on everything since the last one, and queue it for delivery."""
    run_id, now = runs.start(store, "report", due_at), time.time()
    newest_change = next((change.id for change in changes.listing(store, limit=1)), 0)
    since, after_change = reports.covered(store) or (None, None)
    report = freshness.build(store, watched, now, since, after_change=after_change)
    # A row for every fresh page, every day, would outgrow the pages themselves.
    stored = {**report, "pages": [page for page in report["pages"] if page["state"] != "fresh"]}
    body = render.as_text(report)
    # One transaction, so that a crash can neither lose the message nor send it twice.
    with store.write():
        report_id = reports.add(store, stored, now, newest_change)
        if settings.console_url:
            body += f"\n{settings.console_url.rstrip('/')}/reports/{report_id}\n"
        notify.queue(store, settings, Message("report", render.title(report), body), now)
        runs.finish(store, run_id, True, {"report": report_id})
    return {"id": report_id, **report}


def alerts_chore(store: Store, watched: Watched, settings: NotifySettings) -> Chore:
    catching_up = _CatchingUp(store, watched)

    async def work() -> None:
        if catching_up.pages():
            return
        chains = not catching_up.chains()
        for message in await in_thread(alerts.check, store, watched, settings, time.time(), chains=chains):
            log.info("%s.", message.title)

    return Chore("alerts", settings.check_every, work)


def delivery_chore(store: Store, settings: NotifySettings) -> Chore:
    return Chore("delivery", min(settings.check_every, 1), lambda: notify.deliver(store, settings))


def retention_job(store: Store, settings: RetentionSettings) -> Job:
    async def work() -> tuple[bool, Any]:
        removed = await in_thread(retention.sweep, store, settings, time.time())
        log.info("Retention removed %s.", counted(sum(removed.values()), "row"))
        return True, removed

    return Job("retention", settings.every, recorded(store, "retention", work))


def backup_job(store: Store, settings: BackupSettings) -> Job:
    async def work() -> tuple[bool, Any]:
        written = await in_thread(_backups.take, store, settings, time.time())
        log.info("Backed up to %s.", written)
        return True, {"file": written.name}

    def has_none() -> bool:
        return not _backups.listing(store.path, settings)

    return Job("backup", settings.every, recorded(store, "backup", work), has_none)


class _CatchingUp:
    """Whether it is too soon after a start to judge: what aged during downtime is about to be read again."""

    def __init__(self, store: Store, watched: Watched) -> None:
        self._store = store
        self._watched = watched
        self._started = time.time()

    def pages(self) -> bool:
        now = time.time()
        if not self._watched.sources or now - self._started > _CATCH_UP_SECONDS:
            return False
        last = runs.last(self._store, "crawl", finished=True)
        if last is None:
            return True
        due = next_due(self._store, "crawl", self._watched.crawl.every, now)
        return due <= now and (last.finished_at or 0) < self._started

    def chains(self) -> bool:
        now = time.time()
        if now - self._started > min(_CATCH_UP_SECONDS, self._watched.report.chain_stale_after):
            return False
        chains = health.chain_states(self._store, self._watched, now, now)
        return any(chain["state"] in ("stale", "unpolled") for chain in chains.values())


@contextmanager
def _unless_running(code: str) -> Iterator[None]:
    try:
        yield
    except SecondsourceError as error:
        if error.code == code:
            raise Busy from error
        raise
