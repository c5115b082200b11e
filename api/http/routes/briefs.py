"""Briefs, and the bodies that they cite."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from api.briefs.model import Brief
from api.briefs.routing import refuse_unknown
from api.http import paying as paid
from api.http._callers import origin
from api.http._site.frame import error_page, wants_page
from api.http.responses import Error
from api.http.routes.depends import CurrentService
from api.http.routes.direct import DirectRoute
from api.service import Service, _delivered
from api.service.brief_sale import QUESTION_TYPES, brief_offer, brief_purchase
from store import bodies, briefs
from store.errors import NotFound, SecondsourceError

router = APIRouter(tags=["briefs"], route_class=DirectRoute)

_PRIVATE = {"Cache-Control": "no-store"}
_NOT_FOUND: dict[int | str, dict[str, Any]] = {404: {"model": Error}}
_REFUSALS = {
    400: "`invalid_q` or `invalid_type`.",
    402: "A paid service, and no valid payment: the x402 challenge.",
    409: "The payment is in use, belongs to another request, or is spent.",
    422: "`question_type_not_supported`, or `brief_not_verified` with the failed brief. Both are free.",
    429: "Over a limit.",
    503: "The facilitator is down, or the service is overloaded.",
    504: "Settlement is pending. Send the same request and payment again.",
}
# Declared here and read by hand: the router's own checks give the contract's codes, and sooner.
_PARAMETERS = [
    {
        "name": "q",
        "in": "query",
        "required": True,
        "description": "The question.",
        "schema": {"type": "string", "minLength": 3, "maxLength": 500},
        "example": "What is the current base fee on Base?",
    },
    {
        "name": "type",
        "in": "query",
        "description": "Skips phrase matching, but never a refusal.",
        "schema": {"type": "string", "enum": QUESTION_TYPES},
    },
    {
        "name": "PAYMENT-SIGNATURE",
        "in": "header",
        "description": "An x402 v2 payment, if this service charges.",
        "schema": {"type": "string"},
    },
]


@router.get(
    "/brief",
    response_model=Brief,
    responses={status: {"model": Error, "description": text} for status, text in _REFUSALS.items()},
    openapi_extra={"parameters": _PARAMETERS},
)
async def brief(request: Request) -> Response:
    """A verified brief. Every error also says whether it was `charged`."""
    service: Service = request.app.state.service
    q, question_type = request.query_params.get("q"), request.query_params.get("type")
    if service.gate is None:
        refuse_unknown(request.query_params)
        made, _ = await service.briefs.make(service.briefs.route(q, question_type), origin(request))
        stored = await service.briefs.save(made)
        if made.status != "pass":
            raise service.briefs.not_verified(made)
        return Response(stored, 200, _PRIVATE, "application/json")
    if q is None and not paid.has_payment(request):  # how catalogues probe
        return await paid.challenge(request, service.gate, brief_offer(service.settings))
    try:
        refuse_unknown(request.query_params)
        question = service.briefs.route(q, question_type)
    except SecondsourceError as error:
        return paid.refusal(error)
    return await paid.sell(request, service.gate, brief_purchase(service, question))


@router.options("/brief", include_in_schema=False)
async def brief_preflight(service: CurrentService) -> Response:
    if service.settings.payment is None:  # other sites' pages get no use of a free, local service
        return Response(status_code=204, headers={"Allow": "GET, OPTIONS"})
    return paid.allow_browsers("GET")


async def stored_brief(id: str, service: Service) -> Response:
    headers = {**_PRIVATE, "Vary": "Accept"}
    return Response(json.dumps(_delivered.stored(service, id)), 200, headers, "application/json")


@router.get(
    "/briefs/{id}",
    name="stored_brief",
    response_model=Brief,
    responses={200: {"content": {"text/html": {}}}, **_NOT_FOUND},
)
async def brief_or_page(
    id: str,
    service: CurrentService,
    request: Request,
    format: Annotated[str, Query(description="`json` gives JSON whatever `Accept` says.")] = "",
) -> Response:
    """A brief that was delivered earlier, or for a browser its page. Its id is the only key to it."""
    if format == "json" or not wants_page(request):
        return await stored_brief(id, service)
    from api.http._site.brief import brief_page

    try:
        return await run_in_threadpool(brief_page, service, id, origin(request))
    except SecondsourceError as error:
        return error_page(error)


@router.get(
    "/briefs/{id}/bodies/{sha256}",
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}, **_NOT_FOUND},
)
def cited_body(id: str, sha256: str, service: CurrentService) -> Response:
    """The exact text behind one of this brief's `body_sha256` values."""
    sha256 = sha256.lower()
    text = bodies.body(service.store, sha256) if briefs.cites(service.store, id, sha256) else None
    if text is None:
        raise NotFound("No brief with this id cites a body with this hash.")
    return PlainTextResponse(text, headers={**_PRIVATE, "X-Content-Type-Options": "nosniff"})
