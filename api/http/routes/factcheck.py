"""The fact-checker."""

from fastapi import APIRouter

from api.briefs.findings import Findings
from api.http.responses import Error
from api.http.routes.depends import CurrentService, JsonBody
from api.tools.factcheck.request import input_schema
from api.tools.factcheck.worker import check_in_turn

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
    return await check_in_turn(request, service.store, service.settings.models)
