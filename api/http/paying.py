"""The gate over HTTP: x402's headers, and those that caches and browsers need."""

import base64
import json
from typing import TYPE_CHECKING, Any

from fastapi import Request, Response
from starlette.background import BackgroundTask

from api.payment.offer import Offer, PaymentRequired, Purchase
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate

PAID_HEADERS = {
    "Cache-Control": "no-store",
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "PAYMENT-REQUIRED, PAYMENT-RESPONSE, Retry-After",
}
# @x402/fetch sends Access-Control-Expose-Headers as a request header, so it must be allowed.
_ALLOWED = "PAYMENT-SIGNATURE, X-PAYMENT, Content-Type, Access-Control-Expose-Headers"


def has_payment(request: Request) -> bool:
    return "payment-signature" in request.headers


async def sell(request: Request, gate: "Gate", purchase: Purchase) -> Response:
    """The settled result with its receipt, or the gate's error."""
    try:
        if not has_payment(request):
            return await challenge(request, gate, purchase.offer)
        payment = request.headers["payment-signature"]
        delivery = await gate.sell(purchase, payment, "http", request.is_disconnected)
    except SecondsourceError as error:
        return refusal(purchase.explained(error))
    # Marked after the body has left: a crash before then must show as undelivered.
    mark = None if await request.is_disconnected() else BackgroundTask(gate.delivered, delivery)
    headers = {**PAID_HEADERS, "PAYMENT-RESPONSE": _encoded(delivery.receipt)}
    return Response(delivery.result, 200, headers, "application/json", mark)


async def challenge(request: Request, gate: "Gate", offer: Offer) -> Response:
    """The answer to a request without a payment."""
    try:
        return refusal(await gate.challenge(offer, "http", v1="x-payment" in request.headers))
    except SecondsourceError as error:
        return refusal(error)


def refusal(error: SecondsourceError) -> Response:
    """Any error of a priced route."""
    body = error.as_json()
    body.setdefault("charged", False)
    headers = {**error.headers, **PAID_HEADERS}
    if isinstance(error, PaymentRequired):
        headers["PAYMENT-REQUIRED"] = _encoded(body)
    return Response(json.dumps(body), error.status, headers, "application/json")


def allow_browsers(method: str) -> Response:
    """The answer to a CORS preflight for a priced route."""
    allowed = {"Access-Control-Allow-Methods": method, "Access-Control-Allow-Headers": _ALLOWED}
    return Response(status_code=204, headers={**PAID_HEADERS, **allowed, "Allow": f"{method}, OPTIONS"})


def _encoded(value: dict[str, Any]) -> str:
    return base64.b64encode(json.dumps(value, separators=(",", ":")).encode()).decode()
