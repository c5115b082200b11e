"""What anyone may ask without paying."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from api.http._callers import count_costly
from api.http.access import is_operator
from api.http.routes.depends import CurrentService
from api.service._history import DEFAULT_SINCE, TIME_HELP, History, check_offered, history
from crawler.chain.networks import NETWORKS

router = APIRouter(tags=["free"])


@router.get("/history/{chain}")
async def chain_history(
    request: Request,
    service: CurrentService,
    chain: Annotated[str, Path(json_schema_extra={"enum": [*NETWORKS]})],
    since: Annotated[str, Query(description=TIME_HELP)] = DEFAULT_SINCE,
    until: Annotated[str | None, Query(description=TIME_HELP)] = None,
) -> History:
    """Low, median, high and change over a period, from confirmed readings only. It is not a brief."""
    if not is_operator(request):
        check_offered(service.settings)
    count_costly(request)
    return await run_in_threadpool(history, service.store, chain, since, until)
