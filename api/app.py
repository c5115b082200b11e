"""The app factory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from api.console import routes as console
from api.routes import (
    about,
    agents,
    briefs,
    changes,
    citations,
    factcheck,
    freshness,
    preflight,
    readings,
    sales,
)
from api.service import Service
from api.settings import Settings
from store.errors import SecondsourceError

_ROUTES = (
    about,
    briefs,
    sales,
    readings,
    changes,
    freshness,
    citations,
    factcheck,
    preflight,
    agents,
    console,
)


def create_app(settings: Settings, *, jobs: bool = False, loopback: bool = True) -> FastAPI:
    """`jobs` also runs the poller and the scheduler. `loopback` says where the app is bound."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        try:
            if jobs:
                from api.background import running

                async with running(service):
                    yield
            else:
                yield
        finally:
            await service.close()

    app = FastAPI(title="secondsource", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.service = service
    app.state.loopback = loopback
    for module in _ROUTES:
        app.include_router(module.router)

    @app.exception_handler(SecondsourceError)
    async def explain(request: Request, error: SecondsourceError) -> JSONResponse:
        return JSONResponse(error.as_json(), error.status, error.headers)

    return app
