"""Payment discovery, refund terms and the ledger."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Response
from fastapi.responses import PlainTextResponse

from api.http import payment_terms as terms
from api.http.access import operator_only
from api.http.responses import Error
from api.http.routes.depends import CurrentService
from api.payment.settings import USDC_UNIT
from api.service import Service
from store import sales
from store.errors import NotFound

log = logging.getLogger(__name__)


@asynccontextmanager
async def _open_gate(app: FastAPI) -> AsyncIterator[None]:
    """Build the gate before the first buyer arrives, and warn of settings that will let buyers down."""
    service: Service = app.state.service
    if service.gate is not None and (payment := service.settings.payment) is not None:
        if max(payment.price, payment.citation_price or 0) > USDC_UNIT:
            log.warning("A price is above $1.00, which the x402 Python client refuses by default.")
        if service.settings.operator.contact is None:
            log.warning("operator.contact is not set, so /premium-terms names no one to ask for a refund.")
        if not service.gate.has_nodes:
            log.warning("payment.rpc_url is not set, so an unclear settlement would stay pending.")
    yield


router = APIRouter(tags=["payment"], lifespan=_open_gate)


@router.get("/.well-known/x402", responses={404: {"model": Error, "description": "The service is free."}})
async def well_known(service: CurrentService, response: Response) -> dict[str, Any]:
    """What is for sale here."""
    if service.settings.payment is None:
        raise NotFound("This service is free, so it has no x402 resources.")
    response.headers["Access-Control-Allow-Origin"] = "*"
    return terms.well_known(service.settings.payment)


@router.get("/premium-terms", response_class=PlainTextResponse)
async def premium_terms(service: CurrentService) -> str:
    """Prices, resends and refunds."""
    return terms.premium_terms(service.settings)


@router.get(
    "/sales", dependencies=[Depends(operator_only)], responses={401: {"model": Error}, 422: {"model": Error}}
)
def ledger(
    service: CurrentService,
    response: Response,
    status: sales.Status | None = None,
    before: Annotated[int | None, Query(ge=0, le=2**53, description="Only sales with a lower id.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
) -> list[dict[str, Any]]:
    """The payment ledger, newest first."""
    rows = sales.listing(service.store, status=status, before=before, limit=limit + 1)
    response.headers["Cache-Control"] = "no-store"
    if len(rows) > limit:
        query = f"before={rows[limit - 1]['id']}&limit={limit}" + (f"&status={status}" if status else "")
        response.headers["Link"] = f'</sales?{query}>; rel="next"'
    return rows[:limit]
