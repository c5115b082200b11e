"""Charts of what the nodes confirmed, and how each node is doing."""

import time
from typing import Literal

from fastapi import Request, Response

from api.briefs.onchain import MEASURES
from api.http.console.charts import Chart, chart
from api.http.console.frame import operator_router, page
from api.http.routes.depends import CurrentService
from api.service.reporting import watched_by
from schedules.health import chain_states
from store import readings
from store.database import Store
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


def charts_of(store: Store, chain: str, since: float, until: float) -> dict[str, Chart]:
    slices = readings.series(store, chain, since, until, _POINTS)
    return {name: chart(name, slices, since, until) for name in MEASURES}
