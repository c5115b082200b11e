"""The payment preflight."""

from fastapi import APIRouter, Request, Response

from api.files import decode, parse_json
from api.http.routes.direct import DirectRoute
from api.tools.preflight.assess import look_up
from api.tools.preflight.model import Preflight
from api.tools.preflight.proposal import PROPOSAL_SCHEMA

router = APIRouter(route_class=DirectRoute)


@router.post(
    "/preflight",
    response_model=Preflight,
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": PROPOSAL_SCHEMA}}}
    },
)
async def preflight(request: Request) -> Response:
    """Compare a proposed payment with the terms last seen for its resource. No result is an approval."""
    # No Depends: solving two dependencies costs more than reading the store.
    proposal = parse_json(decode(await request.body(), "The request body"), "The request body")
    reply = look_up(request.app.state.service.store, proposal)
    return Response(reply.model_dump_json(), media_type="application/json")
