"""What catalogues such as x402scan read in the OpenAPI document: each route's price, and who may call it."""

from typing import Any

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from api.config.settings import Settings
from api.http.access import SESSION_COOKIE, operator_only
from api.payment.settings import dollars
from api.service.brief_sale import brief_offer
from api.service.citation_sale import citation_offer

_GUIDANCE = "Ask GET /brief?q= about x402, Ethereum or Base gas, or USDC supply. /llms.txt has the rest."
_CHALLENGE = {
    "description": "No valid payment: the x402 challenge.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


def list_terms(app: FastAPI, settings: Settings) -> None:
    """Adds them when the document is first asked for, since building it would slow the start."""
    plain = app.openapi

    def openapi() -> dict[str, Any]:
        document = plain()
        _add_access(document, app)
        _add_prices(document, settings)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _add_access(document: dict[str, Any], app: FastAPI) -> None:
    document["components"]["securitySchemes"] = {
        "operator": {"type": "http", "scheme": "bearer"},
        "console": {"type": "apiKey", "in": "cookie", "name": SESSION_COOKIE},
    }
    for route in iter_route_contexts(app.routes):
        for method, operation in document["paths"].get(route.path_format, {}).items():
            if method.upper() in (route.methods or ()):
                guarded = any(each.dependency is operator_only for each in route.dependencies)
                operation["security"] = [{"operator": []}, {"console": []}] if guarded else []


def _add_prices(document: dict[str, Any], settings: Settings) -> None:
    if settings.payment is None:
        return
    document["info"]["x-guidance"] = _GUIDANCE
    contact = settings.operator.contact or ""
    if contact.startswith(("https://", "http://")):
        document["info"]["contact"] = {"url": contact}
    elif "@" in contact and " " not in contact:
        document["info"]["contact"] = {"email": contact.removeprefix("mailto:")}
    for offer in filter(None, (brief_offer(settings), citation_offer(settings))):
        operation = document["paths"][offer.path][offer.method.lower()]
        operation["responses"].setdefault("402", _CHALLENGE)
        operation["x-payment-info"] = {
            "protocols": [{"x402": {}}],
            "price": {"mode": "fixed", "currency": "USD", "amount": dollars(offer.price).removeprefix("$")},
        }
