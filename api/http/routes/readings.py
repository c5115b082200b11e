"""Recorded blocks."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import JSONResponse

from api.http.access import operator_only
from api.http.responses import Error
from api.http.routes.depends import CurrentService
from api.service.readings import Block, csv_lines, heights
from crawler.chain.networks import NETWORKS
from store import readings
from store.blocks import MAX_BLOCK

router = APIRouter(dependencies=[Depends(operator_only)])

_TIME = "An age like 24h, ISO 8601 or epoch seconds, by block time, inclusive."


@router.get(
    "/readings/{chain}",
    response_model=list[Block],
    responses={
        200: {"content": {"text/csv": {"schema": {"type": "string"}}}},
        400: {"model": Error, "description": "The range is malformed or backwards."},
        401: {"model": Error, "description": "The operator's token is needed."},
        404: {"model": Error, "description": "There is no such chain."},
    },
)
def list_readings(
    request: Request,
    service: CurrentService,
    chain: Annotated[str, Path(json_schema_extra={"enum": [*NETWORKS]})],
    first: Annotated[int | None, Query(alias="from", ge=0, le=MAX_BLOCK, description="First block.")] = None,
    last: Annotated[int | None, Query(alias="to", ge=0, le=MAX_BLOCK, description="Last block.")] = None,
    since: Annotated[str | None, Query(description=_TIME)] = None,
    until: Annotated[str | None, Query(description=_TIME)] = None,
    format: Literal["json", "csv"] | None = None,
) -> Response:
    """Canonical blocks in order, 1,000 to a page. The `Link` header names the next page."""
    span = heights(service.store, chain, first, last, since, until)
    rows, next_from = readings.page(service.store, chain, *span)
    headers = {"Vary": "Accept"}
    if next_from is not None:
        query = {"from": next_from, "to": last, "since": since, "until": until, "format": format}
        given = {name: value for name, value in query.items() if value is not None}
        headers["Link"] = f'</readings/{chain}?{urlencode(given)}>; rel="next"'
    if format == "csv" or (format is None and request.headers.get("accept", "").startswith("text/csv")):
        return Response("".join(csv_lines(rows)), media_type="text/csv", headers=headers)
    return JSONResponse(rows, headers=headers)
