"""The fact-checker."""

from fastapi import APIRouter

from api.factcheck.findings import Findings
from api.factcheck.request import input_schema
from api.factcheck.worker import check_in_turn
from api.responses import Error
from api.routes.depends import CurrentService, JsonBody

router = APIRouter()


@router.post(
    "/factcheck",
    responses={status: {"model": Error} for status in (400, 413, 422, 503)},
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": input_schema()}}}
    },
)
async def factcheck(request: JsonBody, service: CurrentService) -> Findings:
    """Check a text against the sources that it cites. A text that fails is still a 200."""
    return await check_in_turn(request, service.store)
