"""What `serve` runs beside the API: the block poller and the scheduled jobs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from api.service import Service
from schedules.jobs import crawl_job, terms_job
from schedules.scheduler import Chore, Job, Scheduler, keep_running

_RECONCILE_SECONDS = 5.0


@asynccontextmanager
async def running(service: Service) -> AsyncIterator[None]:
    """Enters at once. On exit, every job has stopped and every child is reaped."""
    tasks = [asyncio.create_task(keep_running("The scheduler", Scheduler(service.store, _jobs(service)).run))]
    if service.settings.chains.ethereum or service.settings.chains.base:
        tasks.append(asyncio.create_task(keep_running("The poller", lambda: service.poller.follow())))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _jobs(service: Service) -> list[Job | Chore]:
    store, settings = service.store, service.settings

    async def reconcile() -> None:
        assert service.gate is not None
        await service.gate.reconcile()

    jobs: list[Job | Chore] = []
    if settings.sources:
        jobs.append(crawl_job(store, settings.crawl, settings.sources))
    if getattr(settings.terms, "enabled", False):
        jobs.append(terms_job(store, settings.terms))
    if settings.payment:
        jobs.append(Chore("reconcile", _RECONCILE_SECONDS, reconcile))
    return jobs
