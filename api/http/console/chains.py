"""Charts of what the nodes confirmed, and how each node is doing."""

import time
from typing import Annotated, Literal

from fastapi import Path, Request, Response

from api.briefs.onchain import MEASURES, exact
from api.http.console.charts import Chart, chart
from api.http.console.frame import operator_router, page
from api.http.routes.depends import CurrentService
from api.service.reporting import watched_by
from schedules.health import chain_states
from store import blocks, readings
from store.database import Store
from store.errors import NotFound
from store.settings import parse_duration

_POINTS = 150

router = operator_router()


@router.get("/chains")
def chains(
    request: Request, service: CurrentService, period: Literal["10m", "1h", "6h", "24h", "7d", "30d"] = "1h"
) -> Response:
    now = time.time()
    since = now - parse_duration(period)
    states = chain_states(service.store, watched_by(service.settings), since, now)
    plots = {name: charts_of(service.store, name, since, now) for name in states}
    return page(request, "chains.html", chains=states, plots=plots, period=period)


@router.get("/chains/{chain}/{number}")
def one_block(
    request: Request,
    service: CurrentService,
    chain: str,
    number: Annotated[int, Path(ge=0, le=blocks.MAX_BLOCK)],
) -> Response:
    reading = blocks.get(service.store, chain, number)
    if reading is None:
        raise NotFound(f"No reading of block {number:,} is kept: it was not read, or has been summarised.")
    return page(request, "block.html", chain=chain, reading=reading, measures=MEASURES, exact=exact)


def charts_of(store: Store, chain: str, since: float, until: float) -> dict[str, Chart]:
    slices = readings.series(store, chain, since, until, _POINTS)
    return {name: chart(name, slices, since, until) for name in MEASURES}
