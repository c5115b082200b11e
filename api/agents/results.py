"""Tool results: plain, refused, or sold through the gate as x402's MCP transport lays down."""

import json
from typing import TYPE_CHECKING, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from api.payment.offer import Purchase
from api.service._caller import Caller
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate

READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)


def caller_of(context: Context[Any, Any]) -> Caller:
    request = context.request_context.request
    return Caller() if request is None else request.scope.get(Caller.KEY, Caller(operator=False))


def result(
    value: dict[str, Any], *, is_error: bool = False, meta: dict[str, Any] | None = None
) -> CallToolResult:
    """The same JSON as structured content and as text, for clients that read only one."""
    text = TextContent(type="text", text=json.dumps(value))
    return CallToolResult(content=[text], structured_content=value, is_error=is_error, _meta=meta)


def refusal(error: SecondsourceError, **defaults: Any) -> CallToolResult:
    return result(defaults | error.as_json(), is_error=True)


async def sell(context: Context[Any, Any], gate: "Gate", purchase: Purchase) -> CallToolResult:
    """Only for tools served over HTTP: there is no gate over stdio."""
    payment = dict(context.request_context.meta or {}).get("x402/payment")
    request = context.request_context.request
    assert request is not None
    try:
        if payment is None:
            raise await gate.challenge(purchase.offer, "mcp")
        delivery = await gate.sell(purchase, payment, "mcp", request.is_disconnected)
    except SecondsourceError as error:
        return refusal(purchase.explained(error), charged=False)
    if not await request.is_disconnected():
        await gate.delivered(delivery)
    return result(json.loads(delivery.result), meta={"x402/payment-response": delivery.receipt})
