"""The app factory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from api.config.settings import Settings
from api.http._callers import costly_rate
from api.http._listing import list_terms
from api.http.console import routes as console
from api.http.limits import Allowances, Limits
from api.http.responses import Error, explain_errors
from api.http.routes import (
    _free,
    _standing,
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

# Routes are tried in order, so the busiest come first.
_ROUTES = (
    briefs,
    preflight,
    _free,
    _standing,
    about,
    sales,
    readings,
    changes,
    freshness,
    citations,
    factcheck,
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
                from api.service.background import running

                async with running(service):
                    yield
            else:
                yield
        finally:
            await service.close()

    app = FastAPI(
        title="secondsource",
        version=version("secondsource"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        responses={
            "4XX": {"model": Error, "description": "The request was refused; `error` says why."},
            "5XX": {"model": Error, "description": "The service cannot answer now; `error` says why."},
        },
    )
    app.state.service = service
    app.state.loopback = loopback
    app.state.costly = Allowances(costly_rate(settings.limits))
    for module in _ROUTES:
        app.include_router(module.router)
    explain_errors(app)
    list_terms(app, settings)
    app.add_middleware(Limits, settings=settings.limits)
    return app
