"""What `serve` runs beside the API: the block poller and the scheduled jobs."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from api.service import Service
from api.service.reporting import watched_by
from schedules import jobs
from schedules.scheduler import Chore, Job, Scheduler, keep_running
from schedules.threads import in_thread
from store import readings

_RECONCILE_SECONDS = 10.0
_SUMMARIES_SECONDS = 300.0


@asynccontextmanager
async def running(service: Service) -> AsyncIterator[None]:
    """Enters at once. On exit, every job has stopped and every child is reaped."""
    tasks = [asyncio.create_task(keep_running("The scheduler", Scheduler(service.store, _jobs(service)).run))]
    if service.settings.chains.configured():
        tasks.append(asyncio.create_task(keep_running("The poller", service.poller.follow)))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _jobs(service: Service) -> list[Job | Chore]:
    store, settings, watched = service.store, service.settings, watched_by(service.settings)
    alerts = jobs.alerts_chore(store, watched, settings.notify) if settings.notify.urls else None
    wanted: list[Job | Chore] = [
        jobs.report_job(store, watched, settings.notify),
        jobs.retention_job(store, settings.retention),
        jobs.delivery_chore(store, settings.notify),
    ]
    if alerts:
        wanted.append(alerts)
    for job in sorted({"crawl", *(source.job for source in settings.sources)}) if settings.sources else ():
        # Alerts wait while a crawl runs, so on a tight schedule this is their only chance.
        wanted.append(jobs.crawl_job(store, watched, alerts.work if alerts else None, job))
    if settings.terms.enabled:
        wanted.append(jobs.terms_job(store, settings.terms))
    if settings.chains.configured():
        wanted.append(Chore("summaries", _SUMMARIES_SECONDS, partial(in_thread, _summarise, service)))
    if settings.backup:
        wanted.append(jobs.backup_job(store, settings.backup))
    if service.gate:
        wanted.append(Chore("reconcile", _RECONCILE_SECONDS, service.gate.reconcile))
    return wanted


def _summarise(service: Service) -> None:
    """So that no caller of /history, and no chart, has to wait for it."""
    for chain in service.settings.chains.configured():
        readings.summarise(service.store, chain, 0, time.time())
