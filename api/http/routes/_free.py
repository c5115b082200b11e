"""What anyone may ask without paying."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from api.http._callers import count_costly
from api.http.access import is_operator
from api.http.routes.depends import CurrentService
from api.service._history import DEFAULT_SINCE, TIME_HELP, History, check_offered, history
from api.service._outlook import Outlook
from api.service.brief_sale import QUESTION_TYPES
from crawler.chain.networks import NETWORKS

router = APIRouter(tags=["free"])

# A page that may buy a brief may also ask first.
_FOR_ALL = {"Cache-Control": "no-store", "Access-Control-Allow-Origin": "*"}


@router.get("/outlook")
async def outlook(
    request: Request,
    response: Response,
    service: CurrentService,
    # The limits are shown but not enforced here, so that a bad value gets the same code as from /brief.
    q: Annotated[str, Query(json_schema_extra={"minLength": 3, "maxLength": 500})] = "",
    type: Annotated[str, Query(json_schema_extra={"enum": [*QUESTION_TYPES]})] = "",
) -> Outlook:
    """Whether a brief on this question is likely to pass. It is free, and quotes nothing."""
    count_costly(request)
    response.headers.update(_FOR_ALL if service.settings.payment else {"Cache-Control": "no-store"})
    return await service.outlooks.of(q, type or None)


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
