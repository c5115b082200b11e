"""The citation table."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from api.http import paying as payments
from api.http.routes.depends import CurrentService
from api.service.citation_sale import citation_offer, purchase
from api.tools.citations.inputs import read_body
from api.tools.citations.model import CitationOutput
from api.tools.citations.schema import packet_schema
from api.tools.citations.table import cite, delivered
from store.errors import SecondsourceError

router = APIRouter()


@router.post(
    "/citations",
    response_model=CitationOutput,
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": packet_schema()}}}
    },
)
async def citation_table(request: Request, service: CurrentService) -> Response:
    """Sort, count and hash evidence rows. Nothing is fetched or verified."""
    body = await request.body()
    offer = citation_offer(service.settings)
    if offer is None or service.gate is None:
        return JSONResponse(delivered(cite(read_body(body))))
    # Catalogues learn the price by posting nothing.
    if body.strip() in (b"", b"{}") and not payments.has_payment(request):
        return await payments.challenge(request, service.gate, offer)
    try:
        report = cite(read_body(body))
    except SecondsourceError as error:
        return payments.refusal(error)
    return await payments.sell(request, service.gate, purchase(offer, report))


@router.options("/citations", include_in_schema=False)
async def allow_browsers() -> Response:
    return payments.allow_browsers("POST")


@router.get("/citations/schema")
async def citation_schema() -> dict[str, Any]:
    """The JSON Schema of a packet."""
    return packet_schema()
