"""Crawl now."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response

from api.http.console.frame import go_to, operator_router, page
from api.http.routes.depends import CurrentService
from api.service import Service
from crawler.pages.outcome import Progress
from store import runs, snapshots
from store.errors import SecondsourceError

log = logging.getLogger(__name__)
router = operator_router()


class _Crawl:
    """The crawl that the console asked for. It outlives that request, but not the server."""

    def __init__(self) -> None:
        self.task: asyncio.Task[None] | None = None
        self.progress: Progress | None = None
        self.problem = ""
        self.asked_at = 0.0

    @property
    def running(self) -> bool:
        return self.task is not None and not self.task.done()

    def start(self, service: Service) -> None:
        self.progress, self.problem, self.asked_at = None, "", time.time()
        self.task = asyncio.create_task(self._run(service))

    async def _run(self, service: Service) -> None:
        from crawler.pages.launch import crawl

        try:
            await crawl(
                service.store.path,
                service.settings.crawl,
                service.settings.sources,
                self._note,
                models=service.settings.models,
            )
        except SecondsourceError as error:
            # A crawl that is under way already does what was asked, and the page shows that one.
            if error.code != "crawl_running":
                self.problem = error.message
                log.warning("The crawl failed: %s", error.message)

    def _note(self, progress: Progress) -> None:
        self.progress = progress


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        if task := _crawl_of(app).task:
            task.cancel()
            await asyncio.wait([task])


@router.post("/crawl")
async def crawl_now(request: Request, service: CurrentService) -> Response:
    if not service.settings.sources:
        raise SecondsourceError(
            "no_sources", "There is nothing to crawl: add [[sources]] to the configuration."
        )
    ours = _crawl_of(request.app)
    if ours.running or runs.active(service.store, "crawl"):
        return go_to("/console/crawl?already=true")
    ours.start(service)
    return go_to("/console/crawl")


@router.get("/crawl")
def crawl_status(request: Request, service: CurrentService, already: bool = False) -> Response:
    ours = _crawl_of(request.app)
    running = ours.running or runs.active(service.store, "crawl") is not None
    last = runs.last(service.store, "crawl", finished=True)
    stale_after = service.settings.crawl.stale_after
    return page(
        request,
        "crawl.html",
        running=running,
        progress=ours.progress if ours.running else None,
        already=already,
        # A crawl that has been recorded since speaks for itself.
        problem="" if last and last.started_at >= ours.asked_at else ours.problem,
        last=last,
        pages={state.url: state for state in snapshots.page_states(service.store, time.time(), stale_after)},
    )


def _crawl_of(app: FastAPI) -> _Crawl:
    if not hasattr(app.state, "console_crawl"):
        app.state.console_crawl = _Crawl()
    crawl: _Crawl = app.state.console_crawl
    return crawl
