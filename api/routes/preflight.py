"""The payment preflight."""

from fastapi import APIRouter, Response

from api.preflight.assess import look_up
from api.preflight.model import Preflight
from api.preflight.proposal import PROPOSAL_SCHEMA
from api.routes.depends import CurrentService, JsonBody

router = APIRouter()


@router.post(
    "/preflight",
    response_model=Preflight,
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": PROPOSAL_SCHEMA}}}
    },
)
async def preflight(proposal: JsonBody, service: CurrentService) -> Response:
    """Compare a proposed payment with the terms last seen for its resource. No result is an approval."""
    return Response(look_up(service.store, proposal).model_dump_json(), media_type="application/json")
